#include "operators/Swap.h"

namespace repair::fix {
namespace {

class RelationalOperator : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "relational-operator",
            .TBarId = "FP11.1",
            .Summary = "Compares with another operator.",
            .Before = "if (total > limit)",
            .After = "if (total >= limit)"};
  }

  RewriteRules rules() const override {
    return {
        onExpression(binaryOperation(isComparisonOperator()), swapOperator)};
  }
};

REGISTER_FIX_PATTERN(RelationalOperator);

} // namespace
} // namespace repair::fix
