#include "bench/Run.h"

#include "bench/Trees.h"
#include "bench/Trial.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace repair::bench {

static std::string resultPath(StringRef ResultsFolder, const Case &Bug) {
  return joinPath(ResultsFolder, "cases/" + Bug.Name + ".json");
}

std::string reportPath(StringRef ResultsFolder, StringRef CaseName) {
  return joinPath(ResultsFolder, "reports/" + CaseName.str() + ".json");
}

/// Labels come after a run, so they are taken from the case as it is now.
static CaseResult withLabels(CaseResult Result, const Case &Bug) {
  Result.Group = Bug.Group;
  for (OfferedFix &Offered : Result.Fixes)
    Offered.Labelled = llvm::is_contained(Bug.Equivalent, Offered.Id);
  return Result;
}

static Expected<CaseResult> resumeOrTry(const Case &Bug, StringRef Setting,
                                        StringRef ResultsFolder,
                                        const Context &In) {
  const std::string Path = resultPath(ResultsFolder, Bug);
  // A case whose files are missing fails again, with the reason, when tried.
  const std::string Fingerprint =
      hashOf(Setting.str() +
             llvm::expectedToOptional(fingerprintOf(Bug)).value_or(""));
  if (auto Earlier = llvm::expectedToOptional(readStoredAs<CaseResult>(Path));
      Earlier && Earlier->Fingerprint == Fingerprint)
    return withLabels(std::move(*Earlier), Bug);

  CaseResult Result =
      withLabels(tryCase(Bug, reportPath(ResultsFolder, Bug.Name), In), Bug);
  if (In.Until.expired())
    return fail("interrupted; the same command goes on from here");
  Result.Fingerprint = Fingerprint;
  TRY(writeStored(Path, toObject(Result)));
  In.Status.note(format("{0}: {1} in {2:f1} s", Bug.Name, nameOf(Result.How),
                        Result.Seconds));
  return Result;
}

Expected<std::vector<CaseResult>>
runCases(ArrayRef<Case> Cases, StringRef ResultsFolder, const Context &In) {
  if (!llvm::sys::fs::can_execute(In.Opts.Tool))
    return fail("cannot run '{0}'; name clang-repair with --tool",
                In.Opts.Tool);
  const std::string Setting =
      format("{0}\n{1}\n{2}\n", hashOf(TRY(readFile(In.Opts.Tool))),
             llvm::join(In.Opts.RepairArgs, "\n"), In.Opts.Features);
  TRY(makeFolder(joinPath(ResultsFolder, "reports")));

  In.Status.phase("repairing the cases", Cases.size());
  std::vector<CaseResult> Results(Cases.size());
  TRY(parallelFor(
      Cases.size(), In.Opts.Parallel, [&](size_t Index, unsigned) -> Error {
        Results[Index] =
            TRY(resumeOrTry(Cases[Index], Setting, ResultsFolder, In));
        In.Status.advance(1);
        return Error::success();
      }));
  return Results;
}

Expected<std::vector<CaseResult>> storedResults(ArrayRef<Case> Cases,
                                                StringRef ResultsFolder) {
  std::vector<CaseResult> Results;
  for (const Case &Bug : Cases)
    if (const std::string Path = resultPath(ResultsFolder, Bug);
        llvm::sys::fs::exists(Path))
      Results.push_back(withLabels(TRY(readStoredAs<CaseResult>(Path)), Bug));
  if (Results.empty())
    return fail("'{0}' has no results yet; run without --summary-only",
                ResultsFolder);
  return Results;
}

} // namespace repair::bench
