// An iterator is used after `erase` has made it invalid.
//   before:  for (...; ++It) if (stale(*It)) Items.erase(It);
//   after:   for (...;) if (stale(*It)) It = Items.erase(It); else ++It;
#include "FunctionCheck.h"

namespace repair::checks {
namespace {

class UseAfterErase : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-use-after-erase";
  using FunctionCheck::FunctionCheck;

private:
  struct Erasure {
    const Body &Code;
    const Editor &Edit;
    const CXXMemberCallExpr *Call;
    /// The call as a whole statement, and its argument.
    const Stmt *Statement;
    const Expr *Iterator;

    const Expr *firstMention(const Stmt *Within) const {
      std::vector<const Expr *> Found = Within ? Code.mentions(Iterator, Within)
                                               : std::vector<const Expr *>();
      return Found.empty() ? nullptr : Found.front();
    }
    FixItHint keepResult() const {
      return Call->getType()->isVoidType()
                 ? FixItHint()
                 : Edit.insertBefore(Call->getBeginLoc(),
                                     Edit.text(Iterator) + " = ");
    }
  };

  void inspect(const Body &Code, const Editor &Edit) override {
    for (const CXXMemberCallExpr *Call : Code.all<CXXMemberCallExpr>()) {
      if (!Code.discarded(Call) ||
          !Code.is(Call, eraseAt(ast_matchers::expr())) || !Edit.written(Call))
        continue;
      const Expr *Iterator = bare(Call->getArg(0));
      if (!variableOf(Iterator) ||
          !nameOf(Iterator->getType()->getAsCXXRecordDecl()).contains("iter"))
        continue;
      const Stmt *Statement = Call;
      while (Code.parent(Statement) != Code.user(Call))
        Statement = Code.parent(Statement);
      Erasure Erased{Code, Edit, Call, Statement, Iterator};
      if (const Expr *Use = nextUse(Erased); Use && !overwrites(Erased, Use))
        report(Call->getExprLoc(),
               "'" + Edit.text(Iterator) +
                   "' is used again after 'erase' has made it invalid",
               fixFor(Erased, Use));
    }
  }

  static bool overwrites(const Erasure &Erased, const Expr *Use) {
    Operation Op = operationOf(Erased.Code.user(Use));
    return Op.Kind == OO_Equal
               ? Op.Left == Use
               : Op.Kind == OO_None &&
                     !isa<MemberExpr, ReturnStmt>(Erased.Code.user(Use)) &&
                     Erased.Code.mayAlter(Use);
  }

  /// The mention that is sure to run next, if there is one.
  static const Expr *nextUse(const Erasure &Erased) {
    for (const Stmt *S = Erased.Statement; S; S = Erased.Code.parent(S)) {
      if (isLoop(S))
        return useInNextRound(Erased, S);
      for (const Stmt *Later : Erased.Code.following(S)) {
        if (isa<ContinueStmt>(Later))
          return useInNextRound(Erased, Erased.Code.loopAround(Later));
        if (const Expr *Use = Erased.firstMention(Later))
          return llvm::any_of(Erased.Code.factsAt(Use),
                              [&](const Fact &Known) {
                                return Erased.Code.contains(Later, Known.Test);
                              })
                     ? nullptr
                     : Use;
        if (llvm::any_of(Erased.Code.all<Stmt>(Later), leaves))
          return nullptr;
      }
    }
    return nullptr;
  }

  static const Expr *useInNextRound(const Erasure &Erased, const Stmt *Loop) {
    const Expr *Condition = nullptr;
    if (const auto *For = dyn_cast_or_null<ForStmt>(Loop)) {
      if (const Expr *Step = Erased.firstMention(For->getInc()))
        return Step;
      Condition = For->getCond();
    } else if (const auto *While = dyn_cast_or_null<WhileStmt>(Loop)) {
      Condition = While->getCond();
    }
    // A flag ahead of the comparison may end the loop.
    return operationOf(Condition).compares() ? Erased.firstMention(Condition)
                                             : nullptr;
  }

  static FixIts fixFor(const Erasure &Erased, const Expr *Use) {
    const Stmt *User = Erased.Code.user(Use);
    Operation Op = operationOf(User);
    if (Op.Kind == OO_PlusPlus && Erased.Code.discarded(cast<Expr>(User)))
      return skipStep(Erased, cast<Expr>(User));
    if (Op.Kind == OO_Star || Op.Kind == OO_Arrow)
      return eraseLater(Erased, Erased.Code.statementOf(Use));
    return Op.writes() ? FixIts() : FixIts{Erased.keepResult()};
  }

