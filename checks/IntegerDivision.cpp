// A quotient loses its fraction and then becomes a floating-point number.
//   before:  double Mean = Sum / Count;
//   after:   double Mean = static_cast<double>(Sum) / Count;
#include "FunctionCheck.h"

namespace repair::checks {
namespace {

class IntegerDivision : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-integer-division";
  using FunctionCheck::FunctionCheck;

private:
  void inspect(const Body &Code, const Editor &Edit) override {
    // A fix-it for one instance of a template would change them all.
    if (Code.Function.isTemplateInstantiation())
      return;
    for (const CastExpr *Cast : Code.all<CastExpr>()) {
      const BinaryOperator *Division =
          Cast->getCastKind() == CK_IntegralToFloating
              ? divisionIn(Code, Cast->getSubExpr())
              : nullptr;
      if (Division && Edit.written(Division) &&
          !deliberate(Code, Division, Cast))
        report(
            Division->getOperatorLoc(),
            "integer division drops the fraction before the result becomes '" +
                typeName(Cast) + "'",
            divideAsFloats(Code, Edit, Division, Cast));
    }
  }

  static std::string typeName(const Expr *E) {
    return E->getType().getUnqualifiedType().getAsString();
  }

  /// The division in `A / B` or `A / B * 100`, but not in `A / B * B`.
  static const BinaryOperator *divisionIn(const Body &Code, const Expr *E) {
    const auto *Op = as<BinaryOperator>(E);
    if (Op && Op->getOpcode() == BO_Mul) {
      const auto *Factor = as<BinaryOperator>(Op->getLHS());
      Op = Factor && !same(Factor->getRHS(), Op->getRHS()) ? Factor : nullptr;
    }
    return Code.is(Op, integerDivision()) ? Op : nullptr;
  }

  static bool deliberate(const Body &Code, const BinaryOperator *Division,
                         const CastExpr *Cast) {
    std::optional<int64_t> Top = Code.constant(Division->getLHS()),
                           Bottom = Code.constant(Division->getRHS());
    if (Bottom && (*Bottom < 2 || (Top && *Top % *Bottom == 0)))
      return true;
    if (as<UnaryExprOrTypeTraitExpr>(Division->getRHS()))
      return true;
    // The remainder is dealt with, or the dividend is rounded up first.
    for (const BinaryOperator *Other : Code.all<BinaryOperator>())
      if (Other->getOpcode() == BO_Rem &&
          same(Other->getRHS(), Division->getRHS()))
        return true;
    if (!Bottom &&
        !Code.mentions(Division->getRHS(), Division->getLHS()).empty())
      return true;
    const Stmt *User = Code.user(Cast);
    if (isa_and_nonnull<ExplicitCastExpr>(User))
      User = Code.user(User);
    // `(N / 10) / 10.0` cuts digits off on purpose.
    if (Operation Op = operationOf(User);
        Bottom && Op.Kind == OO_Slash && Code.contains(Op.Left, Division))
      return true;
    const auto *Call = dyn_cast_or_null<CallExpr>(User);
    StringRef Callee = Call ? nameOf(Call->getDirectCallee()) : "";
    if (Callee.starts_with("floor") || Callee.starts_with("trunc"))
      return true;
    // Whole pixels, as in `moveTo(Width / 2, 0)`.
    return Bottom && !Top &&
           isa_and_nonnull<CallExpr, CXXConstructExpr, InitListExpr>(User);
  }

  static FixIts divideAsFloats(const Body &Code, const Editor &Edit,
                               const BinaryOperator *Division,
                               const CastExpr *Cast) {
    const Expr *Top = Division->getLHS();
    bool Explicit = !isa<ImplicitCastExpr>(Cast) ||
                    cast<ImplicitCastExpr>(Cast)->isPartOfExplicitCast();
    if (!Explicit &&
        Cast->getType()->isSpecificBuiltinType(BuiltinType::Double))
      for (const Expr *Operand : {Division->getRHS(), Division->getLHS()})
        if (std::string Text = Edit.text(Operand);
            !Text.empty() && Text[0] != '0' && llvm::all_of(Text, isDigit))
          return {Edit.replace(Operand, Text + ".0")};
    std::string Operand = Edit.text(Top);
    if (isa<BinaryOperator>(Top->IgnoreImpCasts()) ||
        (Code.Context.getLangOpts().CPlusPlus &&
         !isa<ParenExpr>(Top->IgnoreImpCasts())))
      Operand = "(" + Operand + ")";
    std::string Converted = (Code.Context.getLangOpts().CPlusPlus
                                 ? "static_cast<" + typeName(Cast) + ">"
                                 : "(" + typeName(Cast) + ")") +
                            Operand;
    if (!Edit.written(Top) || !Edit.written(Division->getRHS()))
      return {};
    const Stmt *Outer = isa<ImplicitCastExpr>(Cast) ? Code.parent(Cast) : Cast;
    if (!Explicit || bare(Cast->getSubExpr()) != Division ||
        isa_and_nonnull<Expr>(Code.user(Outer)))
      return {Edit.replace(Top, Converted)};
    return {
        Edit.replace(Outer, Converted + " / " + Edit.text(Division->getRHS()))};
  }
};

RegisterCheck<IntegerDivision> RegisterIntegerDivision;

} // namespace
} // namespace repair::checks
