// `clang-repair localize`: show the suspicious lines.

#include "Subcommand.h"
#include "core/Status.h"
#include "driver/Repair.h"
#include "report/Disclosure.h"
#include "report/Outputs.h"

namespace repair {

static Expected<ExitStatus> localizeCommand(const Invocation &Call) {
  TRY(checkOutputs(Call.Opts));
  const RepairResult Result =
      TRY(runLocalize(Call.Opts, Call.Until, Call.Status));
  if (Call.Until.cancelled())
    return CannotRun;
  Call.Status.phase("", 0);
  Report Summary = fitToShow(Result.Summary, *Result.Sources);
  settleStatus(Summary);
  Call.Reported = true;
  TRY(writeOutputs(Summary, *Result.Sources, Call.Opts, llvm::outs(),
                   ReportKind::Suspects));
  // Where no test fails in every run, there was nothing to localize.
  return Summary.Failing.empty() && Summary.Result != Status::Passing ? NoFix
                                                                      : Done;
}

static const Subcommand LocalizeEntry("localize", localizeCommand);

} // namespace repair
