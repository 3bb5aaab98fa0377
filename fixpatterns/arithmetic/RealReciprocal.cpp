#include "arithmetic/Fraction.h"

namespace repair::fix {
namespace {

class RealReciprocal : public FixPattern {
  PatternInfo info() const override {
    return {
        .Name = "real-reciprocal",
        .TBarId = "FP8.3",
        .Summary =
            "Keeps a division's fraction by multiplying with the reciprocal.",
        .Before = "double mean = sum / n;",
        .After = "double mean = sum * (1.0 / n);"};
  }

  RewriteRules rules() const override {
    return {onExpression(lossyDivision(), multiply)};
  }

  static void multiply(const Match &M, Proposals &Out) {
    const Node &Division = M.root();
    const Code Reciprocal =
        M.Style.binary({"1.0"}, "/", Division.right().code());
    keepFraction(M,
                 Division.replace(
                     M.Style.binary(Division.left().code(), "*", Reciprocal)),
                 {}, Out);
  }
};

REGISTER_FIX_PATTERN(RealReciprocal);

} // namespace
} // namespace repair::fix
