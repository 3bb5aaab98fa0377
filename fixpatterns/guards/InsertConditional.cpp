#include "generate/donors/Clauses.h"
#include "generate/donors/Statements.h"
#include "generate/donors/Values.h"
#include "guards/Pairing.h"

namespace repair::fix {
namespace {

class InsertConditional : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-conditional",
            .Summary =
                "Corrects a value, or does one thing more, in a special case.",
            .Before = "left -= used;",
            .After = "left -= used;\nif (left < 0)\n  left = 0;",
            .Limit = 120};
  }

  RewriteRules rules() const override {
    return {onGap(stmt(), clampVariable), onGap(stmt(), actInCase)};
  }

  /// `if (x > limit) x = limit;`, and the same from below.
  static void clampVariable(const Match &M, Proposals &Out) {
    const Node *Before = M.gap().Previous;
    Donors Targets;
    for (const Donor &Term : top(M.scope().terms(), 24))
      if (Term.Assignable && !Term.Unset && isNumber(Term.Type) &&
          sortOf(Term.Type) != Sort::Char)
        Targets.push_back(
            Term.with(when(Before && Before->text().contains(Term.Text),
                           "insert-conditional.clamps-what-was-just-set")));
    for (const Donor &Target : ranked(std::move(Targets), 5))
      for (const Donor &Bound :
           valuesOf(M.scope(), Target.Type, Target.Subject, 6))
        for (StringRef Op : {"<", ">"})
          if (Bound.Text != Target.Text &&
              !(Bound.Text == "0" && (Op == ">" || isUnsigned(Target.Type))))
            Out.guard(M.gap(), Target.derive(M.Style.binary(Target, Op, Bound)),
                      Bound.derive({M.Style.assign(Target, Bound)}),
                      "insert-conditional.clamps");
  }

  static void actInCase(const Match &M, Proposals &Out) {
    const Gap &Place = M.gap();
    offerGuards(Place,
                conditionsAbout(M.scope(), {Place.Next, Place.Previous},
                                Sense::Bail, 24),
                actionsAt(M.scope(), Place, 16), 60, {}, Out);
  }
};

REGISTER_FIX_PATTERN(InsertConditional);

} // namespace
} // namespace repair::fix
