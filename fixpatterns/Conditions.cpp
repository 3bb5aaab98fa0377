// Conditions that test too much, too little or the wrong thing.
#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Values.h"

namespace repair::fix {

/// The single tests of a condition, left to right.
static std::vector<const Node *> clausesIn(const Node &Condition) {
  if (Condition.Op == "!" && Condition.left().isLogical())
    return clausesIn(Condition.left());
  if (!Condition.isLogical())
    return {&Condition};
  std::vector<const Node *> Found = clausesIn(Condition.left());
  llvm::append_range(Found, clausesIn(Condition.right()));
  return Found;
}

/// The `if` or loop that the condition decides; else the condition.
static const Node &decidedBy(const Node &Condition) {
  return Condition.Use == Role::Condition ? *Condition.Parent : Condition;
}

static bool guardsExit(const Node &Condition) {
  const Node *Then = decidedBy(Condition).thenBranch();
  return Then && Then->leaves() && holdsExit(*Then);
}

/// Whether the condition already has the clause, or its opposite.
static bool isTested(const Node &Condition, const Donor &Clause) {
  return llvm::any_of(clausesIn(Condition), [&](const Node *Old) {
    return Old->text() == Clause.Text || negated(*Old).Text == Clause.Text;
  });
}

namespace {

/// Adds clauses with one operator to a chain of that operator, or to what is to
/// become one.
class Joiner {
public:
  Joiner(const Site &At, const Node &Chain, StringRef Op)
      : Form(At.Form), Chain(Chain), Op(Op),
        Operands(Chain.Op == Op && Chain.isLogical() ? operandsOf(Chain)
                                                     : std::vector{&Chain}) {
    for (const Node *Next : clausesIn(Chain))
      Encloses |=
          Next != &Chain && Next->isComparison() && Next->isParenthesized();
    for (const Node *Next : Operands)
      Pure &= At.Index.fragmentOf(*Next).isPure();
  }

  /// Before the operand that it makes safe, if there is one; else last.
  void offer(const Donor &Clause, double Weight, Proposals &Out) const;
  void offerAt(size_t Position, const Donor &Clause, double Weight,
               Proposals &Out) const;

