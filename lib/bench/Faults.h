// The edits that could break a line.
#pragma once

#include "ast/Parser.h"
#include "bench/BenchOptions.h"
#include "core/Candidate.h"

namespace repair::bench {

/// `Donors` are the lines of the file that may be copied. The order never
/// varies.
Expected<std::vector<Candidate>> faultsAt(const ParsedFile &File, unsigned Line,
                                          ArrayRef<unsigned> Donors,
                                          FaultKind Kind);

} // namespace repair::bench
