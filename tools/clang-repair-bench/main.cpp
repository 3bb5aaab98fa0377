// clang-repair-bench: measures clang-repair. See docs/bench.md.
#include "common/Main.h"
#include "bench/Break.h"
#include "bench/Fit.h"
#include "bench/Replay.h"
#include "bench/Run.h"
#include "bench/Speed.h"
#include "bench/Stage.h"
#include "bench/Subjects.h"
#include "bench/Summary.h"
#include "common/StatusLine.h"
#include "config/CommandLine.h"
#include "project/Secrets.h"
#include "report/Json.h"
#include "report/Overwrite.h"
#include "report/PatchFile.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

namespace repair::bench {

static std::string firstPath(const BenchOptions &Opts) {
  return canonicalPath(Opts.Directory, Opts.Operands.front());
}

static Error present(StringRef Table, llvm::json::Object Json,
                     const Context &In) {
  In.Status.phase("", 0);
  if (In.Until.expired())
    return fail("interrupted");
  const std::string Text = storedText(std::move(Json));
  llvm::outs() << (In.Opts.Json == "-" ? StringRef(Text) : Table);
  if (In.Opts.Json.empty() || In.Opts.Json == "-")
    return Error::success();
  return writeFile(In.Opts.Json, Text);
}

static Error runAndPresent(ArrayRef<Case> Cases, StringRef Folder,
                           const Context &In) {
  const BenchOptions &Opts = In.Opts;
  const std::string Kept =
      Opts.Results.empty() ? joinPath(Folder, "results") : Opts.Results;
  const std::vector<CaseResult> Results =
      TRY(Opts.SummaryOnly ? storedResults(Cases, Kept)
                           : runCases(Cases, Kept, In));
  if (Results.size() < Cases.size())
    In.Status.note(
        format("{0} of {1} cases have no result yet and are left out",
               Cases.size() - Results.size(), Cases.size()));
  TRY(writeStored(joinPath(Kept, "summary.json"), summaryJson(Results)));
  return present(summaryTable(Results, Opts.SplitBy), summaryJson(Results), In);
}

static Error breakCommand(const Context &In) {
  const std::vector<Case> Cases = TRY(breakProject(firstPath(In.Opts), In));
  if (Cases.size() < In.Opts.Count)
    In.Status.note(format("only {0} of {1} valid breaks turned up",
                          Cases.size(), In.Opts.Count));
  In.Status.phase("", 0);
  for (const Case &Bug : Cases)
    llvm::outs() << Bug.Name << ": " << Bug.About << "\n";
  return Error::success();
}

static Error replayCommand(const Context &In) {
  const std::string Repository = firstPath(In.Opts);
  const std::vector<PastFix> Fixes = TRY(
      findPastFixes(Repository, ArrayRef(In.Opts.Operands).drop_front(), In));
  if (In.Opts.List) {
    In.Status.phase("", 0);
    for (const PastFix &Past : Fixes)
      llvm::outs() << Past.Commit.substr(0, 12) << " " << Past.Subject << "\n";
    return Error::success();
  }
  std::vector<Case> Cases;
  for (const PastFix &Past : Fixes)
    if (!In.Until.expired())
      Cases.push_back(TRY(writeReplayCase(Repository, Past, In)));
  // The cases hold the arguments now.
  BenchOptions Rest = In.Opts;
  Rest.RepairArgs.clear();
  return runAndPresent(Cases, Rest.Output, {Rest, In.Until, In.Status});
}

static Error runCommand(const Context &In) {
  const std::string Folder = firstPath(In.Opts);
  std::vector<Case> Cases = TRY(readCases(Folder));
  const llvm::Regex Only(In.Opts.Only.empty() ? "." : In.Opts.Only);
  llvm::erase_if(Cases, [&](const Case &Bug) { return !Only.match(Bug.Name); });
  if (Cases.empty())
    return fail("no case's name matches '{0}'", In.Opts.Only);
  return runAndPresent(Cases, Folder, In);
}

/// The project that the arguments after `--` name from the current folder.
static Expected<Options> projectHere(const BenchOptions &Opts) {
  return TRY(parseCommandLine(Opts.RepairArgs, Opts.Directory, Opts.Env)).Opts;
}

static Expected<FeatureSet> featuresOfOperand(Subjects &Code, StringRef Operand,
                                              StringRef Directory) {
  unsigned Line = 0;
  if (auto [Head, Tail] = Operand.rsplit(':'); llvm::to_integer(Tail, Line, 10))
    Operand = Head;
  const std::string &Root = Code.sources().root();
  const auto File = relativePath(Root, canonicalPath(Directory, Operand));
  if (!File)
    return fail("'{0}' is outside the project at '{1}'", Operand, Root);
  return Code.ofPlace({*File, Line});
}

static Error featuresCommand(const Context &In) {
  const BenchOptions &Opts = In.Opts;
  if (Opts.Operands.empty() && Opts.TestNames.empty() && Opts.FixFiles.empty())
    return fail("name a FILE[:LINE], a --test or a --fix");
  const auto Code = TRY(Subjects::open(TRY(projectHere(Opts))));
  FeatureReport Found;
  for (const std::string &Operand : Opts.Operands)
    Found.emplace_back(Operand,
                       TRY(featuresOfOperand(*Code, Operand, Opts.Directory)));
  for (const std::string &Name : Opts.TestNames)
    Found.emplace_back(Name, TRY(Code->ofTest(Name)));
  for (const std::string &Path : Opts.FixFiles) {
    const auto Fixes =
        TRY(readFixes(joinPath(Opts.Directory, Path), Code->sources()));
    if (Fixes.empty())
      return fail("'{0}' holds no fix", Path);
    Found.emplace_back(Path, TRY(Code->ofFix(Fixes.front().Change)));
  }
  return present(featuresTable(Found), featuresJson(Found), In);
}

static Error speedCommand(const Context &In) {
  std::optional<Stage> Ready;
  if (!In.Opts.Operands.empty())
    Ready = TRY(Stage::open(TRY(readCase(firstPath(In.Opts))), In));
  const SpeedResult Result = TRY(measureSpeed(
      TRY(Ready ? Ready->options(In.Opts.RepairArgs) : projectHere(In.Opts)),
      In));
  return present(speedTable(Result), speedJson(Result), In);
}

static Error fitCommand(const Context &In) {
  Decisions Made;
  for (const std::string &Operand : In.Opts.Operands) {
    const std::string Folder = canonicalPath(In.Opts.Directory, Operand);
    const std::string Kept = joinPath(Folder, "results");
    for (const CaseResult &Result :
         TRY(storedResults(TRY(readCases(Folder)), Kept)))
      if (Result.How >= Ended::Unfixed)
        Made.add(Result,
                 TRY(readReport(reportPath(Kept, Result.Name))).Summary);
  }
  FitResult Fitted = fitWeights(Made);
  return present(Fitted.Table, std::move(Fitted.Json), In);
}

static Expected<int> runBench(const Start &From) {
  BenchRequest Asked = TRY(
      parseBenchCommandLine(From.Words, From.Directory, currentEnvironment()));
  if (Asked.Answer) {
    llvm::outs() << *Asked.Answer;
    return 0;
  }
  BenchOptions &Opts = Asked.Opts;
  if (Opts.Tool.empty())
    Opts.Tool =
        joinPath(canonicalPath("/", "/proc/self/exe"), "../clang-repair");
  rememberSecretVariables(Opts.Env, {});
  Options Inputs{.Directory = Opts.Directory, .Env = Opts.Env};
  for (const std::string &Path :
       llvm::concat<std::string>(Opts.Operands, Opts.FixFiles))
    Inputs.Paths.push_back(joinPath(Opts.Directory, Path));
  const bool IsEarlierResult =
      !errorToBool(readStored(Opts.Json).takeError()) &&
      !Opts.Json.ends_with("/case.json") &&
      !llvm::is_contained(Inputs.Paths, Opts.Json);
  if (!IsEarlierResult)
    TRY(checkOverwrite("--json", Opts.Json, Inputs));
  StatusLine Line(llvm::errs(), {.Program = "clang-repair-bench",
                                 .Columns = terminalColumns(),
                                 .Verbose = Opts.Verbose,
                                 .Quiet = Opts.Quiet});
  const std::map<std::string, Error (*)(const Context &)> Commands = {
      {"break", breakCommand}, {"replay", replayCommand},
      {"run", runCommand},     {"features", featuresCommand},
      {"speed", speedCommand}, {"fit", fitCommand}};
  TRY(Commands.at(Asked.Subcommand)({Opts, From.Until, Line}));
  return 0;
}

} // namespace repair::bench

int main(int Count, char **Values) {
  return repair::runMain("clang-repair-bench", Count, Values,
                         repair::bench::runBench);
}
