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
    if (llvm::none_of(Code.all<Expr>(), downcastOperand))
      return;
    for (const Expr *Use : Code.all<Expr>()) {
      const Expr *Pointer = readThrough(Code, Use);
      const Expr *Cast = Pointer ? untestedSource(Code, Pointer, Use) : nullptr;
      const Expr *Operand = downcastOperand(Cast);
      if (!Operand || !Edit.written(Cast) ||
          isOwnObject(Code.valueOf(Operand)) || vouchedFor(Code, Cast))
        continue;
      FixIts Fix = Pointer == Cast
                       ? FixIts()
                       : guard(Code, Edit, Use, "!" + Edit.text(Pointer));
      if (const auto *Raw = dyn_cast<CXXDynamicCastExpr>(Cast);
          Raw && Fix.empty())
        Fix = throwOnFailure(Code, Edit, Raw);
      report(Pointer->getBeginLoc(),
             "the result of 'dynamic_cast' is used without a test for null",
             Fix);
    }
  }

  /// What `E` casts, if it is a cast that can fail.
  static const Expr *downcastOperand(const Expr *E) {
    if (const auto *Cast = dyn_cast_or_null<CXXDynamicCastExpr>(E))
      return Cast->getCastKind() == CK_Dynamic ? Cast->getSubExpr() : nullptr;
    const auto *Call = dyn_cast_or_null<CallExpr>(E);
    return Call && nameOf(Call->getDirectCallee()) == "dynamic_pointer_cast" &&
                   Call->getNumArgs() == 1
               ? Call->getArg(0)
               : nullptr;
  }

  /// Whether the function makes the object, and so knows its type.
  static bool isOwnObject(const Expr *Origin) {
    const auto *Call = dyn_cast<CallExpr>(Origin);
    return isa<CXXNewExpr>(Origin) || operationOf(Origin).Kind == OO_Amp ||
           (Call && nameOf(Call->getDirectCallee()) == "make_shared");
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
