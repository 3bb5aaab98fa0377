// New code to offer, and how likely each piece is.
#pragma once

#include "ast/Code.h"
#include "clang/AST/Type.h"

namespace repair::fix {

enum class Origin { Variable, Member, Expression, Constant, Literal };

/// An expression, or one or more statements.
struct Donor : Code {
  double Weight = 1;
  clang::QualType Type;
  Origin From = Origin::Expression;
  /// The name that says what it is: `size` in `a.b.size()`.
  StringRef Subject;
  bool Assignable = false;
  /// A variable that has no value yet.
  bool Unset = false;
  /// It holds a literal that only the failing test has.
  bool FromTest = false;
  /// Of a clause: the expression whose use it makes safe.
  std::string Protects;

  bool isConstant() const {
    return From == Origin::Constant || From == Origin::Literal;
  }
  /// Other code that is made of this one, and less likely by `Factor`.
  Donor derive(Code New, double Factor = 1) const {
    Donor Made{std::move(New), Weight * Factor};
    Made.FromTest = FromTest;
    return Made;
  }
  Donor scaled(double Factor) const {
    Donor Copy = *this;
    Copy.Weight *= Factor;
    return Copy;
  }
};

using Donors = std::vector<Donor>;

/// Joins equal texts and keeps the heaviest `Limit`, heaviest first.
Donors best(Donors All, size_t Limit);
/// The same, with weights that add up to `Mass`: less if all were slight.
Donors ranked(Donors All, size_t Limit, double Mass = 1);
/// The first few.
inline ArrayRef<Donor> top(const Donors &All, size_t Count) {
  return ArrayRef(All).take_front(Count);
}

} // namespace repair::fix
