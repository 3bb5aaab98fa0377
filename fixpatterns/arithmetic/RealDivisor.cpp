#include "arithmetic/Fraction.h"

namespace repair::fix {
namespace {

class RealDivisor : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "real-divisor",
            .TBarId = "FP8.1",
            .Summary = "Keeps a division's fraction by converting the divisor.",
            .Before = "double half = n / 2;",
            .After = "double half = n / 2.0;"};
  }

  RewriteRules rules() const override {
    return {onExpression(lossyDivision(), convert)};
  }

  static void convert(const Match &M, Proposals &Out) {
    const Node &Divisor = M.root().right();
    keepFraction(M, Divisor.replaceBare(asReal(M.Style, Divisor)),
                 when(!Divisor.isLiteral(), "real-divisor.needs-a-cast"), Out);
  }
};

REGISTER_FIX_PATTERN(RealDivisor);

} // namespace
} // namespace repair::fix
