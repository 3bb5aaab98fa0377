// The part of `Scope` that lists the values at hand.
#include "generate/donors/Scope.h"

#include "compat/Types.h"
#include "clang/AST/ASTContext.h"

namespace repair::fix {

static bool canAssign(QualType Type) {
  Type = Type.getNonReferenceType();
  return !Type.isConstQualified() && !Type->isArrayType();
}

static Donor named(std::string Text, const ValueDecl &Declared,
                   const Facts &Why = {}) {
  const QualType Type = Declared.getType().getNonReferenceType();
  return {{std::move(Text)}, Why, Type, Origin::Variable, nameOf(Declared),
          canAssign(Type)};
}

/// The standard classes have many getters that no fix wants.
static bool isUsefulGetter(const CXXMethodDecl &Method, bool OnConst) {
  static constexpr StringRef Standard[] = {
      "size",  "empty", "front", "back", "begin", "end",  "top",
      "c_str", "data",  "get",   "str",  "eof",   "fail", "has_value"};
  const SourceManager &Sources = Method.getASTContext().getSourceManager();
  return Method.getMinRequiredArguments() == 0 && isQuery(Method) &&
         (Method.isConst() || !OnConst) &&
         Method.getRefQualifier() != RQ_RValue &&
         !Method.getReturnType()->isUndeducedType() &&
         (!Sources.isInSystemHeader(Method.getLocation()) ||
          llvm::is_contained(Standard, Method.getName()));
}

/// A member as a value, after `Prefix`; nothing if it is no field or getter.
static std::optional<Donor> memberTerm(StringRef Prefix,
                                       const ValueDecl &Member, bool OnConst) {
  Donor Term = named(concat(Prefix, Member.getName()), Member);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Member)) {
    if (!isUsefulGetter(*Method, OnConst))
      return std::nullopt;
    Term.Text += "()";
    Term.Type = Method->getReturnType().getNonReferenceType();
    Term.Assignable = false;
    Term.From = Origin::Member;
    return Term;
  }
  if (Member.getName().starts_with("_M_") ||
      Member.getName().starts_with("__") ||
      (isa<VarDecl>(Member) && !Prefix.empty()))
    return std::nullopt;
  if (OnConst && !isa<VarDecl>(Member)) {
    Term.Type.addConst();
    Term.Assignable = false;
  }
  Term.From = Prefix.empty() ? Origin::Variable : Origin::Member;
  return Term;
}

Donors Scope::membersOf(const Donor &Object) const {
  Donors Found;
  const auto Add = [&](QualType Class, StringRef Access) {
    llvm::StringSet<> Names;
    const std::string Prefix = concat(Object.in(Prec::Postfix), Access);
    for (const ValueDecl *Member : fix::membersOf(Class)) {
      // Only `this` reaches the protected members of a base.
      const bool Foreign = Member->getAccess() == AS_protected && Self &&
                           !isSameType(Class, compat::declaredType(*Self));
      if (Foreign || !sees(*Member))
        continue;
      std::optional<Donor> Term =
          memberTerm(Prefix, *Member, Class.isConstQualified());
      if (!Term || !Names.insert(Term->Subject).second)
        continue;
      // What a call gives may be a temporary.
      Term->Assignable &= Access == "->" || !Object.Text.ends_with(")");
      const bool Basic = Term->Subject == "size" || Term->Subject == "empty";
      Term->Why = {Object.Why, measure(Basic ? "term.size-of-object"
                                             : "term.member-of-object",
                                       relevance(Term->Subject))};
      Found.push_back(std::move(*Term));
    }
  };
  if (sortOf(Object.Type) == Sort::Class)
    Add(Object.Type, ".");
  if (const QualType Pointee = pointeeOf(Object.Type); !Pointee.isNull())
    Add(Pointee, "->");
  return Found;
}

bool Scope::isUnset(const ValueDecl &Declared) const {
  const auto *Variable = dyn_cast<VarDecl>(&Declared);
  if (!Variable || isa<ParmVarDecl>(Variable) || Variable->hasInit() ||
      !Variable->hasLocalStorage() || !Variable->getType()->isScalarType() ||
      Variable->isCXXForRangeDecl() || Variable->isExceptionVariable())
    return false;
  const auto [Known, IsNew] = Seen.try_emplace(Variable);
  if (IsNew)
    Known->second = llvm::none_of(Owner.Nodes, [&](const Node &Part) {
      return Part.Bytes.Begin < Offset && Part.referent() == Variable;
    });
  return Known->second;
}

