#include "generate/donors/Statements.h"

#include "compat/Types.h"
#include "generate/donors/Values.h"
#include "rank/Scorer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

namespace repair::fix {

/// Remembers a list for one gap.
template <class Make>
static const Donors &forGap(const Scope &Here, const Gap &Place, StringRef Name,
                            Make Build) {
  const auto [Known, IsNew] = Here.Memo.try_emplace(
      {Name, Place.Previous ? Place.Previous : Place.Within, Place.Next});
  if (IsNew)
    Known->second = Build();
  return Known->second;
}

/// What could be assigned, likeliest first: what the function assigns elsewhere
/// or has not yet set, rather than what it only reads.
static Donors targetsAt(const Scope &Here) {
  llvm::StringSet<> Assigned;
  for (const Node &Part : Here.Owner.Nodes)
    if (Part.Use == Role::Target)
      Assigned.insert(Part.text());
  Donors Found;
  for (const Donor &Term : Here.terms()) {
    const bool IsObject =
        sortOf(Term.Type) == Sort::Class && !isText(Term.Type);
    if (Term.Assignable &&
        (!IsObject || isNullable(Term.Type) || Assigned.contains(Term.Text)))
      Found.push_back(Term.with(
          when(!Term.Unset && !Assigned.contains(Term.Text),
               Here.hasLocal(Term.Text) ? "assignment.to-unassigned-local"
                                        : "assignment.to-unassigned-other")));
  }
  return ranked(std::move(Found), 30);
}

static void addAssignments(const Scope &Here, const Donor &Target, Donors &To) {
  const CodeStyle &Style = Here.Style;
  const bool Moves =
      isNumber(Target.Type) ||
      (sortOf(Target.Type) == Sort::Pointer && isText(Target.Type));
  const bool Copies = sortOf(Target.Type) != Sort::Class ||
                      !isNullable(Target.Type) ||
                      methodOf(Target.Type, "use_count");
  for (const Donor &Value : valuesOf(Here, Target.Type, Target.Subject, 14))
    if (Value.Text != Target.Text && Copies)
      To.push_back({{Style.assign(Target, Value)},
                    {Target.Why, Value.Why,
                     when(Moves, "assignment.sets-what-could-step")}});
  if (Target.Unset || !Moves)
    return;
  To.push_back(
      Target.derive({Style.step(Target, "++")}, "assignment.increments"));
  To.push_back(
      Target.derive({Style.step(Target, "--")}, "assignment.decrements"));
  const QualType Amount =
      isNumber(Target.Type) ? Target.Type : Here.Index.Context.IntTy;
  for (const Donor &Value : termsOf(Here, Amount, 5))
    for (auto [Op, Fact] :
         {std::pair("+=", "assignment.adds"), {"-=", "assignment.subtracts"}})
      if (Value.Text != Target.Text)
        To.push_back(Target.derive({Style.binary(Target, Op, Value).Text + ";"},
                                   {Fact, Value.Why}));
}

const Donors &assignmentsAt(const Scope &Here, const Gap &Place) {
  return forGap(Here, Place, "assignments", [&] {
    Donors Found;
    for (const Donor &Target : targetsAt(Here))
      addAssignments(Here, Target, Found);
    return ranked(std::move(Found), 160);
  });
}

/// Calls of one function, with the likeliest arguments if it needs up to two.
static void addCalls(const Scope &Here, const FunctionDecl &Callee,
                     StringRef Name, const Facts &Why, Donors &To) {
  const unsigned Needed = Callee.getMinRequiredArguments();
  if (Needed > 2 || Callee.isVariadic() || Callee.isNoReturn() ||
      Callee.isMain() || &Callee == Here.Frame.Function ||
      Callee.hasAttr<WarnUnusedResultAttr>() || isQuery(Callee))
    return;
  Donors Lists = {{{""},
                   {Why, when(!Callee.getReturnType()->isVoidType(),
                              "call.drops-result")}}};
  for (const ParmVarDecl *Parameter : Callee.parameters().take_front(Needed)) {
    const QualType Type = Parameter->getType();
    const bool Changes =
        Type->isReferenceType() && !Type->getPointeeType().isConstQualified();
    Donors Longer, Arguments = termsOf(Here, Type, Needed == 1 ? 4 : 2);
    if (const QualType Pointee = Type->getPointeeType();
        Type->isPointerType() && !Pointee->isVoidType() && !isText(Type))
      for (const Donor &Object : termsOf(Here, Pointee, 2))
        if (Object.Assignable && isSameType(Object.Type, Pointee))
          Arguments.push_back({{"&" + Object.in(Prec::Unary), Prec::Unary},
                               {Object.Why, "call.passes-an-address"},
                               Type});
    if (Type->isVoidPointerType() && Needed == 1)
      for (const Donor &Pointer : top(Here.terms(), 20))
        if (sortOf(Pointer.Type) == Sort::Pointer && Pointer.Assignable &&
            !Pointer.Unset && !pointeeOf(Pointer.Type).isConstQualified())
          Arguments.push_back(
              {Pointer, {Pointer.Why, "call.passes-any-pointer"}, Type});
    for (const Donor &Argument : Arguments)
      for (const Donor &List : Lists)
        if (fit(Argument.Type, Type) >= SameFit && List.Text != Argument.Text &&
            !Type->isRValueReferenceType() &&
            (!Changes ||
             (Argument.Assignable && isSameType(Argument.Type, Type))))
          Longer.push_back(List.derive(
              {concat(List.Text, List.Text.empty() ? "" : Here.Style.comma(),
                      Argument.Text)},
              {"call.argument", Argument.Why}));
    Lists = std::move(Longer);
  }
  for (const Donor &List : Lists)
    To.push_back(List.derive({concat(Name, "(", List.Text, ");")}));
}

static void addMethodCalls(const Scope &Here, QualType Class, StringRef Prefix,
                           const Facts &Why, Donors &To) {
  static constexpr StringRef Standard[] = {
      "clear", "pop",    "pop_back", "pop_front", "reset",
      "flush", "close",  "push",     "push_back", "insert",
      "erase", "resize", "unlock",   "ignore"};
  const SourceManager &Sources = Here.Index.Context.getSourceManager();
  for (const ValueDecl *Member : membersOf(Class)) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Member);
    if (!Method || (Class.isConstQualified() && !Method->isConst()) ||
        (Method->getAccess() == AS_protected && !Prefix.empty()) ||
        !Here.sees(*Method))
      continue;
    const StringRef Name = Method->getName();
    const bool IsHidden = Prefix.empty() && Here.hasLocal(Name);
    if (!IsHidden && (!Sources.isInSystemHeader(Method->getLocation()) ||
                      llvm::is_contained(Standard, Name)))
      addCalls(Here, *Method,
               concat(Prefix.empty() ? Here.prefixFor(*Method) : Prefix, Name),
               {Why, Name == "clear" ? "call.clears"
                                     : measure("call.method-relevance",
                                               Here.relevance(Name))},
               To);
  }
}

