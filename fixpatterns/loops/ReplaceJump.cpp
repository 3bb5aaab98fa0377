#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {
namespace {

class ReplaceJump : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-jump",
            .Summary = "Leaves in another way: `break`, `continue`, "
                       "`return`, `goto` or `throw`.",
            .Before = "if (a[i] < 0)\n  break;",
            .After = "if (a[i] < 0)\n  continue;",
            .Limit = 16};
  }

  RewriteRules rules() const override {
    return {onStatement(stmt(leaves(), unless(ifStmt())), leaveOtherwise)
                .orMacroUse()};
  }

  static void leaveOtherwise(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    const std::optional<Gap> Place = Gap::before(Old);
    if (!Place || (!Old.next() && !Place->Within->Parent))
      return;
    const StringRef Text = M.File.text(Old.Outer);
    for (const Donor &Exit : top(exitsAt(M.Line.scope(*Place), *Place), 12)) {
      const bool Simple = Exit.Text == "break;" || Exit.Text == "continue;";
      // Another value to return has its own pattern.
      if (Exit.Text == Text || StringRef(Exit.Text).contains('\n') ||
          (Old.is<ReturnStmt>() && Exit.Text.starts_with("return")))
        continue;
      Out.add({M.File.replace(Old.Outer, Exit.Text)},
              concat(quote(Text), " should be ", quote(Exit.Text)),
              {Exit.Why, when(Simple, "replace-jump.stays-in-function")},
              {.DropsExit = Simple && !Old.is<BreakStmt, ContinueStmt>()});
    }
  }
};

REGISTER_FIX_PATTERN(ReplaceJump);

} // namespace
} // namespace repair::fix
