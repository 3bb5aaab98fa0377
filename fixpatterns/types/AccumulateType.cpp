#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class AccumulateType : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "accumulate-type",
            .Summary = "Widens the initial value of `std::accumulate`, "
                       "`reduce` or `inner_product` to the type of the "
                       "elements or of the result.",
            .Before = "std::accumulate(v.begin(), v.end(), 0)",
            .After = "std::accumulate(v.begin(), v.end(), 0.0)"};
  }

  RewriteRules rules() const override {
    const auto Fold = functionDecl(hasAnyName(
        "::std::accumulate", "::std::reduce", "::std::inner_product"));
    // No other argument is a number, wherever an overload puts this one.
    const auto Initial =
        ignoringParenImpCasts(expr(isNumeric()).bind("initial"));
    // In `accumulate<It, int>(...)` the initial value does not set the type.
    const auto Deduced = ignoringParenImpCasts(
        declRefExpr(unless(hasTemplateArgumentLoc(0, templateArgumentLoc()))));
    return {onExpression(
        callExpr(callee(Fold), callee(expr(Deduced)), hasAnyArgument(Initial)),
        widenInitial)};
  }

  static void widenInitial(const Match &M, Proposals &Out) {
    const Node &Initial = M.node("initial");
    const auto &Fold = *M.root().as<CallExpr>();
    const ASTContext &Context = M.Index.Context;
    std::vector<QualType> Types = {M.root().wanted()};
    for (const Expr *Argument : Fold.arguments())
      Types.push_back(pointeeOf(Argument->getType()));
    for (const QualType Type : Types)
      if (!Type.isNull() && isWider(Type, Fold.getType(), Context))
        Out.replace(Initial, {converted(Initial, Type, Context, M.Style)});
  }

  static bool isWider(QualType Type, QualType Sum, const ASTContext &Context) {
    if (!Type->isBuiltinType() || !Type->isArithmeticType())
      return false;
    if (Type->isFloatingType() != Sum->isFloatingType())
      return Type->isFloatingType();
    return Context.getTypeSize(Type) > Context.getTypeSize(Sum);
  }

  /// A decimal literal gets the type's suffix, and anything else a cast.
  static Code converted(const Node &Initial, QualType Type,
                        const ASTContext &Context, const CodeStyle &Style) {
    const QualType Plain = Type.getCanonicalType().getUnqualifiedType();
    const StringRef Digits = Initial.text().rtrim("fFlLuU");
    const bool IsWhole = Initial.is<IntegerLiteral>();
    const bool IsOctalOrHex = Digits.size() > 1 && Digits.starts_with("0");
    if (IsWhole && Plain->isIntegerType() && Context.getTypeSize(Plain) == 64 &&
        !IsOctalOrHex)
      return {Digits.str() + (isUnsigned(Plain) ? "ULL" : "LL")};
    if ((IsWhole && !IsOctalOrHex) || Initial.is<FloatingLiteral>()) {
      const std::string Real = Digits.str() + (IsWhole ? ".0" : "");
      if (Plain == Context.FloatTy)
        return {Real + "f"};
      if (Plain == Context.DoubleTy)
        return {Real};
      if (Plain == Context.LongDoubleTy)
        return {Real + "L"};
    }
    return Style.cast(Plain.getAsString(), Initial.code());
  }
};

REGISTER_FIX_PATTERN(AccumulateType);

} // namespace
} // namespace repair::fix
