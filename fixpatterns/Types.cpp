// Numbers that are kept in, or cast to, the wrong type.
#include "Formats.h"

#include "generate/FixPattern.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"

namespace repair::fix {

/// Other types for a number, by width, sign and kind.
static Donors otherTypes(const ASTContext &Context, QualType Old,
                         StringRef Spelling) {
  Donors Found;
  if (!isNumber(Old) || Old->isDependentType())
    return Found;
  const bool Fixed = Spelling.ends_with("_t") && Spelling.contains("int") &&
                     !Spelling.contains("ptr");
  const auto Add = [&](QualType New, double Weight) {
    if (Context.getTypeSize(New) == Context.getTypeSize(Old) &&
        New->isIntegerType() == Old->isIntegerType() &&
        isUnsigned(New) == isUnsigned(Old))
      return;
    std::string Name =
        New == Context.UnsignedIntTy ? "unsigned" : New.getAsString();
    if (Fixed && New->isIntegerType())
      Name = concat(Spelling.starts_with("std::") ? "std::" : "",
                    isUnsigned(New) ? "uint" : "int",
                    std::to_string(Context.getTypeSize(New)), "_t");
    Found.push_back({{std::move(Name)}, Weight, New});
  };
  const uint64_t Bits = Context.getTypeSize(Old);
  if (sortOf(Old) == Sort::Real) {
    Add(Context.DoubleTy, 1);
    Add(Context.LongDoubleTy, 0.1);
    Add(Context.LongLongTy, 0.05);
  } else if (Bits < 32) {
    Add(Context.IntTy, 0.6);
    Add(isUnsigned(Old) ? Context.getCorrespondingSignedType(
                              Old->isCharType() ? Context.UnsignedCharTy : Old)
                        : Context.getCorrespondingUnsignedType(
                              Old->isCharType() ? Context.SignedCharTy : Old),
        0.3);
  } else {
    Add(isUnsigned(Old) ? Context.UnsignedLongLongTy : Context.LongLongTy, 0.6);
    Add(Bits > 32 ? (isUnsigned(Old) ? Context.LongLongTy
                                     : Context.UnsignedLongLongTy)
                  : (isUnsigned(Old) ? Context.IntTy : Context.UnsignedIntTy),
        isUnsigned(Old) ? 0.4 : 0.05);
    Add(Context.DoubleTy, 0.15);
  }
  return Found;
}

/// The name of the type in a declaration, without qualifiers, `*`, `&` or `[]`.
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
    return !Value.Children.empty() && isRetyped(Value.left().referent(), Type);
  return ((Value.isBinary() && Value.Binds >= Prec::Shift) ||
          Value.is<ConditionalOperator>()) &&
         llvm::any_of(Value.Children, [&](const Node *Part) {
           return takesTypeFrom(*Part, Type);
         });
}

/// The edits that keep formats in step with the variables of one declaration.
/// Nothing if a use of one of them would no longer compile.
static std::optional<Edits> followType(const Site &At, SourceLocation Type,
                                       QualType New) {
  Edits Changes;
  for (const Body *Code : At.Index.bodies())
    for (const Node &Next : Code->Nodes) {
      const Node *Parent = Next.Parent;
      if (isRetyped(Next.referent(), Type) && Parent) {
        const Node *Use =
            Parent->is<ArraySubscriptExpr>() && Next.Use == Role::Object
                ? Parent
                : &Next;
        const Node *Taker =
            Use->Parent && Use->Parent->Op == "&" && Use->Parent->isUnary()
                ? Use->Parent->Parent
                : Use->Parent;
        const bool Shared =
            Taker && Taker->Op.empty() &&
            (Use->Use == Role::Target || Use->type()->isArrayType());
        const std::optional<Call> Called =
            Taker ? callOf(*Taker) : std::nullopt;
        const bool NeedsWhole =
            Use->Parent && (Use->Parent->is<ArraySubscriptExpr, SwitchStmt>() ||
                            Use->Parent->Op.starts_with("%") ||
                            (Use->Parent->is<BinaryOperator>() &&
                             StringRef("&|^<<>>").contains(Use->Parent->Op)));
        if ((Shared && !(Called && (Called->name().contains("scanf") ||
                                    Called->name() == "memset"))) ||
            (NeedsWhole && !New->isIntegerType()))
          return std::nullopt;
      }
      for (const Conversion &Slot : conversionsOf(Next))
        if (Slot.Argument && takesTypeFrom(*Slot.Argument, Type) &&
            !Next.In->text(Slot.Kind).ends_with("c") && isNumber(Slot.type()) &&
            (Slot.Scans || sortOf(Slot.type()) != Sort::Real ||
             sortOf(New) == Sort::Real))
          Changes.push_back(
              Next.In->replace(Slot.Kind, conversionFor(New, Slot.Scans)));
    }
  // A literal is one token, so each edit must hold a whole one.
  Edits Whole;
  for (ArrayRef<Edit> Rest = Changes; !Rest.empty();) {
    const Document &In = At.Index.documentNamed(Rest.front().File);
    const Span Literal = In.tokenAt(In.tokenBefore(Rest.front().Offset).End);
    const ArrayRef<Edit> Own = Rest.take_while([&](const Edit &Next) {
      return Next.File == In.Name &&
             Literal.contains({Next.Offset, Next.end()});
    });
    if (Own.empty())
      return std::nullopt;
    if (std::string Text = applyEdits(In.text(Literal), Own, Literal.Begin);
        Text != In.text(Literal))
      Whole.push_back(In.replace(Literal, std::move(Text)));
    Rest = Rest.drop_front(Own.size());
  }
  return Whole;
}

