#include "testing/run/Crosscheck.h"

#include "testing/run/NativeRunner.h"
#include "testing/run/Outcomes.h"
#include "llvm/ADT/MapVector.h"

namespace repair::suite {

RegisteredTests registeredWhere(const TestEntries &Entries,
                                llvm::function_ref<bool(CasePlace)> Wanted) {
  RegisteredTests Tests;
  for (const auto &[Index, Test] : llvm::enumerate(Entries))
    if (Test.Selected)
      Tests[Index];
  for (const auto &[Index, Host] : llvm::enumerate(Entries))
    for (const unsigned CaseIndex : Host.casesWhere(&TestCase::isRegistered)) {
      const auto Test = Tests.find(*Host.Cases[CaseIndex].Origin);
      if (Test == Tests.end())
        continue;
      if (Wanted({Index, CaseIndex}))
        Test->second.push_back({Index, CaseIndex});
      else
        Tests.erase(Test);
    }
  return Tests;
}

/// What we would allow the slowest of the tests.
static Limits limitsForAll(const BatchRunner &Runner,
                           const RegisteredTests &Tests) {
  // A runner keeps each test's output, and starts more slowly than a test.
  constexpr Seconds Slack{30};
  Limits Most{.Wall = Slack,
              .MemoryBytes = Runner.memoryAlone(),
              .OutputBytes = 1U << 30,
              .FileBytes = LargestFile};
  for (const auto &[Index, Places] : Tests) {
    if (Places.empty())
      continue;
    std::vector<unsigned> Cases;
    for (const CasePlace Place : Places)
      Cases.push_back(Place.Index);
    Most.Wall = std::max(
        Most.Wall, Slack + Runner.limits(Places[0].EntryIndex, Cases).Wall);
  }
  return Most;
}

static Error askRunner(const TestEntries &Entries, const NativeRunner &Native,
                       ArrayRef<size_t> Indices, Limits Limit, Sandbox &Box,
                       const Deadline &Until,
                       std::map<size_t, TestResult> &Results) {
  std::vector<const TestEntry *> Tests;
  for (const size_t Index : Indices)
    Tests.push_back(&Entries[Index]);
  Command Cmd = Native.command(Tests, std::exchange(Limit.Wall, {}));
  Cmd.Limit = Limit;
  TRY(Box.reset());
  const ProcessResult Proc = TRY(Box.run(Cmd, Until));
  const llvm::StringMap<Outcome> Outcomes = Native.read(Proc.Out);
  const bool Cancelled = Proc.End == Ending::Cancelled;
  const bool NamesFailure = llvm::any_of(
      Outcomes, [](const auto &Test) { return isFailure(Test.second); });
  if (!Proc.succeeded() && !Cancelled && !NamesFailure)
    return llvm::make_error<RunnerFailure>(
        format("'{0}' fails in '{1}' without naming a test; make it work "
               "there:\n{2}",
               Native.name(), Cmd.Directory,
               StringRef(Proc.Out + Proc.Err).trim().take_back(2000)));
  for (const size_t Index : Indices) {
    const auto Found = Outcomes.find(Entries[Index].Handle);
    Results[Index].Result = Found != Outcomes.end() ? Found->second
                            : Cancelled             ? Outcome::Cancelled
                                                    : Outcome::NotRun;
  }
  return Error::success();
}

Expected<std::map<size_t, TestResult>>
runNatively(const TestEntries &Entries, const BatchRunner &Runner, Sandbox &Box,
            const RegisteredTests &Tests, const Deadline &Until) {
  const Limits Limit = limitsForAll(Runner, Tests);
  std::map<size_t, TestResult> Results;
  llvm::MapVector<const NativeRunner *, std::vector<size_t>> ByRunner;
  for (const size_t Index : llvm::make_first_range(Tests)) {
    const TestEntry &Test = Entries[Index];
    if (Test.Native) {
      ByRunner[Test.Native.get()].push_back(Index);
    } else if (Test.Framework && Test.After.empty()) {
      Command Cmd = Test.Cmd;
      Cmd.Limit = Limit;
      TRY(Box.reset());
      Results[Index] = judgeWhole(Test.Criteria, TRY(Box.run(Cmd, Until)));
    }
  }
  for (const auto &[Native, Indices] : ByRunner)
    TRY(askRunner(Entries, *Native, Indices, Limit, Box, Until, Results));
  // The user's timeout replaces the project's, which a runner goes by.
  if (Runner.options().TestTimeout > Seconds(0))
    std::erase_if(Results, [](const auto &Test) {
      return Test.second.Result == Outcome::TimedOut;
    });
  return Results;
}

} // namespace repair::suite
