#include "driver/Diagnose.h"

#include "diagnose/Failures.h"
#include "driver/ChangeAnalysis.h"
#include "driver/ProjectSpace.h"

namespace repair {

void arrangeForReader(Report &Summary, const ProjectSpace &Space) {
  const std::shared_ptr<const Evidence> Seen = Space.evidence();
  if (!Seen || !Summary.Diagnosed)
    return;
  Summary.Suspects = Seen->spreadOut(std::move(Summary.Suspects));
  Summary.Diagnosed->Flow = Seen->flowFrom(Summary.Suspects);
}

void showDiagnosis(RepairResult Result, const ProjectSpace &Space,
                   const RepairObserver &Observe) {
  if (!Observe)
    return;
  arrangeForReader(Result.Summary, Space);
  Observe(Result);
}

void diagnoseFromTraces(const RepairSession &Session, const ProjectSpace &Space,
                        RepairResult &Result, const RepairObserver &Observe) {
  Report &Summary = Result.Summary;
  Summary.Suspects = Space.suspects(Session.Before.Failing);
  const std::shared_ptr<const Evidence> Seen = Space.evidence();
  for (const TestId Id : Session.Before.Failing)
    for (TestFailure &Failed : Summary.Failures)
      if (Seen && Failed.Test == Session.Tests->tests()[Id].Name) {
        addTracedStack(Failed, Seen->stackOf(Id));
        if (const Location Check = Seen->namedCheckOf(Id);
            Failed.Kind == FailureKind::Exit && Check.Line) {
          Failed.Kind = FailureKind::Check;
          Failed.Where = Check;
        }
        // A framework that catches an exception leaves no stack.
        if (Failed.Kind == FailureKind::Exception && Failed.Frames.empty())
          Failed.Frames = Seen->throwOf(Id);
      }
  showDiagnosis(Result, Space, Observe);
}

Error diagnose(RepairSession &Session, const Deadline &Until,
               RepairResult &Result, const RepairObserver &Observe,
               std::shared_ptr<const Evidence> *Traces) {
  const auto Space = TRY(ProjectSpace::create(
      Session, {}, {}, Until, [&](const ProjectSpace &Traced) {
        diagnoseFromTraces(Session, Traced, Result, Observe);
      }));
  if (const auto Change =
          TRY(ChangeAnalysis::start(Session, *Space, Until, Result.Summary))) {
    showDiagnosis(Result, *Space, Observe);
    TRY(Change->conclude(/*HasRepair=*/false, Result.Summary, Until));
  }
  arrangeForReader(Result.Summary, *Space);
  if (Traces)
    *Traces = Space->evidence();
  return Error::success();
}

} // namespace repair
