// New code to offer, and what speaks for each piece.
#pragma once

#include "ast/Code.h"
#include "rank/Facts.h"
#include "clang/AST/Type.h"

namespace repair::fix {

enum class Origin { Variable, Member, Expression, Constant, Literal };

/// An expression, or one or more statements.
struct Donor : Code {
  Facts Why;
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
  double score() const { return Why.score(); }
  /// Other code that is made of this one, and has its facts.
  Donor derive(Code New, const Facts &More = {}) const {
    Donor Derived{std::move(New), {Why, More}};
    Derived.FromTest = FromTest;
    return Derived;
  }
  Donor with(const Facts &More) const {
    Donor Copy = *this;
    Copy.Why += More;
    return Copy;
  }
};

using Donors = std::vector<Donor>;

/// A type's `fit`, as a fact.
inline Facts fitting(double Fit) { return measure("donor.type-fit", Fit); }

/// Joins equal texts and keeps the likeliest `Limit`, likeliest first.
Donors best(Donors All, size_t Limit);
/// The same, with scores that add up to that of `OfAll`: less if all were
/// slight.
Donors ranked(Donors All, size_t Limit, const Facts &OfAll = {});
/// The first few.
inline ArrayRef<Donor> top(const Donors &All, size_t Count) {
  return ArrayRef(All).take_front(Count);
}

} // namespace repair::fix
