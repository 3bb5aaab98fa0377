// Which tests run which lines, from the traces.
#pragma once

#include "localize/coverage/Observations.h"

namespace repair {

/// `Seen` and the project must outlive the result.
std::unique_ptr<Coverage> makeCoverage(const Observations &Seen,
                                       const Project &Proj,
                                       ArrayRef<Test> Tests);

} // namespace repair
