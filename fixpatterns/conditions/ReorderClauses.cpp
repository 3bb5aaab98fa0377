#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class ReorderClauses : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "reorder-clauses",
            .Summary = "Tests two clauses in the other order.",
            .Before = "if (p->size > 0 && p)",
            .After = "if (p && p->size > 0)"};
  }

  RewriteRules rules() const override {
    return {onExpression(binaryOperation(hasAnyOperatorName("&&", "||")),
                         swapLastTwo)};
  }

  static void swapLastTwo(const Match &M, Proposals &Out) {
    const Node &Left = M.root().left(), &Second = M.root().right();
    const Node &First =
        Left.Op == M.root().Op && !Left.isParenthesized() ? Left.right() : Left;
    Out.add({M.File.replace(First.Outer, M.File.text(Second.Outer).str()),
             M.File.replace(Second.Outer, M.File.text(First.Outer).str())},
            concat(quote(Second.text()), " should be tested before ",
                   quote(First.text())),
            "reorder-clauses.swaps");
  }
};

REGISTER_FIX_PATTERN(ReorderClauses);

} // namespace
} // namespace repair::fix
