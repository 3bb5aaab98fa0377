// Donors that are conditions.
#pragma once

#include "generate/donors/Scope.h"

namespace repair::fix {

/// What a condition is for, which says which way round it is likely to be.
enum class Sense {
  /// It holds when all is well: `p != NULL`, `i < n`.
  Proceed,
  /// It holds when something is wrong: `p == NULL`, `i >= n`.
  Bail
};

/// The code that a new condition is probably about.
struct Focus {
  const Node *Main = nullptr;
  const Node *Other = nullptr;
};

/// Single tests: the project's own, null and emptiness tests, flags, predicates
/// and comparisons. Likeliest first; the scores add up to at most 1.
const Donors &clausesAbout(const Scope &Here, Focus About, Sense Way);
/// At most `Limit` conditions: those clauses, and a few pairs of them.
Donors conditionsAbout(const Scope &Here, Focus About, Sense Way, size_t Limit);
/// The likeliest clauses, joined two by two.
Donors pairsOf(const Scope &Here, const Donors &Clauses, StringRef Op,
               size_t Limit);

} // namespace repair::fix
