// Parts of the JSON report, for the events that repeat them. Each writes into
// an open object.
#pragma once

#include "core/Report.h"
#include "llvm/Support/JSON.h"

namespace repair {

void writeFailureFields(llvm::json::OStream &Json, const TestFailure &Failed);
/// The cause, the places to look at and the failures.
void writeDiagnosisFields(llvm::json::OStream &Json, const Report &Result);
void writeFixFields(llvm::json::OStream &Json, const Fix &Found, size_t Rank,
                    StringRef Diff);

} // namespace repair
