#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {
namespace {

class InsertCall : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-call",
            .TBarId = "FP4.1",
            .Summary = "Calls a method of an object at hand, or a function of "
                       "the project.",
            .Before = "flush(buffer);",
            .After = "flush(buffer);\nbuffer.clear();",
            .Limit = 100};
  }

  RewriteRules rules() const override { return {onGap(stmt(), insertEach)}; }

  static void insertEach(const Match &M, Proposals &Out) {
    for (const Donor &Called : callsAt(M.scope(), M.gap()))
      Out.insert(M.gap(), Called);
  }
};

REGISTER_FIX_PATTERN(InsertCall);

} // namespace
} // namespace repair::fix
