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
  Donors flagTests() const;

private:
  Facts focusOn(StringRef Text) const {
    return when(Focused.contains(Text), Focused.lookup(Text));
  }
  void compare(const Donor &Left, const Donor &Right, const Facts &Why,
               Donors &To) const;

  const Scope &Here;
  const CodeStyle &Style;
  const Sense Way;
  /// By an expression's text, the fact that brings it into focus.
  llvm::StringMap<const char *> Focused;
  /// What to test, likeliest first.
  Donors Subjects;
};

} // namespace

ClauseBuilder::ClauseBuilder(const Scope &Here, Focus About, Sense Way)
    : Here(Here), Style(Here.Style), Way(Way) {
  // What is tested a few lines away often matters here too.
  constexpr unsigned NearLines = 6;
  for (const Node &Test : Here.Owner.Nodes)
    if (Test.isComparison() && Test.line() + NearLines >= Here.Line &&
        Test.line() <= Here.Line + NearLines)
      Focused[Test.left().text()] = "clause.tested-nearby";
  for (auto [Code, Fact] : {std::pair(About.Other, "clause.beside-focus"),
                            {About.Main, "clause.in-focus"}})
    if (Code)
      for (const Node *Part : Code->subtree())
        if (Part->isValue() && (&Part->statement() == &Code->statement() ||
                                Part->line() <= Code->line() + 1))
          Focused[Part->text()] = Fact;
  for (const Donor &Offer : Here.terms()) {
    const StringRef Object = StringRef(Offer.Text).rsplit('.').first;
    if (Offer.Unset || sortOf(Offer.Type) == Sort::Array ||
        StringRef(Offer.Text).starts_with("&"))
      continue;
    const Facts Own = focusOn(Offer.Text);
    const Facts ByObject = {"clause.member-of-focus", focusOn(Object)};
    Subjects.push_back(
        Offer.with(ByObject.score() > Own.score() ? ByObject : Own));
  }
  Subjects = best(std::move(Subjects), 400);
}

Donors ClauseBuilder::written() const {
  Donors Found;
  for (const Fragment &Piece : Here.Index.Clauses) {
    const Node &Source = Piece.source();
    if (Piece.Writes || Source.isConstant())
      continue;
    const Facts Why = {Here.nearness(Piece), when(Piece.Calls, "clause.calls"),
                       when(Source.isLogical(), "clause.compound")};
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
      Found.push_back(Clause.derive(Clause, {Why, "clause.as-written"}));
      Found.push_back(Clause.derive(Opposite, {Why, "clause.negated"}));
    }
  }
  return Found;
}

Donors ClauseBuilder::truthTests() const {
  Donors Found;
  Donors Tested = Subjects;
  // The terms have only the members of variables.
  for (const Donor &Object : Subjects)
    if (Object.From != Origin::Variable && methodOf(Object.Type, "empty"))
      llvm::copy_if(
          Here.membersOf(Object), std::back_inserter(Tested),
          [](const Donor &Member) { return Member.Subject == "empty"; });
  for (const Donor &Term : Tested) {
    const auto Add = [&](Code Well, Code Wrong, const char *Usual,
                         const char *Unusual, StringRef Protects) {
      if (Way == Sense::Bail)
        std::swap(Usual, Unusual);
      Found.push_back(Term.derive(std::move(Well), Usual));
      Found.push_back(Term.derive(std::move(Wrong), Unusual));
      Found.back().Protects = Found.end()[-2].Protects = Protects;
    };
    StringRef Container = Term.Text;
    if (sortOf(Term.Type) == Sort::Bool && Container.consume_back(".empty()"))
      Add(negated(Term), Term, "clause.emptiness-usual-way",
          "clause.emptiness-other-way", Container);
    else if (sortOf(Term.Type) == Sort::Bool)
      Add(Term, negated(Term), "clause.flag", "clause.flag", "");
    else if (isNullable(Term.Type) && Term.Binds >= Prec::Unary &&
             Term.Text != "this" && !Container.ends_with(".c_str()") &&
             !Container.ends_with(".data()") && !Container.starts_with("(") &&
             !Container.ends_with(".get()"))
      Add(Style.nullTest(Term, Term.Type, false),
          Style.nullTest(Term, Term.Type, true), "clause.null-usual-way",
          "clause.null-other-way", Term.Text);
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
      if (fit(Term.Type, Test->getParamDecl(0)->getType()) < SameFit)
        continue;
      const Code Called = Style.call(Name, {Term});
      const Facts Why = measure("clause.predicate-relevance",
                                Here.relevance(Test->getName()));
      Found.push_back(Term.derive(Called, Why));
      Found.push_back(Term.derive(negated(Called), Why));
    }
  }
  return Found;
}

