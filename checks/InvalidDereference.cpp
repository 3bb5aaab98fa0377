// A pointer is read through where it is null, or an iterator at the end.
//   before:  if (It == Prices.end()) return It->second;
//   after:   if (It != Prices.end()) return It->second;
#include "FunctionCheck.h"
#include "Unchecked.h"

namespace repair::checks {
namespace {

const Expr *containerEndedBy(const Expr *E) {
  return receiverOf(E, {"end", "cend", "rend", "crend"});
}

bool isNull(const Body &Code, const Expr *E) {
  return E && E->isNullPointerConstant(Code.Context,
                                       Expr::NPC_ValueDependentIsNotNull);
}

/// If `Test` asks whether `Pointer` is valid, the outcome that means it is not.
std::optional<bool> outcomeIfInvalid(const Body &Code, const Expr *Test,
                                     const Expr *Pointer) {
  if (same(Test, Pointer))
    return false;
  Operation Op = operationOf(Test);
  if (Op.Kind == OO_Exclaim && same(Op.Left, Pointer))
    return true;
  if (Op.Kind != OO_EqualEqual && Op.Kind != OO_ExclaimEqual)
    return std::nullopt;
  if (same(Op.Right, Pointer))
    std::swap(Op.Left, Op.Right);
  if (same(Op.Left, Pointer) &&
      (isNull(Code, Op.Right) || containerEndedBy(Op.Right)))
    return Op.Kind == OO_EqualEqual;
  return std::nullopt;
}

class InvalidDereference : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-invalid-dereference";
  using FunctionCheck::FunctionCheck;

private:
  /// One place that reads through a pointer or iterator.
  struct Read {
    const Body &Code;
    const Editor &Edit;
    const Expr *Use, *Pointer;
  };

  void inspect(const Body &Code, const Editor &Edit) override {
    llvm::SmallPtrSet<const Expr *, 4> Blamed;
    for (const Expr *Use : Code.all<Expr>()) {
      Read At{Code, Edit, Use, readThrough(Code, Use)};
      if (!At.Pointer || !Edit.written(At.Pointer))
        continue;
      if (!isPath(At.Pointer) ||
          !(invertedTest(At, Blamed) || lateOperand(At) || lateGuard(At) ||
            missingExit(At) || sometimesSet(At)))
        missingTest(At);
    }
  }

  void report(const Read &At, const Twine &Problem, const FixIts &Fix) {
    FunctionCheck::report(At.Pointer->getBeginLoc(),
                          "'" + At.Edit.text(At.Pointer) + "' " + Problem, Fix);
  }

  /// `if (!P) P->use();`. Returns whether a test of the pointer leads here.
  bool invertedTest(const Read &At,
                    llvm::SmallPtrSetImpl<const Expr *> &Blamed) {
    for (const Fact &Known : At.Code.factsAt(At.Use)) {
      std::optional<bool> Invalid =
          outcomeIfInvalid(At.Code, Known.Test, At.Pointer);
      if (!Invalid)
        continue;
      if (*Invalid == Known.Holds && At.Edit.written(Known.Test) &&
          !At.Pointer->getType().isVolatileQualified() &&
          At.Code.stable(At.Pointer, Known.Test, At.Use) &&
          Blamed.insert(Known.Test).second) {
        Operation Op = operationOf(Known.Test);
        bool AtEnd = containerEndedBy(Op.Left) || containerEndedBy(Op.Right);
        report(At,
               Twine("is dereferenced where it is ") +
                   (AtEnd ? "at the end" : "null"),
               {invert(At, Known)});
      }
      return true;
    }
    return false;
  }

  /// `P || P->ok` needs `&&`, and so does `!P && ...` need `||` where it guards
  /// an exit. Anywhere else it is the test that is the wrong way round.
  static FixItHint invert(const Read &At, const Fact &Known) {
    if (const auto *Join = dyn_cast<BinaryOperator>(Known.Branch)) {
      const auto *If = dyn_cast_or_null<IfStmt>(At.Code.user(Join));
      bool Guards = If && leaves(If->getThen()) &&
                    At.Code.mentions(At.Pointer, If->getThen()).empty();
      if (Guards == (Join->getOpcode() == BO_LAnd))
        return At.Edit.replace(Join->getOperatorLoc(), Guards ? "||" : "&&");
    }
    if (Operation Op = operationOf(Known.Test); Op.compares())
      return At.Edit.replace(Op.Where, Op.Kind == OO_EqualEqual ? "!=" : "==");
    Operation Around = operationOf(At.Code.user(Known.Test));
    return Around.Kind == OO_Exclaim
               ? At.Edit.replace(Around.Where, "")
               : At.Edit.insertBefore(Known.Test->getBeginLoc(), "!");
  }

