#include "guards/Assumption.h"

#include "generate/donors/Statements.h"

namespace repair::fix {

/// Whether a condition before the node, in its function, mentions the text.
static bool isCheckedBefore(const Node &Use, StringRef Text) {
  return llvm::any_of(Use.Owner->Nodes, [&](const Node &Test) {
    const bool Tests = Test.Use == Role::Condition ||
                       (Test.Parent && Test.Parent->isComparison());
    return Tests && Test.Bytes.End <= Use.Bytes.Begin && Test.text() == Text &&
           !Test.statement().text().take_front(24).contains_insensitive(
               "assert");
  });
}

std::optional<Assumption> Assumption::about(const Match &M, const Node &Part,
                                            Code Holds, Code Fails,
                                            const Facts &Why) {
  const Node &Statement = Part.statement();
  const std::optional<Gap> Place = Gap::before(Statement);
  if (!Place || !M.Index.fragmentOf(Part).onlyReads() ||
      !M.Line.scope(*Place).accepts(Part))
    return std::nullopt;
  const Facts All = {Why, when(isCheckedBefore(Part, Part.text()),
                               "assumption.checked-before")};
  return Assumption{
      &Statement, *Place, {std::move(Holds), All}, {std::move(Fails), All}};
}

/// The container that an iterator variable was found in.
static const Node *searchedFor(const Node &Iterator) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(Iterator.referent());
  for (const Node &Part : Iterator.Owner->Nodes)
    if (Variable && Part.Whole == Variable->getInit())
      if (const std::optional<Call> Search = callOf(Part)) {
        const auto Range = Search->Arguments.empty()
                               ? std::nullopt
                               : callOf(*Search->Arguments.front());
        const Node *Container = Search->Object ? Search->Object
                                : Range        ? Range->Object
                                               : nullptr;
        return Container && methodOf(Container->type(), "end") ? Container
                                                               : nullptr;
      }
  return nullptr;
}

static bool isFollowed(const Node &Pointer) {
  const Node &Parent = *Pointer.Parent;
  const auto *Access = Parent.as<MemberExpr>();
  return (Pointer.Use == Role::Object &&
          (!Access || Access->isArrow() || Parent.subject() == "value")) ||
         (Parent.isUnary() && Parent.Op == "*") || Pointer.Use == Role::Callee;
}

static bool isFollowedOrPassed(const Node &Pointer) {
  return Pointer.Parent && Pointer.Binds == Prec::Postfix &&
         !Pointer.is<CXXThisExpr, ExplicitCastExpr>() &&
         (isFollowed(Pointer) ||
          (Pointer.Use == Role::Value && callOf(*Pointer.Parent)));
}

StatementMatcher usedPointer() {
  return expr(anyOf(isValue(), hasRole(Role::Callee)), unless(isConstant()),
              anyOf(hasSort(Sort::Pointer), hasSort(Sort::Class)),
              writtenAs(isFollowedOrPassed));
}

std::optional<Assumption> Assumption::notNull(const Match &M) {
  const Node &Pointer = M.root();
  const Code Text = Pointer.code();
  if (isNullable(Pointer.type())) {
    auto Taken =
        about(M, Pointer, M.Style.nullTest(Text, Pointer.type(), false),
              M.Style.nullTest(Text, Pointer.type(), true),
              when(!isFollowed(Pointer), "assumption.only-passed-on"));
    if (Taken)
      Taken->Pointer = &Pointer;
    return Taken;
  }
  const Node *Container = isFollowed(Pointer) ? searchedFor(Pointer) : nullptr;
  if (!Container)
    return std::nullopt;
  const Code End = {concat(Container->text(), ".end()")};
  return about(M, Pointer, M.Style.binary(Text, "!=", End),
               M.Style.binary(Text, "==", End));
}

void Assumption::wrap(const Facts &Why, Proposals &Out) const {
  const Node &Last = lastDependent(*Statement);
  if (Last.leaves() && !Last.next())
    return;
  Out.wrap(*Statement, Last, Holds, Why);
  const Node *Further = &Last;
  while (Pointer && Further->next() && !Further->next()->leaves() &&
         Further->next()->text().contains(Pointer->text()))
    Further = &lastDependent(*Further->next());
  if (Further != &Last)
    Out.wrap(*Statement, *Further, Holds, Why);
}

void Assumption::leaveBy(const Match &M, StringRef Keyword,
                         Proposals &Out) const {
  if (!M.Line.allows(Place))
    return;
  const Donors Exits = exitsAt(M.Line.scope(Place), Place, Keyword);
  for (const Donor &Exit : top(Exits, 10))
    Out.guard(Place, Fails, Exit);
}

void Assumption::check(const Match &M, Proposals &Out) const {
  wrap("assumption.wraps", Out);
  if (M.Line.allows(Place))
    for (const Donor &Exit : top(exitsAt(M.Line.scope(Place), Place), 10))
      Out.guard(Place, Fails, Exit, "assumption.leaves");
}

} // namespace repair::fix
