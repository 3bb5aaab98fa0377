#include "generate/donors/Values.h"

#include "compat/Types.h"
#include "rank/Scorer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/MacroInfo.h"

namespace repair::fix {

Donors termsOf(const Scope &Here, QualType Type, size_t Limit) {
  const auto [Known, IsNew] =
      Here.TermsByType.try_emplace({Type.getAsOpaquePtr(), Limit});
  if (!IsNew)
    return Known->second;
  Donors Found;
  for (const Donor &Offer : Here.terms())
    if (const double Fit = fit(Offer.Type, Type); Fit > 0 && !Offer.Unset)
      Found.push_back(Offer.with(fitting(Fit)));
  return Known->second = ranked(std::move(Found), Limit);
}

static Donors enumeratorsOf(const Scope &Here, const EnumDecl &Enum) {
  Donors Found;
  for (const EnumConstantDecl *Member : Enum.enumerators())
    if (std::string Name = Here.spell(*Member); !Name.empty())
      Found.push_back(
          {{std::move(Name)},
           measure("constant.enumerator", Here.relevance(Member->getName())),
           compat::declaredType(Enum),
           Origin::Constant,
           Member->getName()});
  return Found;
}

/// The constants that any code of the type may need.
static Donors commonConstants(const Scope &Here, QualType Type) {
  switch (sortOf(Type)) {
  case Sort::Bool:
    return {{{Here.Style.False}}, {{Here.Style.True}}};
  case Sort::Char:
    return {{{"'\\0'"}, "constant.null-character"}};
  case Sort::Integer:
  case Sort::Real:
    return {{{"0"}, "constant.zero"},
            {{"1"}, "constant.one"},
            {{"2"}, "constant.two"},
            {{"-1", Prec::Unary},
             {"constant.minus-one", fitting(!isUnsigned(Type))}}};
  case Sort::Enum:
    return enumeratorsOf(Here, *Type->castAs<EnumType>()->getDecl());
  case Sort::Pointer:
    return {{{Here.Style.Null}}};
  default:
    if (isText(Type) && sortOf(Type) == Sort::Class)
      return {{{"\"\""}, "constant.empty-string"}};
    return {};
  }
}

Donors constantsOf(const Scope &Here, QualType Type, StringRef Subject,
                   size_t Limit) {
  if (Type.isNull())
    return {};
  Type = Type.getNonReferenceType();
  Donors Found = commonConstants(Here, Type);
  for (Donor &Offer : Found)
    Offer.From =
        sortOf(Type) == Sort::Enum ? Origin::Constant : Origin::Literal;
  const bool HoldsCharacters = isNumber(Type) && Here.Index.pairs(Subject, "'");
  for (const Donor &Term : Here.constants()) {
    double Fit = HoldsCharacters && sortOf(Term.Type) == Sort::Char
                     ? 1
                     : fit(Term.Type, Type);
    if (sortOf(Type) == Sort::Enum || Fit <= NumberFit ||
        (isUnsigned(Type) && Term.Text.front() == '-') ||
        (sortOf(Type) == Sort::Pointer && !isText(Term.Type)))
      continue;
    Found.push_back(Term.with({fitting(Fit), Term.From == Origin::Literal
                                                 ? "constant.literal"
                                                 : "constant.named"}));
  }
  if (!Subject.empty())
    for (Donor &Next : Found)
      if (Next.score() > 0 && Here.Index.pairs(Subject, Next.Text))
        Next.Why += measure("constant.paired-with-subject", Next.score());
  return ranked(std::move(Found), Limit);
}

Donors valuesOf(const Scope &Here, QualType Type, StringRef Subject,
                size_t Limit) {
  Donors Found = constantsOf(Here, Type, Subject, Limit);
  for (const Donor &Offer : termsOf(Here, Type, Limit))
    Found.push_back(Offer.with(
        measure("value.name-similarity", similarity(Offer.Subject, Subject))));
  return ranked(std::move(Found), Limit);
}

static bool isDefaultConstructible(const CXXRecordDecl &Class) {
  return Class.hasDefinition() && !Class.isAbstract() &&
         Class.hasDefaultConstructor() &&
         llvm::none_of(
             Class.ctors(), [](const CXXConstructorDecl *Constructor) {
               return Constructor->isDefaultConstructor() &&
                      (Constructor->isDeleted() || Constructor->isExplicit() ||
                       Constructor->getAccess() != AS_public);
             });
}

std::optional<Code> defaultOf(const Scope &Here, QualType Type) {
  if (Type.isNull() || Type->isReferenceType())
    return std::nullopt;
  if (sortOf(Type) != Sort::Class) {
    const Donors Common = commonConstants(Here, Type);
    return Common.empty() ? std::nullopt : std::optional<Code>(Common.front());
  }
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !isDefaultConstructible(*Class))
    return std::nullopt;
  if (Here.Owner.File->Lang.CPlusPlus11)
    return Code{"{}"};
  return Code{Type.getUnqualifiedType().getAsString(
                  Here.Index.Context.getPrintingPolicy()) +
              "()"};
}

