#include "conditions/Chains.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class CopyClause : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "copy-clause",
            .TBarId = "FP6.3",
            .Summary =
                "Adds a copy of a clause with one name or literal changed.",
            .Before = "if (c == ' ')",
            .After = "if (c == ' ' || c == '\\t')",
            .Limit = 400};
  }

  RewriteRules rules() const override {
    return {onCondition(expr(unless(isConstant())), copyClauses)};
  }

  static void copyClauses(const Match &M, Proposals &Out) {
    for (const Node *Model : clausesIn(M.root()))
      if (Model->line() == M.Line.Number && !Model->isConstant() &&
          !M.Index.fragmentOf(*Model).Writes)
        copy(M, *Model, Out);
  }

  static void copy(const Match &M, const Node &Model, Proposals &Out) {
    const Node *Chain = &Model;
    while (Chain->Parent && Chain->Parent->isLogical() &&
           (Chain == &Model ||
            (Chain->Parent->Op == Chain->Op && !Chain->isParenthesized())))
      Chain = Chain->Parent;
    const Donors Copies = variations(M.Line.scope(Model), Model, 80);
    for (StringRef Op : {"&&", "||"}) {
      // `a == 1 || a == 2` and `a != 1 && a != 2` make sense; the others less
      // so.
      const bool Usual = (Model.Op == "==") == (Op == "||");
      const Facts Why = {Usual ? "copy-clause.usual-operator"
                               : "copy-clause.other-operator",
                         when(Chain->Op == Op, "copy-clause.extends-a-chain")};
      const ClauseJoiner Join(M, Chain->Op == Op ? *Chain : Model, Op);
      for (const Donor &Copy : Copies)
        if (!isTested(M.root(), Copy))
          Join.offerLast(Copy, Why, Out);
    }
  }
};

REGISTER_FIX_PATTERN(CopyClause);

} // namespace
} // namespace repair::fix
