#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {
namespace {

class InsertAssignment : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-assignment",
            .Summary = "Sets, resets or steps a variable.",
            .Before = "total += run;",
            .After = "total += run;\nrun = 0;",
            .Limit = 200};
  }

  RewriteRules rules() const override { return {onGap(stmt(), insertEach)}; }

  static void insertEach(const Match &M, Proposals &Out) {
    for (const Donor &Assignment : assignmentsAt(M.scope(), M.gap()))
      Out.insert(M.gap(), Assignment);
  }
};

REGISTER_FIX_PATTERN(InsertAssignment);

} // namespace
} // namespace repair::fix
