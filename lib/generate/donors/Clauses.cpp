#include "generate/donors/Clauses.h"

#include "generate/donors/Values.h"
#include "clang/AST/ASTContext.h"

namespace repair::fix {
namespace {

class ClauseBuilder {
public:
  ClauseBuilder(const Scope &Here, Focus About, Sense Way);

  Donors written() const;
  Donors truthTests() const;
  Donors predicates() const;
  Donors againstConstants() const;
  Donors betweenTerms() const;
  Donors parities() const;

private:
  double boost(StringRef Text) const { return 1 + Boosts.lookup(Text); }
  /// The chance of the form that holds when all is well, given its chance in a
  /// condition that lets code proceed.
  double lean(double Proceeding) const {
    return Way == Sense::Proceed ? Proceeding : 1 - Proceeding;
  }
  void compare(const Donor &Left, const Donor &Right, double Weight,
               Donors &To) const;

  const Scope &Here;
  const Style &Form;
  const Sense Way;
  llvm::StringMap<double> Boosts;
  /// What to test, likeliest first.
  Donors Subjects;
};

} // namespace

ClauseBuilder::ClauseBuilder(const Scope &Here, Focus About, Sense Way)
    : Here(Here), Form(Here.Form), Way(Way) {
  // What is tested a few lines away often matters here too.
  constexpr unsigned NearLines = 6;
  for (const Node &Test : Here.Owner.Nodes)
    if (Test.isComparison() && Test.line() + NearLines >= Here.Line &&
        Test.line() <= Here.Line + NearLines)
      Boosts[Test.left().text()] = 1;
  for (auto [Code, Boost] : {std::pair(About.Other, 1.0), {About.Main, 2.5}})
    if (Code)
      for (const Node *Part : Code->subtree())
        if (Part->isValue() && (&Part->statement() == &Code->statement() ||
                                Part->line() <= Code->line() + 1))
          Boosts[Part->text()] = Boost;
  for (const Donor &Next : Here.terms()) {
    const StringRef Object = StringRef(Next.Text).rsplit('.').first;
    if (!Next.Unset && sortOf(Next.Type) != Sort::Array &&
        !StringRef(Next.Text).starts_with("&"))
      Subjects.push_back(
          Next.scaled(std::max(boost(Next.Text), 0.7 * boost(Object))));
  }
  Subjects = best(std::move(Subjects), 400);
}

Donors ClauseBuilder::written() const {
  Donors Found;
  for (const Fragment &Piece : Here.Index.Clauses) {
    const Node &Source = Piece.source();
    if (Piece.Writes || Source.isConstant())
      continue;
    const double Weight = Here.nearness(Piece) * (Piece.Calls ? 0.25 : 1) *
                          (Source.isLogical() ? 0.3 : 1);
    const bool Foreign = Source.Owner != &Here.Owner;
    for (const Donor &Clause :
         Here.adapt(Piece, Foreign && Source.isLogical() ? 0 : 1)) {
      Code Opposite = negated(Clause);
      if (Source.isComparison() && Clause.Text == Source.text()) {
        Opposite = negated(Source);
      } else if (const std::string Op = concat(" ", Source.Op, " ");
                 Source.isComparison() &&
                 StringRef(Clause.Text).count(Op) == 1) {
        const auto [Left, Right] = StringRef(Clause.Text).split(Op);
        Opposite = {concat(Left, " ", oppositeOf(Source.Op), " ", Right),
                    Source.Binds};
      }
      Found.push_back(Clause.derive(Clause, 0.55 * Weight));
      Found.push_back(Clause.derive(Opposite, 0.45 * Weight));
    }
  }
  return Found;
}

Donors ClauseBuilder::truthTests() const {
  Donors Found;
  for (const Donor &Term : Subjects) {
    const auto Add = [&](Code Well, Code Wrong, double Chance,
                         StringRef Protects) {
      Found.push_back(Term.derive(std::move(Well), lean(Chance)));
      Found.push_back(Term.derive(std::move(Wrong), 1 - lean(Chance)));
      Found.back().Protects = Found.end()[-2].Protects = Protects;
    };
    StringRef Container = Term.Text;
    if (sortOf(Term.Type) == Sort::Bool && Container.consume_back(".empty()"))
      Add(negated(Term), Term, 0.75, Container);
    else if (sortOf(Term.Type) == Sort::Bool)
      Add(Term, negated(Term), 0.5, "");
    else if (isNullable(Term.Type) && Term.Binds >= Prec::Unary &&
             Term.Text != "this" && !Container.ends_with(".c_str()") &&
             !Container.ends_with(".data()") && !Container.starts_with("(") &&
             !Container.ends_with(".get()"))
      Add(Form.nullTest(Term, Term.Type, false),
          Form.nullTest(Term, Term.Type, true), 0.85, Term.Text);
  }
  return Found;
}

/// The project's functions of one argument that give a truth value.
Donors ClauseBuilder::predicates() const {
  std::vector<const FunctionDecl *> All = Here.Index.Functions;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Here.Owner.Declared))
    for (const CXXMethodDecl *Other : Method->getParent()->methods())
      if (Other->isStatic() || (Here.self() && Other->isConst()))
        All.push_back(Other);
  Donors Found;
  for (const FunctionDecl *Test : All) {
    if (Test->getNumParams() != 1 ||
        sortOf(Test->getReturnType()) != Sort::Bool || !isQuery(*Test) ||
        Test == Here.Frame.Function)
      continue;
    const std::string Name = Here.spell(*Test);
    for (const Donor &Term : top(Subjects, Name.empty() ? 0 : 12)) {
      if (fit(Term.Type, Test->getParamDecl(0)->getType()) < 0.7)
        continue;
      const Code Called = Form.call(Name, {Term});
      const double Factor = 0.03 + Here.relevance(Test->getName());
      Found.push_back(Term.derive(Called, Factor));
      Found.push_back(Term.derive(negated(Called), Factor));
    }
  }
  return Found;
}

