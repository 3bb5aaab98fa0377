#include "driver/VariedCases.h"

#include "driver/VaryInput.h"
#include "support/Files.h"
#include "validate/FastValidator.h"
#include "llvm/ADT/StableHashing.h"
#include <set>

namespace repair {

/// Writes cases whose expected output is the original's, and returns their
/// inputs by name. An input on which the original does not end well is no case.
static Expected<std::map<std::string, std::string>>
writeVariedCases(const RepairSession &Session, StringRef Folder,
                 const Deadline &Until) {
  constexpr size_t Wanted = 40, Tries = 120, MaxInputBytes = 4096;
  std::vector<std::string> Examples;
  std::vector<Command> Models;
  for (TestId Id = 0; Id < Session.Tests->tests().size(); ++Id) {
    Command Cmd = Session.Tests->command(Id);
    if (Cmd.Input.empty() || Cmd.Input.size() > MaxInputBytes)
      continue;
    Examples.push_back(Cmd.Input);
    if (llvm::is_contained(Session.Before.Passing, Id))
      Models.push_back(std::move(Cmd));
  }

  std::map<std::string, std::string> Inputs;
  std::set<std::string> Seen(Examples.begin(), Examples.end());
  std::mt19937_64 Random(Session.Opts.Seed);
  const auto Box = TRY(Session.Space->sandbox(Session.Space->baseline()));
  unsigned Stalls = 0;
  for (size_t Try = 0;
       !Models.empty() && Try < Tries && Inputs.size() < Wanted && Stalls < 2;
       ++Try) {
    Command Cmd = Models[Try % Models.size()];
    Cmd.Input = varyInput(Cmd.Input, Examples, Random);
    Cmd.Limit.Wall = Seconds(0.5);
    if (!Seen.insert(Cmd.Input).second)
      continue;
    TRY(Box->reset());
    const ProcessResult Ran = TRY(Box->run(Cmd, Until));
    Stalls += Ran.End > Ending::Signalled;
    if (Ran.End != Ending::Exited)
      continue;
    const std::string Name = std::to_string(Try);
    TRY(writeFile(joinPath(Folder, Name + ".in"), Cmd.Input));
    TRY(writeFile(joinPath(Folder, Name + ".out"), Ran.Out));
    Inputs[Name] = Cmd.Input;
  }
  return Inputs;
}

static std::string quotedInput(StringRef Input) {
  constexpr size_t MaxBytes = 80;
  std::string Quoted;
  llvm::raw_string_ostream(Quoted).write_escaped(
      Input.rtrim().take_front(MaxBytes));
  return format("\"{0}\"{1}", Quoted,
                Input.rtrim().size() > MaxBytes ? "..." : "");
}

/// Tells the reader of the best fix which input tells it from the next.
static void noteDisagreement(
    const CandidateRecords &Survivors,
    const std::map<CandidateRecord *, std::set<std::string>> &Changed) {
  const std::vector<EquivalenceClass> Ranked = rankSurvivors(Survivors);
  if (Ranked.size() < 2 || !Changed.contains(&Ranked[0].best()) ||
      !Changed.contains(&Ranked[1].best()))
    return;
  std::vector<std::string> Telling;
  std::ranges::set_symmetric_difference(Changed.at(&Ranked[0].best()),
                                        Changed.at(&Ranked[1].best()),
                                        std::back_inserter(Telling));
  if (!Telling.empty())
    Ranked[0].best().Notes.push_back(format(
        "it and the next fix give different output for the input {0}; add "
        "that as a case to choose between them",
        quotedInput(
            *std::ranges::min_element(Telling, {}, &std::string::size))));
}

Error compareOnVariedInputs(const RepairSession &Session,
                            const CandidateRecords &Survivors,
                            const Deadline &Until) {
  constexpr size_t TooFew = 5, MostSurvivors = 3000;
  if (Session.Opts.Cases.empty() || Survivors.empty() ||
      Survivors.size() > MostSurvivors || Until.expired())
    return Error::success();
  Session.Status.phase("trying the fixes on other inputs", 0);
  Options Opts = Session.Opts;
  Opts.Cases = joinPath(Session.Space->scratchDir(), "varied");
  Opts.Tests = Opts.ExcludeTests = Opts.FailedFrom = "";
  Opts.TestCmds.clear();
  auto Inputs = TRY(writeVariedCases(Session, Opts.Cases, Until));
  if (Inputs.size() < TooFew || Until.expired())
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

  std::map<CandidateRecord *, std::set<std::string>> Changed;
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
    std::set<std::string> &Own = Changed[Survivor];
    for (TestId Id : Varied.Broken)
      Own.insert(Inputs[(*Tests)->tests()[Id].Name]);
  }
  noteDisagreement(Survivors, Changed);
  return Error::success();
}

} // namespace repair
