#include "Mistakes.h"
#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class RoundUp : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "round-up",
            .Summary = "Rounds an integer division up.",
            .Before = "pages = n / size;",
            .After = "pages = (n + size - 1) / size;"};
  }

  RewriteRules rules() const override {
    return {onExpression(checks::integerDivision(), raiseDividend)};
  }

  static void raiseDividend(const Match &M, Proposals &Out) {
    const Node &Dividend = M.root().left(), &Divisor = M.root().right();
    if (!M.Index.fragmentOf(Divisor).onlyReads())
      return;
    uint64_t Value = 0;
    const Code Raised =
        !Divisor.text().getAsInteger(10, Value) && Value > 1
            ? M.Style.binary(Dividend.code(), "+", {std::to_string(Value - 1)})
            : M.Style.binary(
                  M.Style.binary(Dividend.code(), "+", Divisor.code()), "-",
                  {"1"});
    Out.add({Dividend.replace(Raised)}, "the division should round up");
  }
};

REGISTER_FIX_PATTERN(RoundUp);

} // namespace
} // namespace repair::fix
