#include "generate/donors/Scope.h"

#include "rank/Scorer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"
#include <cmath>

namespace repair::fix {

static const DeclContext *contextOf(const Body &Code) {
  return Code.function() ? Code.function() : Code.Declared->getDeclContext();
}

static bool isOrDerivesFrom(const CXXRecordDecl *Class,
                            const CXXRecordDecl *Base) {
  return Class && Base &&
         (declaresSameEntity(Class, Base) ||
          (Class->hasDefinition() && Class->isDerivedFrom(Base)));
}

Scope::Scope(const FileIndex &Index, const Hints &Failure, const Body &Owner,
             Locals Visible, unsigned Offset, unsigned Line)
    : Index(Index), Style(Index.style()), Failure(Failure), Owner(Owner),
      Frame(std::move(Visible)), Offset(Offset), Line(Line),
      Context(contextOf(Owner)) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Owner.Declared);
  if (Frame.SeesThis && Method && Method->isImplicitObjectMemberFunction()) {
    Self = Method->getParent();
    ConstSelf = Method->isConst();
  } else if (Frame.SeesThis && isa<FieldDecl>(Owner.Declared)) {
    Self = dyn_cast<CXXRecordDecl>(Context);
  }
}

QualType Scope::returnType() const {
  if (!Frame.Function ||
      isa_and_nonnull<CoroutineBodyStmt>(Frame.Function->getBody()))
    return {};
  return Frame.Function->getReturnType();
}

const Locals::Variable *Scope::local(StringRef Name) const {
  for (const Locals::Variable &Local : Frame.Visible)
    if (Local.Declared->getName() == Name)
      return &Local;
  return nullptr;
}

/// Whether the names of `Outer` need no qualifier here.
bool Scope::isWithin(const DeclContext &Outer) const {
  for (const DeclContext *Around = Context; Around;
       Around = Around->getParent()) {
    if (Around->Equals(&Outer) ||
        isOrDerivesFrom(dyn_cast<CXXRecordDecl>(Around),
                        dyn_cast<CXXRecordDecl>(&Outer)))
      return true;
    if (Around->isFileContext())
      for (const UsingDirectiveDecl *Using : Around->using_directives())
        if (Using->getNominatedNamespace()->Equals(&Outer))
          return true;
  }
  return false;
}

static bool befriends(const CXXRecordDecl &Class, const DeclContext &User) {
  const auto *Asking = cast<Decl>(&User);
  return llvm::any_of(Class.friends(), [&](const FriendDecl *Friend) {
    const TypeSourceInfo *Type = Friend->getFriendType();
    return declaresSameEntity(Asking,
                              Type ? Type->getType()->getAsCXXRecordDecl()
                                   : Friend->getFriendDecl());
  });
}

/// Whether access control lets a member be used here.
bool Scope::allows(const NamedDecl &Declared) const {
  const auto *Class =
      dyn_cast<CXXRecordDecl>(Declared.getDeclContext()->getRedeclContext());
  if (!Class || Declared.getAccess() == AS_public ||
      Declared.getAccess() == AS_none)
    return true;
  for (const DeclContext *Outer = Context; Outer; Outer = Outer->getParent())
    if (Outer->Equals(Class) || befriends(*Class, *Outer))
      return true;
  return Declared.getAccess() == AS_protected && isWithin(*Class);
}

/// A private method that the unit neither defines nor calls is as a rule a
/// leftover, which would not link.
static bool isCallable(const FunctionDecl &Function) {
  return !Function.isDeleted() &&
         (Function.getAccess() != AS_private || Function.isDefined() ||
          Function.isReferenced() || Function.isPureVirtual() ||
          Function.isTemplateInstantiation());
}

bool Scope::sees(const NamedDecl &Declared) const {
  if (const auto Known = Seen.find(&Declared); Known != Seen.end())
    return Known->second;
  const DeclContext *Home = Declared.getDeclContext();
  const SourceLocation Where = Declared.getCanonicalDecl()->getLocation();
  // A method sees the whole of its class.
  const bool InOwnClass =
      Home->getRedeclContext()->isRecord() && isWithin(*Home);
  const auto *Function = dyn_cast<FunctionDecl>(&Declared);
  return Seen[&Declared] =
             allows(Declared) && !Declared.isDeprecated() &&
             (!Function || isCallable(*Function)) &&
             (InOwnClass || Where.isInvalid() ||
              Index.Context.getSourceManager().isBeforeInTranslationUnit(
                  Where, Owner.File->locationOf(Offset)));
}

bool Scope::sees(const IdentifierInfo &Macro) const {
  const auto [Known, IsNew] = Seen.try_emplace(&Macro);
  if (IsNew)
    Known->second = bool(Index.Macros.getMacroDefinitionAtLoc(
        &Macro, Owner.File->locationOf(Offset)));
  return Known->second;
}

