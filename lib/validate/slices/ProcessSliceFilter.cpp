#include "validate/slices/ProcessSliceFilter.h"

#include "core/Counter.h"
#include "support/Files.h"
#include "validate/execute/FailureProgress.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

namespace repair::schemata {

static Counter NumScriptRuns("slice.script-runs");
static Counter NumInGroup("slice.tried-in-group");
static Counter NumPassingProcesses("slice.passing-processes");
static Counter NumRejectedByPassing("slice.rejected-by-passing");

static StringRef stdoutOf(const TestResult &Process) {
  return StringRef(Process.Output).split('\0').first;
}

static StringRef stderrOf(const TestResult &Process) {
  return StringRef(Process.Output).split('\0').second.rsplit('\0').first;
}

static StringRef statusIn(StringRef Output) {
  return Output.rsplit('\0').second;
}

static bool succeeded(const TestResult &Process) {
  return statusIn(Process.Output) == "0";
}

static bool ranToItsEnd(const VariantResult &Ran) {
  return Ran.Test.Result == Outcome::Failed && !Ran.overBudget();
}

bool ScriptVerdicts::endsWithTheError(const TestResult &Process) const {
  return !succeeded(Process) &&
         llvm::is_contained(llvm::map_range(Originals, statusIn),
                            statusIn(Process.Output));
}

bool ScriptVerdicts::rulesOut(const TestResult &Process) const {
  constexpr unsigned Telling = 4;
  if (Wanted)
    return !Wanted->allows(stdoutOf(Process));
  return ErrorsRejected >= Telling && !ErrorsAccepted &&
         endsWithTheError(Process);
}

/// A patch with undefined behaviour may give the right output when it is alone.
/// A script that had a diff to print would have printed it.
bool ScriptVerdicts::mayBeOfAnotherRun(StringRef Report,
                                       const TestResult &Process) const {
  return succeeded(Process) && !QuotedDiff::isIn(Report) &&
         (Wanted || statusIn(*Originals.begin()) != "0");
}

void ProcessSliceFilter::learnDiff(StringRef Report,
                                   const TestResult &Process) {
  if (!Known.Wanted)
    Known.Wanted = QuotedDiff::find(Report, stdoutOf(Process));
  // The file may hold both streams.
  if (Known.Wanted || !stderrOf(Process).empty())
    return;
  constexpr size_t MostWords = 64;
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Report.take_front(16 << 10), Words, " \t\r\n'\"`:,()");
  const Project &Proj = Env.Space.project();
  for (const StringRef Word : ArrayRef(Words).take_front(MostWords))
    if (const std::string Path = joinPath(Proj.Root, Word);
        !Known.Wanted && relativePath(Proj.Root, Path) &&
        llvm::sys::fs::is_regular_file(Path))
      if (const auto Text = llvm::expectedToOptional(readFile(Path, 1U << 20)))
        Known.Wanted = QuotedDiff::against(*Text, stdoutOf(Process));
}

/// Leaves the digest of a new output in the verdict, for `judgeOutputs`.
Error ProcessSliceFilter::runProcess(const TracedProcess &Process,
                                     const ScreenTask &Task,
                                     SchemaSandbox &Sandboxed) {
  const MutantSchema &Schema = Task.From->Schema;
  const std::vector<unsigned> Sites = Schema.sitesOf(Task.Members);
  VariantRunner Alone(Sandboxed, Env, {Test}, Sites, {.Process = &Process});
  const VariantResult Control = TRY(Alone.run({}, Until));
  if (Control.Test.Result == Outcome::Cancelled || Alone.missedSwitches() ||
      (Slice.JudgesItself && succeeded(Control.Test)))
    return Error::success();
  if (Slice.JudgesItself)
    noteFailureIn(*Task.From);
  if (std::scoped_lock Guard(Lock);
      !Slice.JudgesItself && Known.Originals.insert(Control.Test.Output).second)
    learnDiff(Slice.Output, Control.Test);
  const auto Run = [&](const VariantRun &Request) -> Expected<VariantResult> {
    VariantResult Ran = TRY(Alone.run(Request, Until));
    if (Slice.JudgesItself && ranToItsEnd(Ran) && succeeded(Ran.Test))
      Ran.Test.Result = Outcome::Passed;
    if (Slice.JudgesItself || !ranToItsEnd(Ran) ||
        Ran.Test.Output == Control.Test.Output)
      return Ran;
    Ran.Remaining.Digest = llvm::xxh3_64bits(Ran.Test.Output);
    std::scoped_lock Guard(Lock);
    if (Known.rulesOut(Ran.Test))
      Known.Outputs.try_emplace(Ran.Remaining.Digest, Ran.Remaining);
    else if (!Known.Outputs.contains(Ran.Remaining.Digest))
      Unjudged.try_emplace(Ran.Remaining.Digest, Ran.Test);
    return Ran;
  };
  ObservationMap Seen;
  if (Control.Seen.Steps > 0)
    Seen = TRY(runByEquivalence(Schema.Patches, Task.Members,
                                RunBudget::after(Control).times(Scale), Run));
  else if (runsOf(Schema, Sites).Inside == 0)
    for (size_t Member : Task.Members)
      Seen[Member] = {};
  for (const auto &[Member, Observed] : Seen)
    if (Observed.Remaining.Digest)
      Task[Member].Validation = {.Remaining = Observed.Remaining};
    else
      settle(Task[Member], Observed);
  return Error::success();
}

