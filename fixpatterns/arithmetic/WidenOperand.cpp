#include "generate/FixPattern.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {
namespace {

class WidenOperand : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "widen-operand",
            .Summary = "Computes in 64 bits what would overflow.",
            .Before = "long long area = w * h;",
            .After = "long long area = (long long)w * h;"};
  }

  RewriteRules rules() const override {
    return {
        onExpression(binaryOperator(hasAnyOperatorName("*", "+", "<<"),
                                    hasSort(Sort::Integer), unless(isFixed())),
                     widen)};
  }

  static void widen(const Match &M, Proposals &Out) {
    const auto IsWide = [&](QualType Type) {
      return isNumber(Type) && M.Index.Context.getTypeSize(Type) >= 64;
    };
    const Node &Product = M.root();
    const Node *Top = &Product, *First = &Product.left();
    while (Top->Parent && Top->Parent->isBinary() &&
           Top->Parent->Binds >= Prec::Additive && !IsWide(Top->wanted()))
      Top = Top->Parent;
    while (First->isBinary() && First->Binds == Product.Binds)
      First = &First->left();
    // A narrow result may still be right once a later step has divided it. As
    // an argument, it would no longer suit its format.
    const bool Widens = IsWide(Top->wanted());
    if (IsWide(Product.type()) ||
        (!Widens &&
         (Top == &Product || (Top->Parent && Top->Parent->is<CallExpr>()))))
      return;
    const bool Unsigned = isUnsigned(Product.type());
    const Code Wide =
        First->is<IntegerLiteral>() &&
                llvm::all_of(First->text(), llvm::isDigit)
            ? Code{concat(First->text(), Unsigned ? "ULL" : "LL")}
            : M.Style.cast(Unsigned ? "unsigned long long" : "long long",
                           First->code());
    Out.add({First->replaceBare(Wide)},
            concat(quote(Product.text()), " overflows before it is widened"),
            {when(!Widens, "widen-operand.stays-narrow"),
             when(Product.Op == "+", "widen-operand.of-a-sum")});
  }
};

REGISTER_FIX_PATTERN(WidenOperand);

} // namespace
} // namespace repair::fix
