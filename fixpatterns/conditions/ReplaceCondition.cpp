#include "conditions/Chains.h"
#include "generate/donors/Clauses.h"

namespace repair::fix {
namespace {

class ReplaceCondition : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-condition",
            .TBarId = "FP6.1",
            .Summary = "Replaces a condition, or one of its clauses.",
            .Before = "if (!name.empty())",
            .After = "if (name.size() > 1)",
            .Limit = 700};
  }

  RewriteRules rules() const override {
    return {onCondition(expr(unless(isFixed())), replaceClauses)};
  }

  static void replaceClauses(const Match &M, Proposals &Out) {
    const std::vector<const Node *> Clauses = clausesIn(M.root());
    for (const Node *Clause : Clauses)
      if (Clause->line() == M.Line.Number)
        replace(M, *Clause, std::max<size_t>(150, 600 / Clauses.size()),
                measure("replace-condition.one-of", Clauses.size()), Out);
    if (Clauses.size() > 1)
      replace(M, M.root(), 60, "replace-condition.all-clauses", Out);
  }

  static void replace(const Match &M, const Node &Old, size_t Limit,
                      const Facts &Why, Proposals &Out) {
    const Node &Condition = M.root();
    const Sense Way = guardsExit(Condition) ? Sense::Bail : Sense::Proceed;
    for (const Donor &New : conditionsAbout(
             M.scope(), {&Condition, &decidedBy(Condition)}, Way, Limit)) {
      // A fix usually tests the same thing in another way.
      const bool Related =
          !New.Protects.empty() && Old.text().contains(New.Protects);
      if (!isTested(Condition, New))
        Out.replace(Old, New,
                    {Why, Related ? "replace-condition.same-subject"
                                  : "replace-condition.other-subject"},
                    {.DropsExit = !Related && Way == Sense::Bail});
    }
  }
};

REGISTER_FIX_PATTERN(ReplaceCondition);

} // namespace
} // namespace repair::fix