  /// `*It != 0 && It != End`.
  bool lateOperand(const Read &At) {
    const Stmt *Around = At.Use;
    while (isa_and_nonnull<Expr>(Around) &&
           !(isa<BinaryOperator>(Around) &&
             cast<BinaryOperator>(Around)->isLogicalOp()))
      Around = At.Code.parent(Around);
    const auto *Join = dyn_cast_or_null<BinaryOperator>(Around);
    if (!Join || !At.Code.contains(Join->getLHS(), At.Use) ||
        !At.Edit.written(Join) ||
        outcomeIfInvalid(At.Code, Join->getRHS(), At.Pointer) !=
            (Join->getOpcode() == BO_LOr) ||
        !At.Code.unaltered(At.Pointer, At.Use, Join->getRHS()))
      return false;
    report(At, "is dereferenced before it is tested",
           {At.Edit.replace(Join->getLHS(), At.Edit.text(Join->getRHS())),
            At.Edit.replace(Join->getRHS(), At.Edit.text(Join->getLHS()))});
    return true;
  }

  /// `int N = P->size; if (!P) return;`.
  bool lateGuard(const Read &At) {
    const Stmt *Statement = At.Code.statementOf(At.Use);
    if (!variableOf(At.Pointer) || !Statement ||
        !isa<DeclStmt, Expr>(Statement))
      return false;
    for (const Stmt *Later : At.Code.following(Statement)) {
      const auto *If = dyn_cast<IfStmt>(Later);
      if (!If || If->getElse() || !leaves(If->getThen()) ||
          outcomeIfInvalid(At.Code, If->getCond(), At.Pointer) != true)
        continue;
      if (isConditional(At, Statement) || !At.Edit.written(If->getCond()) ||
          At.Code.mentionedBefore(At.Pointer, At.Use) ||
          !At.Code.stable(At.Pointer, At.Use, If))
        return false;
      report(At, "is dereferenced before it is tested",
             moveAhead(At, If, Statement));
      return true;
    }
    return false;
  }

  static FixIts moveAhead(const Read &At, const IfStmt *If,
                          const Stmt *Statement) {
    for (const DeclRefExpr *Name : At.Code.all<DeclRefExpr>(If))
      if (const DeclStmt *Declared = At.Code.declarationOf(variableOf(Name));
          Declared && At.Code.before(Declared, If) &&
          !At.Code.before(Declared, Statement))
        return {};
    return {At.Edit.prepend(Statement, At.Edit.statementText(If)),
            At.Edit.remove(If)};
  }

  /// `if (!P) puts("none"); P->use();`.
  bool missingExit(const Read &At) {
    const Stmt *Statement = At.Code.statementOf(At.Use);
    const std::vector<const Expr *> Mentions =
        variableOf(At.Pointer) ? At.Code.mentions(At.Pointer)
                               : std::vector<const Expr *>();
    if (!Statement || Mentions.size() < 2 || Mentions[1] != At.Pointer ||
        isConditional(At, Statement))
      return false;
    const auto *If = dyn_cast_or_null<IfStmt>(At.Code.statementOf(Mentions[0]));
    if (!If || If->getElse() || leaves(If->getThen()) ||
        !llvm::is_contained(At.Code.following(If).take_front(1), Statement) ||
        outcomeIfInvalid(At.Code, If->getCond(), At.Pointer) != true ||
        !onlyPrints(At.Code, If->getThen()))
      return false;
    report(At, "is dereferenced though the test before found it invalid",
           guard(At.Code, At.Edit, At.Use, At.Edit.text(If->getCond())));
    return true;
  }

  static bool onlyPrints(const Body &Code, const Stmt *Branch) {
    const std::vector<const CallExpr *> Calls = Code.all<CallExpr>(Branch);
    return !Calls.empty() && llvm::none_of(Code.all<Stmt>(Branch), leaves) &&
           llvm::all_of(Calls, [](const CallExpr *Call) {
             return isStandard(Call->getCalleeDecl()) ||
                    llvm::is_contained(
                        {"fprintf", "fputs", "perror", "printf", "puts"},
                        nameOf(Call->getDirectCallee()));
           });
  }

  /// Whether a branch after the start of `From` may keep the read from running.
  static bool isConditional(const Read &At, const Stmt *From) {
    return llvm::any_of(At.Code.factsAt(At.Use), [&](const Fact &Known) {
      return !At.Code.before(Known.Test, From);
    });
  }

  /// `T *P = NULL; if (Found) P = &X; P->use();`.
  bool sometimesSet(const Read &At) {
    const VarDecl *Variable = variableOf(At.Pointer);
    if (!Variable || !isNull(At.Code, Variable->getInit()))
      return false;
    const DeclStmt *Declaration = At.Code.declarationOf(Variable);
    const std::vector<const Expr *> Mentions = At.Code.mentions(At.Pointer);
    if (!Declaration || Mentions.size() < 2 || Mentions[1] != At.Pointer ||
        isConditional(At, Declaration))
      return false;
    const Operation Set = operationOf(At.Code.user(Mentions[0]));
    if (Set.Kind != OO_Equal || Set.Left != Mentions[0])
      return false;
    const std::vector<Fact> Facts = At.Code.factsAt(Mentions[0]);
    const auto *If =
        Facts.empty() ? nullptr : dyn_cast<IfStmt>(Facts.front().Branch);
    if (!If || If->getElse() || !At.Code.contains(If->getThen(), Mentions[0]) ||
        !At.Code.before(If, At.Use) || At.Code.constant(If->getCond()) ||
        !At.Code.all<GotoStmt>().empty())
      return false;
    report(At, "is still null here unless the branch before has set it",
           guard(At.Code, At.Edit, At.Use, "!" + At.Edit.text(At.Pointer)));
    return true;
  }

