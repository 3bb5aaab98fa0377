// Telling the expected value of a failed comparison from the actual one.
#pragma once

#include "core/Report.h"

namespace repair::diagnose {

using Operands = std::pair<StringRef, StringRef>;

/// Both sides of the first separator that is in no brackets or quotes, trimmed.
std::optional<Operands> splitOperands(StringRef Text, StringRef Separator);

/// What is between the first `(` and the last `)`, trimmed.
StringRef argumentsIn(StringRef Call);

/// Which operand a framework's users write the expected value in.
enum class Custom { None, ExpectedLast };

/// Gives the failure its values. The expected one is that whose code looks more
/// like a constant, else it goes by custom, else neither is set.
void setCompared(TestFailure &Failed, Operands Code, Operands Values,
                 Custom Order);

/// Sets both values if the message labels them: "Expected: 1" and "Actual: 2"
/// on lines of their own, or "expected 1, got 2".
void setLabelled(TestFailure &Failed);

} // namespace repair::diagnose
