#include "generate/donors/Statements.h"

#include "generate/donors/Values.h"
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
  for (const Node &Next : Here.Owner.Nodes)
    if (Next.Use == Role::Target)
      Assigned.insert(Next.text());
  Donors Found;
  for (const Donor &Term : Here.terms()) {
    const bool IsObject =
        sortOf(Term.Type) == Sort::Class && !isText(Term.Type);
    if (Term.Assignable &&
        (!IsObject || isNullable(Term.Type) || Assigned.contains(Term.Text)))
      Found.push_back(Term.scaled(Term.Unset || Assigned.contains(Term.Text) ? 1
                                  : Here.hasLocal(Term.Text) ? 0.3
                                                             : 0.6));
  }
  return ranked(std::move(Found), 30);
}

static void addAssignments(const Scope &Here, const Donor &Target, Donors &To) {
  const Style &Form = Here.Form;
  const bool Moves =
      isNumber(Target.Type) ||
      (sortOf(Target.Type) == Sort::Pointer && isText(Target.Type));
  const bool Copies = sortOf(Target.Type) != Sort::Class ||
                      !isNullable(Target.Type) ||
                      methodOf(Target.Type, "use_count");
  for (const Donor &Value : valuesOf(Here, Target.Type, Target.Subject, 14))
    if (Value.Text != Target.Text && Copies)
      To.push_back({{Form.assign(Target, Value)},
                    Target.Weight * Value.Weight * (Moves ? 0.65 : 1)});
  if (Target.Unset || !Moves)
    return;
  To.push_back(Target.derive({Form.step(Target, "++")}, 0.17));
  To.push_back(Target.derive({Form.step(Target, "--")}, 0.08));
  const QualType Amount =
      isNumber(Target.Type) ? Target.Type : Here.Index.Context.IntTy;
  for (const Donor &Value : termsOf(Here, Amount, 5))
    for (auto [Op, Share] : {std::pair("+=", 0.07), {"-=", 0.03}})
      if (Value.Text != Target.Text)
        To.push_back(Target.derive({Form.binary(Target, Op, Value).Text + ";"},
                                   Share * Value.Weight));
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
                     StringRef Name, double Weight, Donors &To) {
  const unsigned Needed = Callee.getMinRequiredArguments();
  if (Needed > 2 || Callee.isVariadic() || Callee.isNoReturn() ||
      Callee.isMain() || &Callee == Here.Frame.Function ||
      Callee.hasAttr<WarnUnusedResultAttr>() || isQuery(Callee))
    return;
  Donors Lists = {
      {{""}, Weight * (Callee.getReturnType()->isVoidType() ? 1 : 0.3)}};
  for (const ParmVarDecl *Parameter : Callee.parameters().take_front(Needed)) {
    const QualType Type = Parameter->getType();
    const bool Changes =
        Type->isReferenceType() && !Type->getPointeeType().isConstQualified();
    Donors Longer;
    for (const Donor &Argument : termsOf(Here, Type, Needed == 1 ? 3 : 2))
      for (const Donor &List : Lists)
        if (fit(Argument.Type, Type) >= 0.7 && List.Text != Argument.Text &&
            !Type->isRValueReferenceType() &&
            (!Changes ||
             (Argument.Assignable && isSameType(Argument.Type, Type))))
          Longer.push_back(List.derive(
              {concat(List.Text, List.Text.empty() ? "" : Here.Form.comma(),
                      Argument.Text)},
              0.6 * Argument.Weight));
    Lists = std::move(Longer);
  }
  for (const Donor &List : Lists)
    To.push_back(List.derive({concat(Name, "(", List.Text, ");")}));
}

static void addMethodCalls(const Scope &Here, QualType Class, StringRef Prefix,
                           double Weight, Donors &To) {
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
    if (!Sources.isInSystemHeader(Method->getLocation()) ||
        llvm::is_contained(Standard, Name))
      addCalls(Here, *Method, concat(Prefix, Name),
               Weight * (Name == "clear" ? 0.4 : 0.08 + Here.relevance(Name)),
               To);
  }
}

