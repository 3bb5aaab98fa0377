#include "conditions/Chains.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class CopyClause : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "copy-clause",
            .TBarId = "FP6.3",
            .Summary = "Adds a copy of a clause with one name or literal "
                       "changed, or a character to a test of ranges.",
            .Before = "if (c == ' ')",
            .After = "if (c == ' ' || c == '\\t')",
            .Limit = 400};
  }

  RewriteRules rules() const override {
    return {onCondition(expr(unless(isConstant())), copyClauses),
            onCondition(expr(unless(isConstant())), addCharacter)};
  }

  static void copyClauses(const Match &M, Proposals &Out) {
    for (const Node *Model : clausesIn(M.root()))
      if (Model->line() == M.Line.Number && !Model->isConstant() &&
          !M.Index.fragmentOf(*Model).Writes)
        copy(M, *Model, Out);
  }

  /// `c >= 'a' && c <= 'z'` has no clause whose copy would let one more in.
  static void addCharacter(const Match &M, Proposals &Out) {
    const std::vector<const Node *> Clauses = clausesIn(M.root());
    const auto Bound = llvm::find_if(Clauses, [&](const Node *Clause) {
      return Clause->Op == "<=" && Clause->right().is<CharacterLiteral>() &&
             !M.Index.fragmentOf(*Clause).Writes;
    });
    if (Bound == Clauses.end() || Clauses.size() < 2 ||
        (*Bound)->line() != M.Line.Number)
      return;
    const ClauseJoiner Join(M, M.root(), "||");
    for (const char &Mark : StringRef("_-.+$:/")) {
      const Donor Clause{
          {concat((*Bound)->left().text(), " == '", StringRef(&Mark, 1), "'"),
           Prec::Equality}};
      if (!isTested(M.root(), Clause))
        Join.offerLast(Clause, "copy-clause.mark-beside-a-range", Out);
    }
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
