#include "validate/slices/ProcessRehearsal.h"

#include "validate/execute/Gauge.h"
#include "llvm/Support/xxhash.h"

namespace repair::woven {

static StringRef stdoutOf(const TestResult &Process) {
  return StringRef(Process.Output).split('\0').first;
}

static bool succeeded(const TestResult &Process) {
  return StringRef(Process.Output).rsplit('\0').second == "0";
}

static bool ranToItsEnd(const TrialResult &Ran) {
  return Ran.Test.Result == Outcome::Failed && !Ran.overBudget();
}

void ProcessRehearsal::learnDiff(StringRef Said, const TestResult &Process) {
  if (!Known.Wanted && !Part.IsOnlyProcess)
    Known.Wanted = QuotedDiff::find(Said, stdoutOf(Process));
}

/// Leaves the digest of a new output in the verdict, for `judgeOutputs`.
Error ProcessRehearsal::runProcess(const ScreenTask &Task, Station &At) {
  const Weave &Woven = Task.From->Woven;
  const std::vector<unsigned> Sites = Woven.sitesOf(Task.Members);
  Runner Alone(At, Bed.Tests, {Test}, Sites, {.Process = &*Part.Process});
  const TrialResult Control = TRY(Alone.run({}, Until));
  if (Control.Test.Result == Outcome::Cancelled || Alone.missedSwitches())
    return Error::success();
  {
    std::scoped_lock Guard(Lock);
    learnDiff(Part.Said, Control.Test);
  }
  const auto Run = [&](const Trial &What) -> Expected<TrialResult> {
    TrialResult Ran = TRY(Alone.run(What, Until));
    if (!ranToItsEnd(Ran) || Ran.Test.Output == Control.Test.Output)
      return Ran;
    Ran.Still.Digest = llvm::xxh3_64bits(Ran.Test.Output);
    std::scoped_lock Guard(Lock);
    if (Known.Wanted && !Known.Wanted->allows(stdoutOf(Ran.Test)))
      Known.Outputs.try_emplace(Ran.Still.Digest, Ran.Still);
    else if (!Known.Outputs.contains(Ran.Still.Digest))
      Unjudged.try_emplace(Ran.Still.Digest, Ran.Test);
    return Ran;
  };
  Observations Seen;
  if (Control.Seen.Steps > 0)
    Seen = TRY(observe(Woven.Patches, Task.Members,
                       RunBudget::after(Control).times(Scale), Run));
  else if (runsOf(Woven, Sites).Inside == 0)
    for (size_t Member : Task.Members)
      Seen[Member] = {};
  for (const auto &[Member, Saw] : Seen)
    if (Saw.Still.Digest)
      Task[Member].Out = {.Still = Saw.Still, .Visits = Saw.Visits};
    else
      settle(Task[Member], Saw);
  return Error::success();
}

/// Runs the whole test with a patch that gives a new output. If the test still
/// complains of that process, no patch with that output can pass, and `Said`
/// gets the complaint with all that follows.
Error ProcessRehearsal::putToScript(const ScreenTask &Model, Station &At,
                                    std::string &Said) {
  const Weave &Woven = Model.From->Woven;
  const size_t Member = Model.Members.front();
  const std::vector<unsigned> Sites = Woven.sitesOf(Member);
  Runner Script(At, Bed.Tests, {Test}, Sites);
  const TrialResult Ran = TRY(Script.run(
      {Woven.Patches[Member].Switches, {}, budgetForTheRest(Woven, Sites)},
      Until));
  if (!ranToItsEnd(Ran) || Ran.Seen.Steps == 0 || Script.missedSwitches())
    return Error::success();
  const Symptom Printed = Model[Member].Out.Still;
  std::optional<Symptom> &Ruling = Known.Outputs.at(Printed.Digest);
  if (Part.IsOnlyProcess) {
    Ruling = Gauge(Bed.Tests.tests()[Test].Stdout, Bed.Before.Results[Test])
                 .read(Ran.Test);
  } else if (const size_t Where = Ran.Test.Output.find(Part.Complaint);
             Where != std::string::npos) {
    Ruling = Printed;
    Said = Ran.Test.Output.substr(Where);
  }
  return Error::success();
}

/// Gets a ruling on each new output, with the best patch that gives it.
Error ProcessRehearsal::judgeOutputs(ArrayRef<ScreenTask> Tasks) {
  // A script has no diff for a process that crashes, but may for a wrong
  // output.
  constexpr size_t FirstWave = 2;
  const auto DigestOf = [](const ScreenTask &Model) {
    return Model[Model.Members.front()].Out.Still.Digest;
  };
  std::vector<ScreenTask> Models;
  for (const ScreenTask &Task : Tasks)
    for (size_t Member : Task.Members)
      if (const Entry &Each = Task[Member];
          Each.Out.Result == Verdict::Untried && Each.Out.Still.Digest &&
          !Each.isProbe() &&
          Known.Outputs.try_emplace(Each.Out.Still.Digest).second)
        Models.push_back({Task.From, {Member}});

  for (size_t Size = FirstWave; !Models.empty(); Size *= 2) {
    const auto Wave =
        ArrayRef(Models).take_front(Known.Wanted ? SIZE_MAX : Size);
    std::vector<std::string> Said(Wave.size());
    TRY(forEach(
        Wave, "judged the outputs of", [&](const ScreenTask &Model, Desk &Own) {
          return putToScript(Model, *Own.At, Said[&Model - Wave.data()]);
        }));
    for (auto [Model, Complaint] : llvm::zip(Wave, Said))
      // Else the next diff may be of a later process.
      if (const TestResult &Process = Unjudged.at(DigestOf(Model));
          succeeded(Process))
        learnDiff(Complaint, Process);
    Models.erase(Models.begin(), Models.begin() + Wave.size());
    llvm::erase_if(Models, [&](const ScreenTask &Model) {
      const uint64_t Digest = DigestOf(Model);
      if (!Known.Wanted || Known.Wanted->allows(stdoutOf(Unjudged.at(Digest))))
        return false;
      Known.Outputs[Digest] = {.Digest = Digest};
      return true;
    });
  }
  Unjudged.clear();
  return Error::success();
}

void ProcessRehearsal::settleByOutput(Entry &Each) const {
  if (Each.Out.Result != Verdict::Untried || !Each.Out.Still.Digest)
    return;
  const auto Ruled =
      Known.Outputs.find(std::exchange(Each.Out.Still, {}).Digest);
  if (Ruled == Known.Outputs.end())
    settle(Each, {Observation::OverBudget});
  else if (Ruled->second)
    settle(Each, {.Still = *Ruled->second, .Visits = Each.Out.Visits});
  else
    settle(Each, {Observation::Passed});
}

/// Those that run the sites' lines. Neighbours in a script test like things, so
/// they are spread out.
std::vector<unsigned>
ProcessRehearsal::bystandersOf(const Weave &Woven,
                               ArrayRef<unsigned> Sites) const {
  // With more, a patch that passes would pay as much as for the script.
  const size_t Most = std::max<size_t>(Part.Bystanders.size() / 5, 8);
  std::vector<unsigned> Found;
  for (unsigned Number : Sites) {
    const Site &Where = Woven.site(Number);
    if (const auto Here = Part.BystandersAt.find({Where.File, Where.Line});
        Here != Part.BystandersAt.end())
      llvm::append_range(Found, Here->second);
  }
  std::ranges::sort(Found, {}, llvm::reverseBits<unsigned>);
  Found.erase(llvm::unique(Found), Found.end());
  Found.resize(std::min(Found.size(), Most));
  return Found;
}

/// Only a diff shows that the script minds all that a process prints.
bool ProcessRehearsal::looksAlike(const TestResult &Process,
                                  const TestResult &Accepted) const {
  return succeeded(Process) == succeeded(Accepted) &&
         (!Known.Wanted || readsAlike(stdoutOf(Process), stdoutOf(Accepted)));
}

/// Fails the patches that change a process that the script accepted.
Error ProcessRehearsal::runBystanders(const ScreenTask &Task,
                                      Station &At) const {
  const Weave &Woven = Task.From->Woven;
  const std::vector<unsigned> Sites = Woven.sitesOf(Task.Members);
  std::vector<size_t> Open = Task.Members;
  for (unsigned Index : bystandersOf(Woven, Sites)) {
    llvm::erase_if(Open, [&](size_t Member) {
      return Task[Member].Out.Result != Verdict::Untried;
    });
    if (Open.empty() || Until.expired())
      break;
    Runner Alone(At, Bed.Tests, {Test}, Sites,
                 {.Process = &Part.Bystanders[Index]});
    const TrialResult Control = TRY(Alone.run({}, Until));
    if (!ranToItsEnd(Control) || Control.Seen.Steps == 0)
      continue;
    const auto Run = [&](const Trial &What) -> Expected<TrialResult> {
      TrialResult Ran = TRY(Alone.run(What, Until));
      Ran.Still.Digest = llvm::xxh3_64bits(Ran.Test.Output);
      if (ranToItsEnd(Ran) && looksAlike(Ran.Test, Control.Test))
        Ran.Test.Result = Outcome::Passed;
      return Ran;
    };
    const RunBudget Budget = RunBudget::after(Control).times(4 * Scale);
    Observations Seen = TRY(observe(Woven.Patches, Open, Budget, Run));
    std::erase_if(Seen, [](const auto &Each) {
      return Each.second.Result == Observation::Passed;
    });
    // One that prints something new each time is no witness.
    if (!Seen.empty() && TRY(Run({})).Test.passed())
      for (const auto &[Member, Saw] : Seen)
        settle(Task[Member], Saw);
  }
  return Error::success();
}

Error ProcessRehearsal::run(ArrayRef<ScreenTask> Tasks) {
  TRY(forEach(Tasks, "rehearsed", [&](const ScreenTask &Task, Desk &Own) {
    return runProcess(Task, *Own.At);
  }));
  TRY(judgeOutputs(Tasks));
  std::vector<ScreenTask> Left;
  for (const ScreenTask &Task : Tasks) {
    ScreenTask Open{Task.From};
    for (size_t Member : Task.Members) {
      settleByOutput(Task[Member]);
      if (Task[Member].Out.Result == Verdict::Untried &&
          !Task[Member].isProbe())
        Open.Members.push_back(Member);
    }
    if (!Open.Members.empty())
      Left.push_back(std::move(Open));
  }
  if (Part.Bystanders.empty())
    return Error::success();
  return forEach(Left, "ran the bystanders of",
                 [&](const ScreenTask &Task, Desk &Own) {
                   return runBystanders(Task, *Own.At);
                 });
}

} // namespace repair::woven
