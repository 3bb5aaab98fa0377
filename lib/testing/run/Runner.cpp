#include "testing/run/Runner.h"

#include "support/Files.h"
#include "testing/run/Judge.h"
#include "llvm/ADT/ScopeExit.h"
#include <unistd.h>

namespace repair::suite {

Expected<Sandbox *> Crew::sandbox(unsigned Worker) {
  if (!Boxes[Worker])
    Boxes[Worker] = TRY(Space.sandbox(Built));
  return Boxes[Worker].get();
}

/// Sorted.
static std::vector<unsigned> withContext(const Entry &Of,
                                         ArrayRef<unsigned> Cases) {
  std::vector<unsigned> Run = Cases;
  for (const unsigned Index : Cases)
    llvm::append_range(Run, Of.Cases[Index].Context);
  llvm::sort(Run);
  Run.erase(std::unique(Run.begin(), Run.end()), Run.end());
  return Run;
}

static Arguments filterFor(const Entry &Of, ArrayRef<unsigned> Sorted) {
  if (Sorted.size() == Of.Cases.size())
    return Of.Given.Filter;
  Selection Cases;
  for (const unsigned Index : Sorted)
    Cases.Chosen.emplace_back(Of.Cases[Index].Id);
  if (Sorted.size() > 1 && Of.Given.Filter.empty()) {
    Cases.Others.emplace();
    for (const auto &[Index, Each] : llvm::enumerate(Of.Cases))
      if (!std::ranges::binary_search(Sorted, Index))
        Cases.Others->emplace_back(Each.Id);
  }
  return Of.Dialect->filter(Cases);
}

static uint64_t halfTheMemory() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize() / 2;
}

/// What a test may use before we know what it needs.
static uint64_t memoryShare(unsigned Jobs) {
  return std::clamp<uint64_t>(halfTheMemory() / std::max(Jobs, 1U), 1ULL << 30,
                              4ULL << 30);
}

uint64_t Runner::memoryAlone() const {
  return Opts.MemoryLimitMiB ? uint64_t{Opts.MemoryLimitMiB} << 20
                             : std::max(halfTheMemory(), memoryShare(1));
}

Limits Runner::limits(const Entry &Of, ArrayRef<unsigned> Cases) const {
  Seconds Cost = Of.Startup, Slack{0};
  bool AllPass = true;
  for (const unsigned Index : Cases) {
    const Case &One = Of.Cases[Index];
    if (One.Before.Result != Outcome::TimedOut)
      Cost += One.Before.Wall;
    Slack = std::max(Slack, One.Slack);
    AllPass &= One.Before.passed() && !One.Assumed;
  }
  Limits Made{.Wall = Slack + stretched(Cost),
              .MemoryBytes =
                  Of.Judged.Verdict ? memoryAlone() : memoryShare(Opts.Jobs),
              .FileBytes = LargestFile};

  if (Opts.TestTimeout > Seconds(0))
    Made.Wall = Opts.TestTimeout + stretched(Cost) * (Cases.size() > 1);
  else if (Of.Timeout > Seconds(0) && !Of.Judged.Verdict)
    Made.Wall = std::min(Made.Wall, Of.Timeout * (Of.Alone ? Cases.size() : 1));

  // A test that fails may stop before it needs much of either.
  if (Of.OutputBytes)
    Made.OutputBytes = std::min<uint64_t>(
        Made.OutputBytes,
        4 * Of.OutputBytes + ((AllPass || Of.Judged.Stdout ? 2 : 16) << 20));
  if (Of.OutputBytes && AllPass)
    Made.MemoryBytes =
        std::min<uint64_t>(Made.MemoryBytes, 4 * Of.MemoryBytes + (1ULL << 30));
  if (Opts.MemoryLimitMiB)
    Made.MemoryBytes = uint64_t{Opts.MemoryLimitMiB} << 20;
  return Made;
}

Command Runner::command(const Batch &Work, bool FailFast) const {
  const Entry &Of = All[Work.Of];
  const std::vector<unsigned> Run = withContext(Of, Work.Cases);
  Command What = Of.Cmd;
  What.Limit = limits(Of, Run);
  if (Of.Dialect) {
    What.Args.resize(1);
    llvm::append_range(What.Args, Of.Given.Kept);
    // A case that is only there to run ahead of another may be one that fails.
    Of.Dialect->askForRun(What, filterFor(Of, Run),
                          FailFast && Run.size() > 1 &&
                              Run.size() == Work.Cases.size());
  }
  return What;
}

bool Runner::fits(const Batch &Work) const {
  const Entry &Of = All[Work.Of];
  if (Work.Cases.size() <= 1)
    return true;
  size_t Bytes = 0;
  for (const std::string &Arg : filterFor(Of, withContext(Of, Work.Cases)))
    Bytes += Arg.size();
  return Bytes <= LongestArgument;
}