const Donors &callsAt(const Scope &Here, const Gap &Place) {
  return forGap(Here, Place, "calls", [&] {
    Donors Found;
    if (Here.self()) {
      const QualType Class = compat::declaredType(*Here.self());
      addMethodCalls(Here, Here.isConstSelf() ? Class.withConst() : Class, "",
                     {}, Found);
    }
    for (const Donor &Object : top(Here.terms(), Here.Style.IsCxx ? 16 : 0)) {
      if (Object.Unset || Object.Binds < Prec::Postfix ||
          Object.Text.back() == ')')
        continue;
      if (sortOf(Object.Type) == Sort::Class && Object.Assignable)
        addMethodCalls(Here, Object.Type, Object.Text + ".", Object.Why, Found);
      if (const QualType Pointee = pointeeOf(Object.Type); !Pointee.isNull())
        addMethodCalls(Here, Pointee, Object.Text + "->", Object.Why, Found);
    }
    for (const FunctionDecl *Function : llvm::concat<const FunctionDecl *const>(
             Here.Index.Functions, Here.Index.Library))
      if (const double Relevance = Here.relevance(nameOf(*Function));
          Relevance > weigh("call.least-relevance"))
        if (const std::string Name = Here.spell(*Function); !Name.empty())
          addCalls(Here, *Function, Name,
                   measure("call.function-relevance", Relevance), Found);
    return ranked(std::move(Found), 100);
  });
}

