#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {
namespace {

class CopyStatement : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "copy-statement",
            .Summary = "Adds a statement that the project has elsewhere, or a "
                       "neighbour with one part changed.",
            .Before = "to.x = from.x;",
            .After = "to.x = from.x;\nto.y = from.y;",
            .Limit = 260};
  }

  RewriteRules rules() const override { return {onGap(stmt(), insertEach)}; }

  static void insertEach(const Match &M, Proposals &Out) {
    for (const Donor &Copy : copiesAt(M.scope(), M.gap()))
      Out.insert(M.gap(), Copy);
  }
};

REGISTER_FIX_PATTERN(CopyStatement);

} // namespace
} // namespace repair::fix
