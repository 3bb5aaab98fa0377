// `clang-repair apply REPORT`: takes a fix from an earlier run, or undoes one.

#include "Subcommand.h"
#include "report/Json.h"
#include "report/Observation.h"
#include "report/PatchFile.h"
#include "report/Undo.h"
#include "report/Wording.h"

namespace repair {

static Expected<ExitStatus> undoCommand(const Options &Opts) {
  const std::vector<std::string> Files = TRY(undoLastApply(Opts));
  llvm::outs() << asPrintable("undid the last fix in " + listed(Files)) << '\n';
  return Done;
}

static Expected<ExitStatus> runApplyCommand(const Invocation &Call) {
  const Options &Opts = Call.Opts;
  if (Opts.Undo)
    return undoCommand(Opts);
  if (Opts.Paths.size() != 1)
    return fail("apply takes one report, which an earlier run wrote with "
                "--report=FILE");
  const std::string &Path = Opts.Paths.front();
  const StoredReport Stored = TRY(readReport(Path));
  const std::vector<Fix> &Fixes = Stored.Summary.Fixes;
  if (Stored.Summary.Result == Status::Error)
    return fail("'{0}' holds no fix to apply, since its run ended in an error: "
                "{1}",
                Path, Stored.ErrorText);
  if (Fixes.empty())
    return fail("'{0}' holds no fix to apply", Path);
  if (Opts.Rank < 1 || Opts.Rank > Fixes.size())
    return fail("'{0}' holds {1}, so there is no --rank={2}", Path,
                counted(Fixes.size(), "fix", "fixes"), Opts.Rank);

  Fix Chosen = Fixes[Opts.Rank - 1];
  const SourceFiles Sources(findRoot(Stored, Path, Opts.Directory));
  TRY(checkFresh(Stored, Chosen.Change, Sources));
  Patch Change = Chosen.Change;
  if (const std::string &Diff = Stored.Diffs[Opts.Rank - 1];
      Change.empty() && !Diff.empty())
    Change = TRY(patchFromDiff(Diff, Sources));
  if (Change.empty())
    return fail(
        "finding {0} in '{1}' has no fix-it; choose another with --rank",
        Opts.Rank, Path);
  wordAsObserved(Chosen, Sources);
  TRY(applyUndoably(Change, Sources, Opts));

  std::vector<std::string> Files;
  for (ArrayRef<Edit> Edits : editsByFile(Change))
    Files.push_back(Edits.front().File);
  llvm::outs() << asPrintable(format("applied fix {0} to {1}: {2}", Opts.Rank,
                                     listed(Files), Chosen.Message))
               << '\n';
  if (!Chosen.Complete && Chosen.Check.empty())
    Call.Status.note("this fix is partial: some tests still fail");
  return Done;
}

static const Subcommand ApplySubcommand("apply", runApplyCommand);

} // namespace repair
