#include "Outcome.h"

#include "lsp/LatestReport.h"
#include "report/Apply.h"
#include "report/Json.h"
#include "report/Outputs.h"

namespace repair {

Expected<ExitStatus> finishRepair(const Invocation &Call, const Report &Summary,
                                  const SourceFiles &Sources) {
  const Options &Opts = Call.Opts;
  TRY(writeOutputs(Summary, Sources, Opts, llvm::outs()));
  llvm::outs().flush();
  if (Error Unsaved = saveLatestReport(Opts, Sources.root(),
                                       TRY(reportJson(Summary, Sources))))
    Call.Status.detail(toString(std::move(Unsaved)));

  if (Summary.Result != Status::Fixed)
    return Summary.Result == Status::Passing ? Done : NoFix;
  if (!Opts.ApplyFix)
    return FixOffered;
  TRY(applyToSources(chosenPatch(Summary), Sources));
  Call.Status.note("applied the first fix");
  return Done;
}

} // namespace repair
