#include "generate/FixPattern.h"
#include "types/Conversions.h"
#include "types/Numbers.h"

namespace repair::fix {
namespace {

class DeclarationType : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "declaration-type",
            .TBarId = "FP7.1",
            .Summary =
                "Changes the width, sign or kind of a number's type, with the "
                "formats that print and read it.",
            .Before = "int sum = 0;\nprintf(\"%d\", sum);",
            .After = "long long sum = 0;\nprintf(\"%lld\", sum);",
            .Limit = 8};
  }

  RewriteRules rules() const override {
    return {onDeclaration(declaratorDecl().bind("declared"), retypeVariable),
            onStatement(returnStmt(), retypeResult)};
  }

  /// The name of the type in a declaration, without qualifiers, `*`, `&` or
  /// `[]`.
  static TypeLoc baseTypeOf(const TypeSourceInfo &Written) {
    TypeLoc Loc = Written.getTypeLoc().getUnqualifiedLoc();
    while (Loc.getAs<ArrayTypeLoc>() || Loc.getAs<FunctionTypeLoc>())
      Loc = Loc.getNextTypeLoc().getUnqualifiedLoc();
    return Loc;
  }

  static bool isRetyped(const ValueDecl *Declared, SourceLocation Type) {
    const auto *Declarator = dyn_cast_or_null<DeclaratorDecl>(Declared);
    return Declarator && Declarator->getTypeSourceInfo() &&
           baseTypeOf(*Declarator->getTypeSourceInfo()).getBeginLoc() == Type;
  }

  /// Whether the value's type follows from that of a retyped variable.
  static bool takesTypeFrom(const Node &Value, SourceLocation Type) {
    if (isRetyped(Value.referent(), Type))
      return true;
    if (Value.is<ArraySubscriptExpr>() || Value.isUnary())
      return Value.Op != "!" && !Value.Children.empty() &&
             takesTypeFrom(Value.left(), Type);
    if (Value.is<CallExpr>())
      return !Value.Children.empty() &&
             isRetyped(Value.left().referent(), Type);
    return ((Value.isBinary() && Value.Binds >= Prec::Shift) ||
            Value.is<ConditionalOperator>()) &&
           llvm::any_of(Value.Children, [&](const Node *Part) {
             return takesTypeFrom(*Part, Type);
           });
  }

  /// Whether a use of a retyped variable would no longer compile.
  static bool breaks(const Node &Name, QualType New) {
    const Node *Use =
        Name.Parent->is<ArraySubscriptExpr>() && Name.Use == Role::Object
            ? Name.Parent
            : &Name;
    const Node *User = Use->Parent;
    if (!User)
      return false;
    const Node *Taker =
        User->Op == "&" && User->isUnary() ? User->Parent : User;
    const bool Shared =
        Taker && Taker->Op.empty() &&
        (Use->Use == Role::Target || Use->type()->isArrayType());
    const std::optional<Call> Called = Shared ? callOf(*Taker) : std::nullopt;
    const bool NeedsWhole =
        User->is<ArraySubscriptExpr, SwitchStmt>() ||
        User->Op.starts_with("%") ||
        (User->is<BinaryOperator>() && StringRef("&|^<<>>").contains(User->Op));
    return (Shared && !(Called && (Called->name().contains("scanf") ||
                                   Called->name() == "memset"))) ||
           (NeedsWhole && !New->isIntegerType());
  }

  /// The edits that keep formats in step with the variables of one declaration.
  /// Nothing if a use of one of them would no longer compile.
  static std::optional<Edits> followType(const Match &M, SourceLocation Type,
                                         QualType New) {
    Edits Changes;
    for (const Body *Code : M.Index.bodies())
      for (const Node &Part : Code->Nodes) {
        if (isRetyped(Part.referent(), Type) && Part.Parent &&
            breaks(Part, New))
          return std::nullopt;
        Edits Inner;
        for (const Conversion &Slot : conversionsOf(Part))
          if (Slot.Argument && takesTypeFrom(*Slot.Argument, Type) &&
              !Part.File->text(Slot.Kind).ends_with("c") &&
              isNumber(Slot.type()) &&
              (Slot.Scans || sortOf(Slot.type()) != Sort::Real ||
               sortOf(New) == Sort::Real))
            Inner.push_back(
                Part.File->replace(Slot.Kind, conversionFor(New, Slot.Scans)));
        // A literal is one token, so an edit must hold all of it.
        if (!Inner.empty())
          if (std::string Text =
                  applyEdits(Part.text(), Inner, Part.Bytes.Begin);
              Text != Part.text())
            Changes.push_back(Part.File->replace(Part.Bytes, std::move(Text)));
      }
    return Changes;
  }

  static void retype(const Match &M, const DeclaratorDecl &Declared,
                     const Facts &Why, Proposals &Out) {
    const Document *File = M.Index.documentOf(Declared.getLocation());
    if (!File || !Declared.getTypeSourceInfo())
      return;
    const TypeLoc Type = baseTypeOf(*Declared.getTypeSourceInfo());
    const std::optional<Span> Bytes = File->span(Type.getSourceRange());
    // Other declarations of it would have to change too.
    const Decl *Owner = isa<ParmVarDecl>(Declared)
                            ? cast<Decl>(Declared.getDeclContext())
                            : &Declared;
    const auto *Method = dyn_cast<CXXMethodDecl>(Owner);
    if (!Bytes || Type.getAs<AutoTypeLoc>() ||
        Type.getType()->getAs<SubstTemplateTypeParmType>() ||
        Owner->getPreviousDecl() || Owner->getMostRecentDecl() != Owner ||
        (Method && Method->isVirtual()) ||
        (isa<FunctionDecl>(Owner) && cast<FunctionDecl>(Owner)->isMain()))
      return;
    for (const Donor &New :
         otherTypes(M.Index.Context, Type.getType(), File->text(*Bytes)))
      if (std::optional<Edits> Changes =
              followType(M, Type.getBeginLoc(), New.Type)) {
        Changes->insert(Changes->begin(), File->replace(*Bytes, New.Text));
        Out.add(std::move(*Changes),
                concat(quote(Declared.getNameAsString()), " should be ",
                       quote(New.Text), ", not ", quote(File->text(*Bytes))),
                {Why, New.Why});
      }
  }

  static void retypeVariable(const Match &M, Proposals &Out) {
    const auto *Declared = M.get<DeclaratorDecl>("declared");
    // The variables of `int a, b;` change as one.
    const auto All = M.Line.declarationsInPlay();
    if (*llvm::find_if(All, [&](const DeclaratorDecl *Other) {
          return Other == Declared ||
                 Other->getBeginLoc() == Declared->getBeginLoc();
        }) != Declared)
      return;
    const bool Assigned =
        llvm::any_of(M.Line.Expressions, [&](const Node *Use) {
          return Use->referent() == Declared && Use->Use == Role::Target;
        });
    retype(M, *Declared,
           when(!M.Line.declares(*Declared),
                Assigned ? "declaration-type.assigned-here"
                         : "declaration-type.only-used-here"),
           Out);
  }

  static void retypeResult(const Match &M, Proposals &Out) {
    if (const FunctionDecl *Function = M.root().Owner->function();
        Function && Function == M.scope().Frame.Function)
      retype(M, *Function, "declaration-type.result", Out);
  }
};

REGISTER_FIX_PATTERN(DeclarationType);

} // namespace
} // namespace repair::fix