bool isNullPointer(const Node &Value) {
  return Value.isConstant() && sortOf(Value.wanted()) == Sort::Pointer &&
         !isText(Value.type());
}

/// Whether the node's parent takes no type but its own.
static bool needsSameType(const Node &Old) {
  if (Old.Use == Role::Object)
    return sortOf(Old.type()) == Sort::Class;
  if (!Old.Parent)
    return false;
  if (Old.Use == Role::Target)
    return !Old.Parent->isAssignment() && Old.Parent->Op != "++" &&
           Old.Parent->Op != "--";
  const std::optional<Call> Called = callOf(*Old.Parent);
  const FunctionDecl *Callee = Called ? Called->Callee : nullptr;
  return Old.Parent->is<InitListExpr>() ||
         (Callee && (Callee->isVariadic() || Callee->getPrimaryTemplate()));
}

/// How well a term stands in for the node, by type and constness.
static double substituteFit(const Donor &New, const Node &Old) {
  const QualType Type = isNullPointer(Old) ? Old.wanted() : Old.type();
  const bool Written = Old.Use == Role::Target;
  if (Written ? !New.Assignable && sortOf(Type) != Sort::Array : New.Unset)
    return 0;
  if (Old.Fixed && !(New.From == Origin::Variable &&
                     New.Type.isConstQualified() && Old.File->Lang.CPlusPlus))
    return 0;
  if (Old.Use == Role::Object && sortOf(Type) == Sort::Class &&
      New.Type.isConstQualified() && !Old.wanted().isConstQualified())
    return 0;
  if (Old.Use == Role::Object && sortOf(Type) != Sort::Class)
    return isSameType(elementOf(New.Type), elementOf(Type))
               ? fit(New.Type, Type)
               : 0;
  if (needsSameType(Old) || (Written && !isNumber(Type)))
    return isSameType(New.Type, Type) && (!Written || fit(Type, New.Type) > 0)
               ? fit(New.Type, Type)
           : isText(Type) && !Written && sortOf(Type) != Sort::Class
               ? fit(New.Type, Type)
               : 0;
  if (sortOf(Type) != Sort::Real && sortOf(New.Type) == Sort::Real)
    return 0;
  return std::max(fit(New.Type, Type), weigh("substitute.fits-after-conversion",
                                             fit(New.Type, Old.wanted())));
}

/// Whether the result would be `a = a`, `a - a` or `a == a`.
static bool repeatsOtherOperand(const Donor &New, const Node &Old) {
  const Node *Parent = Old.Parent;
  if (!Parent || !Parent->isBinary() || Parent->Op == "*" || Parent->Op == "+")
    return false;
  return (&Old == &Parent->left() ? Parent->right() : Parent->left()).text() ==
         New.Text;
}

Donors substitutes(const Scope &Here, const Node &Old, ArrayRef<Origin> From,
                   size_t Limit) {
  Donors Found;
  for (const Donor &Offer : Here.terms()) {
    if (!llvm::is_contained(From, Offer.From) || Offer.Text == Old.text())
      continue;
    const double Fit = substituteFit(Offer, Old);
    if (Fit == 0 || repeatsOtherOperand(Offer, Old))
      continue;
    bool Encloses = false;
    for (const Node *Around = Old.Parent; Around; Around = Around->Parent)
      Encloses |= Around->text() == Offer.Text;
    if (!Encloses)
      Found.push_back(Offer.with(
          {fitting(Fit), measure("substitute.name-similarity",
                                 similarity(Offer.Subject, Old.subject()))}));
  }
  return ranked(std::move(Found), Limit);
}

