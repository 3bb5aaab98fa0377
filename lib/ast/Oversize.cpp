#include "ast/Oversize.h"

#include "ast/Abandon.h"
#include "support/Error.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace repair {
namespace {

constexpr unsigned MaxDepth = 1000, MaxTableEntries = 10'000,
                   MaxLiteralBytes = 16U << 10;
/// The parser reads a chain of operators in a loop, but checks it by recursion.
constexpr unsigned MaxOperators = 20'000;

std::string tooDeep() {
  return repair::format("code nested more than {0} deep", MaxDepth);
}

class TokenGuard {
public:
  TokenGuard(const std::atomic<bool> &Stop, std::vector<Oversize> &Found)
      : Stop(Stop), Found(Found) {}

  /// Clang passes the very token that its parser is about to get.
  void operator()(const Token &Watched) {
    auto &Next = const_cast<Token &>(Watched);
    if (Next.isAnnotation() || Next.is(tok::eof))
      return;
    if (Stop) {
      Next.setKind(tok::eof);
    } else if (extendsChainTooFar(Next) || stackIsLow()) {
      Found.push_back({Next.getLocation(), tooDeep()});
      Next.setKind(tok::unknown);
    }
  }

private:
  bool extendsChainTooFar(const Token &Part) {
    Parens += Part.is(tok::l_paren) - Part.is(tok::r_paren);
    if (Part.isOneOf(tok::semi, tok::l_brace, tok::r_brace) ||
        (Part.is(tok::comma) && Parens <= 0))
      Operators = 0;
    return Part.isOneOf(tok::plus, tok::minus, tok::star, tok::slash,
                        tok::percent, tok::amp, tok::pipe, tok::caret,
                        tok::ampamp, tok::pipepipe, tok::lessless,
                        tok::greatergreater, tok::period, tok::arrow,
                        tok::question) &&
           ++Operators == MaxOperators;
  }

  static uintptr_t stackPosition() {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  }
  bool stackIsLow() const {
    return stackPosition() + DeepStackBytes / 4 < StackStart;
  }

  const std::atomic<bool> &Stop;
  std::vector<Oversize> &Found;
  uintptr_t StackStart = stackPosition();
  int Parens = 0;
  unsigned Operators = 0;
};

/// Whether any statement could stand where this one does.
bool isReplaceable(const Stmt &Node, const Stmt &Parent) {
  return isa<IfStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt,
             SwitchCase, LabelStmt, CXXTryStmt>(Node) ||
         (isa<CompoundStmt>(Node) && isa<CompoundStmt>(Parent));
}

/// Empty if it is within the limits.
std::string excessOf(const Stmt &Node, unsigned Depth) {
  if (Depth > MaxDepth)
    return tooDeep();
  if (const auto *Text = dyn_cast<StringLiteral>(&Node);
      Text && Text->getByteLength() > MaxLiteralBytes)
    return repair::format("a string of more than {0} KiB",
                          MaxLiteralBytes >> 10);
  if (const auto *Table = dyn_cast<InitListExpr>(&Node)) {
    const InitListExpr *Written = Table->getSyntacticForm();
    if ((Written ? Written : Table)->getNumInits() > MaxTableEntries)
      return repair::format("a table of more than {0} entries",
                            MaxTableEntries);
  }
  return "";
}

/// The visitor finds the declarations, and their code is walked without
/// recursion.
class Pruner : public RecursiveASTVisitor<Pruner> {
public:
  Pruner(ASTContext &Context, std::vector<Oversize> &Found)
      : Context(Context), Found(Found) {}

  bool shouldVisitTemplateInstantiations() const { return true; }

  bool TraverseDecl(Decl *Node) {
    return !Node ||
           Context.getSourceManager().isInSystemHeader(Node->getLocation()) ||
           RecursiveASTVisitor::TraverseDecl(Node);
  }

  bool VisitVarDecl(VarDecl *Variable) {
    if (!isa<ParmVarDecl>(Variable) && Variable->getInit())
      prune(Variable->getInitAddress(), Variable->getInitAddress());
    return true;
  }

  bool TraverseStmt(Stmt *Root) {
    if (Root)
      prune(&Root, nullptr);
    return true;
  }

private:
  struct Place {
    Stmt **Node;
    /// What goes if it is past a limit: a statement, or a whole expression.
    Stmt **Whole;
    unsigned Depth;
  };

  void prune(Stmt **Root, Stmt **Whole) {
    std::vector<Place> Pending = {{Root, Whole, 0}};
    while (!Pending.empty()) {
      const Place Visited = Pending.back();
      Pending.pop_back();
      if (Visited.Whole && StandIns.contains(*Visited.Whole))
        continue;
      if (std::string Excess =
              Visited.Whole ? excessOf(**Visited.Node, Visited.Depth) : "";
          !Excess.empty())
        replace(*Visited.Whole, std::move(Excess));
      else
        addParts(Visited, Pending);
    }
  }

  void addParts(const Place &Visited, std::vector<Place> &Pending) {
    Stmt *Node = *Visited.Node;
    if (isa<AsmStmt, PredefinedExpr>(Node))
      return;
    if (auto *Declarations = dyn_cast<DeclStmt>(Node))
      for (Decl *Local : Declarations->decls())
        if (isa<TagDecl>(Local))
          TraverseDecl(Local);
    const auto Add = [&](Stmt *&Part) {
      if (!Part)
        return;
      Stmt **Whole = nullptr;
      if (isa<Expr>(Part))
        Whole = isa<Expr>(Node) && Visited.Whole ? Visited.Whole : &Part;
      else if (isReplaceable(*Part, *Node))
        Whole = &Part;
      Pending.push_back({&Part, Whole, Visited.Depth + 1});
    };
    for (Stmt *&Part : Node->children())
      Add(Part);
    // Otherwise the two forms of a list go together.
    if (auto *Table = dyn_cast<InitListExpr>(Node);
        Table && !Visited.Whole && Table->getSyntacticForm())
      for (Stmt *&Part : Table->getSyntacticForm()->children())
        Add(Part);
  }

  void replace(Stmt *&Node, std::string Excess) {
    const SourceRange Range = Node->getSourceRange();
    const auto *Value = dyn_cast<Expr>(Node);
    const bool HasType = Value && !Value->getType().isNull();
    Found.push_back({Range.getBegin(), std::move(Excess)});
    Node = RecoveryExpr::Create(Context,
                                HasType ? Value->getType() : Context.VoidTy,
                                Range.getBegin(), Range.getEnd(), {});
    StandIns.insert(Node);
  }

  ASTContext &Context;
  std::vector<Oversize> &Found;
  llvm::DenseSet<const Stmt *> StandIns;
};

} // namespace

void guardParser(Preprocessor &Tokens, const std::atomic<bool> &Stop,
                 std::vector<Oversize> &Found) {
  Tokens.setTokenWatcher(TokenGuard(Stop, Found));
}

void pruneOversize(ASTContext &Context, std::vector<Oversize> &Found) {
  Pruner(Context, Found).TraverseAST(Context);
}

} // namespace repair
