#include "arithmetic/Fraction.h"

namespace repair::fix {
namespace {

class RealDividend : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "real-dividend",
            .TBarId = "FP8.2",
            .Summary =
                "Keeps a division's fraction by converting the dividend.",
            .Before = "double mean = sum / n;",
            .After = "double mean = static_cast<double>(sum) / n;"};
  }

  RewriteRules rules() const override {
    return {onExpression(lossyDivision(), convert)};
  }

  static void convert(const Match &M, Proposals &Out) {
    const Node &Dividend = M.root().left();
    keepFraction(M, Dividend.replaceBare(asReal(M.Style, Dividend)), {}, Out);
  }
};

REGISTER_FIX_PATTERN(RealDividend);

} // namespace
} // namespace repair::fix
