#include "arithmetic/Quantity.h"

namespace repair::fix {
namespace {

class NegateValue : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "negate-value",
            .Summary = "Negates a number, a mask or a flag that is passed on.",
            .Before = "flags &= mask;",
            .After = "flags &= ~mask;"};
  }

  RewriteRules rules() const override {
    return {
        onExpression(expr(quantity(), isNumeric(), unless(isLiteral())),
                     addMinus)
            .orMacroUse(),
        onExpression(
            binaryOperation(hasOperatorName("&="), hasRHS(expr().bind("mask"))),
            invertMask),
        onExpression(expr(hasSort(Sort::Bool), hasRole(Role::Value),
                          unless(isConstant()), hasWrittenParent(callExpr())),
                     negateFlag)
            .orMacroUse()};
  }

  static void addMinus(const Match &M, Proposals &Out) {
    const Node &Value = M.root();
    if (!isUnsigned(Value.type()) && Value.Op != "-")
      Out.replace(Value,
                  {{"-" + Value.code().in(Prec::Postfix), Prec::Unary},
                   "negate-value.number"},
                  quantityFacts(Value));
  }

  static void invertMask(const Match &M, Proposals &Out) {
    if (const Node &Mask = M.node("mask"); Mask.Op != "~")
      Out.replace(Mask, {{"~" + Mask.code().in(Prec::Unary), Prec::Unary},
                         "negate-value.mask"});
  }

  static void negateFlag(const Match &M, Proposals &Out) {
    if (!M.root().isComparison())
      Out.replace(M.root(), {negated(M.root())});
  }
};

REGISTER_FIX_PATTERN(NegateValue);

} // namespace
} // namespace repair::fix
