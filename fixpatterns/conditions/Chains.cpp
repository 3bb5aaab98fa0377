#include "conditions/Chains.h"

namespace repair::fix {

std::vector<const Node *> clausesIn(const Node &Condition) {
  if (Condition.Op == "!" && Condition.left().isLogical())
    return clausesIn(Condition.left());
  if (!Condition.isLogical())
    return {&Condition};
  std::vector<const Node *> Found = clausesIn(Condition.left());
  llvm::append_range(Found, clausesIn(Condition.right()));
  return Found;
}

const Node &decidedBy(const Node &Condition) {
  return Condition.Use == Role::Condition && Condition.Parent
             ? *Condition.Parent
             : Condition;
}

bool guardsExit(const Node &Condition) {
  const Node *Then = decidedBy(Condition).thenBranch();
  return Then && Then->leaves() && holdsExit(*Then);
}

bool isTested(const Node &Condition, const Donor &Clause) {
  return llvm::any_of(clausesIn(Condition), [&](const Node *Old) {
    return Old->text() == Clause.Text || negated(*Old).Text == Clause.Text;
  });
}

ClauseJoiner::ClauseJoiner(const Match &M, const Node &Chain, StringRef Op)
    : Style(M.Style), Chain(Chain), Op(Op),
      Operands(Chain.Op == Op && Chain.isLogical() ? operandsOf(Chain)
                                                   : std::vector{&Chain}) {
  for (const Node *Clause : clausesIn(Chain))
    Encloses |=
        Clause != &Chain && Clause->isComparison() && Clause->isParenthesized();
  for (const Node *Operand : Operands)
    Pure &= M.Index.fragmentOf(*Operand).onlyReads();
}

void ClauseJoiner::offerAt(size_t Position, const Donor &Clause,
                           const Facts &Why, Proposals &Out) const {
  const Document &File = *Chain.File;
  const Prec Own = precedenceOf(Op);
  const std::string Text = Clause.in(Encloses ? Prec::Shift : Own);
  const bool Lone = Operands.size() == 1;
  const bool Inner = Lone && Chain.code().needsParens(Own);
  const bool Outer = Lone && Code{"", Own}.needsParens(Chain.slot());
  const std::string Joint = Style.spaced(Op);
  std::string Before = Outer ? "(" : "", After = Inner ? ")" : "";
  if (Position < Operands.size())
    Before += Text + Joint;
  else
    After += Joint + Text;
  Before += Inner ? "(" : "";
  After += Outer ? ")" : "";

  Edits Changes;
  const Node &Beside = *Operands[std::min(Position, Operands.size() - 1)];
  const Span Bytes = Lone ? Chain.Bytes : Beside.Outer;
  if (!Before.empty())
    Changes.push_back(File.insert(Bytes.Begin, Before));
  if (!After.empty())
    Changes.push_back(File.insert(Bytes.End, After));
  Out.add(std::move(Changes),
          concat("the condition should also ",
                 Op == "&&" ? "require " : "hold when ", quote(Clause.Text)),
          {Why, Clause.Why}, {.TestLiteral = Clause.FromTest});
}

/// Whether the operand does more with the expression than test it.
static bool reliesOn(const Node &Operand, StringRef Expression) {
  return llvm::any_of(Operand.subtree(), [&](const Node *Part) {
    if (Part == &Operand || Part->text() != Expression)
      return false;
    for (const Node *Above = Part->Parent;; Above = Above->Parent) {
      if (Above->is<MemberExpr, ArraySubscriptExpr, CallExpr>() ||
          !Above->Macro.empty() || Above->Op == "*" || Above->Op == "/" ||
          Above->Op == "%")
        return true;
      if (Above == &Operand)
        return false;
    }
  });
}

void ClauseJoiner::offer(const Donor &Clause, const Facts &Why,
                         Proposals &Out) const {
  for (const auto &[Position, Operand] : llvm::enumerate(Operands))
    if (!Clause.Protects.empty() && reliesOn(*Operand, Clause.Protects))
      return offerAt(Position, Clause, {Why, "chain.protects-an-operand"}, Out);
  offerLast(Clause, Why, Out);
  // A clause with an effect must sometimes not run at all.
  if (!Pure)
    offerAt(0, Clause, {Why, "chain.ahead-of-an-effect"}, Out);
}

} // namespace repair::fix
