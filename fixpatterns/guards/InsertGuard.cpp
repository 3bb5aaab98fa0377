#include "generate/donors/Clauses.h"
#include "generate/donors/Statements.h"
#include "guards/Pairing.h"

namespace repair::fix {
namespace {

class InsertGuard : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-guard",
            .Summary =
                "Leaves early in a case that the code does not handle, the way "
                "the function leaves elsewhere.",
            .Before = "unlink(node);",
            .After = "if (node == after)\n  return;\nunlink(node);",
            .Limit = 700};
  }

  RewriteRules rules() const override { return {onGap(stmt(), leaveEarly)}; }

  static void leaveEarly(const Match &M, Proposals &Out) {
    const Gap &Place = M.gap();
    if (!Place.Next && !Place.Within->Parent)
      return;
    // Guards gather at the start of a block, and after other guards and loops.
    const Node *Before = Place.Previous;
    const bool Usual = !Before || Before->is<DeclStmt, IfStmt>() ||
                       Before->isLoop() || !Before->Macro.empty();
    offerGuards(
        Place,
        conditionsAbout(M.scope(), {Place.Next, Before}, Sense::Bail, 180),
        exitsAt(M.scope(), Place), 480,
        {Usual ? "insert-guard.usual-place" : "insert-guard.other-place",
         when(!Place.Next, "insert-guard.ends-a-block")},
        Out);
  }
};

REGISTER_FIX_PATTERN(InsertGuard);

} // namespace
} // namespace repair::fix
