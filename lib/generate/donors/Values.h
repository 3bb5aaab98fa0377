// Donors that are expressions. Each list is likeliest first, and its scores
// add up to at most 1.
#pragma once

#include "generate/donors/Scope.h"

namespace repair::fix {

/// Variables, members and expressions that can be read as a `Type`.
Donors termsOf(const Scope &Here, QualType Type, size_t Limit);
/// Literals and named constants of a type. Those that the project pairs with
/// something called `Subject` come first.
Donors constantsOf(const Scope &Here, QualType Type, StringRef Subject,
                   size_t Limit);
/// Both of the above.
Donors valuesOf(const Scope &Here, QualType Type, StringRef Subject,
                size_t Limit);
/// What stands for nothing in a type: 0, null, `{}`. Nothing for a reference.
std::optional<Code> defaultOf(const Scope &Here, QualType Type);

/// The terms of these origins that could be written in the node's place.
Donors substitutes(const Scope &Here, const Node &Old, ArrayRef<Origin> From,
                   size_t Limit);
/// For `a.b` or `a->b`: the same with another field.
Donors otherMembers(const Scope &Here, const Node &Access, size_t Limit);
/// For an enumerator or a constant macro: others of its kind.
Donors otherConstants(const Scope &Here, const Node &Old, size_t Limit);
/// For a literal: others of its type.
Donors otherLiterals(const Scope &Here, const Node &Old, size_t Limit);
/// For a string literal: what it might have been meant to say.
Donors otherStrings(const Scope &Here, const Node &Old, size_t Limit);
/// Names of functions or macros that take the call's arguments.
Donors otherCallees(const Scope &Here, const Call &Old, size_t Limit);
/// The operators of the node's class that take its operands.
Donors otherOperators(const Node &Old);
/// The node's text with one name, literal or operator changed.
Donors variations(const Scope &Here, const Node &Old, size_t Limit);

/// Whether the argument can be passed to the parameter.
double fitsParameter(const Node &Argument, QualType Parameter);
/// Whether it is a constant that stands for no object, as a `0` may.
bool isNullPointer(const Node &Value);
/// Whether the literal is the format of a function like `printf` or `scanf`.
bool isFormat(const Node &Literal);

} // namespace repair::fix
