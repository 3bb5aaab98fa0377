#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class ReplaceCallee : public FixPattern {
  PatternInfo info() const override {
    return {
        .Name = "replace-callee",
        .TBarId = "FP10.1",
        .Summary =
            "Calls another function, method or macro with the same arguments.",
        .Before = "best = std::min(best, x);",
        .After = "best = std::max(best, x);"};
  }

  RewriteRules rules() const override {
    return {onExpression(isCall(), rename).orMacroUse()};
  }

  static void rename(const Match &M, Proposals &Out) {
    const Call Old = *callOf(M.root());
    for (const Donor &Name : otherCallees(M.scope(), Old, 40))
      Out.replace(M.File, Old.Name, Name);
  }
};

REGISTER_FIX_PATTERN(ReplaceCallee);

} // namespace
} // namespace repair::fix