/// The same for all of a script's processes, with one digest of those that a
/// patch changes. One that changes none fails.
Error ProcessSliceFilter::runEveryProcess(const ScreenTask &Task,
                                          SchemaSandbox &Sandboxed) {
  const MutantSchema &Schema = Task.From->Schema;
  const std::vector<unsigned> Sites = Schema.sitesOf(Task.Members);
  std::vector<size_t> Unsettled = Task.Members;
  std::map<size_t, uint64_t> Digests;
  bool IsReached = false;
  for (const auto [Index, Process] : llvm::enumerate(Slice.EveryProcess)) {
    VariantRunner Alone(Sandboxed, Env, {Test}, Sites, {.Process = &Process});
    const VariantResult Control = TRY(Alone.run({}, Until));
    if (Alone.missedSwitches())
      return Error::success();
    if (Control.Seen.Steps == 0)
      continue;
    IsReached = true;
    const auto Run = [&](const VariantRun &Request) -> Expected<VariantResult> {
      VariantResult Ran = TRY(Alone.run(Request, Until));
      if (Ran.Test.Output != Control.Test.Output)
        Ran.Remaining.Digest = llvm::xxh3_64bits(Ran.Test.Output);
      return Ran;
    };
    const RunBudget Budget = RunBudget::after(Control).times(Scale);
    for (const auto &[Member, Observed] :
         TRY(runByEquivalence(Schema.Patches, Unsettled, Budget, Run)))
      if (Observed.Result == Observation::OverBudget) {
        std::erase(Unsettled, Member);
        settle(Task[Member], {Observation::OverBudget});
      } else if (const uint64_t Digest = Observed.Remaining.Digest) {
        Digests[Member] =
            llvm::stable_hash_combine(Digests[Member], Index, Digest);
      }
  }
  if (Until.expired() || (!IsReached && runsOf(Schema, Sites).Inside > 0))
    return Error::success();
  const std::scoped_lock Guard(Lock);
  for (size_t Member : Unsettled)
    if (const uint64_t Digest = Digests[Member]) {
      Task[Member].Validation = {.Remaining = {.Digest = Digest}};
      Unjudged.try_emplace(Digest);
    } else {
      settle(Task[Member], {});
    }
  return Error::success();
}

/// Runs the whole test with a patch. Nothing if that run tells nothing.
Expected<std::optional<TestResult>>
ProcessSliceFilter::runScript(const ScreenTask &Model,
                              SchemaSandbox &Sandboxed) {
  const MutantSchema &Schema = Model.From->Schema;
  const size_t Member = Model.Members.front();
  const std::vector<unsigned> Sites = Schema.sitesOf(Member);
  ++NumScriptRuns;
  countLongRuns(1);
  VariantRunner Script(Sandboxed, Env, {Test}, Sites);
  VariantResult Ran = TRY(Script.run(
      {Schema.Patches[Member].Switches, {}, budgetForTheRest(Schema, Sites)},
      Until));
  if (!ranToItsEnd(Ran) || Ran.Seen.Steps == 0 || Script.missedSwitches())
    return std::nullopt;
  return std::move(Ran.Test);
}

/// The script has failed with a patch that gives a new output. If it still
/// reports that process, no patch with that output can pass; but where that may
/// be chance, it says nothing of the patches at other sites.
void ProcessSliceFilter::learnFrom(const TestResult &Script,
                                   PendingPatch &Model) {
  const Symptom Printed = Model.Validation.Remaining;
  const Symptom Whole =
      FailureProgress(Env.Tests.tests()[Test].Stdout, Env.Before.Results[Test])
          .read(Script);
  const size_t Where = Script.Output.find(Slice.FailureText);
  Known.PrintsDiffs |= QuotedDiff::isIn(Script.Output);
  if (Slice.IsOnlyProcess) {
    Known.Outputs[Printed.Digest] = Whole;
  } else if (Where == std::string::npos) {
    Model.Validation = {.Result = Verdict::Fails, .Remaining = Whole};
    Env.Status.advance(1);
  } else if (Known.mayBeOfAnotherRun(StringRef(Script.Output).substr(Where),
                                     Unjudged.at(Printed.Digest))) {
    Known.Doubted.insert({Printed.Digest, Model.site()});
    Known.Outputs.erase(Printed.Digest);
    settle(Model, {.Remaining = Printed});
  } else {
    Known.Outputs[Printed.Digest] = Printed;
    // Else the next diff may be of a later process.
    if (const TestResult &Process = Unjudged.at(Printed.Digest);
        succeeded(Process))
      learnDiff(StringRef(Script.Output).substr(Where), Process);
  }
}

