#include "validate/Purity.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Lex/Preprocessor.h"

namespace repair::woven {
namespace {

using namespace clang;

/// Keywords, and what the standard library only reads with.
constexpr StringRef StandardPure =
    "sizeof alignof not and or bool char short int long unsigned signed float "
    "double size_t int64_t uint64_t static_cast dynamic_cast const_cast "
    "reinterpret_cast __builtin_expect abs labs llabs fabs sqrt pow floor ceil "
    "round min max isnan isinf isalnum isalpha isblank iscntrl isdigit islower "
    "isprint ispunct isspace isupper isxdigit tolower toupper strlen strcmp "
    "strncmp strchr strrchr strstr memcmp size length empty capacity begin end "
    "cbegin cend rbegin rend front back top data c_str find count contains "
    "compare substr starts_with ends_with has_value holds_alternative distance "
    "good eof fail";

bool isLocalValue(const Expr *Target) {
  const auto *Name = dyn_cast<DeclRefExpr>(Target->IgnoreParenImpCasts());
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
         !Variable->getType()->isReferenceType();
}

class PurityFinder : public RecursiveASTVisitor<PurityFinder> {
public:
  explicit PurityFinder(ASTUnit &AST) : AST(AST) {
    Names.IsCxx = AST.getLangOpts().CPlusPlus;
    for (StringRef Name : llvm::split(StandardPure, ' '))
      Standard.insert(Name);
    Names.Callable = Standard;
    if (Names.IsCxx)
      for (StringRef Name : {"new", "delete", "throw", "co_await", "co_yield"})
        Names.Effectful.insert(Name);
  }

  PureNames find() && {
    TraverseAST(AST.getASTContext());
    for (StringRef Name : Impure.keys())
      Names.Callable.erase(Name);
    for (const auto &Macro : AST.getPreprocessor().macros())
      classifyMacro(Macro.first);
    return std::move(Names);
  }

  bool TraverseDecl(Decl *Node) {
    if (Node && AST.getSourceManager().isInSystemHeader(Node->getLocation()))
      return true;
    return RecursiveASTVisitor::TraverseDecl(Node);
  }

  bool VisitFunctionDecl(FunctionDecl *Function) {
    if (Function->getIdentifier())
      (isPure(Function) ? Names.Callable : Impure).insert(Function->getName());
    return true;
  }

  bool VisitTypedefNameDecl(TypedefNameDecl *Alias) {
    if (Alias->getUnderlyingType()->isScalarType())
      Names.Callable.insert(Alias->getName());
    return true;
  }

  bool VisitDeclaratorDecl(DeclaratorDecl *Variable) {
    const auto *Class =
        Variable->getType().getNonReferenceType()->getAsCXXRecordDecl();
    if (Class && Variable->getIdentifier() &&
        Class->getName().ends_with_insensitive("map"))
      Names.Effectful.insert(Variable->getName());
    return true;
  }

private:
  bool isPure(const FunctionDecl *Function) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if ((Method && Method->isConst()) || Function->hasAttr<PureAttr>() ||
        Function->hasAttr<ConstAttr>())
      return true;
    if (AST.getSourceManager().isInSystemHeader(Function->getLocation()))
      return Function->getIdentifier() &&
             Standard.contains(Function->getName());
    // A function that is being examined counts as impure to its callees.
    if (!Known.try_emplace(Function, false).second)
      return Known[Function];
    const bool Pure = Function->getBody() && isPure(Function->getBody());
    return Known[Function] = Pure;
  }

  bool isPureItself(const Stmt *Node) {
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
      return !Binary->isAssignmentOp() || isLocalValue(Binary->getLHS());
    if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
      return !Unary->isIncrementDecrementOp() ||
             isLocalValue(Unary->getSubExpr());
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return Call->getDirectCallee() && isPure(Call->getDirectCallee());
    return !isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, AsmStmt, AtomicExpr>(
        Node);
  }

  bool isPure(const Stmt *Node) {
    // Building a constant on first use shows to no caller.
    if (const auto *Declares = dyn_cast<DeclStmt>(Node))
      if (const auto *Variable = dyn_cast<VarDecl>(*Declares->decl_begin()))
        if (Variable->isStaticLocal())
          return true;
    return isPureItself(Node) &&
           llvm::all_of(Node->children(), [&](const Stmt *Child) {
             return !Child || isPure(Child);
           });
  }

  void classifyMacro(const IdentifierInfo *Name) {
    Preprocessor &Macros = AST.getPreprocessor();
    const MacroDirective *History = Macros.getLocalMacroDirectiveHistory(Name);
    if (!History || !History->getMacroInfo() ||
        Standard.contains(Name->getName()) || !SeenMacros.insert(Name).second)
      return;
    std::string Body;
    for (const Token &Each : History->getMacroInfo()->tokens()) {
      if (const IdentifierInfo *Inner = Each.getIdentifierInfo())
        classifyMacro(Inner);
      Body += (Each.hasLeadingSpace() ? " " : "") + Macros.getSpelling(Each);
    }
    if (!Snippet(Body).isPure(Names))
      Names.Effectful.insert(Name->getName());
    else if (History->getMacroInfo()->isFunctionLike())
      Names.Callable.insert(Name->getName());
  }

  ASTUnit &AST;
  PureNames Names;
  llvm::StringSet<> Standard, Impure;
  llvm::DenseMap<const FunctionDecl *, bool> Known;
  llvm::DenseSet<const IdentifierInfo *> SeenMacros;
};

} // namespace

PureNames findPureNames(clang::ASTUnit &AST) {
  return PurityFinder(AST).find();
}

} // namespace repair::woven