  /// `erase` gives the next element, so the step must not run after it.
  static FixIts skipStep(const Erasure &Erased, const Expr *Step) {
    const auto &[Code, Edit, Call, Statement, Iterator] = Erased;
    const auto *For = dyn_cast<ForStmt>(Code.user(Step));
    const Stmt *Block = Code.parent(Statement);
    if (!For && Code.user(Step) == Block)
      return {Erased.keepResult(), Edit.remove(Code.statementOf(Step))};
    const auto *If = dyn_cast_or_null<IfStmt>(
        isa<CompoundStmt>(Block) ? Code.parent(Block) : Block);
    if (!If || !Code.contains(If->getThen(), Call))
      return {};
    if (For ? lastOf(For->getBody()) != If
            : Code.following(If).empty() ||
                  as<Expr>(Code.following(If).front()) != Step)
      return For ? stepAtEnd(Erased, For) : FixIts();
    if (If->getElse() || (For && continuesElsewhere(Erased, For)))
      return For ? stepAtEnd(Erased, For) : FixIts();
    std::string Line = Edit.newLine(If->getBeginLoc()),
                Inner = Edit.newLine(Call->getBeginLoc());
    std::string Stepping =
        (Inner == Line ? " " : Inner) + Edit.text(Step) + ";";
    return {Erased.keepResult(),
            Edit.append(If, Block == If
                                ? Line + "else" + Stepping
                                : " else {" + Stepping +
                                      (Inner == Line ? " " : Line) + "}"),
            For ? dropStep(Erased, For) : Edit.remove(Code.statementOf(Step))};
  }

  static bool continuesElsewhere(const Erasure &Erased, const ForStmt *For) {
    return llvm::any_of(
        Erased.Code.all<ContinueStmt>(For), [&](const Stmt *Continue) {
          return Erased.Code.loopAround(Continue) == For &&
                 !llvm::is_contained(Erased.Code.following(Erased.Statement),
                                     Continue);
        });
  }

  static FixItHint dropStep(const Erasure &Erased, const ForStmt *For) {
    if (!For->getCond())
      return Erased.Edit.replace(For->getInc(), "");
    FixItHint Hint = Erased.Edit.insertAfter(For->getCond()->getEndLoc(), ";");
    Hint.RemoveRange.setEnd(For->getRParenLoc());
    return For->getRParenLoc().isFileID() ? Hint : FixItHint();
  }

  /// Moves the step to the end of the body, and jumps over it after `erase`.
  static FixIts stepAtEnd(const Erasure &Erased, const ForStmt *For) {
    const Stmt *Block = Erased.Code.parent(Erased.Statement),
               *Last = lastOf(For->getBody());
    if (!isa<CompoundStmt>(For->getBody()) || !isa<CompoundStmt>(Block) ||
        continuesElsewhere(Erased, For))
      return {};
    FixIts Fix = {
        Erased.keepResult(), dropStep(Erased, For),
        Erased.Edit.append(Last, Erased.Edit.newLine(Last->getBeginLoc()) +
                                     Erased.Edit.text(For->getInc()) + ";")};
    if (!leaves(Block))
      Fix.push_back(Erased.Edit.append(
          lastOf(Block),
          Erased.Edit.newLine(Erased.Call->getBeginLoc()) + "continue;"));
    return Fix;
  }

  /// Reads the element first, and erases it then.
  static FixIts eraseLater(const Erasure &Erased, const Stmt *Reader) {
    ArrayRef<Stmt *> Later = Erased.Code.following(Erased.Statement);
    if (Later.empty() || Later.front() != Reader)
      return {};
    std::string Line = Erased.Edit.newLine(Reader->getBeginLoc()),
                Erase = Erased.Edit.statementText(Erased.Statement);
    const auto *Return = dyn_cast<ReturnStmt>(Reader);
    if (!Return)
      return isa<DeclStmt, Expr>(Reader) &&
                     llvm::none_of(
                         Later.drop_front(),
                         [&](const Stmt *S) { return Erased.firstMention(S); })
                 ? FixIts{Erased.Edit.remove(Erased.Statement),
                          Erased.Edit.append(Reader, Line + Erase)}
                 : FixIts();
    if (Erased.Code.Function.getReturnType()->isPointerType() ||
        Erased.Code.Function.getReturnType()->isReferenceType() ||
        !Erased.Code.Context.getLangOpts().CPlusPlus11)
      return {};
    return {
        Erased.Edit.prepend(
            Erased.Statement,
            "auto erased = " + Erased.Edit.text(Return->getRetValue()) + ";"),
        Erased.Edit.replace(Return->getRetValue(), "erased")};
  }
};

RegisterCheck<UseAfterErase> RegisterUseAfterErase;

} // namespace
} // namespace repair::checks