std::string Scope::spell(const NamedDecl &Declared) const {
  if (!Declared.getIdentifier() || !sees(Declared))
    return "";
  std::string Name = Declared.getName().str();
  if (!Style.IsCxx)
    return local(Name) ? "" : Name;
  for (const DeclContext *Outer = Declared.getDeclContext();
       Outer && !isWithin(*Outer); Outer = Outer->getParent()) {
    const auto *Space = dyn_cast<NamespaceDecl>(Outer);
    if (Outer->isTransparentContext() ||
        (Space && (Space->isInline() || Space->isAnonymousNamespace())))
      continue;
    const auto *Named = dyn_cast<NamedDecl>(Outer);
    if (!Named || !Named->getIdentifier() || !allows(*Named) ||
        isa<FunctionDecl, ClassTemplateSpecializationDecl>(Named) ||
        Outer->isDependentContext())
      return "";
    Name = concat(Named->getName(), "::", Name);
  }
  return local(Name) ? "" : Name;
}

StringRef Scope::prefixFor(const NamedDecl &Member) const {
  const auto *Home = dyn_cast<CXXRecordDecl>(Member.getDeclContext());
  const CXXRecordDecl *Written =
      Self ? Self->getTemplateInstantiationPattern() : nullptr;
  if (!Written || !isOrDerivesFrom(Self, Home) ||
      !Written->lookup(Member.getDeclName()).empty())
    return "";
  const auto Provides = [&](const CXXBaseSpecifier &Base) {
    return isOrDerivesFrom(Base.getType()->getAsCXXRecordDecl(), Home);
  };
  return llvm::any_of(Written->bases(), Provides) ? "" : "this->";
}

double Scope::relevance(StringRef Name) const {
  const Usage &Tokens = Index.usage();
  const std::optional<unsigned> Distance = Tokens.distance(Name, Line);
  if (!Distance)
    return weigh("relevance.unused");
  const ArrayRef<unsigned> All = Tokens.linesOf(Name);
  const size_t InBody =
      llvm::upper_bound(All, Owner.File->lineOf(Owner.Bytes.End - 1)) -
      llvm::lower_bound(All, Owner.File->lineOf(Owner.Bytes.Begin));
  if (InBody > 0)
    return weigh("relevance.uses-in-function", std::min<size_t>(InBody, 5)) +
           weigh("relevance.lines-away-in-function", *Distance);
  return weigh("relevance.log-uses-in-file", std::log2(1 + All.size())) +
         weigh("relevance.lines-away-in-file", *Distance);
}

Facts Scope::nearness(const Node &Source) const {
  if (Source.File != Owner.File)
    return "donor.in-other-file";
  return measure(Source.Owner == &Owner ? "donor.lines-away-in-function"
                                        : "donor.lines-away-in-file",
                 std::abs(double(Source.line()) - Line));
}

Facts Scope::nearness(const Fragment &Piece) const {
  // Beyond this, more copies say nothing new.
  constexpr double MostCopies = 10;
  Facts Nearest = nearness(Piece.source());
  double Sum = Nearest.score();
  for (const Node *Place : llvm::drop_begin(Piece.Places)) {
    Facts Near = nearness(*Place);
    Sum += Near.score();
    if (Near.score() > Nearest.score())
      Nearest = Near;
  }
  if (Piece.Places.size() > 1)
    Nearest += measure("donor.other-copies",
                       std::min(Sum / Nearest.score() - 1, MostCopies));
  return Nearest;
}

/// Whether all that it names, but for local variables, means the same here.
bool Scope::suits(const Fragment &Piece) const {
  const Body &From = *Piece.source().Owner;
  const bool Native = llvm::any_of(
      Piece.Places, [&](const Node *Place) { return Place->Owner == &Owner; });
  if (Piece.Confined &&
      (&From != &Owner || !Piece.Confined->contains({Offset, Offset})))
    return false;
  if (Piece.Unique || (Piece.Bound && !Native) ||
      (Piece.This && (!isOrDerivesFrom(Self, Piece.This) ||
                      (ConstSelf && !Piece.onlyReads() && !Native))))
    return false;
  if (Piece.Returns && !Native &&
      !(From.function() &&
        isSameType(From.function()->getReturnType(), returnType())))
    return false;
  const bool Akin = Native || isWithin(*From.Declared->getDeclContext());
  if (Piece.NamesTypes && !Native &&
      (!Akin || !sees(*From.Declared) ||
       (From.function() &&
        From.function()->getTemplatedKind() != FunctionDecl::TK_NonTemplate)))
    return false;
  const StringRef Text = Piece.source().text();
  const auto CanName = [&](const NamedDecl *Named) {
    const bool NeedsObject =
        Named->isCXXInstanceMember() || isa<FieldDecl>(Named);
    const auto *Method = dyn_cast<CXXMethodDecl>(Named);
    if (Piece.This && ConstSelf && !Native && Method && !Method->isConst())
      return false;
    if (!sees(*Named) || (Named == Frame.Function && !Native))
      return false;
    if (Native || (NeedsObject && !Piece.This))
      return true;
    if (Akin || NeedsObject)
      return !local(Named->getName()) && Text.contains(prefixFor(*Named));
    const std::string Spelling = spell(*Named);
    return !Spelling.empty() && Text.contains(Spelling);
  };
  return llvm::all_of(Piece.Named, CanName) &&
         llvm::all_of(Piece.Macros,
                      [&](const IdentifierInfo *Name) { return sees(*Name); });
}

