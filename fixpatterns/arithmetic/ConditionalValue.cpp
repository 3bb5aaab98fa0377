#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class ConditionalValue : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "conditional-value",
            .Summary = "Gives another value in a special case, with `?:`.",
            .Before = "mean = sum / n;",
            .After = "mean = n != 0 ? sum / n : 0;",
            .Limit = 120};
  }

  RewriteRules rules() const override {
    return {onExpression(
                expr(isValue(), hasRole(Role::Value), unless(isFixed()),
                     anyOf(isNumeric(), hasSort(Sort::Pointer),
                           hasSort(Sort::Enum)),
                     anyOf(isTopmost(), hasWrittenParent(stmt(anyOf(
                                            returnStmt(), declStmt(),
                                            callExpr(), isAssignment()))))),
                addCase)
                .orMacroUse()};
  }

  static void addCase(const Match &M, Proposals &Out) {
    const Node &Value = M.root();
    if (Value.Binds <= Prec::Conditional)
      return;
    const Donors &Tests =
        clausesAbout(M.scope(), {&Value.statement()}, Sense::Proceed);
    for (const Donor &Other :
         valuesOf(M.scope(), Value.type(), Value.subject(), 5))
      if (Other.Text != Value.text() &&
          (Other.Type.isNull() || fit(Other.Type, Value.type()) >= SameFit))
        for (const Donor &Test : top(Tests, 30))
          Out.replace(Value, {M.Style.choice(Test, Value.code(), Other),
                              {Test.Why, Other.Why}});
  }
};

REGISTER_FIX_PATTERN(ConditionalValue);

} // namespace
} // namespace repair::fix