Donors otherMembers(const Scope &Here, const Node &Access, size_t Limit) {
  if (!isa_and_nonnull<FieldDecl>(Access.referent()) || Access.Children.empty())
    return {};
  const RecordDecl *Record = cast<FieldDecl>(Access.referent())->getParent();
  const bool NeedsAddress = Access.Use == Role::Target && needsSameType(Access);
  const auto IsBitField = [&](StringRef Name) {
    return llvm::any_of(Record->fields(), [&](const FieldDecl *Field) {
      return Field->isBitField() && Field->getName() == Name;
    });
  };
  Donors Found;
  for (const Donor &Offer :
       Here.membersOf({Access.left().code(), {}, Access.left().type()}))
    if (Offer.Subject != Access.subject() &&
        !(NeedsAddress && IsBitField(Offer.Subject)) &&
        !repeatsOtherOperand(Offer, Access))
      Found.push_back(
          Offer.with({fitting(substituteFit(Offer, Access)),
                      measure("substitute.field-similarity",
                              similarity(Offer.Subject, Access.subject()))}));
  return ranked(std::move(Found), Limit);
}

/// What the constant is compared with or assigned to.
static StringRef partnerOf(const Node &Constant) {
  const Node *Parent = Constant.Parent;
  return Parent && Parent->isBinary() && &Parent->left() != &Constant
             ? Parent->left().subject()
             : "";
}

/// Object-like macros that are defined next to this one, or named like it.
static Donors macrosLike(const Scope &Here, const Node &Old) {
  const std::vector<MacroDefined> &All = Here.Index.Defines;
  const auto Own = llvm::find_if(All, [&](const MacroDefined &Macro) {
    return Macro.Name->getName() == Old.text();
  });
  if (Own == All.end() || Own->Info->tokens_empty())
    return {};
  const auto KindOf = [](const MacroDefined &Macro) {
    const auto *Literal =
        llvm::find_if(Macro.Info->tokens(),
                      [](const Token &Part) { return Part.isLiteral(); });
    return Literal == Macro.Info->tokens_end() ? tok::unknown
                                               : Literal->getKind();
  };
  Donors Found;
  for (const MacroDefined &Defined : All) {
    const StringRef Name = Defined.Name->getName();
    const double Alike = similarity(Name, Old.text());
    const bool Adjacent =
        Defined.File == Own->File && std::abs(&Defined - &*Own) <= 8;
    if (Defined.Info->isObjectLike() && !Defined.Info->tokens_empty() &&
        KindOf(Defined) == KindOf(*Own) && (Alike > RelatedNames || Adjacent) &&
        Here.sees(*Defined.Name))
      Found.push_back(
          {{Name.str()},
           {measure("constant.macro-similarity", Alike),
            measure("constant.macro-relevance", Here.relevance(Name))}});
  }
  return Found;
}

Donors otherConstants(const Scope &Here, const Node &Old, size_t Limit) {
  Donors Found;
  if (const auto *Enumerator =
          dyn_cast_or_null<EnumConstantDecl>(Old.referent())) {
    const StringRef Qualifier = Old.text().drop_back(Old.subject().size());
    for (const EnumConstantDecl *Member :
         cast<EnumDecl>(Enumerator->getDeclContext())->enumerators())
      if (Here.sees(*Member))
        Found.push_back(
            {{concat(Qualifier, Member->getName())},
             {measure("constant.sibling-relevance",
                      Here.relevance(Member->getName())),
              measure("constant.sibling-similarity",
                      similarity(Member->getName(), Old.subject()))}});
  } else {
    Found = macrosLike(Here, Old);
    for (const Donor &Offer : constantsOf(Here, Old.type(), partnerOf(Old), 40))
      if (Offer.From == Origin::Constant || !Old.isLiteral())
        Found.push_back(Offer.with(Offer.Subject == Old.subject()
                                       ? "constant.of-the-same-macro"
                                       : "constant.unrelated"));
  }
  llvm::erase_if(Found,
                 [&](const Donor &Term) { return Term.Text == Old.text(); });
  for (Donor &Next : Found)
    Next.Why += when(Here.Index.pairs(partnerOf(Old), Next.Text),
                     "constant.paired-with-partner");
  return ranked(std::move(Found), Limit);
}