static void retype(const Site &At, const DeclaratorDecl &Declared,
                   double Weight, Proposals &Out) {
  const Document &In = *At.Index.documentOf(Declared.getLocation());
  const TypeLoc Type = baseTypeOf(*Declared.getTypeSourceInfo());
  const std::optional<Span> Bytes = In.span(Type.getSourceRange());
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
       otherTypes(At.Index.Context, Type.getType(), In.text(*Bytes)))
    if (std::optional<Edits> Changes =
            followType(At, Type.getBeginLoc(), New.Type)) {
      Changes->insert(Changes->begin(), In.replace(*Bytes, New.Text));
      Out.add(std::move(*Changes),
              concat(quote(Declared.getNameAsString()), " should be ",
                     quote(New.Text), ", not ", quote(In.text(*Bytes))),
              Weight * New.Weight);
    }
}

static void declarationType(const Site &At, Proposals &Out) {
  std::vector<const DeclaratorDecl *> All = At.declarationsInPlay();
  for (const Node *Return : At.Statements)
    if (Return->is<ReturnStmt>() &&
        At.scope(*Return).Frame.Function == Return->Owner->function())
      All.push_back(Return->Owner->function());
  llvm::DenseSet<SourceLocation> Done;
  for (const DeclaratorDecl *Declared : All) {
    if (!Declared->getTypeSourceInfo() ||
        !At.Index.documentOf(Declared->getLocation()) ||
        !Done.insert(baseTypeOf(*Declared->getTypeSourceInfo()).getBeginLoc())
             .second)
      continue;
    const bool Assigned = llvm::any_of(At.Expressions, [&](const Node *Use) {
      return Use->referent() == Declared && Use->Use == Role::Target;
    });
    retype(At, *Declared,
           llvm::is_contained(At.Declarations, Declared) ? 1
           : Assigned                                    ? 0.25
                                                         : 0.06,
           Out);
  }
}
REGISTER_FIX_PATTERN(
    declarationType, .Name = "declaration-type", .TBarId = "FP7.1",
    .Share = 3.5, .Limit = 8,
    .Summary = "Changes the width, sign or kind of a number's type, with the "
               "formats that print and read it.",
    .Before = "int sum = 0;\nprintf(\"%d\", sum);",
    .After = "long long sum = 0;\nprintf(\"%lld\", sum);");

static void castType(const Site &At, Proposals &Out) {
  const ASTContext &Context = At.Index.Context;
  for (const Node *Old : At.Expressions) {
    const auto *Cast = Old->as<ExplicitCastExpr>();
    const auto Bytes =
        Cast ? At.In.span(
                   Cast->getTypeInfoAsWritten()->getTypeLoc().getSourceRange())
             : std::nullopt;
    if (!Bytes || Old->Children.empty() || !isNumber(Old->type()))
      continue;
    Donors Others = otherTypes(Context, Old->type(), At.In.text(*Bytes));
    if (sortOf(Old->type()) != Sort::Real &&
        Old->type()->getCanonicalTypeUnqualified() != Context.UnsignedCharTy)
      Others.push_back({{"unsigned char"},
                        sortOf(Old->left().type()) == Sort::Char ? 1 : 0.05});
    for (const Donor &New : ranked(std::move(Others), 6)) {
      // `unsigned char(x)` is no expression.
      if (Old->is<CXXFunctionalCastExpr>() && StringRef(New.Text).contains(' '))
        Out.replace(*Old,
                    New.derive(At.Form.cast(New.Text, Old->left().code())));
      else
        Out.replace(At.In, *Bytes, New);
    }
  }
}
REGISTER_FIX_PATTERN(
    castType, .Name = "cast-type", .TBarId = "FP7.2", .Share = 3,
    .Summary = "Casts to another width, sign or kind of number.",
    .Before = "code = (unsigned)c;", .After = "code = (unsigned char)c;");

} // namespace repair::fix
