#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class AssignmentOperator : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "assignment-operator",
            .TBarId = "FP11.1",
            .Summary =
                "Assigns with another operator, on numbers and on strings.",
            .Before = "text = word;",
            .After = "text += word;"};
  }

  RewriteRules rules() const override {
    return {onExpression(binaryOperation(isAssignmentOperator()), swap)};
  }

  static void swap(const Match &M, Proposals &Out) {
    for (const Donor &Op : otherOperators(M.root()))
      Out.replace(M.File, M.root().OpBytes, Op,
                  when(M.root().Op == "=", "assignment-operator.was-plain"));
  }
};

REGISTER_FIX_PATTERN(AssignmentOperator);

} // namespace
} // namespace repair::fix
