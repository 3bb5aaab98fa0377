// Formats, array sizes and `sizeof`: the slips of C.
#include "Formats.h"

#include "generate/FixPattern.h"
#include "generate/donors/Values.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

QualType Conversion::type() const {
  if (!Argument)
    return {};
  return Scans && !Argument->type()->isArrayType() ? pointeeOf(Argument->type())
                                                   : Argument->type();
}

std::vector<Conversion> conversionsOf(const Node &Literal) {
  std::vector<Conversion> Found;
  if (!Literal.is<StringLiteral>() || !isFormat(Literal))
    return Found;
  const Call Called = *callOf(*Literal.Parent);
  auto Argument = llvm::find(Called.Arguments, &Literal) + 1;
  const bool Scans = Called.name().contains("scanf");
  const StringRef Text = Literal.text();
  for (size_t At = Text.find('%'); At != StringRef::npos;) {
    const size_t Kind = Text.find_first_not_of("-+ #0123456789.*", At + 1);
    const size_t Letter = Text.find_first_not_of("hlLqjztI643", Kind);
    if (Letter == StringRef::npos)
      break;
    const size_t End = Letter + (llvm::isAlpha(Text[Letter]) ||
                                 Text[Letter] == '%' || Text[Letter] == '[');
    const size_t Stars = Text.slice(At, Kind).count('*');
    if (Text[Letter] != '%' && !(Scans && Stars > 0)) {
      Argument += std::min<size_t>(Stars, Called.Arguments.end() - Argument);
      const unsigned Base = Literal.Bytes.Begin;
      Found.push_back(
          {{unsigned(Base + At), unsigned(Base + End)},
           {unsigned(Base + Kind), unsigned(Base + End)},
           Argument == Called.Arguments.end() ? nullptr : *Argument++,
           Scans});
    }
    At = Text.find('%', End);
  }
  return Found;
}

std::string conversionFor(QualType Type, bool Scans) {
  if (isText(Type) && sortOf(Type) != Sort::Class)
    return "s";
  const auto *Builtin = Type.isNull() ? nullptr : Type->getAs<BuiltinType>();
  if (!Builtin)
    return sortOf(Type) == Sort::Enum ? "d" : "";
  const StringRef Letter = Builtin->isUnsignedInteger() ? "u" : "d";
  switch (Builtin->getKind()) {
  case BuiltinType::Float:
    return "f";
  case BuiltinType::Double:
    return Scans ? "lf" : "f";
  case BuiltinType::LongDouble:
    return "Lf";
  case BuiltinType::Short:
  case BuiltinType::UShort:
    return concat(Scans ? "h" : "", Letter);
  case BuiltinType::Long:
  case BuiltinType::ULong:
    return concat("l", Letter);
  case BuiltinType::LongLong:
  case BuiltinType::ULongLong:
    return concat("ll", Letter);
  default:
    return Type->isCharType() ? "c" : Builtin->isInteger() ? Letter.str() : "";
  }
}

/// Whether `printf` and `scanf` treat the two alike on a 64-bit system.
static bool isAsGood(StringRef Has, StringRef Right, bool Scans) {
  const auto Normal = [&](StringRef Kind) {
    const StringRef Length = Kind.drop_back();
    const bool Real = StringRef("feEgG").contains(Kind.back());
    const bool Long =
        Length == "l" || Length == "ll" || Length == "z" || Length == "j";
    return concat(Real && !Scans && Length == "l" ? ""
                  : Long                          ? "l"
                                                  : Length,
                  Real                                        ? "f"
                  : StringRef("diuxXo").contains(Kind.back()) ? "d"
                  : Kind.back() == '['                        ? "s"
                                       : Kind.take_back());
  };
  return !Has.empty() && Normal(Has) == Normal(Right);
}

