#include "guards/Assumption.h"

namespace repair::fix {
namespace {

class NullWrap : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "null-wrap",
            .TBarId = "FP2.1",
            .Summary = "Uses a pointer, optional, function or found "
                       "iterator only if it is there.",
            .Before = "node->count++;",
            .After = "if (node)\n  node->count++;"};
  }

  RewriteRules rules() const override {
    return {onExpression(usedPointer(), wrapUse).orMacroUse()};
  }

  static void wrapUse(const Match &M, Proposals &Out) {
    if (const auto Taken = Assumption::notNull(M))
      Taken->wrap({}, Out);
  }
};

REGISTER_FIX_PATTERN(NullWrap);

} // namespace
} // namespace repair::fix