/// Changes to one node, as edits within it.
static void addVariations(const Scope &Here, const Node &Part,
                          std::vector<std::pair<Edit, Donor>> &To) {
  const auto Add = [&](const Donors &Others, const char *Fact) {
    for (const Donor &Offer : Others)
      To.emplace_back(Part.replace(Offer), Offer.with(Fact));
  };
  const auto AddToken = [&](Span Old, const Donors &Others, const char *Fact) {
    for (const Donor &Term : Others)
      To.emplace_back(Part.File->replace(Old, Term.Text), Term.with(Fact));
  };
  if ((Part.Parent && Part.Parent->isConstant()) || isNullPointer(Part))
    return;
  if (Part.isLiteral()) {
    Add(otherLiterals(Here, Part, 30), "variation.literal");
  } else if (Part.isConstant()) {
    Add(otherConstants(Here, Part, 30), "variation.constant");
    Add(otherLiterals(Here, Part, 10), "variation.literal-in-macro");
  } else if (Part.isVariable()) {
    Add(substitutes(Here, Part, {Origin::Variable, Origin::Member}, 8),
        "variation.variable");
  } else if (const std::optional<Call> Called = callOf(Part)) {
    AddToken(Called->Name, otherCallees(Here, *Called, 8), "variation.callee");
  } else if (Part.isComparison()) {
    AddToken(Part.OpBytes, otherOperators(Part), "variation.comparison");
  } else if (Part.isUnary() && (Part.Op == "++" || Part.Op == "--")) {
    AddToken(Part.OpBytes, {{{Part.Op == "++" ? "--" : "++"}}},
             "variation.step");
  } else if (Part.isAssignment() && (Part.Op == "+=" || Part.Op == "-=") &&
             !isStandardString(Part.left().type())) {
    AddToken(Part.OpBytes, {{{Part.Op == "+=" ? "-=" : "+="}}},
             "variation.assignment");
  } else {
    Add(otherMembers(Here, Part, 8), "variation.field");
  }
}

/// What stands for an object as a truth value may not stand for all of it.
static bool suitsEveryUse(const Donor &New, const Node &Old) {
  return !Old.isVariable() || !Old.referent() || New.Type.isNull() ||
         fit(New.Type, Old.referent()->getType()) > 0;
}

Donors variations(const Scope &Here, const Node &Old, size_t Limit) {
  const Span Bytes = Old.Use == Role::Statement ? Old.Outer : Old.Bytes;
  const std::vector<const Node *> Parts = Old.subtree();
  Donors Found;
  for (const Node *Part : Parts) {
    std::vector<std::pair<Edit, Donor>> Changes;
    addVariations(Here, *Part, Changes);
    for (const auto &[Change, New] : Changes) {
      Found.push_back(
          New.derive({Old.File->excerpt(Bytes, Change), Old.Binds}));
      // A name that is written twice usually changes in both places.
      Edits All;
      for (const Node *Twin : Parts)
        if (Part->isVariable() && Twin->isVariable() &&
            Twin->text() == Part->text())
          All.push_back(Twin->replace(New));
        else if (isa_and_nonnull<FieldDecl>(Part->referent()) &&
                 !Part->isVariable() && !Twin->isVariable() &&
                 Twin->referent() == Part->referent() &&
                 StringRef(New.Text).ends_with(New.Subject) &&
                 !New.Subject.empty())
          All.push_back(Old.File->replace(
              Old.File->tokenBefore(Twin->Bytes.End), New.Subject.str()));
      llvm::sort(All);
      if (All.size() > 1 && suitsEveryUse(New, *Part))
        Found.push_back(New.derive({Old.File->excerpt(Bytes, All), Old.Binds}));
    }
  }
  return ranked(std::move(Found), Limit);
}

} // namespace repair::fix
