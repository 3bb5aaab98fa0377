#include "operators/Swap.h"

namespace repair::fix {
namespace {

class BitwiseOperator : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "bitwise-operator",
            .TBarId = "FP11.1",
            .Summary = "Masks or shifts with another operator.",
            .Before = "flags | mask",
            .After = "flags & mask"};
  }

  RewriteRules rules() const override {
    return {onExpression(
        binaryOperation(hasAnyOperatorName("&", "|", "^", "<<", ">>"),
                        hasRHS(expr())),
        swapOperator)};
  }
};

REGISTER_FIX_PATTERN(BitwiseOperator);

} // namespace
} // namespace repair::fix
