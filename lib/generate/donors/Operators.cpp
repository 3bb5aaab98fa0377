#include "generate/donors/Values.h"

#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

static bool isWhole(QualType Type) {
  const Sort Kind = sortOf(Type);
  return Kind == Sort::Integer || Kind == Sort::Char || Kind == Sort::Bool ||
         (Kind == Sort::Enum && !Type->isScopedEnumeralType());
}

/// Whether a class that has `Has` is likely to have `Op` too.
static double overloadFit(const Node &Old, StringRef Op) {
  const StringRef Has = Old.Op;
  const QualType Left = Old.left().type();
  if (isComparison(Has)) {
    const bool Orders = precedenceOf(Op) == Prec::Relational;
    return !Orders || precedenceOf(Has) == Prec::Relational ? 1
           : isText(Left) || !elementOf(Left).isNull()      ? 0.1
                                                            : 0;
  }
  if (isText(Left) || isText(Old.right().type()))
    return (Has == "=" && Op == "+=") || (Has == "+=" && Op == "=");
  if (precedenceOf(Has) == Prec::Shift || Has == "=")
    return 0;
  return precedenceOf(Has) == precedenceOf(Op) && !Op.starts_with("%") ? 0.5
                                                                       : 0;
}

/// From 1 if the operands suit `Op` to 0 if it would not compile.
static double operatorFit(const Node &Old, StringRef Op) {
  const QualType Left = Old.left().type(), Right = Old.right().type();
  if (!Old.is<BinaryOperator>())
    return overloadFit(Old, Op);
  if (Old.isLogical() || Left->isDependentType() || Right->isDependentType())
    return 1;
  if (Old.isComparison()) {
    if (precedenceOf(Op) == Prec::Equality || Old.Binds == Prec::Relational)
      return 1;
    // Only letters and digits come in runs that a program would mean.
    if (const auto *Letter = Old.right().as<CharacterLiteral>())
      return Letter->getValue() < 128 && llvm::isAlnum(Letter->getValue())
                 ? 0.5
                 : 0.1;
    if (isNumber(Left))
      return isUnsigned(Left) && Old.right().text() == "0" ? 0 : 1;
    const bool Ordered = sortOf(Left) == Sort::Enum ||
                         (isText(Left) && !Old.right().isConstant());
    return Ordered ? 0.2 : 0;
  }
  const StringRef Kind = Op == "=" ? Op : Op.rtrim('=');
  if (!pointeeOf(Left).isNull() || sortOf(Left) == Sort::Array)
    return (Kind == "+" || Kind == "-") && isWhole(Right) && Old.Op != "=";
  if (sortOf(Left) == Sort::Bool ||
      (sortOf(Left) == Sort::Enum && Old.isAssignment()))
    return sortOf(Left) == Sort::Bool &&
           StringRef("|&=").contains(Kind.front());
  if (isWhole(Left) && isWhole(Right))
    return Old.Op == "=" && Old.right().text() == "0" ? 0 : 1;
  return isNumber(Left) && isNumber(Right) && StringRef("+-*/=").contains(Kind);
}

Donors otherOperators(const Node &Old) {
  static constexpr struct {
    StringRef From;
    std::pair<StringRef, double> To[6];
  } Swaps[] = {
      {"<", {{"<=", .6}, {">", .15}, {">=", .1}, {"!=", .07}, {"==", .08}}},
      {"<=", {{"<", .6}, {">=", .15}, {">", .1}, {"==", .1}, {"!=", .05}}},
      {">", {{">=", .6}, {"<", .15}, {"<=", .08}, {"!=", .1}, {"==", .07}}},
      {">=", {{">", .6}, {"<=", .15}, {"<", .1}, {"==", .1}, {"!=", .05}}},
      {"==", {{"!=", .36}, {">=", .22}, {"<=", .22}, {">", .1}, {"<", .1}}},
      {"!=", {{"==", .4}, {"<", .2}, {">", .2}, {"<=", .1}, {">=", .1}}},
      {"&&", {{"||", 1}}},
      {"||", {{"&&", 1}}},
      {"+", {{"-", .7}, {"*", .2}, {"/", .06}, {"%", .04}}},
      {"-", {{"+", .75}, {"*", .1}, {"/", .1}, {"%", .05}}},
      {"*", {{"+", .45}, {"/", .35}, {"-", .15}, {"%", .05}}},
      {"/", {{"*", .4}, {"%", .35}, {"-", .15}, {"+", .1}}},
      {"%", {{"/", .7}, {"*", .1}, {"-", .1}, {"+", .1}}},
      {"&", {{"|", .55}, {"^", .2}, {"&&", .25}}},
      {"|", {{"&", .55}, {"^", .25}, {"||", .2}}},
      {"^", {{"|", .5}, {"&", .5}}},
      {"<<", {{">>", 1}}},
      {">>", {{"<<", 1}}},
      {"=", {{"+=", .55}, {"-=", .15}, {"|=", .15}, {"*=", .1}, {"&=", .05}}},
      {"+=", {{"-=", .45}, {"=", .4}, {"*=", .15}}},
      {"-=", {{"+=", .65}, {"=", .25}, {"/=", .1}}},
      {"*=", {{"+=", .4}, {"/=", .35}, {"=", .25}}},
      {"/=", {{"*=", .4}, {"%=", .3}, {"-=", .15}, {"=", .15}}},
      {"%=", {{"/=", .7}, {"-=", .15}, {"=", .15}}},
      {"|=", {{"&=", .4}, {"=", .4}, {"^=", .2}}},
      {"&=", {{"|=", .5}, {"=", .3}, {"^=", .2}}},
      {"^=", {{"|=", .5}, {"&=", .3}, {"=", .2}}},
      {"<<=", {{">>=", 1}}},
      {">>=", {{"<<=", 1}}}};
  Donors Found;
  if (!Old.isBinary())
    return Found;
  for (const auto &[From, To] : Swaps)
    if (From == Old.Op)
      for (const auto &[Op, Weight] : To)
        if (!Op.empty())
          Found.push_back({{Op.str()}, Weight * operatorFit(Old, Op)});
  return best(std::move(Found), 6);
}

} // namespace repair::fix
