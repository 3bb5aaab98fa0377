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
               mend(Erased, Use));
    }
  }

  static bool overwrites(const Erasure &At, const Expr *Use) {
    Operation Op = operationOf(At.Code.user(Use));
    return Op.Kind == OO_Equal
               ? Op.Left == Use
               : Op.Kind == OO_None &&
                     !isa<MemberExpr, ReturnStmt>(At.Code.user(Use)) &&
                     At.Code.mayAlter(Use);
  }

  /// The mention that is sure to run next, if there is one.
  static const Expr *nextUse(const Erasure &At) {
    for (const Stmt *S = At.Statement; S; S = At.Code.parent(S)) {
      if (isLoop(S))
        return useInNextRound(At, S);
      for (const Stmt *Later : At.Code.following(S)) {
        if (isa<ContinueStmt>(Later))
          return useInNextRound(At, At.Code.loopAround(Later));
        if (const Expr *Use = At.firstMention(Later))
          return llvm::any_of(At.Code.factsAt(Use),
                              [&](const Fact &Known) {
                                return At.Code.contains(Later, Known.Test);
                              })
                     ? nullptr
                     : Use;
        if (llvm::any_of(At.Code.all<Stmt>(Later), leaves))
          return nullptr;
      }
    }
    return nullptr;
  }

  static const Expr *useInNextRound(const Erasure &At, const Stmt *Loop) {
    const Expr *Condition = nullptr;
    if (const auto *For = dyn_cast_or_null<ForStmt>(Loop)) {
      if (const Expr *Step = At.firstMention(For->getInc()))
        return Step;
      Condition = For->getCond();
    } else if (const auto *While = dyn_cast_or_null<WhileStmt>(Loop)) {
      Condition = While->getCond();
    }
    // A flag ahead of the comparison may end the loop.
    return operationOf(Condition).compares() ? At.firstMention(Condition)
                                             : nullptr;
  }

  static FixIts mend(const Erasure &At, const Expr *Use) {
    const Stmt *User = At.Code.user(Use);
    Operation Op = operationOf(User);
    if (Op.Kind == OO_PlusPlus && At.Code.discarded(cast<Expr>(User)))
      return skipStep(At, cast<Expr>(User));
    if (Op.Kind == OO_Star || Op.Kind == OO_Arrow)
      return eraseLater(At, At.Code.statementOf(Use));
    return Op.writes() ? FixIts() : FixIts{At.keepResult()};
  }

  /// `erase` gives the next element, so the step must not run after it.
  static FixIts skipStep(const Erasure &At, const Expr *Step) {
    const auto &[Code, Edit, Call, Statement, Iterator] = At;
    const auto *For = dyn_cast<ForStmt>(Code.user(Step));
    const Stmt *Block = Code.parent(Statement);
    if (!For && Code.user(Step) == Block)
      return {At.keepResult(), Edit.remove(Code.statementOf(Step))};
    const auto *If = dyn_cast_or_null<IfStmt>(
        isa<CompoundStmt>(Block) ? Code.parent(Block) : Block);
    if (!If || !Code.contains(If->getThen(), Call))
      return {};
    if (For ? lastOf(For->getBody()) != If
            : Code.following(If).empty() ||
                  as<Expr>(Code.following(If).front()) != Step)
      return For ? stepAtEnd(At, For) : FixIts();
    if (If->getElse() || (For && continuesElsewhere(At, For)))
      return For ? stepAtEnd(At, For) : FixIts();
    std::string Line = Edit.newLine(If->getBeginLoc()),
                Inner = Edit.newLine(Call->getBeginLoc());
    std::string Stepping =
        (Inner == Line ? " " : Inner) + Edit.text(Step) + ";";
    return {At.keepResult(),
            Edit.append(If, Block == If
                                ? Line + "else" + Stepping
                                : " else {" + Stepping +
                                      (Inner == Line ? " " : Line) + "}"),
            For ? dropStep(At, For) : Edit.remove(Code.statementOf(Step))};
  }

  static bool continuesElsewhere(const Erasure &At, const ForStmt *For) {
    return llvm::any_of(
        At.Code.all<ContinueStmt>(For), [&](const Stmt *Continue) {
          return At.Code.loopAround(Continue) == For &&
                 !llvm::is_contained(At.Code.following(At.Statement), Continue);
        });
  }

  static FixItHint dropStep(const Erasure &At, const ForStmt *For) {
    if (!For->getCond())
      return At.Edit.replace(For->getInc(), "");
    FixItHint Hint = At.Edit.insertAfter(For->getCond()->getEndLoc(), ";");
    Hint.RemoveRange.setEnd(For->getRParenLoc());
    return For->getRParenLoc().isFileID() ? Hint : FixItHint();
  }

  /// Moves the step to the end of the body, and jumps over it after `erase`.
  static FixIts stepAtEnd(const Erasure &At, const ForStmt *For) {
    const Stmt *Block = At.Code.parent(At.Statement),
               *Last = lastOf(For->getBody());
    if (!isa<CompoundStmt>(For->getBody()) || !isa<CompoundStmt>(Block) ||
        continuesElsewhere(At, For))
      return {};
    FixIts Fix = {At.keepResult(), dropStep(At, For),
                  At.Edit.append(Last, At.Edit.newLine(Last->getBeginLoc()) +
                                           At.Edit.text(For->getInc()) + ";")};
    if (!leaves(Block))
      Fix.push_back(At.Edit.append(lastOf(Block),
                                   At.Edit.newLine(At.Call->getBeginLoc()) +
                                       "continue;"));
    return Fix;
  }

  /// Reads the element first, and erases it then.
  static FixIts eraseLater(const Erasure &At, const Stmt *Reader) {
    ArrayRef<Stmt *> Later = At.Code.following(At.Statement);
    if (Later.empty() || Later.front() != Reader)
      return {};
    std::string Line = At.Edit.newLine(Reader->getBeginLoc()),
                Erase = At.Edit.statementText(At.Statement);
    const auto *Return = dyn_cast<ReturnStmt>(Reader);
    if (!Return)
      return isa<DeclStmt, Expr>(Reader) &&
                     llvm::none_of(
                         Later.drop_front(),
                         [&](const Stmt *S) { return At.firstMention(S); })
                 ? FixIts{At.Edit.remove(At.Statement),
                          At.Edit.append(Reader, Line + Erase)}
                 : FixIts();
    if (At.Code.Function.getReturnType()->isPointerType() ||
        At.Code.Function.getReturnType()->isReferenceType() ||
        !At.Code.Context.getLangOpts().CPlusPlus11)
      return {};
    return {At.Edit.prepend(
                At.Statement,
                "auto erased = " + At.Edit.text(Return->getRetValue()) + ";"),
            At.Edit.replace(Return->getRetValue(), "erased")};
  }
};

RegisterCheck<UseAfterErase> RegisterUseAfterErase;

} // namespace
} // namespace repair::checks
