// Variables and members that never get their first value.
#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

#include "clang/AST/ASTContext.h"

namespace repair::fix {

static void initializeVariables(const Site &At, Proposals &Out) {
  for (const DeclaratorDecl *Declared : At.declarationsInPlay()) {
    const auto *Variable = dyn_cast<VarDecl>(Declared);
    const auto *Field = dyn_cast<FieldDecl>(Declared);
    const QualType Type = Declared->getType();
    const bool Aggregate =
        Type->isConstantArrayType() || (Type->isRecordType() && !At.Form.IsCxx);
    const bool Bare =
        Variable ? Variable->isLocalVarDecl() && Variable->hasLocalStorage() &&
                       !Variable->hasInit() && !Variable->isExceptionVariable()
                 : At.In.Lang.CPlusPlus11 && !Field->hasInClassInitializer() &&
                       !Field->isBitField() && !Field->getParent()->isUnion() &&
                       !Field->getType().isConstQualified();
    const Document &In = *At.Index.documentOf(Declared->getLocation());
    const std::optional<Span> Bytes = In.span(Declared->getSourceRange());
    if (!Bare || !Bytes || !(Aggregate || Type->isScalarType()) ||
        At.Bodies.empty())
      continue;
    const double Weight =
        (llvm::is_contained(At.Declarations, Declared) ? 1 : 0.4) *
        (Field ? 0.1 : 1);
    Donors Values = Aggregate ? Donors{{{At.Form.IsCxx ? "{}" : "{0}"}, 0.5}}
                              : constantsOf(At.scope(*At.Bodies.front()), Type,
                                            Declared->getName(), Field ? 1 : 4);
    for (const Donor &Value : Values)
      Out.add({In.insert(Bytes->End, At.Form.spaced("=") + Value.Text)},
              concat(quote(Declared->getName()),
                     " has no first value; it should be ", quote(Value.Text)),
              Weight * Value.Weight);
  }
}

/// Adds an entry to a constructor's initialisers, before those that come later.
static void addInitializer(const Site &At, const Body &Code, int Position,
                           const std::string &Entry, double Weight,
                           Proposals &Out) {
  const auto &Constructor = *cast<CXXConstructorDecl>(Code.Declared);
  Edit Change =
      At.In.insert(At.In.tokenBefore(Code.Roots.back()->Bytes.Begin).End,
                   concat(" : ", Entry));
  for (const CXXCtorInitializer *Other : Constructor.inits()) {
    const std::optional<Span> Bytes =
        Other->isWritten() ? At.In.span(Other->getSourceRange()) : std::nullopt;
    if (!Bytes)
      continue;
    if (Other->isMemberInitializer() &&
        int(Other->getMember()->getFieldIndex()) > Position) {
      Change = At.In.insert(Bytes->Begin, Entry + ", ");
      break;
    }
    Change = At.In.insert(Bytes->End, ", " + Entry);
  }
  Out.add({Change}, concat("the initialiser ", quote(Entry), " is missing"),
          Weight);
}

static void initializeMembers(const Site &At, const Body &Code,
                              Proposals &Out) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Code.Declared);
  if (!Constructor || Constructor->isDelegatingConstructor() ||
      !Code.Roots.back()->isBlock())
    return;
  const auto IsWritten = [&](auto Matches) {
    return llvm::any_of(Constructor->inits(),
                        [&](const CXXCtorInitializer *Next) {
                          return Next->isWritten() && Matches(*Next);
                        });
  };
  const StringRef Source = Constructor->isCopyOrMoveConstructor()
                               ? nameOf(*Constructor->getParamDecl(0))
                               : "";
  for (const CXXBaseSpecifier &Base : Constructor->getParent()->bases())
    if (const auto *Class = Base.getType()->getAsCXXRecordDecl();
        Class && !Source.empty() &&
        !IsWritten([&](const CXXCtorInitializer &Next) {
          return Next.isBaseInitializer() &&
                 isSameType(QualType(Next.getBaseClass(), 0), Base.getType());
        }))
      addInitializer(At, Code, -1,
                     concat(Base.getType().getAsString(
                                At.Index.Context.getPrintingPolicy()),
                            "(", Source, ")"),
                     2, Out);
  for (const FieldDecl *Field : Constructor->getParent()->fields()) {
    const bool Assigned = llvm::any_of(Code.Nodes, [&](const Node &Use) {
      return Use.referent() == Field && Use.Use == Role::Target;
    });
    if (Assigned || !Field->getIdentifier() ||
        Field->getType()->isArrayType() ||
        IsWritten([&](const CXXCtorInitializer &Next) {
          return Next.getMember() == Field;
        }))
      continue;
    const bool Unset =
        Field->getType()->isScalarType() && !Field->hasInClassInitializer();
    Donors Values = constantsOf(At.scope(Code), Field->getType(),
                                Field->getName(), Unset ? 3 : 0);
    if (!Source.empty())
      Values.push_back({{concat(Source, ".", Field->getName())}, 2});
    for (const ParmVarDecl *Parameter : Constructor->parameters())
      if (Parameter->getIdentifier() &&
          fit(Parameter->getType(), Field->getType()) >= 0.4)
        Values.push_back({{Parameter->getName().str()},
                          Parameter->isReferenced() ? 0.05 : 2});
    for (const Donor &Value : Values)
      addInitializer(At, Code, Field->getFieldIndex(),
                     concat(Field->getName(), "(", Value.Text, ")"),
                     Value.Weight, Out);
  }
}

static void addMissingInitializer(const Site &At, Proposals &Out) {
  initializeVariables(At, Out);
  for (const Body *Code : At.Entered)
    initializeMembers(At, *Code, Out);
}
REGISTER_FIX_PATTERN(
    addMissingInitializer, .Name = "missing-initializer", .Share = 4,
    .Limit = 16,
    .Summary =
        "Gives a variable or a member its first value, or copies a base class.",
    .Before = "Box(const Box &other) : size(other.size) {}",
    .After = "Box(const Box &other) : Item(other), size(other.size) {}");

} // namespace repair::fix
