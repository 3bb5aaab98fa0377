#include "generate/donors/Values.h"
#include "values/Constants.h"

namespace repair::fix {
namespace {

class ReplaceConstant : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-constant",
            .Summary = "Replaces an enumerator or a constant macro with "
                       "another of its kind.",
            .Before = "state = State::Open;",
            .After = "state = State::Closed;"};
  }

  RewriteRules rules() const override {
    return {
        onExpression(expr(wholeConstant(),
                          unless(anyOf(isLiteral(), writtenAs(isNullPointer)))),
                     replace)
            .orMacroUse()};
  }

  static void replace(const Match &M, Proposals &Out) {
    for (const Donor &New : otherConstants(M.scope(), M.root(), 40))
      if (!repeatsCase(M.root(), New))
        Out.replace(M.root(), New);
  }
};

REGISTER_FIX_PATTERN(ReplaceConstant);

} // namespace
} // namespace repair::fix
