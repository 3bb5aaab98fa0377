#include "guards/Assumption.h"

namespace repair::fix {
namespace {

class NullReturn : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "null-return",
            .TBarId = "FP2.2",
            .Summary = "Returns if it is null: as the function does "
                       "on other errors, else with a default value.",
            .Before = "return node->count;",
            .After = "if (!node)\n  return 0;\nreturn node->count;",
            .Limit = 40};
  }

  RewriteRules rules() const override {
    return {onExpression(usedPointer(), guardUse).orMacroUse()};
  }

  static void guardUse(const Match &M, Proposals &Out) {
    if (const auto Taken = Assumption::notNull(M))
      Taken->leaveBy(M, "return", Out);
  }
};

REGISTER_FIX_PATTERN(NullReturn);

} // namespace
} // namespace repair::fix
