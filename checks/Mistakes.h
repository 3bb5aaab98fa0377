// The shapes that a check and a fix pattern both start from. A check reports
// one only where the mistake is evident; a pattern lets the tests decide.
#pragma once

#include "clang/ASTMatchers/ASTMatchers.h"

namespace repair::checks {

/// `Sum / Count`
inline clang::ast_matchers::StatementMatcher integerDivision() {
  using namespace clang::ast_matchers;
  return binaryOperator(hasOperatorName("/"),
                        hasType(hasCanonicalType(isInteger())));
}

/// `Items.erase(Position)`
inline clang::ast_matchers::StatementMatcher
eraseAt(const clang::ast_matchers::StatementMatcher &Position) {
  using namespace clang::ast_matchers;
  return cxxMemberCallExpr(callee(cxxMethodDecl(hasName("erase"))),
                           argumentCountIs(1), hasArgument(0, Position));
}

} // namespace repair::checks
