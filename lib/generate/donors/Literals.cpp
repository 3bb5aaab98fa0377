#include "generate/donors/Values.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

namespace repair::fix {

/// Writes a value with the base and suffix of a literal.
static Code integerLike(StringRef Model, int64_t Value) {
  Model.consume_front("-");
  const bool Hex = Model.starts_with_insensitive("0x");
  const StringRef Suffix = Model.substr(Model.find_last_not_of("uUlLzZ") + 1);
  const uint64_t Size = Value < 0 ? -uint64_t(Value) : Value;
  const std::string Digits =
      Hex ? concat(Model.take_front(2),
                   llvm::utohexstr(
                       Size, Model.find_first_of("abcdef") != StringRef::npos,
                       Model.size() - Suffix.size() - 2))
          : std::to_string(Size);
  return {concat(Value < 0 ? "-" : "", Digits, Suffix),
          Value < 0 ? Prec::Unary : Prec::Postfix};
}

static Donors nearIntegers(const Node &Old, StringRef Model, int64_t Value) {
  const bool Large = std::abs(Value) >= 10;
  const bool Round = Large && Value % 10 == 0;
  const std::pair<int64_t, const char *> Others[] = {
      {Value + 1, Round ? "integer.round-plus-one" : "integer.plus-one"},
      {Value - 1, Round ? "integer.round-minus-one" : "integer.minus-one"},
      {0, "integer.zero"},
      {1, "integer.one"},
      {-1, "integer.negative-one"},
      {2, "integer.two"},
      {Value + 2, "integer.plus-two"},
      {Value - 2, "integer.minus-two"},
      {-Value, "integer.negated"},
      {Value * 2, Large ? "integer.large-doubled" : "integer.doubled"},
      {Value / 2, "integer.halved"},
      {Value * 10, Large ? "integer.large-tenfold" : "integer.tenfold"},
      {Value / 10, Round ? "integer.round-tenth" : nullptr},
      {Value * 100, Large ? "integer.large-hundredfold" : nullptr},
      {Value * 1000, Large ? "integer.large-thousandfold" : nullptr},
      {3, "integer.three"},
      {4, "integer.four"},
      {5, "integer.five"},
      {10, "integer.ten"},
      {100, "integer.hundred"},
      {1000000000, Large ? "integer.large-to-huge" : "integer.huge"},
      {-1000000000, Value <= 0 ? "integer.negative-huge" : nullptr}};
  const QualType Wanted = Old.wanted();
  const bool Divides = Old.Parent && Old.Parent->isBinary() &&
                       &Old.Parent->right() == &Old &&
                       StringRef("/%").contains(Old.Parent->Op.front());
  const uint64_t Bits =
      Wanted->isIntegerType() && !Wanted->isIncompleteType()
          ? Old.Owner->Declared->getASTContext().getIntWidth(Wanted)
          : 64;
  Donors Found;
  for (const auto &[New, Fact] : Others)
    if (Fact && !(New == 0 && Divides) &&
        (isUnsigned(Wanted) ? New >= 0 && llvm::isUIntN(Bits, New)
                            : llvm::isIntN(Bits, New)))
      Found.push_back({integerLike(Model, New), Fact});
  return Found;
}

static Donors nearReals(StringRef Model, double Value) {
  const StringRef Suffix = Model.substr(Model.find_last_not_of("fFlL") + 1);
  const std::pair<double, const char *> Others[] = {
      {Value + 1, "real.plus-one"},
      {Value - 1, "real.minus-one"},
      {Value * 10, "real.tenfold"},
      {Value / 10, "real.tenth"},
      {Value * 2, "real.doubled"},
      {Value / 2, "real.halved"},
      {0, "real.zero"},
      {1, "real.one"},
      {0.5, "real.half"},
      {Value / 1000, "real.thousandth"},
      {Value * 1000, "real.thousandfold"},
      {-Value, "real.negated"}};
  Donors Found;
  for (const auto &[New, Fact] : Others) {
    char Digits[40];
    std::snprintf(Digits, sizeof(Digits), "%.12g", New == 0 ? 0 : New);
    const bool Whole = StringRef(Digits).find_first_of(".e") == StringRef::npos;
    if (std::isfinite(New) && New != Value)
      Found.push_back({{concat(Digits, Whole ? ".0" : "", Suffix),
                        New < 0 ? Prec::Unary : Prec::Postfix},
                       Fact});
  }
  return Found;
}

static Donors nearCharacters(const Scope &Here, StringRef Model, char Value) {
  Donors Found;
  const auto Add = [&](char New, const char *Fact, bool FromTest = false) {
    std::string Text;
    llvm::raw_string_ostream(Text).write_escaped(StringRef(&New, 1));
    Text = New == 0 ? "\\0" : New == '\'' ? "\\'" : New == '"' ? "\"" : Text;
    if (llvm::isPrint(New) || New == 0 || New == '\n' || New == '\t') {
      Found.push_back(
          {{concat(Model.split('\'').first, "'", Text, "'")}, Fact});
      Found.back().FromTest = FromTest;
    }
  };
  const char *Neighbour =
      llvm::isAlnum(Value) ? "character.next-in-run" : "character.next";
  Add(Value + 1, Neighbour);
  Add(Value - 1, Neighbour);
  Add(llvm::toUpper(Value), "character.other-case");
  Add(llvm::toLower(Value), "character.other-case");
  for (char Common : StringRef("\0\n \t019azAZ", 11))
    Add(Common, "character.common");
  for (char Mark : Here.Failure.Marks)
    Add(Mark, "character.in-failure", true);
  for (char Letter = 'a'; Letter <= 'z' && llvm::isAlpha(Value); ++Letter)
    Add(llvm::isUpper(Value) ? llvm::toUpper(Letter) : Letter,
        "character.other-letter");
  return Found;
}

/// Literals of the same type that are near in value.
static Donors nearLiterals(const Scope &Here, const Node &Old, Span Token) {
  const StringRef Model = Old.File->text(Token);
  const Node &Digits = Old.isUnary() ? Old.left() : Old;
  const int Sign = Old.isUnary() ? -1 : 1;
  if (const auto *Integer = dyn_cast<IntegerLiteral>(Digits.Syntax))
    if (Integer->getValue().getActiveBits() <= 52)
      return nearIntegers(Old, Model,
                          Sign * int64_t(Integer->getValue().getZExtValue()));
  if (const auto *Real = dyn_cast<FloatingLiteral>(Digits.Syntax))
    return nearReals(Model, Sign * Real->getValueAsApproximateDouble());
  if (const auto *Character = dyn_cast<CharacterLiteral>(Digits.Syntax))
    return nearCharacters(Here, Model, Character->getValue());
  return {};
}

/// The values of a table's row, which are likelier than any others there.
static Donors rowMates(const Node &Entry) {
  Donors Found;
  for (const Node *Other : Entry.Parent->Children)
    if (Other->isLiteral() && Other->line() == Entry.line())
      Found.push_back({Other->code()});
  Found = best(std::move(Found), 8);
  for (Donor &Offer : Found)
    Offer.Why = "literal.in-same-row";
  return Found;
}

Donors otherLiterals(const Scope &Here, const Node &Old, size_t Limit) {
  if (isa<StringLiteral>(Old.Syntax))
    return otherStrings(Here, Old, Limit);
  if (Old.text() == Here.Style.True || Old.text() == Here.Style.False ||
      Old.is<CXXBoolLiteralExpr>())
    if (!Old.is<IntegerLiteral>())
      return {{{Old.text() == Here.Style.True ? Here.Style.False
                                              : Here.Style.True}}};
  // A macro such as `_T('a')` has its literal in its argument.
  const std::optional<Span> Token =
      Old.isLiteral() ? Old.Bytes : Old.token(Old.Syntax->getBeginLoc());
  if (!Token || !isNumber(Old.type()) || sortOf(Old.wanted()) == Sort::Pointer)
    return {};
  if (sortOf(Old.wanted()) == Sort::Bool &&
      (Old.text() == "0" || Old.text() == "1"))
    return {{{Old.text() == "0" ? "1" : "0"}}};

  Donors Found = nearLiterals(Here, Old, *Token);
  if (*Token != Old.Bytes)
    for (Donor &Offer : Found)
      Offer.Text =
          Old.File->excerpt(Old.Bytes, Old.File->replace(*Token, Offer.Text));
  for (const Donor &Term : Here.constants())
    if (Term.From == Origin::Literal &&
        sortOf(Term.Type) == sortOf(Old.type()) &&
        !(Term.Text == "0" && Old.Parent &&
          Old.Parent->Binds == Prec::Multiplicative) &&
        !(Term.Text.front() == '-' && isUnsigned(Old.wanted())))
      Found.push_back(
          Term.derive(Term, when(sortOf(Old.type()) != Sort::Char,
                                 "literal.number-written-elsewhere")));
  if (Old.is<IntegerLiteral>() && Old.text().size() == 1 && Old.Parent &&
      Old.Parent->isBinary() && sortOf(Old.Parent->left().type()) == Sort::Char)
    Found.push_back({{concat("'", Old.text(), "'")}, "integer.as-a-digit"});
  if (Old.Parent && Old.Parent->is<InitListExpr>())
    llvm::append_range(Found, rowMates(Old));
  if (sortOf(Old.type()) == Sort::Integer)
    for (StringRef Number : Here.Failure.Numbers) {
      Found.push_back(
          {{Number.str(), Number.front() == '-' ? Prec::Unary : Prec::Postfix},
           "integer.in-failure"});
      Found.back().FromTest = true;
    }
  llvm::erase_if(Found,
                 [&](const Donor &Next) { return Next.Text == Old.text(); });
  return ranked(std::move(Found), Limit);
}

bool isFormat(const Node &Literal) {
  const std::optional<Call> Called =
      Literal.Parent ? callOf(*Literal.Parent) : std::nullopt;
  const auto *Format = Called && Called->Callee
                           ? Called->Callee->getAttr<FormatAttr>()
                           : nullptr;
  const size_t Index = Format ? Format->getFormatIdx() - 1 : 0;
  return Format && Index < Called->Arguments.size() &&
         Called->Arguments[Index] == &Literal;
}

} // namespace repair::fix
