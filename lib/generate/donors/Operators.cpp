#include "generate/donors/Values.h"

#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

static std::optional<Facts> onlyIf(bool Compiles, const Facts &Why = {}) {
  return Compiles ? std::optional(Why) : std::nullopt;
}

static bool isWhole(QualType Type) {
  const Sort Kind = sortOf(Type);
  return Kind == Sort::Integer || Kind == Sort::Char || Kind == Sort::Bool ||
         (Kind == Sort::Enum && !Type->isScopedEnumeralType());
}

/// How likely a class that has the node's operator is to have `Op` too.
static std::optional<Facts> overloadFit(const Node &Old, StringRef Op) {
  const StringRef Has = Old.Op;
  const QualType Left = Old.left().type();
  if (isComparison(Has)) {
    if (precedenceOf(Op) != Prec::Relational ||
        precedenceOf(Has) == Prec::Relational)
      return Facts();
    return onlyIf(isText(Left) || !elementOf(Left).isNull(),
                  "operator.orders-sequences");
  }
  if (isText(Left) || isText(Old.right().type()))
    return onlyIf((Has == "=" && Op == "+=") || (Has == "+=" && Op == "="));
  return onlyIf(precedenceOf(Has) != Prec::Shift && Has != "=" &&
                    precedenceOf(Has) == precedenceOf(Op) &&
                    !Op.starts_with("%"),
                "operator.overloaded");
}

/// Nothing if `Op` would not compile with the node's operands.
static std::optional<Facts> operatorFit(const Node &Old, StringRef Op) {
  const QualType Left = Old.left().type(), Right = Old.right().type();
  if (!Old.is<BinaryOperator>())
    return overloadFit(Old, Op);
  if (Old.isLogical() || Left->isDependentType() || Right->isDependentType())
    return Facts();
  if (Old.isComparison()) {
    if (precedenceOf(Op) == Prec::Equality || Old.Binds == Prec::Relational)
      return Facts();
    // Only letters and digits come in runs that a program would mean.
    if (const auto *Letter = Old.right().as<CharacterLiteral>())
      return Letter->getValue() < 128 && llvm::isAlnum(Letter->getValue())
                 ? "operator.orders-letters"
                 : "operator.orders-marks";
    if (isNumber(Left))
      return onlyIf(!isUnsigned(Left) || Old.right().text() != "0");
    return onlyIf(sortOf(Left) == Sort::Enum ||
                      (isText(Left) && !Old.right().isConstant()),
                  "operator.orders-non-numbers");
  }
  const StringRef Kind = Op == "=" ? Op : Op.rtrim('=');
  if (!pointeeOf(Left).isNull() || sortOf(Left) == Sort::Array)
    return onlyIf((Kind == "+" || Kind == "-") && isWhole(Right) &&
                  Old.Op != "=");
  if (sortOf(Left) == Sort::Bool ||
      (sortOf(Left) == Sort::Enum && Old.isAssignment()))
    return onlyIf(sortOf(Left) == Sort::Bool &&
                  StringRef("|&=").contains(Kind.front()));
  if (isWhole(Left) && isWhole(Right))
    return onlyIf(Old.Op != "=" || Old.right().text() != "0");
  return onlyIf(isNumber(Left) && isNumber(Right) &&
                StringRef("+-*/=").contains(Kind));
}

Donors otherOperators(const Node &Old) {
  static constexpr std::pair<StringRef, StringRef> Swaps[] = {
      {"<", "<= > >= != =="},
      {"<=", "< >= > == !="},
      {">", ">= < <= != =="},
      {">=", "> <= < == !="},
      {"==", "!= >= <= > <"},
      {"!=", "== < > <= >="},
      {"&&", "||"},
      {"||", "&&"},
      {"+", "- * / %"},
      {"-", "+ * / %"},
      {"*", "+ / - %"},
      {"/", "* % - +"},
      {"%", "/ * - +"},
      {"&", "| ^ &&"},
      {"|", "& ^ ||"},
      {"^", "| &"},
      {"<<", ">>"},
      {">>", "<<"},
      {"=", "+= -= |= *= &="},
      {"+=", "-= = *="},
      {"-=", "+= = /="},
      {"*=", "+= /= ="},
      {"/=", "*= %= -= ="},
      {"%=", "/= -= ="},
      {"|=", "&= = ^="},
      {"&=", "|= = ^="},
      {"^=", "|= &= ="},
      {"<<=", ">>="},
      {">>=", "<<="}};
  Donors Found;
  for (const auto &[From, Others] : Swaps)
    if (From == Old.Op && Old.isBinary())
      for (StringRef Op : llvm::split(Others, ' '))
        if (const std::optional<Facts> Fit = operatorFit(Old, Op))
          Found.push_back(
              {{Op.str()}, {concat("operator.", From, " to ", Op), *Fit}});
  return best(std::move(Found), 6);
}

} // namespace repair::fix