TestResult Runner::judge(const Batch &Work, const ProcessResult &Ran) const {
  const Entry &Of = All[Work.Of];
  TestResult Made =
      Of.Dialect ? judgeCases(Of, Work.Cases, Ran) : judgeWhole(Of.Judged, Ran);
  if (!Made.passed() && Work.Cases.size() == 1)
    Made.Culprit = 0;
  return Made;
}

/// A program that cannot be started fails its test, as under a shell.
/// One that lingers is added to `Running`.
static Expected<ProcessResult>
runOrFail(Sandbox &Box, const Command &What, const Deadline &Until,
          std::vector<std::unique_ptr<Process>> *Running = nullptr) {
  constexpr int CannotStart = 127;
  auto Started = Box.start(What);
  if (Started && What.Lingers)
    return Running->emplace_back(std::move(*Started))->wait(Until);
  if (Started)
    return (*Started)->wait(Until);
  std::string Why = toString(Started.takeError());
  // If nothing starts, the machine is at fault.
  TRY(Box.run({.Args = {"/bin/sh", "-c", ":"}, .Directory = "/"}, Until));
  return ProcessResult{
      .End = Ending::Signalled, .Code = CannotStart, .Err = std::move(Why)};
}

Expected<std::optional<TestResult>> Runner::setUp(Sandbox &Box, const Entry &Of,
                                                  const Deadline &Until,
                                                  Prepare Adjust,
                                                  Fixtures &Made) const {
  for (const size_t Index : Of.After) {
    const Entry &Earlier = All[Index];
    TestResult Result{.Result = Outcome::Failed, .Output = Earlier.Unrunnable};
    if (Earlier.Unrunnable.empty()) {
      Command What = Earlier.Cmd;
      What.Limit = limits(Earlier, Earlier.casesWhere(&Case::Origin));
      // It may not be one of the tests, and so have no time of its own.
      What.Limit.Wall += Seconds(60);
      What.Lingers = true;
      Adjust(Earlier, What);
      const ProcessResult Ran = TRY(runOrFail(Box, What, Until, &Made.Running));
      Result = judgeWhole(Earlier.Judged, Ran);
      if (llvm::is_contained(Of.Needs, Index))
        llvm::append_range(Made.Refusals, Ran.Refusals);
    }
    if (isFailure(Result.Result) && llvm::is_contained(Of.Needs, Index)) {
      Result.Output += format("\nIts set-up '{0}' failed.\n", Earlier.Name);
      return Result;
    }
  }
  for (const std::string &File : Of.RequiredFiles) {
    const ProcessResult Ran =
        TRY(runOrFail(Box,
                      {.Args = {"/bin/sh", "-c", "test -e \"$0\"", File},
                       .Directory = Of.Cmd.Directory},
                      Until));
    if (!Ran.succeeded() && Ran.End != Ending::Cancelled)
      return TestResult{.Result = Outcome::Failed,
                        .Output = format("It requires '{0}'.\n", File)};
  }
  return std::nullopt;
}

Expected<Runner::Attempt> Runner::attempt(Sandbox &Box, const Batch &Work,
                                          bool FailFast, const Deadline &Until,
                                          Prepare Adjust) const {
  const Entry &Of = All[Work.Of];
  if (!Of.Unrunnable.empty())
    return Attempt{.Prevented = TestResult{.Result = Outcome::Failed,
                                           .Output = Of.Unrunnable}};
  TestLocks::Claim Claim{{Of.Locks.begin(), Of.Locks.end()}, Of.Serial};
  for (const size_t Index : Of.After) {
    Claim.Names.insert(All[Index].Locks.begin(), All[Index].Locks.end());
    Claim.Serial |= All[Index].Serial;
  }
  if (!Locks.acquire(Claim, Until))
    return Attempt{.Prevented = TestResult{.Result = Outcome::Cancelled}};
  const auto Release = llvm::make_scope_exit([&] { Locks.release(Claim); });

  TRY(Box.reset());
  Fixtures Ready;
  Attempt Made{.Prevented = TRY(setUp(Box, Of, Until, Adjust, Ready))};
  if (!Made.Prevented) {
    Command What = command(Work, FailFast);
    Adjust(Of, What);
    Made.Ran = TRY(runOrFail(Box, What, Until));
  }
  llvm::append_range(Made.Ran.Refusals, Ready.Refusals);
  return Made;
}

Expected<TestResult> Runner::run(Sandbox &Box, const Batch &Work,
                                 const Deadline &Until,
                                 const AdjustCommand &Adjust) const {
  const Attempt Made =
      TRY(attempt(Box, Work, true, Until, [&](const Entry &, Command &What) {
        if (Adjust)
          Adjust(What);
      }));
  return Made.Prevented ? *Made.Prevented : judge(Work, Made.Ran);
}

} // namespace repair::suite
