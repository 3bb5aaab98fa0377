// Putting pieces of source text together.
#pragma once

#include "support/Error.h"

namespace repair::fix {

template <class... Ts> std::string concat(const Ts &...Parts) {
  std::string Text;
  (Text.append(std::string_view(Parts)), ...);
  return Text;
}

/// How tightly an expression binds, loosest first.
enum class Prec {
  Comma,
  Assignment,
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relational,
  Shift,
  Additive,
  Multiplicative,
  Unary,
  Postfix
};

/// Of a binary operator, by its spelling.
Prec precedenceOf(StringRef Op);
/// The loosest expression that may be an operand of `Op` without parentheses,
/// and without a compiler's warning that asks for them.
Prec operandOf(StringRef Op, bool Right);
bool isComparison(StringRef Op);
bool isLogical(StringRef Op);
/// The comparison that holds exactly when this one does not.
StringRef oppositeOf(StringRef Comparison);

/// An expression's text.
struct Code {
  std::string Text;
  Prec Binds = Prec::Postfix;

  bool needsParens(Prec Slot) const;
  /// The text, in parentheses if the slot needs them.
  std::string in(Prec Slot) const;
};

/// The text on one line, with single spaces between its parts.
std::string oneLine(StringRef Text);
/// For a message: on one line, shortened, in quotes.
std::string quote(StringRef Text);
/// Starts each line but the first with `Indent`, and ends lines in `LineEnd`.
std::string indented(StringRef Text, StringRef Indent,
                     StringRef LineEnd = "\n");
/// From 0 for names with nothing in common to 1 for equal ones.
double similarity(StringRef A, StringRef B);
/// The least `similarity` of names that could be taken for each other, and of
/// those that belong together.
inline constexpr double ConfusableNames = 0.5, RelatedNames = 0.4;

} // namespace repair::fix
