#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class SwapOperands : public FixPattern {
  PatternInfo info() const override {
    return {
        .Name = "swap-operands",
        .Summary =
            "Swaps the sides of `-`, `/`, `%` or `=`, or the values of `?:`.",
        .Before = "start - end",
        .After = "end - start"};
  }

  RewriteRules rules() const override {
    const auto Ordered = binaryOperation(
        hasRHS(expr()), anyOf(hasAnyOperatorName("-", "/", "%"),
                              allOf(hasOperatorName("+"), hasSort(Sort::Class),
                                    writtenAs(givesText))));
    return {
        onExpression(Ordered, swapSides),
        onExpression(binaryOperation(hasOperatorName("="), unless(isValue()),
                                     hasRHS(writtenAs(isAssignable))),
                     swapSides),
        onExpression(
            conditionalOperator(hasCondition(expr().bind("test")),
                                hasTrueExpression(expr().bind("then")),
                                hasFalseExpression(expr().bind("else"))),
            swapValues)};
  }

  static bool givesText(const Node &Value) { return isText(Value.type()); }

  static bool isAssignable(const Node &Value) {
    return cast<Expr>(Value.Syntax)->isLValue() &&
           !Value.type().isConstQualified();
  }

  static void swapSides(const Match &M, Proposals &Out) {
    const Node &Old = M.root(), &Left = Old.left(), &Right = Old.right();
    if (fit(Left.type(), Right.type()) > 0 &&
        fit(Right.type(), Left.type()) > 0)
      Out.replace(Old, {M.Style.binary(Right.code(), Old.Op, Left.code())},
                  when(Old.isAssignment() || Right.isLiteral(),
                       "swap-operands.seldom-swapped"));
  }

  static void swapValues(const Match &M, Proposals &Out) {
    const Node &Then = M.node("then"), &Else = M.node("else");
    Out.add({Then.replace(Else.code()), Else.replace(Then.code())},
            "the two values of '?:' are the wrong way round");
  }
};

REGISTER_FIX_PATTERN(SwapOperands);

} // namespace
} // namespace repair::fix
