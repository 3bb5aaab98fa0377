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
writeVariedCases(const Session &Open, StringRef Folder, const Deadline &Until) {
  constexpr size_t Wanted = 40, Tries = 120, MaxInputBytes = 4096;
  std::vector<std::string> Examples;
  std::vector<Command> Models;
  for (TestId Id = 0; Id < Open.Tests->tests().size(); ++Id) {
    Command What = Open.Tests->command(Id);
    if (What.Input.empty() || What.Input.size() > MaxInputBytes)
      continue;
    Examples.push_back(What.Input);
    if (llvm::is_contained(Open.Before.Passing, Id))
      Models.push_back(std::move(What));
  }

  std::map<std::string, std::string> Inputs;
  std::set<std::string> Seen(Examples.begin(), Examples.end());
  std::mt19937_64 Random(Open.Opts.Seed);
  const auto Box = TRY(Open.Space->sandbox(Open.Space->baseline()));
  unsigned Stalls = 0;
  for (size_t Try = 0;
       !Models.empty() && Try < Tries && Inputs.size() < Wanted && Stalls < 2;
       ++Try) {
    Command What = Models[Try % Models.size()];
    What.Input = varyInput(What.Input, Examples, Random);
    What.Limit.Wall = Seconds(0.5);
    if (!Seen.insert(What.Input).second)
      continue;
    TRY(Box->reset());
    const ProcessResult Ran = TRY(Box->run(What, Until));
    Stalls += Ran.End > Ending::Signalled;
    if (Ran.End != Ending::Exited)
      continue;
    const std::string Name = std::to_string(Try);
    TRY(writeFile(joinPath(Folder, Name + ".in"), What.Input));
    TRY(writeFile(joinPath(Folder, Name + ".out"), Ran.Out));
    Inputs[Name] = What.Input;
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

/// Tells the reader of the best fix what case would rule out it or its rival.
static void
noteDisagreement(const Attempts &Survivors,
                 const std::map<Attempt *, std::set<std::string>> &Changed) {
  const std::vector<Rivals> Ranked = rankSurvivors(Survivors);
  if (Ranked.size() < 2 || !Changed.contains(&Ranked[0].best()) ||
      !Changed.contains(&Ranked[1].best()))
    return;
  std::vector<std::string> Telling;
  std::ranges::set_symmetric_difference(Changed.at(&Ranked[0].best()),
                                        Changed.at(&Ranked[1].best()),
                                        std::back_inserter(Telling));
  if (!Telling.empty())
    Ranked[0].best().Notes.push_back(
        format("a case with the input {0} would tell it from the next fix",
               quotedInput(*std::ranges::min_element(Telling, {},
                                                     &std::string::size))));
}

Error compareOnVariedInputs(const Session &Open, const Attempts &Survivors,
                            const Deadline &Until) {
  constexpr size_t TooFew = 5, MostSurvivors = 3000;
  if (Open.Opts.Cases.empty() || Survivors.empty() ||
      Survivors.size() > MostSurvivors || Until.expired())
    return Error::success();
  Open.Status.phase("trying the fixes on other inputs", 0);
  Options Opts = Open.Opts;
  Opts.Cases = joinPath(Open.Space->scratchDir(), "varied");
  Opts.Tests = Opts.ExcludeTests = Opts.FailedFrom = "";
  Opts.TestCmds.clear();
  auto Inputs = TRY(writeVariedCases(Open, Opts.Cases, Until));
  if (Inputs.size() < TooFew || Until.expired())
    return Error::success();

  // Running out of time here loses a hint, not the run.
  Progress Quiet;
  auto Tests = llvm::expectedToOptional(
      Suite::discover(*Open.Space, Opts, Until, Quiet));
  const auto Before =
      Tests ? llvm::expectedToOptional((*Tests)->measure(Until, Quiet))
            : std::nullopt;
  if (!Before)
    return Error::success();
  std::vector<Patch> Patches;
  for (const Attempt *Each : Survivors)
    Patches.push_back(Each->What.Change);
  const Goal Aim{
      .Passing = Before->Passing, .EveryTest = true, .MaxRebuilds = 8};
  const std::vector<Verdict> Verdicts =
      TRY(makeFastValidator(
              {*Open.Space, **Tests, *Before, *Open.Sources, Quiet, Opts.Jobs},
              *Open.Syntax, nullptr)
              ->judge(Patches, Aim, Until));
  if (Until.expired())
    return Error::success();

  std::map<Attempt *, std::set<std::string>> Changed;
  for (auto [Each, Out] : llvm::zip(Survivors, Verdicts)) {
    if (Out.Result < Verdict::Fails)
      continue;
    Each->Tried.Inputs = Aim.Passing.size();
    Each->Tried.Changed = Out.Breaks.size();
    Each->Notes.push_back(
        format("it changes the output for {0} of {1} inputs like "
               "those of the passing cases",
               Each->Tried.Changed, Each->Tried.Inputs));
    if (Each->Out.Behaviour)
      Each->Out.Behaviour =
          llvm::stable_hash_combine(Each->Out.Behaviour, Out.Behaviour);
    std::set<std::string> &Own = Changed[Each];
    for (TestId Id : Out.Breaks)
      Own.insert(Inputs[(*Tests)->tests()[Id].Name]);
  }
  noteDisagreement(Survivors, Changed);
  return Error::success();
}

} // namespace repair
