// Results that may be null or the end, and are used without a test.
#pragma once

#include "Body.h"
#include "Editor.h"

namespace repair::checks {

/// What `S` reads through, unless it only takes an address.
const Expr *readThrough(const Body &Code, const Stmt *S);

/// What gives `Pointer` its value where `Use` reads through it, with no test in
/// between: its initialiser if it is a variable, else itself. Null if a test or
/// another use comes first.
const Expr *untestedSource(const Body &Code, const Expr *Pointer,
                           const Stmt *Use);

/// Whether an earlier branch asks about an operand of `Source`, and so may have
/// made sure that it succeeds.
bool vouchedFor(const Body &Code, const Expr *Source);

/// Leaves the function or the loop's round ahead of `Use` if `Condition` holds.
/// Empty where there is no plain value to return.
FixIts guard(const Body &Code, const Editor &Edit, const Stmt *Use,
             StringRef Condition);

} // namespace repair::checks