  const Style &Form;
  const Node &Chain;
  const StringRef Op;
  const std::vector<const Node *> Operands;

private:
  /// Whether the author puts parentheses round each comparison.
  bool Encloses = false;
  bool Pure = true;
};

} // namespace

void Joiner::offerAt(size_t Position, const Donor &Clause, double Weight,
                     Proposals &Out) const {
  const Document &In = *Chain.In;
  const Prec Own = precedenceOf(Op);
  const std::string Text = Clause.in(Encloses ? Prec::Shift : Own);
  const bool Lone = Operands.size() == 1;
  const bool Inner = Lone && Chain.code().needsParens(Own);
  const bool Outer = Lone && Code{"", Own}.needsParens(Chain.slot());
  const std::string Joint = Form.spaced(Op);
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
    Changes.push_back(In.insert(Bytes.Begin, Before));
  if (!After.empty())
    Changes.push_back(In.insert(Bytes.End, After));
  Out.add(std::move(Changes),
          concat("the condition should also ",
                 Op == "&&" ? "require " : "hold when ", quote(Clause.Text)),
          Weight * Clause.Weight, {.TestLiteral = Clause.FromTest});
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

void Joiner::offer(const Donor &Clause, double Weight, Proposals &Out) const {
  for (const auto &[Position, Operand] : llvm::enumerate(Operands))
    if (!Clause.Protects.empty() && reliesOn(*Operand, Clause.Protects))
      return offerAt(Position, Clause, 1.5 * Weight, Out);
  offerAt(Operands.size(), Clause, Weight, Out);
  // A clause with an effect must sometimes not run at all.
  if (!Pure)
    offerAt(0, Clause, 0.3 * Weight, Out);
}

static Sense senseOf(StringRef Op) {
  return Op == "&&" ? Sense::Proceed : Sense::Bail;
}

static void addClausesTo(const Site &At, const Node &Condition, StringRef Op,
                         Proposals &Out) {
  const Scope &Here = At.scope(Condition);
  const Donors &Clauses =
      clausesAbout(Here, {&Condition, &decidedBy(Condition)}, senseOf(Op));
  const bool Mixes = Condition.isLogical() && Condition.Op != Op;
  const bool Narrows = (Op == "&&") != guardsExit(Condition);
  const double Share = (Narrows ? 0.6 : 0.3) * (Mixes ? 0.4 : 1);
  const Joiner Whole(At, Condition, Op);
  for (const Donor &Clause : top(Clauses, Mixes ? 300 : 900))
    if (!isTested(Condition, Clause))
      Whole.offer(Clause, Share, Out);
  for (StringRef Inner : {"&&", "||"})
    for (const Donor &Pair : pairsOf(Here, Clauses, Inner, 40))
      Whole.offer(Pair, 0.04 * Share, Out);

  for (const Node *Part : Condition.subtree()) {
    const bool Joined = Part != &Condition && Part->Parent->isLogical() &&
                        Part->Parent->Op != Op && Part->Op != Part->Parent->Op;
    if (!Joined || At.Line < Part->line() ||
        At.In.lineOf(Part->Bytes.End) < At.Line)
      continue;
    const Joiner Nested(At, *Part, Op);
    for (const Donor &Clause : top(Clauses, Part->isLogical() ? 250 : 120))
      if (!isTested(*Part, Clause))
        Nested.offer(Clause, Part->isLogical() ? 0.2 : 0.06, Out);
  }
}

static void addClause(const Site &At, Proposals &Out) {
  for (const Node *Condition : At.Conditions)
    if (!Condition->Fixed && !Condition->isConstant() && Condition->Op != ",")
      for (StringRef Op : {"&&", "||"})
        addClausesTo(At, *Condition, Op, Out);
}
REGISTER_FIX_PATTERN(
    addClause, .Name = "add-clause", .TBarId = "FP6.3", .Share = 13,
    .Limit = 1800, .Summary = "Adds a clause to a condition with `&&` or `||`.",
    .Before = "while (s[i] == ' ')", .After = "while (i < n && s[i] == ' ')");

static void copyClause(const Site &At, Proposals &Out) {
  for (const Node *Condition : At.Conditions)
    for (const Node *Model : clausesIn(*Condition)) {
      if (Model->line() != At.Line || Model->isConstant() ||
          At.Index.fragmentOf(*Model).Writes)
        continue;
      const Node *Chain = Model;
      while (Chain->Parent && Chain->Parent->isLogical() &&
             (Chain == Model ||
              (Chain->Parent->Op == Chain->Op && !Chain->isParenthesized())))
        Chain = Chain->Parent;
      const Donors Copies = variations(At.scope(*Model), *Model, 80);
      for (StringRef Op : {"&&", "||"}) {
        // `a == 1 || a == 2` and `a != 1 && a != 2` make sense; the others less
        // so.
        const bool Usual = (Model->Op == "==") == (Op == "||");
        const Joiner Join(At, Chain->Op == Op ? *Chain : *Model, Op);
        for (const Donor &Copy : Copies)
          if (!isTested(*Condition, Copy))
            Join.offerAt(Join.Operands.size(), Copy,
                         (Usual ? 0.5 : 0.15) * (Chain->Op == Op ? 2 : 1), Out);
      }
    }
}
REGISTER_FIX_PATTERN(
    copyClause, .Name = "copy-clause", .TBarId = "FP6.3", .Share = 3.5,
    .Limit = 400,
    .Summary = "Adds a copy of a clause with one name or literal changed.",
    .Before = "if (c == ' ')", .After = "if (c == ' ' || c == '\\t')");

static void replaceCondition(const Site &At, Proposals &Out) {
  for (const Node *Condition : At.Conditions) {
    if (Condition->Fixed)
      continue;
    const Scope &Here = At.scope(*Condition);
    const Focus About{Condition, &decidedBy(*Condition)};
    const std::vector<const Node *> Clauses = clausesIn(*Condition);
    const Sense Way = guardsExit(*Condition) ? Sense::Bail : Sense::Proceed;
    const auto Offer = [&](const Node &Old, size_t Limit, double Share) {
      for (const Donor &New : conditionsAbout(Here, About, Way, Limit)) {
        if (isTested(*Condition, New))
          continue;
        // A fix usually tests the same thing in another way.
        const bool Related =
            !New.Protects.empty() && Old.text().contains(New.Protects);
        Out.replace(Old, New, Share * (Related ? 1.6 : 0.6),
                    {.DropsExit = !Related && Way == Sense::Bail});
      }
    };
    for (const Node *Clause : Clauses)
      if (Clause->line() == At.Line)
        Offer(*Clause, std::max<size_t>(150, 600 / Clauses.size()),
              1.0 / Clauses.size());
    if (Clauses.size() > 1)
      Offer(*Condition, 60, 0.05);
  }
}
REGISTER_FIX_PATTERN(replaceCondition, .Name = "replace-condition",
                     .TBarId = "FP6.1", .Share = 4, .Limit = 700,
                     .Summary = "Replaces a condition, or one of its clauses.",
                     .Before = "if (!name.empty())",
                     .After = "if (name.size() > 1)");

static void dropClause(const Site &At, Proposals &Out) {
  for (const Node *Condition : At.Conditions)
    for (const Node *Join : Condition->subtree()) {
      if (!Join->isLogical())
        continue;
      const auto Drop = [&](const Node &Clause, Span Bytes) {
        if (Clause.line() <= At.Line &&
            At.Line <= At.In.lineOf(Clause.Bytes.End))
          Out.add({At.In.remove(Bytes)},
                  concat("the clause ", quote(Clause.text()), " should go"),
                  Clause.isLogical() ? 0.15 : 0.4,
                  {.Deletes = true,
                   .DropsExit = Join->Op == "||" && guardsExit(*Condition)});
      };
      Drop(Join->left(), {Join->left().Outer.Begin, Join->right().Outer.Begin});
      Drop(Join->right(), {Join->left().Outer.End, Join->right().Outer.End});
    }
}
REGISTER_FIX_PATTERN(dropClause, .Name = "drop-clause", .TBarId = "FP6.2",
                     .Share = 3,
                     .Summary = "Removes a clause from a condition.",
                     .Before = "if (i > 0 && a[i] == key)",
                     .After = "if (a[i] == key)");

static void negateCondition(const Site &At, Proposals &Out) {
  for (const Node *Condition : At.Conditions)
    for (const Node *Test : Condition->subtree()) {
      const bool Clause = Test == Condition || Test->Parent->isLogical();
      // The relational operators have their own pattern.
      if (Clause && !Test->isComparison() && !Test->isConstant() &&
          Test->line() == At.Line)
        Out.add(
            {Test->replaceBare(negated(*Test))},
            concat("the test ", quote(Test->text()), " is the wrong way round"),
            Test->isLogical() ? 0.15 : 1);
    }
}
REGISTER_FIX_PATTERN(negateCondition, .Name = "negate-condition",
                     .TBarId = "FP6.1", .Share = 2,
                     .Summary = "Adds or removes a `!`.", .Before = "if (done)",
                     .After = "if (!done)");

static void reorderClauses(const Site &At, Proposals &Out) {
  for (const Node *Join : At.Expressions) {
    if (!Join->isLogical())
      continue;
    const Node &Second = Join->right();
    const Node &First =
        Join->left().Op == Join->Op && !Join->left().isParenthesized()
            ? Join->left().right()
            : Join->left();
    Out.add({At.In.replace(First.Outer, At.In.text(Second.Outer).str()),
             At.In.replace(Second.Outer, At.In.text(First.Outer).str())},
            concat(quote(Second.text()), " should be tested before ",
                   quote(First.text())),
            0.5);
  }
}
REGISTER_FIX_PATTERN(reorderClauses, .Name = "reorder-clauses", .Share = 0.4,
                     .Summary = "Tests two clauses in the other order.",
                     .Before = "if (p->size > 0 && p)",
                     .After = "if (p && p->size > 0)");

} // namespace repair::fix