/// For each output that the script has yet to judge, the best patch that gives
/// it.
std::vector<ScreenTask>
ProcessSliceFilter::modelsOfNewOutputs(ArrayRef<ScreenTask> Tasks) const {
  std::vector<ScreenTask> Models;
  std::set<uint64_t> Taken;
  for (const ScreenTask &Task : Tasks)
    for (size_t Member : Task.Members) {
      const PendingPatch &Pending = Task[Member];
      const uint64_t Digest = Pending.Validation.Remaining.Digest;
      if (Pending.Validation.Result != Verdict::Untried || !Digest ||
          Pending.isProbe() || Known.Outputs.contains(Digest) ||
          Known.isRejectedAtItsSite(Pending))
        continue;
      if (Known.rulesOut(Unjudged.at(Digest)))
        Known.Outputs[Digest] = {.Digest = Digest};
      else if (Taken.insert(Digest).second)
        Models.push_back({Task.From, {Member}});
    }
  return Models;
}

/// Asks about a few at a time, as each answer may spare the other questions: a
/// script has no diff for a process that crashes, but may for a wrong output.
Error ProcessSliceFilter::judgeOutputs(ArrayRef<ScreenTask> Tasks) {
  for (size_t Size = 1;; Size *= 2) {
    std::vector<ScreenTask> Wave = modelsOfNewOutputs(Tasks);
    if (Wave.empty() || !hasLongRunsLeft() || Until.expired())
      break;
    Wave.resize(std::min(Wave.size(), Size));
    std::vector<std::optional<TestResult>> Failures(Wave.size());
    TRY(forEach(Wave, "judged the outputs of",
                [&](const ScreenTask &Model, WorkerState &State) -> Error {
                  Failures[&Model - Wave.data()] =
                      TRY(runScript(Model, *State.Sandboxed));
                  return Error::success();
                }));
    const bool MindedOutput = Known.mindsOutput();
    for (auto [Task, Failure] : llvm::zip(Wave, Failures)) {
      PendingPatch &Model = Task[Task.Members.front()];
      const uint64_t Digest = Model.Validation.Remaining.Digest;
      Known.Outputs.try_emplace(Digest);
      if (Failure)
        learnFrom(*Failure, Model);
      if (!Slice.IsOnlyProcess && Known.endsWithTheError(Unjudged.at(Digest)) &&
          Model.Validation.Result == Verdict::Untried)
        ++(Known.Outputs.at(Digest) ? Known.ErrorsRejected
                                    : Known.ErrorsAccepted);
    }
    if (!MindedOutput && Known.mindsOutput() && !Known.Wanted)
      TRY(filterByPassing(Tasks));
  }
  Unjudged.clear();
  return Error::success();
}

void ProcessSliceFilter::settleByOutput(PendingPatch &Pending) const {
  if (Pending.Validation.Result != Verdict::Untried ||
      !Pending.Validation.Remaining.Digest)
    return;
  if (Known.isRejectedAtItsSite(Pending))
    return settle(Pending, {.Remaining = Pending.Validation.Remaining});
  const auto Judged = Known.Outputs.find(
      std::exchange(Pending.Validation.Remaining, {}).Digest);
  if (Judged == Known.Outputs.end() && Pending.isProbe())
    settle(Pending, {Observation::OverBudget});
  else if (Judged != Known.Outputs.end() && Judged->second)
    settle(Pending, {.Remaining = *Judged->second});
  else
    settle(Pending, {Observation::Passed});
}

/// Those that run the sites' lines. Neighbours in a script test like things, so
/// they are spread out.
std::vector<unsigned>
ProcessSliceFilter::passingProcessesAt(const MutantSchema &Schema,
                                       ArrayRef<unsigned> Sites) const {
  // With more, a patch that passes would pay as much as for the script.
  const size_t Most = std::max<size_t>(Slice.PassingProcesses.size() / 5, 8);
  std::vector<unsigned> Found;
  for (unsigned Number : Sites) {
    const SchemaSite &Where = Schema.site(Number);
    if (const auto Here =
            Slice.PassingProcessesAt.find({Where.File, Where.Line});
        Here != Slice.PassingProcessesAt.end())
      llvm::append_range(Found, Here->second);
  }
  std::ranges::sort(Found, {}, llvm::reverseBits<unsigned>);
  Found.erase(llvm::unique(Found), Found.end());
  Found.resize(std::min(Found.size(), Most));
  return Found;
}

