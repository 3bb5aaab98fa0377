#include "generate/donors/Values.h"
#include "values/Constants.h"

namespace repair::fix {
namespace {

class LiteralToExpression : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "literal-to-expression",
            .TBarId = "FP9.2",
            .Summary = "Replaces a constant with a variable or an expression.",
            .Before = "for (i = 0; i < 5; i++)",
            .After = "for (i = 0; i < n; i++)",
            .Limit = 140};
  }

  RewriteRules rules() const override {
    const auto Constant =
        expr(wholeConstant(), isValue(),
             unless(anyOf(hasRole(Role::Condition), writtenAs(isFormat))));
    return {
        onExpression(
            expr(Constant, writtenAs(isNullPointer), unless(isFixed())),
            replaceNull)
            .orMacroUse(),
        onExpression(expr(Constant, unless(writtenAs(isNullPointer))), replace)
            .orMacroUse()};
  }

  static void replaceNull(const Match &M, Proposals &Out) {
    Out.replaceEach(M.root(), termsOf(M.scope(), M.root().wanted(), 10),
                    "literal-to-expression.pointer");
  }

  static void replace(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    Out.replaceEach(Old, substitutes(M.scope(), Old, {Origin::Variable}, 16),
                    "literal-to-expression.variable");
    Out.replaceEach(
        Old,
        substitutes(M.scope(), Old, {Origin::Member, Origin::Expression}, 24),
        "literal-to-expression.expression");
    if (Old.isLiteral())
      Out.replaceEach(Old, otherConstants(M.scope(), Old, 8),
                      "literal-to-expression.named-constant");
  }
};

REGISTER_FIX_PATTERN(LiteralToExpression);

} // namespace
} // namespace repair::fix
