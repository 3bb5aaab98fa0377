#include "ast/Code.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace repair::fix {

Prec precedenceOf(StringRef Op) {
  return llvm::StringSwitch<Prec>(Op)
      .Case(",", Prec::Comma)
      .Case("||", Prec::Or)
      .Case("&&", Prec::And)
      .Case("|", Prec::BitOr)
      .Case("^", Prec::BitXor)
      .Case("&", Prec::BitAnd)
      .Cases("==", "!=", Prec::Equality)
      .Cases("<", "<=", ">", ">=", "<=>", Prec::Relational)
      .Cases("<<", ">>", Prec::Shift)
      .Cases("+", "-", Prec::Additive)
      .Cases("*", "/", "%", ".*", "->*", Prec::Multiplicative)
      .Default(Prec::Assignment);
}

Prec operandOf(StringRef Op, bool Right) {
  const Prec Own = precedenceOf(Op);
  switch (Own) {
  case Prec::Assignment:
    return Right ? Own : Prec::Unary;
  case Prec::Comma:
  case Prec::Or:
  case Prec::And:
  case Prec::BitOr:
  case Prec::BitXor:
  case Prec::BitAnd:
    return Own;
  case Prec::Equality:
  case Prec::Relational:
    return Prec::Shift;
  default:
    return Right ? Prec(int(Own) + 1) : Own;
  }
}

bool isComparison(StringRef Op) { return !oppositeOf(Op).empty(); }

bool isLogical(StringRef Op) { return Op == "&&" || Op == "||"; }

StringRef oppositeOf(StringRef Comparison) {
  return llvm::StringSwitch<StringRef>(Comparison)
      .Case("==", "!=")
      .Case("!=", "==")
      .Case("<", ">=")
      .Case(">=", "<")
      .Case(">", "<=")
      .Case("<=", ">")
      .Default("");
}

bool Code::needsParens(Prec Slot) const {
  const bool Bitwise = Slot >= Prec::BitOr && Slot <= Prec::BitAnd;
  return Binds < Slot || (Slot == Prec::Or && Binds == Prec::And) ||
         (Bitwise && Binds != Slot && Binds < Prec::Multiplicative);
}

std::string Code::in(Prec Slot) const {
  return needsParens(Slot) ? concat("(", Text, ")") : Text;
}

std::string oneLine(StringRef Text) {
  std::string Line;
  for (StringRef Part : llvm::split(Text, '\n')) {
    if (!Line.empty() && !Part.trim().empty())
      Line += ' ';
    Line += Part.trim();
  }
  return Line;
}

std::string quote(StringRef Text) {
  constexpr size_t Longest = 72;
  std::string Line = oneLine(Text);
  if (Line.size() > Longest) {
    size_t Cut = Longest - 3;
    while (Cut > 0 && (Line[Cut] & 0xC0) == 0x80)
      --Cut;
    Line.replace(Cut, std::string::npos, "...");
  }
  const bool IsCharacter = Line.size() > 2 && Line.size() < 7 &&
                           Line.front() == '\'' && Line.back() == '\'';
  return IsCharacter ? Line : concat("'", Line, "'");
}

std::string indented(StringRef Text, StringRef Indent, StringRef LineEnd) {
  std::string Result;
  bool First = true;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line.consume_back("\r");
    if (!std::exchange(First, false))
      Result += concat(LineEnd, Line.empty() ? "" : Indent);
    Result += Line;
  }
  return Result;
}

double similarity(StringRef A, StringRef B) {
  if (A.empty() || B.empty())
    return 0;
  A = A.take_front(64);
  B = B.take_front(64);
  return 1 -
         double(A.edit_distance_insensitive(B)) / std::max(A.size(), B.size());
}

} // namespace repair::fix
