// clang-repair-bench: measures clang-repair. See docs/bench.md.
#include "common/Main.h"
#include "bench/Break.h"
#include "bench/ChangeCases.h"
#include "bench/FeatureQuery.h"
#include "bench/Fit.h"
#include "bench/Replay.h"
#include "bench/Run.h"
#include "bench/Speed.h"
#include "bench/Stage.h"
#include "bench/Summary.h"
#include "bench/mine/Mine.h"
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
                     const BenchContext &Ctx) {
  Ctx.Status.phase("", 0);
  if (Ctx.Until.expired())
    return fail("interrupted");
  const std::string Text = storedText(std::move(Json));
  llvm::outs() << (Ctx.Opts.Json == "-" ? StringRef(Text) : Table);
  if (Ctx.Opts.Json.empty() || Ctx.Opts.Json == "-")
    return Error::success();
  return writeFile(Ctx.Opts.Json, Text);
}

static Error runAndPresent(ArrayRef<BenchCase> Cases, StringRef Folder,
                           const BenchContext &Ctx) {
  const BenchOptions &Opts = Ctx.Opts;
  const std::string Kept =
      Opts.Results.empty() ? joinPath(Folder, "results") : Opts.Results;
  const std::vector<CaseResult> Results =
      TRY(Opts.SummaryOnly ? storedResults(Cases, Kept)
                           : runCases(Cases, Kept, Ctx));
  if (Results.size() < Cases.size())
    Ctx.Status.note(
        format("{0} of {1} cases have no result yet and are left out",
               Cases.size() - Results.size(), Cases.size()));
  TRY(writeStored(joinPath(Kept, "summary.json"), summaryJson(Results)));
  return present(summaryTable(Results, Opts.SplitBy), summaryJson(Results),
                 Ctx);
}

static Error listCases(ArrayRef<BenchCase> Cases, const BenchContext &Ctx) {
  Ctx.Status.phase("", 0);
  for (const BenchCase &Bug : Cases)
    llvm::outs() << Bug.Name << ": " << Bug.About << "\n";
  return Error::success();
}

static Error breakCommand(const BenchContext &Ctx) {
  const std::vector<BenchCase> Cases =
      TRY((Ctx.Opts.Commits.empty() ? breakProject
                                    : breakCommits)(firstPath(Ctx.Opts), Ctx));
  if (Cases.size() < Ctx.Opts.Count)
    Ctx.Status.note(format("only {0} of {1} valid breaks turned up",
                           Cases.size(), Ctx.Opts.Count));
  return listCases(Cases, Ctx);
}

static Error listReplays(const History &Past, ArrayRef<std::string> Revisions,
                         const BenchContext &Ctx) {
  if (Ctx.Opts.Kind != ReplayKind::Fix) {
    unsigned Listed = 0;
    return forEachPastChange(
        Past, Revisions, Ctx.Opts, [&](const PastChange &Found) {
          llvm::outs() << Found.Name << " " << Found.About << "\n";
          return ++Listed != Ctx.Opts.Limit;
        });
  }
  const auto Fixes = TRY(findPastFixes(Past, Revisions, Ctx));
  Ctx.Status.phase("", 0);
  for (const PastCommit &Fix : Fixes)
    llvm::outs() << Fix.Commit.substr(0, 12) << " " << Fix.Subject << "\n";
  return Error::success();
}

static Error replayCommand(const BenchContext &Ctx) {
  const History Past = TRY(History::open(firstPath(Ctx.Opts), Ctx));
  const auto Revisions = ArrayRef(Ctx.Opts.Operands).drop_front();
  if (Ctx.Opts.List)
    return listReplays(Past, Revisions, Ctx);
  std::vector<BenchCase> Cases;
  if (Ctx.Opts.Kind != ReplayKind::Fix) {
    Cases = TRY(collectChangeCases(Past, Revisions, Ctx));
  } else {
    for (const PastCommit &Fix : TRY(findPastFixes(Past, Revisions, Ctx)))
      if (!Ctx.Until.expired())
        Cases.push_back(TRY(writeReplayCase(Past, Fix, Ctx)));
  }
  if (!Ctx.Opts.Run)
    return listCases(Cases, Ctx);
  // The cases hold the arguments now.
  BenchOptions Rest = Ctx.Opts;
  Rest.RepairArgs.clear();
  return runAndPresent(Cases, Rest.Output, {Rest, Ctx.Until, Ctx.Status});
}

