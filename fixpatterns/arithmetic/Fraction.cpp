#include "arithmetic/Fraction.h"

#include "Mistakes.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

/// The integer computation that the division is a part of.
static const Node &computationAround(const Node &Division) {
  const Node *Top = &Division;
  while (sortOf(Top->wanted()) != Sort::Real && Top->Parent &&
         Top->Parent->isBinary() && Top->Parent->Binds >= Prec::Additive &&
         Top->Parent->Op != "%")
    Top = Top->Parent;
  return *Top;
}

static bool mayMissFraction(const Node &Division) {
  const Node &Top = computationAround(Division);
  const Node *User = Top.Parent;
  return sortOf(Top.wanted()) == Sort::Real ||
         (User && (User->isComparison() ||
                   (&Top != &Division && (User->isAssignment() ||
                                          User->is<ReturnStmt, DeclStmt>()))));
}

StatementMatcher lossyDivision() {
  return expr(checks::integerDivision(), unless(isFixed()),
              writtenAs(mayMissFraction));
}

void keepFraction(const Match &M, Edit Change, const Facts &Why,
                  Proposals &Out) {
  const bool BecomesReal =
      sortOf(computationAround(M.root()).wanted()) == Sort::Real;
  Out.add({std::move(Change)}, "the integer division drops the fraction",
          {Why, when(!BecomesReal, "fraction.stays-an-integer")});
}

Code asReal(const CodeStyle &Style, const Node &Value) {
  if (Value.is<IntegerLiteral>() && llvm::all_of(Value.text(), llvm::isDigit))
    return {concat(Value.text(), ".0")};
  return Style.cast("double", Value.code());
}

} // namespace repair::fix
