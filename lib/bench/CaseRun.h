// Repairing one case with the real program, and judging what it offers.
#pragma once

#include "bench/BenchCase.h"
#include "bench/Result.h"

namespace repair::bench {

/// Whatever goes wrong is the case's result. clang-repair's own report is left
/// at `ReportPath`.
CaseResult tryCase(const BenchCase &Bug, StringRef ReportPath,
                   const BenchContext &Ctx);

} // namespace repair::bench
