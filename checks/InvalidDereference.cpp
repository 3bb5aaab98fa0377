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
      Read Deref{Code, Edit, Use, readThrough(Code, Use)};
      if (!Deref.Pointer || !Edit.written(Deref.Pointer))
        continue;
      if (!isPath(Deref.Pointer) ||
          !(invertedTest(Deref, Blamed) || lateOperand(Deref) ||
            lateGuard(Deref) || missingExit(Deref) || sometimesSet(Deref)))
        missingTest(Deref);
    }
  }

  void report(const Read &Deref, const Twine &Problem, const FixIts &Fix) {
    FunctionCheck::report(Deref.Pointer->getBeginLoc(),
                          "'" + Deref.Edit.text(Deref.Pointer) + "' " + Problem,
                          Fix);
  }

  /// `if (!P) P->use();`. Returns whether a test of the pointer leads here.
  bool invertedTest(const Read &Deref,
                    llvm::SmallPtrSetImpl<const Expr *> &Blamed) {
    for (const Fact &Known : Deref.Code.factsAt(Deref.Use)) {
      std::optional<bool> Invalid =
          outcomeIfInvalid(Deref.Code, Known.Test, Deref.Pointer);
      if (!Invalid)
        continue;
      if (*Invalid == Known.Holds && Deref.Edit.written(Known.Test) &&
          !Deref.Pointer->getType().isVolatileQualified() &&
          Deref.Code.stable(Deref.Pointer, Known.Test, Deref.Use) &&
          Blamed.insert(Known.Test).second) {
        Operation Op = operationOf(Known.Test);
        bool AtEnd = containerEndedBy(Op.Left) || containerEndedBy(Op.Right);
        report(Deref,
               Twine("is dereferenced where it is ") +
                   (AtEnd ? "at the end" : "null"),
               {invert(Deref, Known)});
      }
      return true;
    }
    return false;
  }

  /// `P || P->ok` needs `&&`, and so does `!P && ...` need `||` where it guards
  /// an exit. Anywhere else it is the test that is the wrong way round.
  static FixItHint invert(const Read &Deref, const Fact &Known) {
    if (const auto *Join = dyn_cast<BinaryOperator>(Known.Branch)) {
      const auto *If = dyn_cast_or_null<IfStmt>(Deref.Code.user(Join));
      bool Guards = If && leaves(If->getThen()) &&
                    Deref.Code.mentions(Deref.Pointer, If->getThen()).empty();
      if (Guards == (Join->getOpcode() == BO_LAnd))
        return Deref.Edit.replace(Join->getOperatorLoc(), Guards ? "||" : "&&");
    }
    if (Operation Op = operationOf(Known.Test); Op.compares())
      return Deref.Edit.replace(Op.Where,
                                Op.Kind == OO_EqualEqual ? "!=" : "==");
    Operation Around = operationOf(Deref.Code.user(Known.Test));
    return Around.Kind == OO_Exclaim
               ? Deref.Edit.replace(Around.Where, "")
               : Deref.Edit.insertBefore(Known.Test->getBeginLoc(), "!");
  }

  /// `*It != 0 && It != End`.
  bool lateOperand(const Read &Deref) {
    const Stmt *Around = Deref.Use;
    while (isa_and_nonnull<Expr>(Around) &&
           !(isa<BinaryOperator>(Around) &&
             cast<BinaryOperator>(Around)->isLogicalOp()))
      Around = Deref.Code.parent(Around);
    const auto *Join = dyn_cast_or_null<BinaryOperator>(Around);
    if (!Join || !Deref.Code.contains(Join->getLHS(), Deref.Use) ||
        !Deref.Edit.written(Join) ||
        outcomeIfInvalid(Deref.Code, Join->getRHS(), Deref.Pointer) !=
            (Join->getOpcode() == BO_LOr) ||
        !Deref.Code.unaltered(Deref.Pointer, Deref.Use, Join->getRHS()))
      return false;
    report(
        Deref, "is dereferenced before it is tested",
        {Deref.Edit.replace(Join->getLHS(), Deref.Edit.text(Join->getRHS())),
         Deref.Edit.replace(Join->getRHS(), Deref.Edit.text(Join->getLHS()))});
    return true;
  }

  /// `int N = P->size; if (!P) return;`.
  bool lateGuard(const Read &Deref) {
    const Stmt *Statement = Deref.Code.statementOf(Deref.Use);
    if (!variableOf(Deref.Pointer) || !Statement ||
        !isa<DeclStmt, Expr>(Statement))
      return false;
    for (const Stmt *Later : Deref.Code.following(Statement)) {
      const auto *If = dyn_cast<IfStmt>(Later);
      if (!If || If->getElse() || !leaves(If->getThen()) ||
          outcomeIfInvalid(Deref.Code, If->getCond(), Deref.Pointer) != true)
        continue;
      if (isConditional(Deref, Statement) ||
          !Deref.Edit.written(If->getCond()) ||
          Deref.Code.mentionedBefore(Deref.Pointer, Deref.Use) ||
          !Deref.Code.stable(Deref.Pointer, Deref.Use, If))
        return false;
      report(Deref, "is dereferenced before it is tested",
             moveAhead(Deref, If, Statement));
      return true;
    }
    return false;
  }

  static FixIts moveAhead(const Read &Deref, const IfStmt *If,
                          const Stmt *Statement) {
    for (const DeclRefExpr *Name : Deref.Code.all<DeclRefExpr>(If))
      if (const DeclStmt *Declared = Deref.Code.declarationOf(variableOf(Name));
          Declared && Deref.Code.before(Declared, If) &&
          !Deref.Code.before(Declared, Statement))
        return {};
    return {Deref.Edit.prepend(Statement, Deref.Edit.statementText(If)),
            Deref.Edit.remove(If)};
  }

  /// `if (!P) puts("none"); P->use();`.
  bool missingExit(const Read &Deref) {
    const Stmt *Statement = Deref.Code.statementOf(Deref.Use);
    const std::vector<const Expr *> Mentions =
        variableOf(Deref.Pointer) ? Deref.Code.mentions(Deref.Pointer)
                                  : std::vector<const Expr *>();
    if (!Statement || Mentions.size() < 2 || Mentions[1] != Deref.Pointer ||
        isConditional(Deref, Statement))
      return false;
    const auto *If =
        dyn_cast_or_null<IfStmt>(Deref.Code.statementOf(Mentions[0]));
    if (!If || If->getElse() || leaves(If->getThen()) ||
        !llvm::is_contained(Deref.Code.following(If).take_front(1),
                            Statement) ||
        outcomeIfInvalid(Deref.Code, If->getCond(), Deref.Pointer) != true ||
        !onlyPrints(Deref.Code, If->getThen()))
      return false;
    report(Deref, "is dereferenced though the test before found it invalid",
           guard(Deref.Code, Deref.Edit, Deref.Use,
                 Deref.Edit.text(If->getCond())));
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
  static bool isConditional(const Read &Deref, const Stmt *From) {
    return llvm::any_of(Deref.Code.factsAt(Deref.Use), [&](const Fact &Known) {
      return !Deref.Code.before(Known.Test, From);
    });
  }

  /// `T *P = NULL; if (Found) P = &X; P->use();`.
  bool sometimesSet(const Read &Deref) {
    const VarDecl *Variable = variableOf(Deref.Pointer);
    if (!Variable || !isNull(Deref.Code, Variable->getInit()))
      return false;
    const DeclStmt *Declaration = Deref.Code.declarationOf(Variable);
    const std::vector<const Expr *> Mentions =
        Deref.Code.mentions(Deref.Pointer);
    if (!Declaration || Mentions.size() < 2 || Mentions[1] != Deref.Pointer ||
        isConditional(Deref, Declaration))
      return false;
    const Operation Set = operationOf(Deref.Code.user(Mentions[0]));
    if (Set.Kind != OO_Equal || Set.Left != Mentions[0])
      return false;
    const std::vector<Fact> Facts = Deref.Code.factsAt(Mentions[0]);
    const auto *If =
        Facts.empty() ? nullptr : dyn_cast<IfStmt>(Facts.front().Branch);
    if (!If || If->getElse() ||
        !Deref.Code.contains(If->getThen(), Mentions[0]) ||
        !Deref.Code.before(If, Deref.Use) ||
        Deref.Code.constant(If->getCond()) ||
        !Deref.Code.all<GotoStmt>().empty())
      return false;
    report(Deref, "is still null here unless the branch before has set it",
           guard(Deref.Code, Deref.Edit, Deref.Use,
                 "!" + Deref.Edit.text(Deref.Pointer)));
    return true;
  }

  /// `Prices.find(Key)->second`, also by way of a variable.
  void missingTest(const Read &Deref) {
    const Expr *Source = untestedSource(Deref.Code, Deref.Pointer, Deref.Use);
    if (!Source)
      return;
    bool Named = Source != Deref.Pointer;
    std::string Text = Deref.Edit.text(Deref.Pointer);
    auto Guard = [&](const std::string &Condition) {
      return Named ? guard(Deref.Code, Deref.Edit, Deref.Use, Condition)
                   : FixIts();
    };
    if (const Expr *Container = receiverOf(Source, {"end", "cend"})) {
      if (isContainer(Container->getType()) &&
          !isa<ArraySubscriptExpr>(Deref.Use))
        report(Deref, "is dereferenced where it is at the end",
               {Deref.Edit.replace(Source, "std::prev(" +
                                               Deref.Edit.text(Source) + ")")});
    } else if (std::string End = endOfSearch(Deref, Source); !End.empty()) {
      FixIts Fix = Guard(Text + " == " + End);
      report(Deref, "is dereferenced without a test that anything was found",
             Fix.empty() ? useAt(Deref, Source) : Fix);
    } else if (Named && isNull(Deref.Code, Source)) {
      report(Deref, "is dereferenced where it is null", Guard("!" + Text));
    } else if (returnsNullOnMiss(Deref, Source) &&
               !vouchedFor(Deref.Code, Source)) {
      report(Deref, "is dereferenced without a test that anything was found",
             Guard("!" + Text));
    }
  }

  /// To look up a literal in one's own table is to know that it is there.
  static bool seeksVariable(const Expr *Key) {
    return isPath(Key) || as<LambdaExpr>(Key);
  }

  /// What a standard search gives on a miss; empty unless it may well miss.
  static std::string endOfSearch(const Read &Deref, const Expr *Source) {
    const auto *Call = dyn_cast<CallExpr>(Source);
    if (!Call || !isStandard(Call->getCalleeDecl()))
      return "";
    const Expr *Container = receiverOf(Call, {"find"});
    bool Algorithm = Call->getNumArgs() == 3 &&
                     llvm::is_contained({"find", "find_if"},
                                        nameOf(Call->getDirectCallee()));
    if (Algorithm)
      Container = containerEndedBy(Call->getArg(1));
    if (!isPath(Container) || Deref.Code.mentionedBefore(Container, Call) ||
        vouchedFor(Deref.Code, Call))
      return "";
    if (!seeksVariable(Call->getArg(Call->getNumArgs() - 1)) &&
        !isa_and_nonnull<ParmVarDecl>(variableOf(Container)))
      return "";
    if (Algorithm)
      return Deref.Edit.text(Call->getArg(1));
    return Deref.Edit.text(Container) +
           (Container->getType()->isPointerType() ? "->end()" : ".end()");
  }

  /// `Map.find(Key)->second` is `Map.at(Key)`, which throws on a miss.
  static FixIts useAt(const Read &Deref, const Expr *Search) {
    const auto *Member = dyn_cast<MemberExpr>(Deref.Use);
    const Expr *Map = receiverOf(Search, {"find"});
    if (!Map || !Member || nameOf(Member->getMemberDecl()) != "second" ||
        !llvm::is_contained({"map", "unordered_map"},
                            nameOf(Map->getType()->getAsCXXRecordDecl())))
      return {};
    return {Deref.Edit.replace(
        Member, Deref.Edit.text(Map) + ".at(" +
                    Deref.Edit.text(cast<CallExpr>(Search)->getArg(0)) + ")")};
  }

  /// Whether it calls a search of the user's: a loop, and then `return NULL`.
  static bool returnsNullOnMiss(const Read &Deref, const Expr *Source) {
    const auto *Call = dyn_cast<CallExpr>(Source);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    const auto *Block =
        dyn_cast_or_null<CompoundStmt>(Callee ? Callee->getBody() : nullptr);
    if (!Block || Block->size() < 2 || Call->getNumArgs() == 0 ||
        !llvm::all_of(Call->arguments(), seeksVariable))
      return false;
    const auto *Return = dyn_cast<ReturnStmt>(Block->body_back());
    return Return && isNull(Deref.Code, bare(Return->getRetValue())) &&
           isLoop(*std::next(Block->body_rbegin())) &&
           !Deref.Code.mentionedBefore(Call->getArg(Call->getNumArgs() - 1),
                                       Call);
  }
};

RegisterCheck<InvalidDereference> RegisterInvalidDereference;

} // namespace
} // namespace repair::checks
