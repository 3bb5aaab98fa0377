#include "branches/IfChains.h"
#include "generate/donors/Statements.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class AddElse : public FixPattern {
  PatternInfo info() const override {
    return {
        .Name = "add-else",
        .Summary =
            "Adds an `else` that fails, advances or resets as other code does.",
        .Before = "if (a[i] == x)\n  run++;",
        .After = "if (a[i] == x)\n  run++;\nelse\n  run = 0;",
        .Limit = 120};
  }

  RewriteRules rules() const override {
    return {onIf(ifStmt(writtenAs(isOpenEnded)), addBranches)};
  }

  static void addBranches(const Match &M, Proposals &Out) {
    const Node &If = lastOfChain(M.root()), &First = firstOfChain(If);
    // After a branch that leaves, a statement needs no `else`, unless it leaves
    // too and would make what follows dead.
    const bool OnlyExits = If.thenBranch()->leaves() && &First == &If;
    if (OnlyExits && (!If.next() || If.next()->leaves()))
      return;
    const Gap Place{First.Parent, nullptr, &First};
    const Scope &Here = M.Line.scope(First);
    Donors Bodies = OnlyExits ? Donors() : actionsAt(Here, Place, 90);
    for (const Donor &Exit : top(exitsAt(Here, Place), 20))
      Bodies.push_back(Exit.with("add-else.exits"));
    if (const auto Own = If.thenBranch()->statements();
        !OnlyExits && Own.size() == 1 && Here.accepts(*Own[0]) &&
        Own[0]->Bytes.size() < 120)
      llvm::append_range(Bodies, variations(Here, *Own[0], 30));
    for (const Donor &Body : ranked(std::move(Bodies), 120))
      Out.add(
          addBranch(
              If, M.Style.block("else", Body.Text, If.thenBranch()->isBlock()),
              M.Style),
          concat("the other case is not handled; it needs ", quote(Body.Text)),
          Body.Why, {.TestLiteral = Body.FromTest});
  }
};

REGISTER_FIX_PATTERN(AddElse);

} // namespace
} // namespace repair::fix
