#include "guards/Assumption.h"

namespace repair::fix {
namespace {

class NullContinue : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "null-continue",
            .TBarId = "FP2.4",
            .Summary = "Goes on with the loop, or leaves it, if it is null.",
            .Before = "sum += items[i]->price;",
            .After = "if (!items[i])\n  continue;\nsum += items[i]->price;",
            .Limit = 16};
  }

  RewriteRules rules() const override {
    return {onExpression(usedPointer(), guardUse).orMacroUse()};
  }

  static void guardUse(const Match &M, Proposals &Out) {
    if (const auto Taken = Assumption::notNull(M))
      Taken->leaveBy(M, "continue", Out);
  }
};

REGISTER_FIX_PATTERN(NullContinue);

} // namespace
} // namespace repair::fix