static Error mineCommand(const BenchContext &Ctx) {
  const History Past = TRY(History::open(firstPath(Ctx.Opts), Ctx));
  const Mined Found =
      TRY(mineFixes(Past, ArrayRef(Ctx.Opts.Operands).drop_front(), Ctx));
  return present(minedTable(Found), minedJson(Found), Ctx);
}

static Error runCommand(const BenchContext &Ctx) {
  const std::string Folder = firstPath(Ctx.Opts);
  std::vector<BenchCase> Cases = TRY(readCases(Folder));
  const llvm::Regex Only(Ctx.Opts.Only.empty() ? "." : Ctx.Opts.Only);
  llvm::erase_if(Cases,
                 [&](const BenchCase &Bug) { return !Only.match(Bug.Name); });
  if (Cases.empty())
    return fail("no case's name matches '{0}'", Ctx.Opts.Only);
  return runAndPresent(Cases, Folder, Ctx);
}

/// The project that the arguments after `--` name from the current folder.
static Expected<Options> projectHere(const BenchOptions &Opts) {
  return TRY(parseCommandLine(Opts.RepairArgs, Opts.Directory, Opts.Env)).Opts;
}

static Expected<FeatureSet>
featuresOfOperand(FeatureQuery &Code, StringRef Operand, StringRef Directory) {
  unsigned Line = 0;
  if (auto [Head, Tail] = Operand.rsplit(':'); llvm::to_integer(Tail, Line, 10))
    Operand = Head;
  const std::string &Root = Code.sources().root();
  const auto File = relativePath(Root, canonicalPath(Directory, Operand));
  if (!File)
    return fail("'{0}' is outside the project at '{1}'", Operand, Root);
  return Code.ofPlace({*File, Line});
}

static Error featuresCommand(const BenchContext &Ctx) {
  const BenchOptions &Opts = Ctx.Opts;
  if (Opts.Operands.empty() && Opts.TestNames.empty() && Opts.FixFiles.empty())
    return fail("name a FILE[:LINE], a --test or a --fix");
  const auto Code = TRY(FeatureQuery::open(TRY(projectHere(Opts))));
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
  return present(featuresTable(Found), featuresJson(Found), Ctx);
}

static Error speedCommand(const BenchContext &Ctx) {
  std::optional<Stage> Staged;
  if (!Ctx.Opts.Operands.empty())
    Staged = TRY(Stage::open(TRY(readCase(firstPath(Ctx.Opts))), Ctx));
  const SpeedResult Result =
      TRY(measureSpeed(TRY(Staged ? Staged->options(Ctx.Opts.RepairArgs)
                                  : projectHere(Ctx.Opts)),
                       Ctx));
  return present(speedTable(Result), speedJson(Result), Ctx);
}

static Error fitCommand(const BenchContext &Ctx) {
  Decisions Examples;
  for (const std::string &Operand : Ctx.Opts.Operands) {
    const std::string Folder = canonicalPath(Ctx.Opts.Directory, Operand);
    const std::string Kept = joinPath(Folder, "results");
    for (const CaseResult &Result :
         TRY(storedResults(TRY(readCases(Folder)), Kept)))
      if (Result.Outcome >= CaseOutcome::Unfixed)
        Examples.add(Result,
                     TRY(readReport(reportPath(Kept, Result.Name))).Summary);
  }
  FitResult Fitted = fitWeights(Examples);
  return present(Fitted.Table, std::move(Fitted.Json), Ctx);
}

static Expected<int> runBench(const MainArguments &Main) {
  BenchRequest Parsed = TRY(
      parseBenchCommandLine(Main.Words, Main.Directory, currentEnvironment()));
  if (Parsed.Answer) {
    llvm::outs() << *Parsed.Answer;
    return 0;
  }
  BenchOptions &Opts = Parsed.Opts;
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
  TRY(checkOverwrite("--dump-facts", Opts.DumpFacts, Inputs));
  StatusLine Line(llvm::errs(), {.Program = "clang-repair-bench",
                                 .Columns = terminalColumns(),
                                 .Verbose = Opts.Verbose,
                                 .Quiet = Opts.Quiet});
  const std::map<std::string, Error (*)(const BenchContext &)> Commands = {
      {"break", breakCommand}, {"replay", replayCommand},
      {"run", runCommand},     {"features", featuresCommand},
      {"speed", speedCommand}, {"fit", fitCommand},
      {"mine", mineCommand}};
  TRY(Commands.at(Parsed.Subcommand)({Opts, Main.Until, Line}));
  return 0;
}

} // namespace repair::bench

int main(int Count, char **Values) {
  return repair::runMain("clang-repair-bench", Count, Values,
                         repair::bench::runBench);
}
