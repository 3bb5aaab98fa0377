// Numbers that a computation may have wrong.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// A number, cursor or iterator that is read, and is no mere term of a sum.
StatementMatcher quantity();
/// What makes a fault likelier at such a value: most for an index or a bound.
Facts quantityFacts(const Node &Value);

} // namespace repair::fix