void ClauseBuilder::compare(const Donor &Left, const Donor &Right,
                            double Weight, Donors &To) const {
  static constexpr struct {
    StringRef Op;
    double Proceed, Bail;
  } Tests[] = {{"==", .17, .30}, {"!=", .20, .14}, {"<", .20, .14},
               {">", .21, .16},  {"<=", .09, .11}, {">=", .13, .15}};
  const Sort Kind = sortOf(Left.Type);
  const double Ordered = Kind == Sort::Integer || Kind == Sort::Real  ? 1
                         : Kind == Sort::Char                         ? 0.1
                         : Kind == Sort::Pointer && isText(Left.Type) ? 0.6
                                                                      : 0;
  for (const auto &[Op, Proceed, Bail] : Tests) {
    const bool Orders = precedenceOf(Op) == Prec::Relational;
    // Of an unsigned number, all else is constant or says the same.
    if ((Orders && Ordered == 0) ||
        (Right.Text == "0" && isUnsigned(Left.Type) && Op != ">" &&
         Op != "==") ||
        (Right.Text == "1" && (Op == "<" || Op == ">=") &&
         Kind == Sort::Integer))
      continue;
    Donor &Made = To.emplace_back(
        Donor{Form.binary(Left, Op, Right),
              Weight * (Way == Sense::Proceed ? Proceed : Bail) *
                  (Orders ? Ordered : 2 - Ordered)});
    Made.Protects = StringRef(Left.Text).split(".size()").first;
  }
}

Donors ClauseBuilder::againstConstants() const {
  Donors Found;
  size_t Taken = 0;
  for (const Donor &Term : Subjects) {
    const Sort Kind = sortOf(Term.Type);
    const bool IsString = Kind == Sort::Class && isText(Term.Type);
    if (!isNumber(Term.Type) && Kind != Sort::Enum && !IsString)
      continue;
    if (++Taken > 36)
      break;
    for (const Donor &Constant : constantsOf(Here, Term.Type, Term.Subject,
                                             Kind == Sort::Integer ? 8 : 24))
      if (Constant.Text != "\"\"")
        compare(Term, Constant,
                Term.Weight * Constant.Weight * (IsString ? 0.3 : 1), Found);
  }
  return Found;
}

static bool areComparable(const Donor &A, const Donor &B) {
  const Sort Kind = sortOf(A.Type);
  if (Kind != sortOf(B.Type) || Kind == Sort::Other)
    return false;
  if (Kind == Sort::Class) {
    const CXXRecordDecl *Class = A.Type->getAsCXXRecordDecl();
    return Class && isSameType(A.Type, B.Type) &&
           (isText(A.Type) || nameOf(*Class).contains_insensitive("iterator") ||
            nameOf(*Class).ends_with("_ptr"));
  }
  if (Kind == Sort::Integer)
    return isUnsigned(A.Type) == isUnsigned(B.Type);
  return std::max(fit(A.Type, B.Type), fit(B.Type, A.Type)) >= 0.5;
}

