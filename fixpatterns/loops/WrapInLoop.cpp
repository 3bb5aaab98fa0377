#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"

namespace repair::fix {
namespace {

class WrapInLoop : public FixPattern {
  PatternInfo info() const override {
    return {
        .Name = "wrap-in-loop",
        .Summary =
            "Repeats a statement while a condition on what it changes holds.",
        .Before = "node = node->next;",
        .After = "while (node->next)\n  node = node->next;",
        .Limit = 24};
  }

  RewriteRules rules() const override {
    return {onStatement(expr(unless(leaves())), repeat).orMacroUse()};
  }

  /// What the statement changes a step further each time; null if nothing.
  static const Node *advancedBy(const Node &Step) {
    if (const std::optional<Call> Called = callOf(Step))
      return Called->Object;
    const bool Advances =
        !Step.Children.empty() &&
        (Step.Op != "=" || Step.right().text().contains(Step.left().text()));
    return Advances ? &Step.left() : nullptr;
  }

  static void repeat(const Match &M, Proposals &Out) {
    const Node &Step = M.root(), *Changed = advancedBy(Step);
    const std::optional<Gap> Place = Gap::before(Step);
    if (!Place || !Changed)
      return;
    Donors Conditions;
    for (const Donor &Clause :
         clausesAbout(M.Line.scope(*Place), {&Step}, Sense::Proceed))
      if (StringRef(Clause.Text).contains(Changed->text()))
        Conditions.push_back(Clause);
    for (const Donor &Condition : ranked(std::move(Conditions), 24))
      Out.add(
          wrap(Step, Step, M.Style.header("while", Condition.Text), M.Style),
          concat("this should be repeated while ", quote(Condition.Text)),
          Condition.Why);
  }
};

REGISTER_FIX_PATTERN(WrapInLoop);

} // namespace
} // namespace repair::fix
