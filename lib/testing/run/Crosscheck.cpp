#include "testing/run/Crosscheck.h"

#include "testing/run/Judge.h"
#include "testing/run/NativeRunner.h"
#include "llvm/ADT/MapVector.h"

namespace repair::suite {

char RunnerFailure::ID;

Registered registeredWhere(const Entries &All,
                           llvm::function_ref<bool(CasePlace)> Wanted) {
  Registered Tests;
  for (const auto &[Index, Test] : llvm::enumerate(All))
    if (Test.Selected)
      Tests[Index];
  for (const auto &[Index, Host] : llvm::enumerate(All))
    for (const unsigned Which : Host.casesWhere(&Case::isRegistered)) {
      const auto Test = Tests.find(*Host.Cases[Which].Origin);
      if (Test == Tests.end())
        continue;
      if (Wanted({Index, Which}))
        Test->second.push_back({Index, Which});
      else
        Tests.erase(Test);
    }
  return Tests;
}

/// What we would allow the slowest of the tests.
static Limits limitsForAll(const Runner &Run, const Registered &Tests) {
  // A runner keeps each test's output, and starts more slowly than a test.
  constexpr Seconds Slack{30};
  Limits Most{.Wall = Slack,
              .MemoryBytes = Run.memoryAlone(),
              .OutputBytes = 1U << 30,
              .FileBytes = LargestFile};
  for (const auto &[Index, Places] : Tests) {
    if (Places.empty())
      continue;
    std::vector<unsigned> Cases;
    for (const CasePlace Place : Places)
      Cases.push_back(Place.Index);
    Most.Wall =
        std::max(Most.Wall, Slack + Run.limits(Places[0].Of, Cases).Wall);
  }
  return Most;
}

static Error askRunner(const Entries &All, const NativeRunner &Native,
                       ArrayRef<size_t> Indices, Limits Limit, Sandbox &Box,
                       const Deadline &Until,
                       std::map<size_t, TestResult> &Results) {
  std::vector<const Entry *> Tests;
  for (const size_t Index : Indices)
    Tests.push_back(&All[Index]);
  Command What = Native.command(Tests, std::exchange(Limit.Wall, {}));
  What.Limit = Limit;
  TRY(Box.reset());
  const ProcessResult Ran = TRY(Box.run(What, Until));
  const llvm::StringMap<Outcome> Said = Native.read(Ran.Out);
  const bool Cancelled = Ran.End == Ending::Cancelled;
  const bool NamesFailure = llvm::any_of(
      Said, [](const auto &Test) { return isFailure(Test.second); });
  if (!Ran.succeeded() && !Cancelled && !NamesFailure)
    return llvm::make_error<RunnerFailure>(
        format("'{0}' fails in '{1}' without naming a test; make it work "
               "there:\n{2}",
               Native.name(), What.Directory,
               StringRef(Ran.Out + Ran.Err).trim().take_back(2000)),
        llvm::inconvertibleErrorCode());
  for (const size_t Index : Indices) {
    const auto Found = Said.find(All[Index].Handle);
    Results[Index].Result = Found != Said.end() ? Found->second
                            : Cancelled         ? Outcome::Cancelled
                                                : Outcome::NotRun;
  }
  return Error::success();
}

Expected<std::map<size_t, TestResult>>
runNatively(const Entries &All, const Runner &Run, Sandbox &Box,
            const Registered &Tests, const Deadline &Until) {
  const Limits Limit = limitsForAll(Run, Tests);
  std::map<size_t, TestResult> Results;
  llvm::MapVector<const NativeRunner *, std::vector<size_t>> ByRunner;
  for (const size_t Index : llvm::make_first_range(Tests)) {
    const Entry &Test = All[Index];
    if (Test.Native) {
      ByRunner[Test.Native.get()].push_back(Index);
    } else if (Test.Dialect && Test.After.empty()) {
      Command What = Test.Cmd;
      What.Limit = Limit;
      TRY(Box.reset());
      Results[Index] = judgeWhole(Test.Judged, TRY(Box.run(What, Until)));
    }
  }
  for (const auto &[Native, Indices] : ByRunner)
    TRY(askRunner(All, *Native, Indices, Limit, Box, Until, Results));
  // The user's timeout replaces the project's, which a runner goes by.
  if (Run.options().TestTimeout > Seconds(0))
    std::erase_if(Results, [](const auto &Test) {
      return Test.second.Result == Outcome::TimedOut;
    });
  return Results;
}

} // namespace repair::suite