static void fixConversions(const Site &At, const Node &Format, Proposals &Out) {
  Edits All;
  for (const Conversion &Next : conversionsOf(Format)) {
    const std::string Right = conversionFor(Next.type(), Next.Scans);
    const StringRef Has = At.In.text(Next.Kind), Whole = At.In.text(Next.Bytes);
    const auto Offer = [&](Span Old, const std::string &New, double Weight) {
      const Edit Change = At.In.replace(Old, New);
      Out.add({At.In.replace(Format.Bytes, applyEdits(Format.text(), Change,
                                                      Format.Bytes.Begin))},
              concat(quote(Whole), " should be ",
                     quote(applyEdits(Whole, Change, Next.Bytes.Begin))),
              Weight);
    };
    // What follows a slip such as "%i64d" is no longer a conversion.
    const StringRef Rest = At.In.text({Next.Kind.End, Format.Bytes.End});
    const Span Kind{Next.Kind.Begin,
                    Next.Kind.End + (Rest.starts_with("64d") ? 3 : 0)};
    if (!Right.empty() &&
        (!isAsGood(Has, Right, Next.Scans) || Kind != Next.Kind)) {
      const bool Character = !Next.Scans && (Has == "c" || Right == "c");
      Offer(Kind, Right, Character ? 0.03 : 1);
      if (!Character)
        All.push_back(At.In.replace(Kind, Right));
    } else if (Has != Right && (Right.ends_with("u") || Has.ends_with("u")) &&
               !Right.empty()) {
      Offer(Kind, Right, 0.05);
    }
    if (!Next.Scans && sortOf(Next.type()) == Sort::Real)
      for (const char *Digits :
           {".0", ".1", ".2", ".3", ".6", ".9", ".10", ".12"})
        Offer({Next.Bytes.Begin + 1, Next.Kind.Begin}, Digits, 0.015);
    if (!Next.Scans && sortOf(Next.type()) == Sort::Integer)
      Offer({Next.Bytes.Begin + 1, Next.Kind.Begin},
            Next.Kind.Begin == Next.Bytes.Begin + 1 ? "02" : "", 0.004);
  }
  if (All.size() > 1)
    Out.add({At.In.replace(Format.Bytes,
                           applyEdits(Format.text(), All, Format.Bytes.Begin))},
            "the conversions do not match the types of the arguments", 3);
}

/// For an argument that no conversion prints: one before or after the others.
static void addConversion(const Site &At, const Node &Format, Proposals &Out) {
  const Call Called = *callOf(*Format.Parent);
  const size_t First =
      llvm::find(Called.Arguments, &Format) - Called.Arguments.begin() + 1;
  const StringRef Text = Format.text();
  if (Called.Arguments.size() != First + conversionsOf(Format).size() + 1 ||
      Text.contains('*'))
    return;
  const auto Offer = [&](size_t Offset, const std::string &New) {
    Out.add({At.In.replace(Format.Bytes, concat(Text.take_front(Offset), New,
                                                Text.substr(Offset)))},
            "an argument has no conversion in the format", 0.3);
  };
  const bool Scans = Called.name().contains("scanf");
  const std::string Last = conversionFor(
      Conversion{.Argument = Called.Arguments.back(), .Scans = Scans}.type(),
      Scans);
  if (!Last.empty())
    Offer(Text.size() - (Text.ends_with("\\n\"") ? 3 : 1),
          concat(Text.contains('%') ? " %" : "%", Last));
  for (size_t Offset = 1; Offset + 1 < Text.size(); ++Offset)
    if (StringRef("dscfl").contains(Text[Offset]) &&
        StringRef("\" ").contains(Text[Offset - 1]))
      Offer(Offset, "%");
}

static void fixFormat(const Site &At, Proposals &Out) {
  for (const Node *Format : At.Expressions) {
    if (!Format->is<StringLiteral>() || !isFormat(*Format))
      continue;
    fixConversions(At, *Format, Out);
    addConversion(At, *Format, Out);
    for (const Conversion &Next : conversionsOf(*Format))
      if (Next.Scans && Next.Argument && isNumber(Next.Argument->type()) &&
          cast<Expr>(Next.Argument->Syntax)->isLValue())
        Out.replace(
            *Next.Argument,
            {{"&" + Next.Argument->code().in(Prec::Unary), Prec::Unary}, 1});
  }
}
REGISTER_FIX_PATTERN(fixFormat, .Name = "format-string", .Share = 25,
                     .Limit = 24,
                     .Summary = "Makes a `printf` or `scanf` format agree with "
                                "its arguments, or changes its precision.",
                     .Before = "printf(\"%d\\n\", total);",
                     .After = "printf(\"%lld\\n\", total);");

/// The sizes in an array's declaration, outermost first.
static std::vector<std::pair<Span, const Expr *>>
sizesOf(const DeclaratorDecl &Array, const Document &In) {
  std::vector<std::pair<Span, const Expr *>> Found;
  if (const TypeSourceInfo *Type = Array.getTypeSourceInfo())
    for (TypeLoc Loc = Type->getTypeLoc(); Loc && !isa<ParmVarDecl>(Array);
         Loc = Loc.getNextTypeLoc())
      if (const auto Brackets = Loc.getAs<ArrayTypeLoc>();
          Brackets && Brackets.getSizeExpr())
        if (const std::optional<Span> Bytes = In.span(*Brackets.getSizeExpr()))
          Found.emplace_back(*Bytes, Brackets.getSizeExpr());
  return Found;
}

/// Larger sizes, the roomier first: a size that only just passes the tests
/// seldom holds all inputs.
static Donors largerSizes(const Site &At, StringRef Old, uint64_t Bytes) {
  constexpr uint64_t MostBytes = 64 << 20;
  uint64_t Size = 0;
  if (Old.getAsInteger(0, Size))
    return {{At.Form.binary({Old.str(), Prec::Additive}, "+", {"1"}), 0.6},
            {At.Form.binary({Old.str(), Old.contains(' ') || Old.contains('+')
                                            ? Prec::Additive
                                            : Prec::Postfix},
                            "*", {"2"}),
             0.2}};
  Donors Found = {{{std::to_string(Size + 1)}, 0.25}};
  for (const auto &[Factor, Weight] :
       {std::pair(2U, .15), {10U, .3}, {100U, .15}, {1000U, .1}})
    if (Bytes * Factor <= MostBytes)
      Found.push_back({{std::to_string(Size * Factor +
                                       (Size % 10 == 0 && Factor > 2 ? 5 : 0))},
                       Weight});
  return Found;
}

