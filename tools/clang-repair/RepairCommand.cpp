// `clang-repair`: find, confirm and show fixes.

#include "Outcome.h"
#include "PatternList.h"
#include "core/Status.h"
#include "driver/Repair.h"
#include "report/Disclosure.h"
#include "report/Outputs.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "support/TimeTrace.h"

namespace repair {

static Expected<ExitStatus> finishDryRun(const Invocation &Call,
                                         const RepairResult &Result) {
  Report Summary = fitToShow(Result.Summary, *Result.Sources);
  settleStatus(Summary);
  const bool ReportTakesStdout = Call.Opts.ReportFile == "-";
  if (Summary.Result != Status::Error)
    printCandidates(Result.Untried, *Result.Sources,
                    ReportTakesStdout ? llvm::errs() : llvm::outs());
  llvm::outs().flush();
  Call.Reported = true;
  // The terminal view would say that none of them is a fix.
  TRY(writeOutputs(Summary, *Result.Sources, Call.Opts,
                   ReportTakesStdout ? llvm::outs() : llvm::nulls()));
  Call.Status.note(
      format("{0}; none was run", counted(Result.Untried.size(), "candidate")));
  if (const StringRef Why = explanationOf(Summary); !Why.empty())
    Call.Status.note(Why);
  return Summary.Result == Status::Passing ? Done : NoFix;
}

static Expected<ExitStatus> repairCommand(const Invocation &Call) {
  const Options &Opts = Call.Opts;
  if (Opts.ListPatterns) {
    TRY(printPatterns(Opts));
    return Done;
  }
  TRY(checkOutputs(Opts));
  TimeTrace Traced(Call.Status);
  const RepairResult Result = TRY(runRepair(Opts, Call.Until, Traced));
  if (Call.Until.cancelled())
    return CannotRun;
  Traced.phase("", 0);
  if (Opts.TimeTrace == "-")
    llvm::outs() << Traced.json();
  else if (!Opts.TimeTrace.empty())
    TRY(writeFile(Opts.TimeTrace, Traced.json()));
  return Opts.DryRun ? finishDryRun(Call, Result)
                     : finishRepair(Call, Result.Summary, *Result.Sources);
}

static const Subcommand RepairEntry("", repairCommand);

} // namespace repair
