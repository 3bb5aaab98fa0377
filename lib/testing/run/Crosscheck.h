// Running tests as the user does, to check what our own runs say of them.
#pragma once

#include "testing/run/BatchRunner.h"

namespace repair::suite {

/// Where a case is kept, which need not be the entry that asks for it.
struct CasePlace {
  size_t EntryIndex;
  unsigned Index;
  auto operator<=>(const CasePlace &) const = default;
};

/// Tests as they are registered, by entry, each with the cases that it runs.
using RegisteredTests = std::map<size_t, std::vector<CasePlace>>;

/// The selected tests all of whose cases are `Wanted`. A test of which the user
/// chose only some cases is one that no runner can be asked about.
RegisteredTests registeredWhere(const TestEntries &Entries,
                                llvm::function_ref<bool(CasePlace)> Wanted);

/// Runs the tests with their runners, and those that have none as they are
/// written. Leaves out a test that we run just so anyway. Fails if a runner
/// fails without naming a test.
Expected<std::map<size_t, TestResult>>
runNatively(const TestEntries &Entries, const BatchRunner &Runner, Sandbox &Box,
            const RegisteredTests &Tests, const Deadline &Until);

/// A runner failed, though none of its tests did.
struct RunnerFailure : ErrorKind<RunnerFailure> {
  using ErrorKind::ErrorKind;
};

} // namespace repair::suite
