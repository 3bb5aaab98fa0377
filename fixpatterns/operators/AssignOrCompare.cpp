#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class AssignOrCompare : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "assign-or-compare",
            .Summary =
                "Corrects `=` or `,` in a condition, and `==` as a statement.",
            .Before = "if (n = 0)",
            .After = "if (n == 0)"};
  }

  RewriteRules rules() const override {
    return {
        onExpression(binaryOperation(hasOperatorName("="), isValue(),
                                     writtenAs(isTested)),
                     compare),
        onExpression(binaryOperation(hasOperatorName("=="), unless(isValue())),
                     assign),
        onExpression(
            binaryOperation(hasOperatorName(","), hasRole(Role::Condition)),
            join)};
  }

  static bool isTested(const Node &Value) {
    return Value.Use == Role::Condition || sortOf(Value.wanted()) == Sort::Bool;
  }

  static void compare(const Match &M, Proposals &Out) {
    Out.replace(M.File, M.root().OpBytes, {{"=="}});
  }

  static void assign(const Match &M, Proposals &Out) {
    const Node &Target = M.root().left();
    if (cast<Expr>(Target.Syntax)->isLValue() &&
        !Target.type().isConstQualified() && !Target.type()->isArrayType())
      Out.replace(M.File, M.root().OpBytes, {{"="}});
  }

  static void join(const Match &M, Proposals &Out) {
    const Span Between = {M.root().left().Outer.End,
                          M.root().right().Outer.Begin};
    Out.add({M.File.replace(Between, M.Style.spaced("&&"))},
            "',' should be '&&'");
  }
};

REGISTER_FIX_PATTERN(AssignOrCompare);

} // namespace
} // namespace repair::fix
