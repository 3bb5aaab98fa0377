#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class NegateCondition : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "negate-condition",
            .TBarId = "FP6.1",
            .Summary = "Adds or removes a `!`.",
            .Before = "if (done)",
            .After = "if (!done)"};
  }

  RewriteRules rules() const override {
    // The relational operators have their own pattern.
    const auto Test =
        expr(unless(anyOf(writtenAs(&Node::isComparison), isConstant())))
            .bind("test");
    const auto Join = binaryOperation(hasAnyOperatorName("&&", "||"),
                                      writtenAs(&Node::isLogical),
                                      eachOf(hasLHS(Test), hasRHS(Test)));
    return {onCondition(Test, negate),
            onCondition(findAll(expr(Join)), negate)};
  }

  static void negate(const Match &M, Proposals &Out) {
    if (const Node &Test = M.node("test"); Test.line() == M.Line.Number)
      Out.add(
          {Test.replaceBare(negated(Test))},
          concat("the test ", quote(Test.text()), " is the wrong way round"),
          when(Test.isLogical(), "negate-condition.several-clauses"));
  }
};

REGISTER_FIX_PATTERN(NegateCondition);

} // namespace
} // namespace repair::fix
