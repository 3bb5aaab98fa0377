// The functions that a call could be a call of.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// The functions that the call's name could mean.
std::vector<const FunctionDecl *> overloadsOf(const Scope &Here,
                                              const Call &Called);
/// Whether the function takes the arguments. A null one is for the caller to
/// check.
bool takesArguments(const FunctionDecl &Function,
                    ArrayRef<const Node *> Arguments);

} // namespace repair::fix
