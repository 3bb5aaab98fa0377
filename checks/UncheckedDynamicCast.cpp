// The result of a `dynamic_cast` is used though it may be null.
//   before:  auto *C = dynamic_cast<Circle *>(S); C->grow();
//   after:   auto *C = dynamic_cast<Circle *>(S); if (!C) return; C->grow();
#include "FunctionCheck.h"
#include "Unchecked.h"

namespace repair::checks {
namespace {

class UncheckedDynamicCast : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-unchecked-dynamic-cast";
  using FunctionCheck::FunctionCheck;

private:
  void inspect(const Body &Code, const Editor &Edit) override {
    if (Code.all<CXXDynamicCastExpr>().empty())
      return;
    for (const Expr *Use : Code.all<Expr>()) {
      const Expr *Pointer = readThrough(Code, Use);
      const auto *Cast =
          Pointer ? as<CXXDynamicCastExpr>(untestedSource(Code, Pointer, Use))
                  : nullptr;
      if (!Cast || Cast->getCastKind() != CK_Dynamic || !Edit.written(Cast) ||
          typeIsKnown(Code, Cast))
        continue;
      FixIts Fix = Pointer == Cast
                       ? FixIts()
                       : guard(Code, Edit, Use, "!" + Edit.text(Pointer));
      report(Pointer->getBeginLoc(),
             "the result of 'dynamic_cast' is used without a test for null",
             Fix.empty() ? throwOnFailure(Code, Edit, Cast) : Fix);
    }
  }

  static bool typeIsKnown(const Body &Code, const CXXDynamicCastExpr *Cast) {
    const Expr *Origin = Code.valueOf(Cast->getSubExpr());
    return isa<CXXNewExpr>(Origin) || operationOf(Origin).Kind == OO_Amp ||
           vouchedFor(Code, Cast);
  }

  /// A cast to a reference throws where a cast to a pointer gives null.
  static FixIts throwOnFailure(const Body &Code, const Editor &Edit,
                               const CXXDynamicCastExpr *Cast) {
    auto Type =
        Cast->getTypeInfoAsWritten()->getTypeLoc().getAs<PointerTypeLoc>();
    if (!Type || !Code.Context.getLangOpts().CXXExceptions)
      return {};
    const Expr *Operand = Cast->getSubExprAsWritten();
    std::string Text = Edit.text(Operand);
    FixIts Fix = {
        Edit.replace(Type.getStarLoc(), "&"),
        Edit.replace(Operand, isa<BinaryOperator, ConditionalOperator>(Operand)
                                  ? "*(" + Text + ")"
                                  : "*" + Text)};
    const auto *Member = dyn_cast_or_null<MemberExpr>(Code.user(Cast));
    Fix.push_back(Member ? Edit.replace(Member->getOperatorLoc(), ".")
                         : Edit.insertBefore(Cast->getBeginLoc(), "&"));
    return Fix;
  }
};

RegisterCheck<UncheckedDynamicCast> RegisterUncheckedDynamicCast;

} // namespace
} // namespace repair::checks
