#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class UnwrapValue : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "unwrap-value",
            .Summary = "Uses a value as it is, without a call, a cast or a "
                       "step to a field.",
            .Before = "total += abs(change);",
            .After = "total += change;"};
  }

  RewriteRules rules() const override {
    const auto IsRead = expr(
        isValue(),
        unless(anyOf(hasRole(Role::Target), isConstant(), isCallOf("move"))));
    return {onExpression(expr(IsRead, isCall()), unwrap).orMacroUse(),
            onExpression(expr(IsRead, unless(isCall()),
                              anyOf(explicitCastExpr(), arraySubscriptExpr(),
                                    memberExpr())),
                         unwrap)};
  }

  static void unwrap(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    auto Parts = Old.Children;
    if (const std::optional<Call> Called = callOf(Old);
        Called && Called->Object)
      Parts.push_back(Called->Object);
    for (const Node *Inner : Parts)
      if (Inner->isValue() && !Inner->isConstant())
        Out.replace(Old,
                    {Inner->code(), fitting(fit(Inner->type(), Old.type()))},
                    "unwrap-value.unwraps", {.Deletes = true});
  }
};

REGISTER_FIX_PATTERN(UnwrapValue);

} // namespace
} // namespace repair::fix
