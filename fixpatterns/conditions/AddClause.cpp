#include "conditions/Chains.h"
#include "generate/donors/Clauses.h"

namespace repair::fix {
namespace {

class AddClause : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "add-clause",
            .TBarId = "FP6.3",
            .Summary = "Adds a clause to a condition with `&&` or `||`.",
            .Before = "while (s[i] == ' ')",
            .After = "while (i < n && s[i] == ' ')",
            .Limit = 1800};
  }

  RewriteRules rules() const override {
    return {
        onCondition(expr(unless(anyOf(isFixed(), isConstant(),
                                      binaryOperator(hasOperatorName(","))))),
                    addClauses)};
  }

  static void addClauses(const Match &M, Proposals &Out) {
    for (StringRef Op : {"&&", "||"}) {
      const Donors &Clauses =
          clausesAbout(M.scope(), {&M.root(), &decidedBy(M.root())},
                       Op == "&&" ? Sense::Proceed : Sense::Bail);
      addToWhole(M, Op, Clauses, Out);
      addToParts(M, Op, Clauses, Out);
    }
  }

  static void addToWhole(const Match &M, StringRef Op, const Donors &Clauses,
                         Proposals &Out) {
    const Node &Condition = M.root();
    const bool Mixes = Condition.isLogical() && Condition.Op != Op;
    const bool Narrows = (Op == "&&") != guardsExit(Condition);
    const Facts Why = {Narrows ? "add-clause.narrows" : "add-clause.widens",
                       when(Mixes, "add-clause.mixes-operators")};
    const ClauseJoiner Whole(M, Condition, Op);
    for (const Donor &Clause : top(Clauses, Mixes ? 300 : 900))
      if (!isTested(Condition, Clause))
        Whole.offer(Clause, Why, Out);
    for (StringRef Inner : {"&&", "||"})
      for (const Donor &Pair : pairsOf(M.scope(), Clauses, Inner, 40))
        Whole.offer(Pair, {Why, "add-clause.pair"}, Out);
  }

  static void addToParts(const Match &M, StringRef Op, const Donors &Clauses,
                         Proposals &Out) {
    for (const Node *Part : M.root().subtree()) {
      const bool Joined = Part != &M.root() && Part->Parent->isLogical() &&
                          Part->Parent->Op != Op &&
                          Part->Op != Part->Parent->Op;
      if (!Joined || !M.Line.overlaps(*Part))
        continue;
      const ClauseJoiner Nested(M, *Part, Op);
      for (const Donor &Clause : top(Clauses, Part->isLogical() ? 250 : 120))
        if (!isTested(*Part, Clause))
          Nested.offer(Clause,
                       Part->isLogical() ? "add-clause.to-inner-chain"
                                         : "add-clause.to-one-clause",
                       Out);
    }
  }
};

REGISTER_FIX_PATTERN(AddClause);

} // namespace
} // namespace repair::fix
