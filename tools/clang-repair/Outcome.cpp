#include "Outcome.h"

#include "core/Status.h"
#include "lsp/LatestReport.h"
#include "report/Disclosure.h"
#include "report/Json.h"
#include "report/Outputs.h"
#include "report/Terminal.h"
#include "report/Undo.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "support/Shell.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace repair {

/// A command line that runs this program with the arguments.
static std::string commandToRun(std::vector<std::string> Arguments) {
  const std::string Self = canonicalPath("/", "/proc/self/exe");
  const auto OnPath = llvm::sys::findProgramByName("clang-repair");
  const bool IsOnPath = OnPath && llvm::sys::fs::equivalent(*OnPath, Self);
  Arguments.insert(Arguments.begin(), IsOnPath ? "clang-repair" : Self);
  return quoteShell(Arguments);
}

/// Why `--fix` leaves this complete fix to the user, or "".
static std::string objectionTo(const Fix &Best, const SourceFiles &Sources,
                               const Options &Opts) {
  const Confidence Needed = Opts.FlagMinConfidence.value_or(Confidence::High);
  if (Best.Sure < Needed)
    return format("it has {0} confidence, not {1}", wordFor(Best.Sure),
                  wordFor(Needed));
  if (Needed == Confidence::High &&
      takesBackUncommittedWork(Best, Sources, Opts.Env))
    return "it takes back work that is not committed";
  return "";
}

/// `Saved` is our own copy of the report, or "".
static std::string howToApply(const Options &Opts, std::string Saved) {
  const std::string &Named = Opts.ReportFile;
  if (Named.starts_with('/') && !Named.starts_with("/dev/std") &&
      !Named.starts_with("/dev/fd/") && llvm::sys::fs::is_regular_file(Named))
    Saved = relativePath(Opts.Directory, Named).value_or(Named);
  if (Saved.empty())
    return "to apply the best fix, run again with --fix --min-confidence=low";
  return "to apply the best fix: " +
         commandToRun({"apply", Saved.starts_with('-') ? "./" + Saved : Saved});
}

RepairObserver liveObserver(const Invocation &Call) {
  return [&Call](const RepairResult &SoFar) {
    // Suspects from a trace that the user broke off rest on little.
    if (!Call.Until.cancelled())
      Call.Live.update(SoFar.Summary, *SoFar.Sources);
  };
}

Error showResult(const Invocation &Call, const Report &Summary,
                 const SourceFiles &Sources, ReportKind Kind) {
  Call.Reported = true;
  Error Unwritten = writeOutputs(Summary, Sources, Call.Opts, llvm::outs(),
                                 Kind, Call.Live.shown());
  // A reader of the events may open the files as soon as it sees the last.
  return joinErrors(std::move(Unwritten), Call.Live.finish(Summary, Sources));
}

Expected<ExitStatus> finishRepair(const Invocation &Call, Report Summary,
                                  const SourceFiles &Sources) {
  const Options &Opts = Call.Opts;
  settleStatus(Summary);
  Summary = fitToShow(std::move(Summary), Sources);
  Expected<std::string> Saved =
      saveLatestReport(Opts, Sources.root(), TRY(reportJson(Summary, Sources)));
  const std::string SavedPath = Saved ? *Saved : "";
  if (!Saved)
    Call.Status.detail(toString(Saved.takeError()));
  TRY(showResult(Call, Summary, Sources, ReportKind::Repair));
  if (Summary.Result != Status::Fixed)
    return Summary.Result == Status::Passing ? Done : NoFix;

  const Fix &Best = Summary.Fixes.front();
  const std::string Objection =
      Opts.ApplyFix ? objectionTo(Best, Sources, Opts) : "";
  if (!Opts.ApplyFix || !Objection.empty()) {
    TerminalView Terminal(Sources, Opts, viewStream(Opts, llvm::outs()));
    if (!Objection.empty())
      Terminal.advise("--fix did not apply the best fix: " + Objection);
    Terminal.advise(howToApply(Opts, SavedPath));
    return FixOffered;
  }
  TRY(applyUndoably(Best.Change, Sources, Opts));
  Call.Status.note("applied the first fix; to take it back: " +
                   commandToRun({"apply", "--undo"}));
  if (Summary.Flaky.empty())
    return Done;
  Call.Status.note("flaky, and not fixed: " + listed(Summary.Flaky, 10));
  return NoFix;
}

} // namespace repair
