#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class CastToNullTest : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "cast-to-null-test",
            .TBarId = "FP11.3",
            .Summary = "Tests a pointer for null rather than for its class.",
            .Before = "if (dynamic_cast<Circle *>(shape))",
            .After = "if (shape)"};
  }

  RewriteRules rules() const override {
    return {onExpression(
        cxxDynamicCastExpr(
            hasSort(Sort::Pointer),
            anyOf(hasRole(Role::Condition),
                  hasWrittenParent(binaryOperation(isComparisonOperator())))),
        dropCast)};
  }

  static void dropCast(const Match &M, Proposals &Out) {
    for (const Node *Pointer : M.root().Children)
      Out.add({M.root().replace(Pointer->code())},
              concat("any ", quote(Pointer->text()),
                     " that is not null should do, whatever its class"));
  }
};

REGISTER_FIX_PATTERN(CastToNullTest);

} // namespace
} // namespace repair::fix
