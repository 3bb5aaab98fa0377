// Running steps that wait for one another, on several threads.
#pragma once

#include "support/Error.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>

namespace repair {

/// For each step to run, the steps to wait for. They form no cycle, and one
/// that is not itself to be run is not waited for.
using StepGraph = std::map<size_t, std::vector<size_t>>;

/// `Run` says whether the step succeeded. A failure holds back only the steps
/// that wait for it, and an error all. Gives the steps that did not succeed.
Expected<std::vector<size_t>>
runSteps(const StepGraph &Steps, unsigned Jobs,
         llvm::function_ref<Expected<bool>(size_t)> Run);

} // namespace repair
