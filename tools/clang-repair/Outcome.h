// How a repair ends, whether one run or `merge` made its report.
#pragma once

#include "Subcommand.h"

namespace repair {

/// Writes the outputs, applies the fix if `--fix` may, and gives the status.
Expected<ExitStatus> finishRepair(const Invocation &Call, Report Summary,
                                  const SourceFiles &Sources);

} // namespace repair