Donors Scope::variables() const {
  Donors Found;
  for (const auto &[Declared, Frozen] : Frame.Visible) {
    const StringRef Name = Declared->getName();
    if (Declared->isParameterPack())
      continue;
    Donor &Term = Found.emplace_back(
        named(Name.str(), *Declared, measure("term.local", relevance(Name))));
    Term.Assignable &= !Frozen;
    Term.Unset = isUnset(*Declared);
  }
  llvm::StringSet<> Members;
  if (Self) {
    for (const ValueDecl *Member : fix::membersOf(compat::declaredType(*Self)))
      if (sees(*Member) && Member != Frame.Function &&
          !local(Member->getName()))
        if (auto Term = memberTerm("", *Member, ConstSelf);
            Term && Members.insert(Term->Subject).second) {
          Term->Text.insert(0, prefixFor(*Member));
          Found.push_back(Term->with(
              {measure(Failure.mentions(Term->Subject)
                           ? "term.own-member-in-failure"
                           : "term.own-member",
                       relevance(Term->Subject)),
               when(Term->From != Origin::Variable, "term.own-getter")}));
        }
  }
  for (const VarDecl *Global : Index.Globals)
    if (std::string Name = spell(*Global); !Name.empty() &&
                                           Global != Owner.Declared &&
                                           Members.insert(Name).second)
      Found.push_back(
          named(std::move(Name), *Global,
                measure("term.global", relevance(Global->getName()))));
  return Found;
}

/// `*p` and `a[i]`, for the likeliest pointers, arrays and indices.
static Donors elementsOf(const Donors &Variables) {
  Donors Found, Indices;
  for (const Donor &Offer : Variables)
    if (sortOf(Offer.Type) == Sort::Integer && !Offer.Unset &&
        Indices.size() < 4)
      Indices.push_back(Offer);
  Indices.push_back({{"0"}, "term.first-element"});
  for (const Donor &Whole : top(Variables, 12)) {
    const QualType Element = elementOf(Whole.Type);
    if (!isNumber(Element) || Whole.Unset || methodOf(Whole.Type, "key_comp"))
      continue;
    const auto Add = [&](Code Text, const Facts &Why) {
      Found.push_back({std::move(Text),
                       {Whole.Why, Why},
                       Element,
                       Origin::Expression,
                       Whole.Subject,
                       canAssign(Element)});
    };
    if (sortOf(Whole.Type) == Sort::Pointer)
      Add({"*" + Whole.Text, Prec::Unary}, "term.pointee");
    for (const Donor &Index : Indices)
      Add({concat(Whole.Text, "[", Index.Text, "]")},
          {Index.Why, sortOf(Whole.Type) == Sort::Pointer
                          ? "term.element-of-pointer"
                          : "term.element"});
  }
  return Found;
}

static Origin originOf(const Node &Source) {
  if (Source.isConstant())
    return Source.isLiteral() ? Origin::Literal : Origin::Constant;
  return Source.is<MemberExpr>() ? Origin::Member : Origin::Expression;
}

void Scope::collect() const {
  Donors All = best(variables(), 200);
  Donors Reached = elementsOf(All);
  for (const Donor &Object : top(All, 14))
    if (!Object.Unset)
      llvm::append_range(Reached, membersOf(Object));
  llvm::append_range(All, Reached);

  for (const Fragment &Piece : Index.Values) {
    if (!Piece.onlyReads())
      continue;
    for (Donor &Term : adapt(Piece)) {
      const Node &Source = Piece.source();
      Term.From = originOf(Source);
      Term.Why = {
          nearness(Piece), when(!Term.isConstant(), "term.expression"),
          measure("term.tokens", Source.File->tokensIn(Source.Bytes).size())};
      const bool Names = Source.is<MemberExpr, ArraySubscriptExpr>() ||
                         Source.is<CXXOperatorCallExpr>() || Source.Op == "*";
      Term.Assignable = Names && cast<Expr>(Source.Syntax)->isLValue() &&
                        canAssign(Term.Type) &&
                        llvm::any_of(Piece.Places, [&](const Node *Place) {
                          return Place->Owner == &Owner;
                        });
      (Term.isConstant() ? Constants : All).push_back(std::move(Term));
    }
  }
  Constants = best(std::move(Constants), 600);
  Terms = best(std::move(All), 600);
}

const Donors &Scope::terms() const {
  if (!Terms)
    collect();
  return *Terms;
}

const Donors &Scope::constants() const {
  terms();
  return Constants;
}

} // namespace repair::fix
