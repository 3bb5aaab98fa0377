#include "generate/donors/Values.h"
#include "values/Constants.h"

namespace repair::fix {
namespace {

class ReplaceLiteral : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-literal",
            .TBarId = "FP9.1",
            .Summary =
                "Replaces a truth value, number, character or string with one "
                "that is "
                "near it, that the file has, or that the failing test shows.",
            .Before = "for (i = 1; i < n; i++)",
            .After = "for (i = 0; i < n; i++)",
            .Limit = 220};
  }

  RewriteRules rules() const override {
    // An array's size has its own pattern.
    const auto Size =
        expr(isFixed(), anyOf(isTopmost(), hasWrittenParent(declStmt())),
             writtenAs(followsBracket));
    return {onExpression(expr(wholeConstant(), unless(Size)), replace)
                .orMacroUse()};
  }

  static bool followsBracket(const Node &Value) {
    return Value.File->text(Value.File->tokenBefore(Value.Outer.Begin)) == "[";
  }

  static void replace(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    const bool Decides = Old.Use == Role::Condition;
    for (const Donor &New :
         otherLiterals(M.scope(), Old, isText(Old.type()) ? 130 : 40))
      if (!repeatsCase(Old, New))
        Out.replace(Old, New, when(Decides, "replace-literal.is-a-condition"),
                    {.Constant = Decides});
  }
};

REGISTER_FIX_PATTERN(ReplaceLiteral);

} // namespace
} // namespace repair::fix
