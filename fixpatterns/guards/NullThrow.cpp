#include "guards/Assumption.h"

namespace repair::fix {
namespace {

class NullThrow : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "null-throw",
            .TBarId = "FP2.5",
            .Summary =
                "Throws if it is null: what the file throws, or what the "
                "failing test expects.",
            .Before = "return *value;",
            .After = "if (!value)\n  throw Missing();\nreturn *value;",
            .Limit = 24};
  }

  RewriteRules rules() const override {
    return {onExpression(usedPointer(), guardUse).orMacroUse()};
  }

  static void guardUse(const Match &M, Proposals &Out) {
    if (const auto Taken = Assumption::notNull(M))
      Taken->leaveBy(M, "throw", Out);
  }
};

REGISTER_FIX_PATTERN(NullThrow);

} // namespace
} // namespace repair::fix
