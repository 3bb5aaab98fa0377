#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {
namespace {

class InsertReturn : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-return",
            .TBarId = "FP4.2",
            .Summary = "Leaves the function at the end of a branch, "
                       "or where it has no value to give.",
            .Before = "if (n < 0) {\n  report();\n}",
            .After = "if (n < 0) {\n  report();\n  return;\n}",
            .Limit = 24};
  }

  RewriteRules rules() const override {
    return {onGap(stmt(), leaveBranch),
            onGap(compoundStmt(isTopmost()), giveValue)};
  }

  static void leaveBranch(const Match &M, Proposals &Out) {
    if (M.gap().endsBranch())
      leave(M, Out);
  }

  static void giveValue(const Match &M, Proposals &Out) {
    if (const QualType Result = M.scope().returnType();
        !M.gap().Next && !Result.isNull() && !Result->isVoidType())
      leave(M, Out);
  }

  static void leave(const Match &M, Proposals &Out) {
    for (const Donor &Exit : exitsAt(M.scope(), M.gap(), "return"))
      Out.insert(M.gap(), Exit, "insert-return.returns");
    for (const Donor &Exit : exitsAt(M.scope(), M.gap(), "throw"))
      Out.insert(M.gap(), Exit, "insert-return.throws");
  }
};

REGISTER_FIX_PATTERN(InsertReturn);

} // namespace
} // namespace repair::fix
