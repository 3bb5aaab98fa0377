#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class MissingInitializer : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "missing-initializer",
            .Summary = "Gives a variable or a member its first value, or "
                       "copies a base class.",
            .Before = "Box(const Box &other) : size(other.size) {}",
            .After = "Box(const Box &other) : Item(other), size(other.size) {}",
            .Limit = 16};
  }

  RewriteRules rules() const override {
    const auto Local = varDecl(
        hasLocalStorage(), unless(anyOf(parmVarDecl(), hasInitializer(expr()),
                                        isExceptionVariable())));
    const auto Field = fieldDecl(unless(anyOf(
        hasInClassInitializer(expr()), isBitField(),
        hasType(isConstQualified()), hasDeclContext(recordDecl(isUnion())))));
    return {onDeclaration(declaratorDecl(anyOf(Local, Field)).bind("declared"),
                          giveFirstValue),
            onFunction(cxxConstructorDecl(
                           anyOf(isCopyConstructor(), isMoveConstructor()),
                           unless(isDelegatingConstructor()))
                           .bind("constructor"),
                       copyBases),
            onFunction(cxxConstructorDecl(unless(isDelegatingConstructor()))
                           .bind("constructor"),
                       setFields)};
  }

  static bool initializes(const CXXConstructorDecl &Constructor,
                          const FieldDecl *Field) {
    return llvm::any_of(
        Constructor.inits(), [&](const CXXCtorInitializer *Entry) {
          return Entry->isWritten() && Entry->getMember() == Field;
        });
  }

  /// Then a value in the class would never be used.
  static bool allConstructorsInitialize(const FieldDecl *Field) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Field->getParent());
    const auto Does = [&](const Decl *Member) {
      if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
        Member = Template->getTemplatedDecl();
      const auto *Declared = dyn_cast<CXXConstructorDecl>(Member);
      if (!Declared || Declared->isDeleted() ||
          (Declared->isDefaulted() && Declared->isCopyOrMoveConstructor()))
        return true;
      const auto *Defined =
          cast_or_null<CXXConstructorDecl>(Declared->getDefinition());
      return Defined && (Defined->isDelegatingConstructor() ||
                         initializes(*Defined, Field));
    };
    return Class && Class->hasUserDeclaredConstructor() &&
           !Class->isAggregate() && !Class->hasInheritedConstructor() &&
           llvm::all_of(Class->decls(), Does);
  }

  static void giveFirstValue(const Match &M, Proposals &Out) {
    const auto &Declared = *M.get<DeclaratorDecl>("declared");
    const QualType Type = Declared.getType();
    const bool IsField = isa<FieldDecl>(Declared);
    const bool Aggregate =
        Type->isConstantArrayType() || (Type->isRecordType() && !M.Style.IsCxx);
    const Document &File = *M.Index.documentOf(Declared.getLocation());
    const std::optional<Span> Bytes = File.span(Declared.getSourceRange());
    if (!Bytes || !(Aggregate || Type->isScalarType()) ||
        (IsField && (!File.Lang.CPlusPlus11 ||
                     allConstructorsInitialize(cast<FieldDecl>(&Declared)))))
      return;
    const Facts Why = {
        when(!M.Line.declares(Declared), "missing-initializer.only-used-here"),
        when(IsField, "missing-initializer.in-the-class")};
    const Donors Values =
        Aggregate
            ? Donors{{{M.Style.IsCxx ? "{}" : "{0}"},
                      "missing-initializer.zeroes"}}
            : constantsOf(M.scope(), Type, Declared.getName(), IsField ? 1 : 4);
    for (const Donor &Value : Values)
      Out.add({File.insert(Bytes->End, M.Style.spaced("=") + Value.Text)},
              concat(quote(Declared.getName()),
                     " has no first value; it should be ", quote(Value.Text)),
              {Why, Value.Why});
  }

  /// Adds an entry to the initialisers, before those that come later.
  static void addEntry(const Match &M, int Position, const Donor &Entry,
                       Proposals &Out) {
    const Node &Block = *M.body().Roots.back();
    Edit Change = M.File.insert(M.File.tokenBefore(Block.Bytes.Begin).End,
                                concat(" : ", Entry.Text));
    for (const CXXCtorInitializer *Other :
         M.get<CXXConstructorDecl>("constructor")->inits()) {
      const std::optional<Span> Bytes =
          Other->isWritten() ? M.File.span(Other->getSourceRange())
                             : std::nullopt;
      if (!Bytes)
        continue;
      if (Other->isMemberInitializer() &&
          int(Other->getMember()->getFieldIndex()) > Position) {
        Change = M.File.insert(Bytes->Begin, Entry.Text + ", ");
        break;
      }
      Change = M.File.insert(Bytes->End, ", " + Entry.Text);
    }
    if (Block.isBlock())
      Out.add({Change},
              concat("the initialiser ", quote(Entry.Text), " is missing"),
              Entry.Why);
  }

  static void copyBases(const Match &M, Proposals &Out) {
    const auto &Constructor = *M.get<CXXConstructorDecl>("constructor");
    const StringRef Source = nameOf(*Constructor.getParamDecl(0));
    for (const CXXBaseSpecifier &Base : Constructor.getParent()->bases()) {
      const bool IsSet = llvm::any_of(
          Constructor.inits(), [&](const CXXCtorInitializer *Entry) {
            return Entry->isWritten() && Entry->isBaseInitializer() &&
                   isSameType(QualType(Entry->getBaseClass(), 0),
                              Base.getType());
          });
      if (!IsSet && !Source.empty() && Base.getType()->getAsCXXRecordDecl())
        addEntry(M, -1,
                 {M.Style.call(Base.getType().getAsString(
                                   M.Index.Context.getPrintingPolicy()),
                               {{Source.str()}}),
                  "missing-initializer.copies"},
                 Out);
    }
  }

  static bool isSet(const Match &M, const FieldDecl *Field) {
    return llvm::any_of(M.body().Nodes,
                        [&](const Node &Use) {
                          return Use.referent() == Field &&
                                 Use.Use == Role::Target;
                        }) ||
           initializes(*M.get<CXXConstructorDecl>("constructor"), Field);
  }

  static void setFields(const Match &M, Proposals &Out) {
    const auto &Constructor = *M.get<CXXConstructorDecl>("constructor");
    const StringRef Source = Constructor.isCopyOrMoveConstructor()
                                 ? nameOf(*Constructor.getParamDecl(0))
                                 : "";
    for (const FieldDecl *Field : Constructor.getParent()->fields()) {
      const QualType Type = Field->getType();
      if (!Field->getIdentifier() || Type->isArrayType() || isSet(M, Field))
        continue;
      const bool Unset =
          Type->isScalarType() && !Field->hasInClassInitializer();
      Donors Values =
          constantsOf(M.scope(), Type, Field->getName(), Unset ? 3 : 0);
      if (!Source.empty())
        Values.push_back({{concat(Source, ".", Field->getName())},
                          "missing-initializer.copies"});
      for (const ParmVarDecl *Parameter : Constructor.parameters())
        if (Parameter->getIdentifier() &&
            fit(Parameter->getType(), Type) >= TextFit)
          Values.push_back({{Parameter->getName().str()},
                            Parameter->isReferenced()
                                ? "missing-initializer.used-parameter"
                                : "missing-initializer.unused-parameter"});
      for (const Donor &Value : Values)
        addEntry(M, Field->getFieldIndex(),
                 Value.derive({concat(Field->getName(), "(", Value.Text, ")")}),
                 Out);
    }
  }
};

REGISTER_FIX_PATTERN(MissingInitializer);

} // namespace
} // namespace repair::fix
