#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class InsertJump : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-jump",
            .Summary =
                "Adds the `break` or `continue` that a case or a branch lacks.",
            .Before = "case 1:\n  n = 10;\ncase 2:",
            .After = "case 1:\n  n = 10;\n  break;\ncase 2:"};
  }

  RewriteRules rules() const override {
    return {onGap(writtenAs(isBreakable), jump)};
  }

  static void jump(const Match &M, Proposals &Out) {
    const Gap &Place = M.gap();
    if (!Place.endsBranch())
      return;
    const bool FallsThrough = Place.Next;
    Out.insert(Place, {{"break;"}},
               when(FallsThrough, "insert-jump.breaks-a-case"));
    if (loopAround(M.root()))
      Out.insert(Place, {{"continue;"}},
                 when(FallsThrough, "insert-jump.continues-from-a-case"));
  }
};

REGISTER_FIX_PATTERN(InsertJump);

} // namespace
} // namespace repair::fix