static bool isChangeable(QualType Type) {
  return !Type.getNonReferenceType().isConstQualified();
}

/// Whether the fragment may change the variable, or call a method that does.
static bool needsChangeable(const FreeVariable &Name, const Fragment &Piece) {
  const QualType Type = Name.Declared->getType();
  return Name.Changed || (!Piece.onlyReads() && isChangeable(Type) &&
                          sortOf(Type) == Sort::Class);
}

/// A variable that is assigned has to take what the original does.
static bool canStandFor(QualType Type, const FreeVariable &Name) {
  const QualType Original = Name.Declared->getType();
  return fit(Type, Original) >= SameFit &&
         (!Name.Changed || fit(Original, Type) >= SameFit);
}

bool Scope::resolves(const FreeVariable &Name, const Fragment &Piece) const {
  const Locals::Variable *Found = local(nameOf(*Name.Declared));
  if (!Found)
    return false;
  const QualType Type = Found->Declared->getType();
  if (needsChangeable(Name, Piece) && (Found->Frozen || !isChangeable(Type)))
    return false;
  return (Found->Declared == Name.Declared || canStandFor(Type, Name)) &&
         (Name.Changed || !isUnset(*Found->Declared));
}

Donors Scope::standIns(const FreeVariable &Name, const Fragment &Piece) const {
  const QualType Type = Name.Declared->getType().getNonReferenceType();
  const Donors &All = terms();
  const auto [Known, IsNew] = ByType.try_emplace(Type.getAsOpaquePtr());
  if (IsNew)
    for (const Donor &Offer : All)
      if (Known->second.size() < 12 && !Offer.Unset &&
          Offer.Binds >= Prec::Unary && fit(Offer.Type, Type) >= SameFit)
        Known->second.push_back(Offer);
  Donors Found;
  for (const Donor &Term : Known->second) {
    const bool Taken = llvm::any_of(Piece.Free, [&](const FreeVariable &Other) {
      return nameOf(*Other.Declared) == Term.Text;
    });
    if (!Taken && canStandFor(Term.Type, Name) &&
        (Term.Assignable || !needsChangeable(Name, Piece)))
      Found.push_back(
          Term.with(measure("donor.renamed-similarity",
                            similarity(Term.Subject, nameOf(*Name.Declared)))));
  }
  return Found;
}

Donors Scope::adapt(const Fragment &Piece, unsigned Renames) const {
  SmallVector<const FreeVariable *, 2> Missing;
  for (const FreeVariable &Free : Piece.Free) {
    if (resolves(Free, Piece))
      continue;
    if (Missing.size() == Renames || Free.Uses.empty())
      return {};
    Missing.push_back(&Free);
  }
  if (!suits(Piece))
    return {};

  struct Choice {
    Edits Changes;
    Facts Why;
  };
  std::vector<Choice> Choices(1);
  for (const FreeVariable *Name : Missing) {
    std::vector<Choice> Longer;
    for (const Donor &Other :
         ranked(standIns(*Name, Piece), Missing.size() == 1 ? 4 : 2,
                "donor.renamed"))
      for (Choice Partial : Choices) {
        if (!Partial.Changes.empty() &&
            Partial.Changes.back().Text == Other.Text)
          continue;
        // Nobody writes `(&a)->b`.
        if (Other.Text.starts_with('&') &&
            llvm::any_of(Name->Uses, [](const Node *Use) {
              return Use->Use == Role::Object;
            }))
          continue;
        for (const Node *Use : Name->Uses)
          Partial.Changes.push_back(Use->replace(Other));
        Longer.push_back(
            {std::move(Partial.Changes), {Partial.Why, Other.Why}});
      }
    Choices = std::move(Longer);
  }

  const Node &Source = Piece.source();
  const Span Bytes =
      Source.Use == Role::Statement ? Source.Outer : Source.Bytes;
  Donors Adapted;
  for (Choice &Next : Choices) {
    llvm::sort(Next.Changes);
    Donor &New = Adapted.emplace_back(
        Donor{{Source.File->excerpt(Bytes, Next.Changes), Source.Binds},
              Next.Why,
              Source.type()});
    New.Subject = Source.subject();
  }
  return Adapted;
}

} // namespace repair::fix