static void growArray(const Site &At, Proposals &Out) {
  const ASTContext &Context = At.Index.Context;
  for (const DeclaratorDecl *Array : At.declarationsInPlay()) {
    const Document &In = *At.Index.documentOf(Array->getLocation());
    const QualType Type = Array->getType();
    const auto *Variable = dyn_cast<VarDecl>(Array);
    if (!Type->isArrayType() || Type->isDependentType() ||
        Type->isIncompleteType() ||
        (Type.isConstQualified() && Variable && Variable->hasInit()))
      continue;
    // A stack holds an eighth of what static storage may.
    const uint64_t Bytes =
        !Type->isConstantSizeType()
            ? 0
            : Context.getTypeSizeInChars(Type).getQuantity() *
                  (Variable && Variable->hasGlobalStorage() ? 1 : 12);
    const double Weight = llvm::is_contained(At.Declarations, Array) ? 1 : 0.12;
    for (const auto &[Size, Value] : sizesOf(*Array, In))
      for (const Donor &New : largerSizes(At, In.text(Size), Bytes))
        Out.add({In.replace(Size, New.Text)},
                concat(quote(Array->getName()), " is too small; ",
                       quote(In.text(Size)), " should be ", quote(New.Text)),
                Weight * New.Weight);
  }
}
REGISTER_FIX_PATTERN(growArray, .Name = "array-size", .Share = 8, .Limit = 16,
                     .Summary = "Makes an array larger.",
                     .Before = "char name[8];", .After = "char name[9];");

static void fixSizeof(const Site &At, Proposals &Out) {
  for (const Node *Size : At.Expressions) {
    const auto *Operator = Size->as<UnaryExprOrTypeTraitExpr>();
    if (!Operator || Operator->getKind() != UETT_SizeOf)
      continue;
    const auto Offer = [&](const Code &Operand, double Weight) {
      Out.replace(
          *Size, {{concat("sizeof(", Operand.Text, ")"), Prec::Unary}, Weight});
    };
    const QualType Has = Operator->getTypeOfArgument();
    if (!Size->Children.empty() && !elementOf(Has).isNull() &&
        !elementOf(Has)->isIncompleteType())
      Offer({"*" + Size->left().code().in(Prec::Unary)},
            Has->isPointerType() ? 1 : 0.05);
    // What the statement allocates, copies or clears says what should be
    // measured.
    for (const Node *Other : Size->statement().subtree()) {
      const QualType Element = Other->isVariable() || Other->is<MemberExpr>()
                                   ? elementOf(Other->type())
                                   : QualType();
      if (Element.isNull() || Element->isIncompleteType() ||
          Size->Bytes.contains(Other->Bytes) ||
          sortOf(Other->type()) == Sort::Class)
        continue;
      if (Other->type()->isArrayType() && !isSameType(Other->type(), Has))
        Offer(Other->code(), 0.3);
      if (!isSameType(Element, Has))
        Offer({"*" + Other->code().in(Prec::Unary)}, 0.4);
    }
    for (const DeclaratorDecl *Declared : At.Declarations)
      if (const QualType Element = pointeeOf(Declared->getType());
          !Element.isNull() && !Element->isIncompleteType() &&
          !isSameType(Element, Has))
        Offer({concat("*", Declared->getName())}, 0.5);
  }
  for (const Node *Use : At.Expressions) {
    const std::optional<Call> Called = callOf(*Use);
    if (!Called || !Called->name().starts_with("mem") ||
        Called->Arguments.size() != 3 || Use->text().contains("sizeof"))
      continue;
    const Node &Target = *Called->Arguments.front(),
               &Count = *Called->Arguments.back();
    if (const QualType Element = elementOf(Target.type());
        !Element.isNull() && !Element->isIncompleteType() &&
        !Element->isCharType())
      Out.replace(
          Count, {At.Form.binary(
                      Count.code(), "*",
                      {concat("sizeof(*", Target.code().in(Prec::Unary), ")")}),
                  1});
  }
}
REGISTER_FIX_PATTERN(fixSizeof, .Name = "sizeof-operand", .Share = 10,
                     .Limit = 12,
                     .Summary = "Measures the object rather than a pointer to "
                                "it, and counts bytes rather than elements.",
                     .Before = "memset(p, 0, sizeof(p));",
                     .After = "memset(p, 0, sizeof(*p));");

} // namespace repair::fix
