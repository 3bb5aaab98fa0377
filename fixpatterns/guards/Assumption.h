// What a statement takes for granted, and the ways to check that first.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

struct Assumption {
  const Node *Statement;
  /// The gap before the statement.
  Gap Place;
  /// The conditions under which it holds, and under which it does not.
  Donor Holds, Fails;
  /// The pointer, if it is that one is not null.
  const Node *Pointer = nullptr;

  /// Nothing unless `Part` can be evaluated before its statement.
  static std::optional<Assumption> about(const Match &M, const Node &Part,
                                         Code Holds, Code Fails,
                                         const Facts &Why = {});
  /// That the root of a match of `usedPointer` is there.
  static std::optional<Assumption> notNull(const Match &M);

  /// Runs the statement, with those that need what it declares or do the same
  /// unchecked thing, only if it holds.
  void wrap(const Facts &Why, Proposals &Out) const;
  /// Leaves by "return", "throw" or "continue" if it fails.
  void leaveBy(const Match &M, StringRef Keyword, Proposals &Out) const;
  /// Both of those, with any way to leave.
  void check(const Match &M, Proposals &Out) const;
};

/// A value that is followed, called or passed on, and so may need to be there.
StatementMatcher usedPointer();

} // namespace repair::fix
