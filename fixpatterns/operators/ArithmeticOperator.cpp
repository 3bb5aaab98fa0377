#include "operators/Swap.h"

namespace repair::fix {
namespace {

class ArithmeticOperator : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "arithmetic-operator",
            .TBarId = "FP11.1",
            .Summary = "Computes with another operator.",
            .Before = "end + start",
            .After = "end - start"};
  }

  RewriteRules rules() const override {
    return {onExpression(
        binaryOperation(hasAnyOperatorName("+", "-", "*", "/", "%"),
                        hasRHS(expr())),
        swapOperator)};
  }
};

REGISTER_FIX_PATTERN(ArithmeticOperator);

} // namespace
} // namespace repair::fix
