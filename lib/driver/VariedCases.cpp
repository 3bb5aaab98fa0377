#include "driver/VariedCases.h"

#include "driver/VaryInput.h"
#include "support/Files.h"
#include "validate/FastValidator.h"
#include "llvm/ADT/StableHashing.h"
#include <set>

namespace repair {

static constexpr size_t WantedInputs = 40;

/// The commands of some cases, each with a new input like its own.
static std::vector<Command> variedCommands(const RepairSession &Session,
                                           ArrayRef<TestId> Like) {
  constexpr size_t Tries = 120, MaxInputBytes = 4096;
  std::vector<std::string> Examples;
  std::vector<Command> Models, Varied;
  for (TestId Id = 0; Id < Session.Tests->tests().size(); ++Id) {
    Command Cmd = Session.Tests->command(Id);
    if (Cmd.Input.empty() || Cmd.Input.size() > MaxInputBytes)
      continue;
    Examples.push_back(Cmd.Input);
    if (llvm::is_contained(Like, Id))
      Models.push_back(std::move(Cmd));
  }
  std::set<std::string> Seen(Examples.begin(), Examples.end());
  std::mt19937_64 Random(Session.Opts.Seed);
  for (size_t Try = 0; !Models.empty() && Try < Tries; ++Try) {
    Command Cmd = Models[Try % Models.size()];
    Cmd.Input = varyInput(Cmd.Input, Examples, Random);
    Cmd.Limit.Wall = Seconds(0.5);
    if (Seen.insert(Cmd.Input).second)
      Varied.push_back(std::move(Cmd));
  }
  return Varied;
}

static Expected<ProcessResult> runAfresh(Sandbox &Box, const Command &Cmd,
                                         const Deadline &Until) {
  TRY(Box.reset());
  return Box.run(Cmd, Until);
}

/// Writes cases whose expected output is the original's, and returns how many.
/// An input on which the original does not end well is no case.
static Expected<size_t> writeVariedCases(const RepairSession &Session,
                                         StringRef Folder,
                                         const Deadline &Until) {
  const auto Box = TRY(Session.Space->sandbox(Session.Space->baseline()));
  size_t Written = 0, Stalls = 0;
  for (const Command &Cmd : variedCommands(Session, Session.Before.Passing)) {
    if (Written == WantedInputs || Stalls == 2)
      break;
    const ProcessResult Ran = TRY(runAfresh(*Box, Cmd, Until));
    Stalls += Ran.End > Ending::Signalled;
    if (Ran.End != Ending::Exited)
      continue;
    const std::string Name = joinPath(Folder, std::to_string(Written++));
    TRY(writeFile(Name + ".in", Cmd.Input));
    TRY(writeFile(Name + ".out", Ran.Out));
  }
  return Written;
}

static std::string quotedInput(StringRef Input) {
  constexpr size_t MaxBytes = 80;
  std::string Quoted;
  llvm::raw_string_ostream(Quoted).write_escaped(
      Input.rtrim().take_front(MaxBytes));
  return format("\"{0}\"{1}", Quoted,
                Input.rtrim().size() > MaxBytes ? "..." : "");
}

/// Tells the reader of the best fix which input, near a failing one, tells it
/// from the next.
static Error noteTellingInput(const RepairSession &Session,
                              const CandidateRecords &Survivors,
                              const Deadline &Until) {
  const std::vector<EquivalenceClass> Ranked = rankSurvivors(Survivors);
  if (Ranked.size() < 2)
    return Error::success();
  std::vector<std::unique_ptr<Sandbox>> Boxes;
  for (const EquivalenceClass &Group : ArrayRef(Ranked).take_front(2)) {
    const BuildResult Made = TRY(Session.Space->build(
        {.Files = TRY(applyPatch(Group.best().Change, *Session.Sources))},
        Until));
    if (!Made.Built)
      return Error::success();
    Boxes.push_back(TRY(Session.Space->sandbox(Made.Built)));
  }
  std::vector<Command> Near = variedCommands(Session, Session.Before.Failing);
  std::ranges::stable_sort(Near, {},
                           [](const Command &Cmd) { return Cmd.Input.size(); });
  for (const Command &Cmd : ArrayRef(Near).take_front(WantedInputs)) {
    const ProcessResult Own = TRY(runAfresh(*Boxes[0], Cmd, Until)),
                        Other = TRY(runAfresh(*Boxes[1], Cmd, Until));
    if (Own.End > Ending::Signalled || Other.End > Ending::Signalled)
      break;
    if (Own.Out != Other.Out) {
      Ranked[0].best().Notes.push_back(format(
          "it and the next fix give different output for the input {0}; add "
          "that as a case to choose between them",
          quotedInput(Cmd.Input)));
      break;
    }
  }
  return Error::success();
}

static Error weighByPassingInputs(const RepairSession &Session,
                                  const CandidateRecords &Survivors,
                                  const Deadline &Until) {
  constexpr size_t TooFew = 5;
  Options Opts = Session.Opts;
  Opts.Cases = joinPath(Session.Space->scratchDir(), "varied");
  Opts.Tests = Opts.ExcludeTests = Opts.FailedFrom = "";
  Opts.TestCmds.clear();
  if (TRY(writeVariedCases(Session, Opts.Cases, Until)) < TooFew ||
      Until.expired())
    return Error::success();

  // Running out of time here loses a hint, not the run.
  Progress Quiet;
  auto Tests = llvm::expectedToOptional(
      Suite::discover(*Session.Space, Opts, Until, Quiet));
  const auto Before =
      Tests ? llvm::expectedToOptional((*Tests)->measure(Until, Quiet))
            : std::nullopt;
  if (!Before)
    return Error::success();
  std::vector<Patch> Patches;
  for (const CandidateRecord *Record : Survivors)
    Patches.push_back(Record->Change);
  const TestGoal Goal{
      .Passing = Before->Passing, .EveryTest = true, .MaxRebuilds = 8};
  const std::vector<Verdict> Verdicts =
      TRY(makeFastValidator({*Session.Space, **Tests, *Before, *Session.Sources,
                             Quiet, Opts.Jobs},
                            *Session.Syntax, nullptr)
              ->judge(Patches, Goal, Until));
  if (Until.expired())
    return Error::success();

  for (auto [Survivor, Varied] : llvm::zip(Survivors, Verdicts)) {
    if (Varied.Result < Verdict::Fails)
      continue;
    Survivor->Overfitting.Inputs = Goal.Passing.size();
    Survivor->Overfitting.Changed = Varied.Broken.size();
    Survivor->Notes.push_back(
        format("it changes the output for {0} of {1} inputs like "
               "those of the passing cases",
               Survivor->Overfitting.Changed, Survivor->Overfitting.Inputs));
    if (Survivor->Validation.Behaviour)
      Survivor->Validation.Behaviour = llvm::stable_hash_combine(
          Survivor->Validation.Behaviour, Varied.Behaviour);
  }
  return Error::success();
}

Error compareOnVariedInputs(const RepairSession &Session,
                            const CandidateRecords &Survivors,
                            const Deadline &Until) {
  constexpr size_t MostSurvivors = 3000;
  if (Session.Opts.Cases.empty() || Survivors.empty() ||
      Survivors.size() > MostSurvivors || Until.expired())
    return Error::success();
  Session.Status.phase("trying the fixes on other inputs", 0);
  TRY(weighByPassingInputs(Session, Survivors, Until));
  return noteTellingInput(Session, Survivors, Until);
}

} // namespace repair
