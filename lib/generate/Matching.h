// Running patterns' rules on a suspect line.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

struct RegisteredPattern {
  PatternInfo Info;
  RewriteRules Rules;
};

/// Every pattern that is linked in or loaded, by name.
ArrayRef<RegisteredPattern> registeredPatterns();

std::vector<Proposal> proposalsOf(const RewriteRules &Rules,
                                  const SuspectLine &Line);

/// While a rule runs, the written node of a statement above or below its root.
/// Null if there is none.
const Node *writtenNodeOf(const Stmt &Syntax);

} // namespace repair::fix
