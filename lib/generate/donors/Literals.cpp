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
  const std::pair<int64_t, double> Others[] = {
      {Value + 1, Round ? .5 : 1},
      {Value - 1, Round ? .3 : 1},
      {0, .4},
      {1, .4},
      {-1, .15},
      {2, .15},
      {Value + 2, .15},
      {Value - 2, .12},
      {-Value, .15},
      {Value * 2, Large ? .3 : .1},
      {Value / 2, .1},
      {Value * 10, Large ? .7 : .03},
      {Value / 10, Round ? .2 : 0},
      {Value * 100, Large ? .3 : 0},
      {Value * 1000, Large ? .15 : 0},
      {3, .05},
      {4, .05},
      {5, .03},
      {10, .04},
      {100, .02},
      {1000000000, Large ? .1 : .01},
      {-1000000000, Value <= 0 ? .03 : 0}};
  const QualType Wanted = Old.wanted();
  const bool Divides = Old.Parent && Old.Parent->isBinary() &&
                       &Old.Parent->right() == &Old &&
                       StringRef("/%").contains(Old.Parent->Op.front());
  const uint64_t Bits =
      Wanted->isIntegerType() && !Wanted->isIncompleteType()
          ? Old.Owner->Declared->getASTContext().getIntWidth(Wanted)
          : 64;
  Donors Found;
  for (const auto &[New, Weight] : Others)
    if (!(New == 0 && Divides) &&
        (isUnsigned(Wanted) ? New >= 0 && llvm::isUIntN(Bits, New)
                            : llvm::isIntN(Bits, New)))
      Found.push_back({integerLike(Model, New), Weight});
  return Found;
}

static Donors nearReals(StringRef Model, double Value) {
  const StringRef Suffix = Model.substr(Model.find_last_not_of("fFlL") + 1);
  const std::pair<double, double> Others[] = {
      {Value + 1, .5}, {Value - 1, .5},   {Value * 10, .5},  {Value / 10, .5},
      {Value * 2, .3}, {Value / 2, .3},   {0, .4},           {1, .4},
      {0.5, .2},       {Value / 1e3, .1}, {Value * 1e3, .1}, {-Value, .2}};
  Donors Found;
  for (const auto &[New, Weight] : Others) {
    char Digits[40];
    std::snprintf(Digits, sizeof(Digits), "%.12g", New == 0 ? 0 : New);
    const bool Whole = StringRef(Digits).find_first_of(".e") == StringRef::npos;
    if (std::isfinite(New) && New != Value)
      Found.push_back({{concat(Digits, Whole ? ".0" : "", Suffix),
                        New < 0 ? Prec::Unary : Prec::Postfix},
                       Weight});
  }
  return Found;
}

static Donors nearCharacters(const Scope &Here, StringRef Model, char Value) {
  Donors Found;
  const auto Add = [&](char New, double Weight, bool FromTest = false) {
    std::string Text;
    llvm::raw_string_ostream(Text).write_escaped(StringRef(&New, 1));
    Text = New == 0 ? "\\0" : New == '\'' ? "\\'" : New == '"' ? "\"" : Text;
    if (llvm::isPrint(New) || New == 0 || New == '\n' || New == '\t') {
      Found.push_back(
          {{concat(Model.split('\'').first, "'", Text, "'")}, Weight});
      Found.back().FromTest = FromTest;
    }
  };
  const bool Ordered = llvm::isAlnum(Value);
  Add(Value + 1, Ordered ? .4 : .03);
  Add(Value - 1, Ordered ? .4 : .03);
  Add(llvm::toUpper(Value), .5);
  Add(llvm::toLower(Value), .5);
  for (char Common : StringRef("\0\n \t019azAZ", 11))
    Add(Common, .08);
  for (char Mark : Here.Failure.Marks)
    Add(Mark, .08, true);
  for (char Letter = 'a'; Letter <= 'z' && llvm::isAlpha(Value); ++Letter)
    Add(llvm::isUpper(Value) ? llvm::toUpper(Letter) : Letter, .02);
  return Found;
}

/// Literals of the same type that are near in value.
static Donors nearLiterals(const Scope &Here, const Node &Old, Span Token) {
  const StringRef Model = Old.In->text(Token);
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
      Found.push_back({Other->code(), 1});
  Found = best(std::move(Found), 8);
  for (Donor &Next : Found)
    Next.Weight = 3;
  return Found;
}

Donors otherLiterals(const Scope &Here, const Node &Old, size_t Limit) {
  if (isa<StringLiteral>(Old.Syntax))
    return otherStrings(Here, Old, Limit);
  if (Old.text() == Here.Form.True || Old.text() == Here.Form.False ||
      Old.is<CXXBoolLiteralExpr>())
    if (!Old.is<IntegerLiteral>())
      return {
          {{Old.text() == Here.Form.True ? Here.Form.False : Here.Form.True}}};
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
    for (Donor &Next : Found)
      Next.Text =
          Old.In->excerpt(Old.Bytes, Old.In->replace(*Token, Next.Text));
  for (const Donor &Next : Here.constants())
    if (Next.From == Origin::Literal &&
        sortOf(Next.Type) == sortOf(Old.type()) &&
        !(Next.Text == "0" && Old.Parent &&
          Old.Parent->Binds == Prec::Multiplicative) &&
        !(Next.Text.front() == '-' && isUnsigned(Old.wanted())))
      Found.push_back(
          Next.derive(Next, sortOf(Old.type()) == Sort::Char ? 1 : .25));
  if (Old.Parent && Old.Parent->is<InitListExpr>())
    llvm::append_range(Found, rowMates(Old));
  if (sortOf(Old.type()) == Sort::Integer)
    for (StringRef Number : Here.Failure.Numbers) {
      Found.push_back(
          {{Number.str(), Number.front() == '-' ? Prec::Unary : Prec::Postfix},
           .03});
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
