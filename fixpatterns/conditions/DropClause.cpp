#include "conditions/Chains.h"

namespace repair::fix {
namespace {

class DropClause : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "drop-clause",
            .TBarId = "FP6.2",
            .Summary = "Removes a clause from a condition.",
            .Before = "if (i > 0 && a[i] == key)",
            .After = "if (a[i] == key)"};
  }

  RewriteRules rules() const override {
    return {onCondition(
        findAll(expr(binaryOperation(hasAnyOperatorName("&&", "||")),
                     writtenAs(&Node::isLogical))
                    .bind("join")),
        dropSides)};
  }

  static void dropSides(const Match &M, Proposals &Out) {
    const Node &Join = M.node("join"), &Left = Join.left(),
               &Right = Join.right();
    const auto Drop = [&](const Node &Clause, Span Bytes) {
      if (M.Line.overlaps(Clause))
        Out.add(
            {M.File.remove(Bytes)},
            concat("the clause ", quote(Clause.text()), " should be removed"),
            Clause.isLogical() ? "drop-clause.several" : "drop-clause.one",
            {.Deletes = true,
             .DropsExit = Join.Op == "||" && guardsExit(M.root())});
    };
    Drop(Left, {Left.Outer.Begin, Right.Outer.Begin});
    Drop(Right, {Left.Outer.End, Right.Outer.End});
  }
};

REGISTER_FIX_PATTERN(DropClause);

} // namespace
} // namespace repair::fix