  /// `Prices.find(Key)->second`, also by way of a variable.
  void missingTest(const Read &At) {
    const Expr *Source = untestedSource(At.Code, At.Pointer, At.Use);
    if (!Source)
      return;
    bool Named = Source != At.Pointer;
    std::string Text = At.Edit.text(At.Pointer);
    auto Guard = [&](const std::string &Condition) {
      return Named ? guard(At.Code, At.Edit, At.Use, Condition) : FixIts();
    };
    if (const Expr *Container = receiverOf(Source, {"end", "cend"})) {
      if (isContainer(Container->getType()) && !isa<ArraySubscriptExpr>(At.Use))
        report(At, "is dereferenced where it is at the end",
               {At.Edit.replace(Source,
                                "std::prev(" + At.Edit.text(Source) + ")")});
    } else if (std::string End = endOfSearch(At, Source); !End.empty()) {
      FixIts Fix = Guard(Text + " == " + End);
      report(At, "is dereferenced without a test that anything was found",
             Fix.empty() ? useAt(At, Source) : Fix);
    } else if (Named && isNull(At.Code, Source)) {
      report(At, "is dereferenced where it is null", Guard("!" + Text));
    } else if (returnsNullOnMiss(At, Source) && !vouchedFor(At.Code, Source)) {
      report(At, "is dereferenced without a test that anything was found",
             Guard("!" + Text));
    }
  }

  /// To look up a literal in one's own table is to know that it is there.
  static bool seeksVariable(const Expr *Key) {
    return isPath(Key) || as<LambdaExpr>(Key);
  }

  /// What a standard search gives on a miss; empty unless it may well miss.
  static std::string endOfSearch(const Read &At, const Expr *Source) {
    const auto *Call = dyn_cast<CallExpr>(Source);
    if (!Call || !isStandard(Call->getCalleeDecl()))
      return "";
    const Expr *Container = receiverOf(Call, {"find"});
    bool Algorithm = Call->getNumArgs() == 3 &&
                     llvm::is_contained({"find", "find_if"},
                                        nameOf(Call->getDirectCallee()));
    if (Algorithm)
      Container = containerEndedBy(Call->getArg(1));
    if (!isPath(Container) || At.Code.mentionedBefore(Container, Call) ||
        vouchedFor(At.Code, Call))
      return "";
    if (!seeksVariable(Call->getArg(Call->getNumArgs() - 1)) &&
        !isa_and_nonnull<ParmVarDecl>(variableOf(Container)))
      return "";
    if (Algorithm)
      return At.Edit.text(Call->getArg(1));
    return At.Edit.text(Container) +
           (Container->getType()->isPointerType() ? "->end()" : ".end()");
  }

  /// `Map.find(Key)->second` is `Map.at(Key)`, which throws on a miss.
  static FixIts useAt(const Read &At, const Expr *Search) {
    const auto *Member = dyn_cast<MemberExpr>(At.Use);
    const Expr *Map = receiverOf(Search, {"find"});
    if (!Map || !Member || nameOf(Member->getMemberDecl()) != "second" ||
        !llvm::is_contained({"map", "unordered_map"},
                            nameOf(Map->getType()->getAsCXXRecordDecl())))
      return {};
    return {At.Edit.replace(
        Member, At.Edit.text(Map) + ".at(" +
                    At.Edit.text(cast<CallExpr>(Search)->getArg(0)) + ")")};
  }

  /// Whether it calls a search of the user's: a loop, and then `return NULL`.
  static bool returnsNullOnMiss(const Read &At, const Expr *Source) {
    const auto *Call = dyn_cast<CallExpr>(Source);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    const auto *Block =
        dyn_cast_or_null<CompoundStmt>(Callee ? Callee->getBody() : nullptr);
    if (!Block || Block->size() < 2 || Call->getNumArgs() == 0 ||
        !llvm::all_of(Call->arguments(), seeksVariable))
      return false;
    const auto *Return = dyn_cast<ReturnStmt>(Block->body_back());
    return Return && isNull(At.Code, bare(Return->getRetValue())) &&
           isLoop(*std::next(Block->body_rbegin())) &&
           !At.Code.mentionedBefore(Call->getArg(Call->getNumArgs() - 1), Call);
  }
};

RegisterCheck<InvalidDereference> RegisterInvalidDereference;

} // namespace
} // namespace repair::checks