void ClauseBuilder::compare(const Donor &Left, const Donor &Right,
                            const Facts &Why, Donors &To) const {
  static constexpr struct {
    StringRef Op;
    const char *Proceed, *Bail;
  } Tests[] = {
      {"==", "comparison.proceed-if-equal", "comparison.bail-if-equal"},
      {"!=", "comparison.proceed-if-unequal", "comparison.bail-if-unequal"},
      {"<", "comparison.proceed-if-less", "comparison.bail-if-less"},
      {">", "comparison.proceed-if-greater", "comparison.bail-if-greater"},
      {"<=", "comparison.proceed-if-at-most", "comparison.bail-if-at-most"},
      {">=", "comparison.proceed-if-at-least", "comparison.bail-if-at-least"}};
  const Sort Kind = sortOf(Left.Type);
  const bool IsCursor = Kind == Sort::Pointer && isText(Left.Type);
  const bool Ordered = isNumber(Left.Type) || IsCursor;
  const Facts OfOrder = {
      Why, when(Kind == Sort::Char, "comparison.orders-characters"),
      when(IsCursor, "comparison.orders-cursors")};
  const Facts OfEquality = {
      Why, when(Kind == Sort::Char, "comparison.equates-characters"),
      when(IsCursor, "comparison.equates-cursors"),
      when(!Ordered, "comparison.equates-unordered")};
  for (const auto &[Op, Proceed, Bail] : Tests) {
    const bool Orders = precedenceOf(Op) == Prec::Relational;
    // Of an unsigned number, all else is constant or says the same.
    if ((Orders && !Ordered) ||
        (Right.Text == "0" && isUnsigned(Left.Type) && Op != ">" &&
         Op != "==") ||
        (Right.Text == "1" && (Op == "<" || Op == ">=") &&
         Kind == Sort::Integer))
      continue;
    To.push_back({Style.binary(Left, Op, Right),
                  {Orders ? OfOrder : OfEquality,
                   Way == Sense::Proceed ? Proceed : Bail}});
    To.back().Protects = StringRef(Left.Text).split(".size()").first;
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
        compare(
            Term, Constant,
            {Term.Why, Constant.Why, when(IsString, "comparison.of-strings")},
            Found);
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
  return std::max(fit(A.Type, B.Type), fit(B.Type, A.Type)) >= KindredFit;
}

Donors ClauseBuilder::betweenTerms() const {
  struct Pair {
    const Donor *Left, *Right;
    Facts Why;
  };
  std::vector<Pair> Pairs;
  // Two names for one object are a case that code often forgets.
  const auto Aliasing = [](const Donor &A, const Donor &B) {
    return when(sortOf(A.Type) == Sort::Pointer && A.From == Origin::Variable &&
                    B.From == Origin::Variable,
                "comparison.of-aliases");
  };
  const ArrayRef<Donor> Likely = top(Subjects, 60);
  for (const auto &[Index, Left] : llvm::enumerate(Likely))
    for (const Donor &Right : Likely.drop_front(Index + 1))
      if (areComparable(Left, Right))
        Pairs.push_back(
            {&Left,
             &Right,
             {Left.Why, Right.Why, Aliasing(Left, Right),
              measure("comparison.name-similarity",
                      similarity(Left.Subject, Right.Subject)),
              sortOf(Left.Type) == Sort::Bool ? "comparison.of-flags"
                                              : "comparison.of-terms"}});
  llvm::stable_sort(Pairs, [](const Pair &A, const Pair &B) {
    return A.Why.score() > B.Why.score();
  });
  Donors Found;
  for (const Pair &Kept : ArrayRef(Pairs).take_front(120))
    compare(*Kept.Left, *Kept.Right, Kept.Why, Found);
  return Found;
}

Donors ClauseBuilder::parities() const {
  Donors Found;
  for (const Donor &Term : top(Subjects, 10))
    if (sortOf(Term.Type) == Sort::Integer)
      for (StringRef Op : {"==", "!="})
        Found.push_back(Term.derive(
            Style.binary(Style.binary(Term, "%", {"2"}), Op, {"0"})));
  return Found;
}

/// For a number that the project masks: each of the flags that it masks it
/// with.
Donors ClauseBuilder::flagTests() const {
  Donors Found;
  for (const Donor &Term : top(Subjects, 40))
    if (sortOf(Term.Type) == Sort::Integer && Term.Binds >= Prec::Unary &&
        Here.Index.pairs(Term.Subject, "&"))
      for (const Donor &Flag : constantsOf(Here, Term.Type, Term.Subject, 12))
        if (Flag.From == Origin::Constant && sortOf(Flag.Type) != Sort::Real) {
          const Code Test = Style.binary(Term, "&", Flag);
          Found.push_back(Term.derive(Test, Flag.Why));
          Found.push_back(Term.derive(negated(Test), Flag.Why));
        }
  return Found;
}

const Donors &clausesAbout(const Scope &Here, Focus About, Sense Way) {
  const auto [Known, IsNew] = Here.Memo.try_emplace(
      {Way == Sense::Proceed ? "proceed" : "bail", About.Main, About.Other});
  if (!IsNew)
    return Known->second;
  const ClauseBuilder Build(Here, About, Way);
  const bool TakesRemainders = !Here.Index.usage().linesOf("%").empty();
  Donors All = ranked(Build.truthTests(), 160, "clause.truth-test");
  llvm::append_range(All,
                     ranked(Build.written(), 360, "clause.written-elsewhere"));
  llvm::append_range(
      All, ranked(Build.againstConstants(), 700, "clause.against-constant"));
  llvm::append_range(All,
                     ranked(Build.betweenTerms(), 400, "clause.between-terms"));
  llvm::append_range(All, ranked(Build.flagTests(), 60, "clause.flag-test"));
  llvm::append_range(All, ranked(Build.predicates(), 60, "clause.predicate"));
  llvm::append_range(All, ranked(Build.parities(), 12,
                                 TakesRemainders ? "clause.parity-like-others"
                                                 : "clause.parity"));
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
          {Here.Style.binary(Swap ? Second : First, Op, Swap ? First : Second),
           {"clause.pair", First.Why, Second.Why}});
    }
  return ranked(std::move(Found), Limit);
}

Donors conditionsAbout(const Scope &Here, Focus About, Sense Way,
                       size_t Limit) {
  const Donors &Clauses = clausesAbout(Here, About, Way);
  Donors All = top(Clauses, Limit - Limit / 6).vec();
  for (StringRef Op : {"&&", "||"})
    for (const Donor &Pair : pairsOf(Here, Clauses, Op, Limit / 12))
      All.push_back(Pair.with((Op == "&&") == (Way == Sense::Proceed)
                                  ? "clause.pair-usual-way"
                                  : "clause.pair-other-way"));
  return ranked(std::move(All), Limit);
}

} // namespace repair::fix