/// Whether the code round a statement is like the code round the gap.
static Facts sameCompany(const Fragment &Piece, const Gap &Place) {
  const auto Same = [](const Node *A, const Node *B) {
    return A && B && A != B && A->text() == B->text();
  };
  const auto Alike = [&](const Node *Copy) {
    return Same(Copy->previous(), Place.Previous) ||
           Same(Copy->next(), Place.Next);
  };
  return when(llvm::any_of(ArrayRef(Piece.Places).take_front(16), Alike),
              "copy.has-the-same-neighbour");
}

/// Clean-up and resets often take two statements that go together.
static void addPair(const Scope &Here, const Gap &Place, const Fragment &First,
                    Donors &To) {
  const auto *Nearest =
      std::ranges::min_element(First.Places, {}, [&](const Node *Copy) {
        return std::abs(int(Copy->line()) - int(Here.Line));
      });
  const Node *Second = (*Nearest)->next();
  if (!Second || Second == Place.Next || Second == Place.Previous ||
      *Nearest == Place.Next || !isa<Expr>(Second->Syntax) ||
      Second->leaves() || Second->isAssertion() ||
      ((*Nearest)->Owner != &Here.Owner && First.Places.size() < 2))
    return;
  for (const Donor &One : Here.adapt(First))
    for (const Donor &Two : Here.adapt(Here.Index.fragmentOf(*Second)))
      To.push_back(
          {{concat(One.Text, "\n", Two.Text)},
           {"copy.two-statements", Here.nearness(**Nearest),
            measure("copy.length", One.Text.size() + Two.Text.size())}});
}

const Donors &copiesAt(const Scope &Here, const Gap &Place) {
  return forGap(Here, Place, "copies", [&] {
    Donors Found;
    for (const Fragment &Piece : Here.Index.Statements) {
      const Node &Source = Piece.source();
      const bool Simple = !Source.is<IfStmt>() && !Source.isLoop();
      if (Source.leaves() || !jumpsFit(Piece, Place) ||
          (Piece.onlyReads() && !Piece.Returns && !Piece.Bound &&
           !Piece.Breaks && !Piece.Continues) ||
          (Piece.Returns && Here.Frame.Function != Here.Owner.function()) ||
          Source.isAssertion())
        continue;
      for (const Donor &Copy : Here.adapt(Piece, Simple ? 2 : 1))
        Found.push_back(
            Copy.derive(Copy, {Here.nearness(Piece), sameCompany(Piece, Place),
                               measure("copy.length", Copy.Text.size())}));
      if (Simple && Source.File == Here.Owner.File)
        addPair(Here, Place, Piece, Found);
    }
    const Node *Earlier = Place.Previous ? Place.Previous->previous() : nullptr;
    for (const Node *Beside : {Place.Previous, Place.Next, Earlier})
      if (Beside && Beside->Bytes.size() <= 240 && Here.accepts(*Beside) &&
          (isa<Expr>(Beside->Syntax) || Beside->is<IfStmt>()) &&
          !Beside->leaves())
        for (const Donor &Varied : variations(Here, *Beside, 40))
          Found.push_back(Varied.with(Beside == Place.Previous
                                          ? "copy.varies-the-previous"
                                          : "copy.varies-a-neighbour"));
    // Doing a thing twice in a row is seldom meant.
    for (Donor &Offer : Found)
      for (const Node *Beside : {Place.Previous, Place.Next})
        if (Beside && Beside->File->excerpt(Beside->Outer) == Offer.Text)
          Offer.Why += "copy.repeats-a-neighbour";
    return ranked(std::move(Found), 200);
  });
}

Donors actionsAt(const Scope &Here, const Gap &Place, size_t Limit) {
  Donors Found = top(assignmentsAt(Here, Place), Limit).vec();
  for (const Donor &Offer : top(copiesAt(Here, Place), Limit))
    Found.push_back(Offer.with("action.copy"));
  for (const Donor &Term : top(callsAt(Here, Place), Limit))
    Found.push_back(Term.with("action.call"));
  return ranked(std::move(Found), Limit);
}

} // namespace repair::fix
