#include "arithmetic/Quantity.h"

namespace repair::fix {
namespace {

class OffByOne : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "off-by-one",
            .Summary = "Adds or drops `+ 1` or `- 1`.",
            .Before = "last = a[n];",
            .After = "last = a[n - 1];"};
  }

  RewriteRules rules() const override {
    const auto Offset = [](const StatementMatcher &Amount) {
      return binaryOperation(hasAnyOperatorName("+", "-"), hasRHS(Amount));
    };
    return {onExpression(Offset(hasText("1")), dropOne),
            // A literal term has its own pattern.
            onExpression(expr(quantity(), unless(isLiteral()),
                              unless(Offset(isLiteral()))),
                         shiftQuantity)
                .orMacroUse(),
            onExpression(expr(isFixed(), isValue(), hasSort(Sort::Integer),
                              unless(isLiteral()),
                              anyOf(isTopmost(), hasWrittenParent(declStmt()))),
                         shiftSize)
                .orMacroUse()};
  }

  static void dropOne(const Match &M, Proposals &Out) {
    const Node &Sum = M.root();
    Out.add({Sum.replaceBare(Sum.left().code())},
            concat(quote(Sum.text()), " should be ", quote(Sum.left().text())),
            "off-by-one.drops");
  }

  static void shiftQuantity(const Match &M, Proposals &Out) {
    // `a < b + 1` is `a <= b`, which says it better.
    const Node *Parent = M.root().Parent;
    const bool IsOrdered =
        Parent && Parent->isComparison() && Parent->Binds == Prec::Relational;
    shift(M,
          {quantityFacts(M.root()), when(IsOrdered, "off-by-one.in-ordering")},
          Out);
  }

  static void shiftSize(const Match &M, Proposals &Out) {
    shift(M, "off-by-one.of-a-size", Out);
  }

  static void shift(const Match &M, const Facts &Why, Proposals &Out) {
    for (StringRef Op : {"+", "-"})
      Out.replace(
          M.root(),
          {M.Style.binary(M.root().code(), Op, {"1"}), "off-by-one.adds"}, Why);
  }
};

REGISTER_FIX_PATTERN(OffByOne);

} // namespace
} // namespace repair::fix
