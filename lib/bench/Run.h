// Running many cases, from where an earlier run stopped.
#pragma once

#include "bench/BenchCase.h"
#include "bench/Result.h"

namespace repair::bench {

/// The results, in the cases' order. Each is stored under `ResultsFolder` as it
/// comes, and one that is stored for the same case, program and arguments is
/// not made again.
Expected<std::vector<CaseResult>> runCases(ArrayRef<BenchCase> Cases,
                                           StringRef ResultsFolder,
                                           const BenchContext &Ctx);

/// The results that are stored for these cases, whatever made them.
Expected<std::vector<CaseResult>> storedResults(ArrayRef<BenchCase> Cases,
                                                StringRef ResultsFolder);

/// Where clang-repair's own report of a case is kept.
std::string reportPath(StringRef ResultsFolder, StringRef CaseName);

} // namespace repair::bench
