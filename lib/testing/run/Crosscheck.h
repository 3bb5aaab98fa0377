// Running tests as the user does, to check what our own runs say of them.
#pragma once

#include "testing/run/Runner.h"

namespace repair::suite {

/// Where a case is kept, which need not be the entry that asks for it.
struct CasePlace {
  size_t Of;
  unsigned Index;
  auto operator<=>(const CasePlace &) const = default;
};

/// Tests as they are registered, by entry, each with the cases that it runs.
using Registered = std::map<size_t, std::vector<CasePlace>>;

/// The selected tests all of whose cases are `Wanted`. A test of which the user
/// chose only some cases is one that no runner can be asked about.
Registered registeredWhere(const Entries &All,
                           llvm::function_ref<bool(CasePlace)> Wanted);

/// Runs the tests with their runners, and those that have none as they are
/// written. Leaves out a test that we run just so anyway. Fails if a runner
/// fails without naming a test.
Expected<std::map<size_t, TestResult>>
runNatively(const Entries &All, const Runner &Run, Sandbox &Box,
            const Registered &Tests, const Deadline &Until);

/// A runner failed, though none of its tests did.
class RunnerFailure : public llvm::ErrorInfo<RunnerFailure, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID;
};

} // namespace repair::suite