const Donors &callsAt(const Scope &Here, const Gap &Place) {
  return forGap(Here, Place, "calls", [&] {
    Donors Found;
    if (Here.self()) {
      const QualType Class = Here.Index.Context.getRecordType(Here.self());
      addMethodCalls(Here, Here.isConstSelf() ? Class.withConst() : Class, "",
                     1, Found);
    }
    for (const Donor &Object : top(Here.terms(), Here.Form.IsCxx ? 16 : 0)) {
      if (Object.Unset || Object.Binds < Prec::Postfix ||
          Object.Text.back() == ')')
        continue;
      if (sortOf(Object.Type) == Sort::Class && Object.Assignable)
        addMethodCalls(Here, Object.Type, Object.Text + ".", Object.Weight,
                       Found);
      if (const QualType Pointee = pointeeOf(Object.Type); !Pointee.isNull())
        addMethodCalls(Here, Pointee, Object.Text + "->", Object.Weight, Found);
    }
    for (const FunctionDecl *Function : Here.Index.Functions)
      if (const double Relevance = Here.relevance(Function->getName());
          Relevance > 0.01)
        if (const std::string Name = Here.spell(*Function); !Name.empty())
          addCalls(Here, *Function, Name, Relevance, Found);
    return ranked(std::move(Found), 60);
  });
}

/// How much the code round a statement is like the code round the gap.
static double sameCompany(const Fragment &Piece, const Gap &Place) {
  const auto Same = [](const Node *A, const Node *B) {
    return A && B && A != B && A->text() == B->text();
  };
  const auto Alike = [&](const Node *Copy) {
    return Same(Copy->previous(), Place.Previous) ||
           Same(Copy->next(), Place.Next);
  };
  return llvm::any_of(ArrayRef(Piece.Places).take_front(16), Alike) ? 5 : 1;
}

const Donors &copiesAt(const Scope &Here, const Gap &Place) {
  return forGap(Here, Place, "copies", [&] {
    Donors Found;
    for (const Fragment &Piece : Here.Index.Statements) {
      const Node &Source = Piece.source();
      const bool Simple = !Source.is<IfStmt>() && !Source.isLoop();
      if (Source.leaves() || !jumpsFit(Piece, Place) ||
          (Piece.isPure() && !Piece.Returns && !Piece.Bound && !Piece.Breaks &&
           !Piece.Continues) ||
          (Piece.Returns && Here.Frame.Function != Here.Owner.function()) ||
          Source.Macro.contains_insensitive("assert"))
        continue;
      for (const Donor &Copy : Here.adapt(Piece, Simple ? 2 : 1))
        Found.push_back(
            Copy.derive(Copy, Here.nearness(Piece) * sameCompany(Piece, Place) /
                                  (1 + Copy.Text.size() / 60.0)));
    }
    const Node *Earlier = Place.Previous ? Place.Previous->previous() : nullptr;
    for (const Node *Beside : {Place.Previous, Place.Next, Earlier})
      if (Beside && Beside->Bytes.size() <= 240 && Here.accepts(*Beside) &&
          (isa<Expr>(Beside->Syntax) || Beside->is<IfStmt>()) &&
          !Beside->leaves())
        for (const Donor &Varied : variations(Here, *Beside, 40))
          Found.push_back(Varied.scaled(Beside == Place.Previous ? 1.2 : 0.5));
    // Doing a thing twice in a row is seldom meant.
    for (Donor &Next : Found)
      for (const Node *Beside : {Place.Previous, Place.Next})
        if (Beside && Beside->In->excerpt(Beside->Outer) == Next.Text)
          Next.Weight *= 0.15;
    return ranked(std::move(Found), 140);
  });
}

Donors actionsAt(const Scope &Here, const Gap &Place, size_t Limit) {
  Donors Found = top(assignmentsAt(Here, Place), Limit).vec();
  for (const Donor &Next : top(copiesAt(Here, Place), Limit))
    Found.push_back(Next.scaled(0.8));
  for (const Donor &Next : top(callsAt(Here, Place), Limit))
    Found.push_back(Next.scaled(0.25));
  return ranked(std::move(Found), Limit);
}

} // namespace repair::fix
