// Holding a fix, and a list of suspects, against the known answer.
#pragma once

#include "core/Report.h"

namespace repair::bench {

/// Two patches share this if they leave the same tokens in every file, so that
/// white space and comments do not count.
Expected<std::string> fixId(const Patch &Change, const SourceFiles &Sources);

/// The lines that a patch changes; for an insertion, the line on either side.
Expected<std::vector<Location>> changedLines(const Patch &Change,
                                             const SourceFiles &Sources);

} // namespace repair::bench
