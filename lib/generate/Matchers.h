// Matchers on how code is written, to go with Clang's own. Each matches only a
// statement or expression that has a written `Node`, and is named after the
// member of `Node` that it asks.
#pragma once

#include "ast/Node.h"
#include "clang/ASTMatchers/ASTMatchers.h"

namespace repair::fix {

using namespace ast_matchers;

/// For any test that the others do not make.
StatementMatcher writtenAs(std::function<bool(const Node &)> Test);
StatementMatcher hasText(StringRef Text);
StatementMatcher hasRole(Role Use);
StatementMatcher hasSort(Sort Kind);
/// A character, an integer or a floating-point number.
StatementMatcher isNumeric();
StatementMatcher isValue();
StatementMatcher isLiteral();
StatementMatcher isConstant();
StatementMatcher isVariable();
StatementMatcher isMacroUse();
StatementMatcher isParenthesized();
/// The compiler needs its value: a case label, an array's size.
StatementMatcher isFixed();
StatementMatcher leaves();
/// A call, a construction or a use of a function-like macro; see `callOf`.
StatementMatcher isCall();
StatementMatcher isCallOf(StringRef Name);
/// Any assignment, built in or overloaded.
StatementMatcher isAssignment();

/// As `hasParent`, past parentheses and conversions. Unlike that, it does not
/// first visit the whole unit.
StatementMatcher hasWrittenParent(const StatementMatcher &Parent);
/// The whole initialiser of a global or a member, or a function's body.
StatementMatcher isTopmost();

} // namespace repair::fix
