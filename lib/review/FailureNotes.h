// The failures in clang-repair's reports, for annotations and the job summary.
#pragma once

#include "review/Collect.h"

namespace repair::review {

/// The first few, each with its diagnosis. An input that is no report has none.
std::vector<FailureNote> collectFailures(ArrayRef<FixInput> Inputs,
                                         HeadFiles &Head);

} // namespace repair::review