Donors ClauseBuilder::betweenTerms() const {
  struct Pair {
    const Donor *Left, *Right;
    double Weight;
  };
  std::vector<Pair> Pairs;
  // Two names for one object are a case that code often forgets.
  const auto Aliasing = [](const Donor &A, const Donor &B) {
    return sortOf(A.Type) == Sort::Pointer && A.From == Origin::Variable &&
                   B.From == Origin::Variable
               ? 4
               : 1;
  };
  const ArrayRef<Donor> Likely = top(Subjects, 60);
  for (const auto &[Index, Left] : llvm::enumerate(Likely))
    for (const Donor &Right : Likely.drop_front(Index + 1))
      if (areComparable(Left, Right))
        Pairs.push_back({&Left, &Right,
                         Left.Weight * Right.Weight * Aliasing(Left, Right) *
                             (0.5 + similarity(Left.Subject, Right.Subject)) *
                             (sortOf(Left.Type) == Sort::Bool ? 0.03 : 0.3)});
  llvm::stable_sort(
      Pairs, [](const Pair &A, const Pair &B) { return A.Weight > B.Weight; });
  Donors Found;
  for (const Pair &Next : ArrayRef(Pairs).take_front(120))
    compare(*Next.Left, *Next.Right, Next.Weight, Found);
  return Found;
}

Donors ClauseBuilder::parities() const {
  Donors Found;
  for (const Donor &Term : top(Subjects, 10))
    if (sortOf(Term.Type) == Sort::Integer)
      for (StringRef Op : {"==", "!="})
        Found.push_back(
            Term.derive(Form.binary(Form.binary(Term, "%", {"2"}), Op, {"0"})));
  return Found;
}

const Donors &clausesAbout(const Scope &Here, Focus About, Sense Way) {
  const auto [Known, IsNew] = Here.Memo.try_emplace(
      {Way == Sense::Proceed ? "proceed" : "bail", About.Main, About.Other});
  if (!IsNew)
    return Known->second;
  const ClauseBuilder Build(Here, About, Way);
  const bool TakesRemainders = !Here.Index.usage().linesOf("%").empty();
  Donors All = ranked(Build.truthTests(), 160, 0.27);
  llvm::append_range(All, ranked(Build.written(), 360, 0.27));
  llvm::append_range(All, ranked(Build.againstConstants(), 700, 0.24));
  llvm::append_range(All, ranked(Build.betweenTerms(), 400, 0.17));
  llvm::append_range(All, ranked(Build.predicates(), 60, 0.03));
  llvm::append_range(
      All, ranked(Build.parities(), 12, TakesRemainders ? 0.015 : 0.003));
  return Known->second = ranked(std::move(All), 1400);
}

Donors pairsOf(const Scope &Here, const Donors &Clauses, StringRef Op,
               size_t Limit) {
  Donors Found;
  const ArrayRef<Donor> Likely = top(Clauses, 24);
  for (const auto &[Index, First] : llvm::enumerate(Likely))
    for (const Donor &Second : Likely.drop_front(Index + 1)) {
      if ((!First.Protects.empty() && First.Protects == Second.Protects) ||
          negated(First).Text == Second.Text ||
          negated(Second).Text == First.Text)
        continue;
      // `p && p->next`, not the other way round.
      const bool Swap = !Second.Protects.empty() &&
                        StringRef(First.Text).contains(Second.Protects);
      Found.push_back(
          {Here.Form.binary(Swap ? Second : First, Op, Swap ? First : Second),
           100 * First.Weight * Second.Weight});
    }
  return ranked(std::move(Found), Limit);
}

Donors conditionsAbout(const Scope &Here, Focus About, Sense Way,
                       size_t Limit) {
  const Donors &Clauses = clausesAbout(Here, About, Way);
  Donors All = top(Clauses, Limit - Limit / 6).vec();
  for (StringRef Op : {"&&", "||"})
    for (const Donor &Pair : pairsOf(Here, Clauses, Op, Limit / 12))
      All.push_back(
          Pair.scaled((Op == "&&") == (Way == Sense::Proceed) ? 0.07 : 0.05));
  return ranked(std::move(All), Limit);
}

} // namespace repair::fix