/// Only a diff shows that the script minds all that a process prints.
bool ProcessSliceFilter::looksAlike(const TestResult &Process,
                                    const TestResult &Accepted) const {
  return succeeded(Process) == succeeded(Accepted) &&
         (!Known.mindsOutput() ||
          readsAlike(stdoutOf(Process), stdoutOf(Accepted)));
}

/// Fails the patches that change a process that the script accepted.
Error ProcessSliceFilter::runPassingProcesses(const ScreenTask &Task,
                                              SchemaSandbox &Sandboxed) const {
  const MutantSchema &Schema = Task.From->Schema;
  const std::vector<unsigned> Sites = Schema.sitesOf(Task.Members);
  std::vector<size_t> Unsettled = Task.Members;
  for (unsigned Index : passingProcessesAt(Schema, Sites)) {
    llvm::erase_if(Unsettled, [&](size_t Member) {
      return Task[Member].Validation.Result != Verdict::Untried;
    });
    if (Unsettled.empty() || Until.expired())
      break;
    ++NumPassingProcesses;
    VariantRunner Alone(Sandboxed, Env, {Test}, Sites,
                        {.Process = &Slice.PassingProcesses[Index]});
    const VariantResult Control = TRY(Alone.run({}, Until));
    if (!ranToItsEnd(Control) || Control.Seen.Steps == 0)
      continue;
    const auto Run = [&](const VariantRun &Request) -> Expected<VariantResult> {
      VariantResult Ran = TRY(Alone.run(Request, Until));
      Ran.Remaining.Digest = llvm::xxh3_64bits(Ran.Test.Output);
      if (ranToItsEnd(Ran) && looksAlike(Ran.Test, Control.Test))
        Ran.Test.Result = Outcome::Passed;
      return Ran;
    };
    const RunBudget Budget = RunBudget::after(Control).times(4 * Scale);
    ObservationMap Seen =
        TRY(runByEquivalence(Schema.Patches, Unsettled, Budget, Run));
    std::erase_if(Seen, [](const auto &Entry) {
      return Entry.second.Result == Observation::Passed;
    });
    // One that prints something new each time shows nothing.
    if (!Seen.empty() && TRY(Run({})).Test.passed()) {
      NumRejectedByPassing += Seen.size();
      for (const auto &[Member, Observed] : Seen)
        settle(Task[Member], Observed);
    }
  }
  return Error::success();
}

/// With only the patches that have no verdict yet.
static std::vector<ScreenTask> openTasksOf(ArrayRef<ScreenTask> Tasks) {
  std::vector<ScreenTask> Left;
  for (ScreenTask Task : Tasks) {
    llvm::erase_if(Task.Members, [&](size_t Member) {
      return Task[Member].Validation.Result != Verdict::Untried ||
             Task[Member].isProbe();
    });
    if (!Task.Members.empty())
      Left.push_back(std::move(Task));
  }
  return Left;
}

Error ProcessSliceFilter::filterByPassing(ArrayRef<ScreenTask> Tasks) {
  if (Slice.PassingProcesses.empty())
    return Error::success();
  return forEach(openTasksOf(Tasks), "ran the passing processes for",
                 [&](const ScreenTask &Task, WorkerState &State) {
                   return runPassingProcesses(Task, *State.Sandboxed);
                 });
}

Error ProcessSliceFilter::run(ArrayRef<ScreenTask> Tasks) {
  TRY(forEach(Tasks, "ran the slice for",
              [&](const ScreenTask &Task, WorkerState &State) {
                return Slice.Process
                           ? runProcess(*Slice.Process, Task, *State.Sandboxed)
                           : runEveryProcess(Task, *State.Sandboxed);
              }));
  if (Slice.Group)
    TRY(forEach(openTasksOf(Tasks), "ran the case's group for",
                [&](const ScreenTask &Task, WorkerState &State) {
                  NumInGroup += Task.Members.size();
                  return runProcess(*Slice.Group, Task, *State.Sandboxed);
                }));
  // A script that stops at an earlier failure would not come to print its diff.
  if (!Known.Wanted)
    TRY(filterByPassing(Tasks));
  TRY(judgeOutputs(Tasks));
  for (const ScreenTask &Task : Tasks)
    for (size_t Member : Task.Members)
      settleByOutput(Task[Member]);
  return Known.Wanted ? filterByPassing(Tasks) : Error::success();
}

} // namespace repair::schemata
