#include "localize/coverage/Observations.h"
#include "core/Counter.h"
#include "diagnose/Failures.h"
#include "localize/FindTestSlice.h"
#include "localize/NamedCase.h"
#include "localize/coverage/Instrument.h"
#include "localize/coverage/Recorder.h"
#include "localize/coverage/TracePlan.h"
#include "localize/signals/FailureMessages.h"
#include "support/Parallel.h"

namespace repair {
namespace {

Counter NumProcessSlices("slice.of-a-process");
Counter NumStoppedTries("slice.tries-stopped");
Counter NumGroups("coverage.named-groups");
Counter NumAbridged("coverage.abridged");
Counter NumCaseSlices("slice.of-cases");

// Work is counted in basic blocks, so that its bounds fall at the same point on
// any machine. About 200 million run in a second.
constexpr uint64_t Million = 1000000;
/// A hang is stopped when it has found no new code for a share of this.
constexpr uint64_t StallBlocks = 200 * Million, MinStallBlocks = 10 * Million;
constexpr uint64_t PassingRunBlocks = 200 * Million;
constexpr uint64_t AllPassingBlocks = 2000 * Million;
/// The bound is checked between waves of this many runs, whatever `-j` is.
constexpr size_t RunsInWave = 16;
/// A long test is traced for this long after its first failure.
constexpr uint64_t BlocksAfterFailure = 100 * Million;
/// Values are followed for this many failing tests, and this far back.
constexpr size_t MostValueFlows = 4;
constexpr uint64_t LoggedBlocks = 400'000;
/// Passing tests that sleep or run other code get this share of the time left.
constexpr double PassingTimeShare = 0.2;

bool isHang(Outcome Result) {
  return Result == Outcome::TimedOut || Result == Outcome::OutOfMemory ||
         Result == Outcome::TooMuchOutput;
}

FailingRun describeFailing(TestId Id, const LocalizeInput &In,
                           const FileTable &Files, const ProjectPaths &Paths) {
  const Test &Case = In.Tests.tests()[Id];
  FailingRun Run{.Id = Id,
                 .Name = Case.Name,
                 .IsCase = Case.IsCase,
                 // With a patch it may, until the trace tells.
                 .Hangs = isHang(In.Before.Results[Id].Result) ||
                          !In.Patched.empty(),
                 .PrintsAnswer = !In.Opts.Cases.empty()};
  if (std::optional<unsigned> File = Files.find(Case.Where.File))
    Run.Where = {*File, Case.Where.Line};
  const TestFailure Told =
      readFailure(Case, In.Before.Results[Id], Paths, In.Sources);
  Run.Throws = Told.Kind == FailureKind::Exception ||
               StringRef(Told.Message).contains_insensitive("exception");
  if (const std::optional<unsigned> File = Files.find(Told.Where.File);
      File && !Files.Editable[*File] && Told.Kind == FailureKind::Check)
    Run.Check = {*File, Told.Where.Line};
  return Run;
}

/// By its time, so coarsely that it seldom varies.
uint64_t estimatedWork(const TestResult &Ran) {
  const auto Blocks =
      static_cast<uint64_t>(Ran.Cpu.count() * 200 * Million) + 1;
  return uint64_t(2) << (llvm::Log2_64(Blocks) & ~1U);
}

Error narrowToGroups(Observations &Seen, const LocalizeInput &In,
                     const Deadline &Until) {
  const SourceOutlines Code(Seen.Files, In.Sources);
  for (FailingRun &Run : Seen.Failing) {
    Run.Group = TRY(failingGroupOf(Run.Id, Run.Check, In, Code, Until));
    NumGroups += Run.Group.has_value();
  }
  return Error::success();
}

RecordRequest requestToTrace(const FailingRun &Run) {
  return {.Group = {Run.Id},
          .InDetail = true,
          .Alone = Run.Group ? &*Run.Group : nullptr};
}

/// The clock at the first mark or stop that is not before a place in the log.
uint64_t clockAt(size_t Position, const Trace &Ran) {
  for (const Trace::Stop &Stop : Ran.Stops)
    if (Stop.Position == Position)
      return Stop.Clock;
  const auto Mark =
      std::ranges::lower_bound(Ran.Marks, Position, {}, &Trace::Mark::Position);
  return Mark == Ran.Marks.end() ? Ran.Clock : Mark->Clock;
}

/// A second run that logs the events before a failure, and ends there.
RecordRequest leadUpTo(const Failure &Failed, const FailingRun &Run,
                       const FileTable &Files) {
  RecordRequest Request = requestToTrace(Run);
  Request.EventsFrom = 1;
  if (Run.Slice && Run.Slice->Process && !Run.Slice->IsOnlyProcess) {
    Request.Alone = &*Run.Slice->Process;
    return Request;
  }
  const uint64_t End = clockAt(Failed.End, Run.Ran);
  // Two long runs seldom take quite the same course, so the message tells when
  // the second is there.
  uint64_t Leeway = End / 16;
  if (Leeway > LoggedBlocks && !Failed.IsReportedLate && Failed.Stack.empty() &&
      Run.Ran.Processes == 1)
    Request.LastWords = firstFailureLine(Run.Ran.Output, Files);
  if (Request.LastWords.empty())
    Leeway = 0;
  Request.ClockLimit = End + Leeway;
  Request.EventsFrom = End > LoggedBlocks ? End - LoggedBlocks - Leeway : 1;
  return Request;
}

class Observer {
public:
  Observer(const LocalizeInput &In, std::shared_ptr<const Build> Instrumented,
           Observations &Seen, Progress &Status)
      : In(In), Built(std::move(Instrumented)), Seen(Seen), Status(Status),
        Tracer(In.Tests, *Built, {In.Space.project(), Seen.Files, Seen.Units},
               Status),
        Code(Seen.Files, In.Sources), Boxes(In.Opts.Jobs) {}

  /// A failing test is run several times in turn, so the first wave of passing
  /// ones takes the cores that the failing ones leave.
  Error trace(ArrayRef<std::vector<TestId>> Passing, const Deadline &Until) {
    llvm::MutableArrayRef<FailingRun> Failing = Seen.Failing;
    uint64_t Work = 0;
    do {
      Work += TRY(traceWave(std::exchange(Failing, {}),
                            Passing.take_front(RunsInWave), Until));
      Passing = Passing.drop_front(std::min(RunsInWave, Passing.size()));
    } while (!Passing.empty() && Work < AllPassingBlocks &&
             !timeForPassing(Until).expired());
    return Error::success();
  }

private:
  /// It starts with the first of them.
  const Deadline &timeForPassing(const Deadline &Until) {
    std::call_once(PassingStarted,
                   [&] { ForPassing = Until.share(PassingTimeShare); });
    return ForPassing;
  }

  /// Returns the work of the passing tests.
  Expected<uint64_t> traceWave(llvm::MutableArrayRef<FailingRun> Failing,
                               ArrayRef<std::vector<TestId>> Passing,
                               const Deadline &Until) {
    std::vector<RecordRequest> Requests;
    for (const FailingRun &Run : Failing)
      Requests.push_back(firstRequestFor(Run));
    std::vector<Trace> Traces(Passing.size());
    TRY(parallelFor(
        Failing.size() + Passing.size(), Boxes.size(),
        [&](size_t Index, unsigned Worker) -> Error {
          if (Index < Failing.size()) {
            Failing[Index].Ran = TRY(record(Requests[Index], Worker, Until));
            return takeIn(Failing[Index], Index < MostValueFlows, Until);
          }
          Index -= Failing.size();
          Traces[Index] = TRY(
              record({.Group = Passing[Index], .ClockLimit = PassingRunBlocks},
                     Worker, timeForPassing(Until)));
          return Error::success();
        }));
    for (const FailingRun &Run : Failing)
      noteEmitters(Run.Ran);
    uint64_t Work = 0;
    for (const auto [Group, Ran] : llvm::zip(Passing, Traces)) {
      noteEmitters(Ran);
      Work += Ran.work();
      Seen.Passing.push_back(CoveredCode::of(Ran, Group));
    }
    return Work;
  }

  RecordRequest firstRequestFor(const FailingRun &Run) const {
    RecordRequest Request = requestToTrace(Run);
    const TestResult &Plain = In.Before.Results[Run.Id];
    if (Run.Hangs) {
      const size_t Hangs =
          llvm::count_if(Seen.Failing, std::mem_fn(&FailingRun::Hangs));
      Request.StallLimit = std::max(MinStallBlocks, StallBlocks / Hangs);
    } else if (Plain.Result == Outcome::Failed && !Run.IsCase &&
               !Run.PrintsAnswer) {
      Request.LastWords = firstFailureLine(Plain.Output, Seen.Files);
      Request.AfterLastWords = BlocksAfterFailure;
    }
    return Request;
  }

  Error takeIn(FailingRun &Run, bool FollowValues, const Deadline &Until) {
    if (!In.Patched.empty())
      Run.Hangs = Run.Ran.Cut;
    NumAbridged += Run.Ran.Abridged;
    if (Run.Group || Run.Ran.Abridged)
      Run.WholeWork = estimatedWork(In.Before.Results[Run.Id]);
    if (!Until.expired() && !Run.Ran.Steps.empty())
      TRY(examine(Run, FollowValues, Until));
    Run.Ran.Counts = {};
    Run.Ran.Starts = {};
    return Error::success();
  }

  /// A runner that does not know an argument may run all that it has.
  Expected<std::optional<Trace>> traceAlone(const FailingRun &Run,
                                            const TracedProcess &Given,
                                            const Deadline &Until) {
    const std::unique_ptr<Sandbox> Box = TRY(In.Space.sandbox(Built));
    const uint64_t Clean = Box->fingerprint();
    Trace Ran = TRY(Tracer.record(*Box,
                                  {.Group = {Run.Id},
                                   .InDetail = true,
                                   .ClockLimit = 2 * Run.Ran.Clock,
                                   .Alone = &Given},
                                  Until));
    NumStoppedTries += Ran.Cut;
    Ran.WroteFiles = Box->fingerprint() != Clean;
    if (Ran.WroteFiles && !Box->digestOfWrites())
      return std::nullopt;
    return Ran;
  }

  Error examine(FailingRun &Run, bool FollowValues, const Deadline &Until) {
    const Test &Case = In.Tests.tests()[Run.Id];
    const bool Slices = In.Patched.empty() && isWorthSlicing(Case, Run);
    if (!Slices && !FollowValues)
      return Error::success();
    const Failure First = timelineOf(Run, Code).Failures.front();
    if (Slices)
      Run.Slice = TRY(sliceOf(Case, Run, First, Code, In.Space.project(),
                              [&](const TracedProcess &Given) {
                                return traceAlone(Run, Given, Until);
                              }));
    if (Run.Slice)
      ++(Run.Slice->IsOfCases ? NumCaseSlices : NumProcessSlices);
    if (!FollowValues)
      return Error::success();
    const std::unique_ptr<Sandbox> Box = TRY(In.Space.sandbox(Built));
    const Trace Again =
        TRY(Tracer.record(*Box, leadUpTo(First, Run, Seen.Files), Until));
    if (!Until.expired())
      Run.Values.emplace(replay(Again.Events, Code), First, Code);
    return Error::success();
  }

  Expected<Trace> record(const RecordRequest &Request, unsigned Worker,
                         const Deadline &Until) {
    if (Until.expired())
      return Trace{.Cut = true};
    if (!Boxes[Worker])
      Boxes[Worker] = TRY(In.Space.sandbox(Built));
    Trace Ran = TRY(Tracer.record(*Boxes[Worker], Request, Until));
    Status.advance(1);
    return Ran;
  }

  void noteEmitters(const Trace &Ran) {
    for (const BlockStep &Step : Ran.Steps)
      for (const CoverageFact &Fact : Step.Covers) {
        std::vector<size_t> &Known = Seen.Emitters[Fact.Where];
        for (size_t Index : Step.Units)
          if (!llvm::is_contained(Known, Index))
            Known.push_back(Index);
      }
  }

  const LocalizeInput &In;
  std::shared_ptr<const Build> Built;
  Observations &Seen;
  Progress &Status;
  Recorder Tracer;
  const SourceOutlines Code;
  std::vector<std::unique_ptr<Sandbox>> Boxes;
  std::once_flag PassingStarted;
  Deadline ForPassing;
};

} // namespace

bool FailingRun::showsEditableCode(const FileTable &Files) const {
  return llvm::any_of(Ran.Steps, [&](const BlockStep &Step) {
    return Files.Editable[Step.Covers.back().Where.File];
  });
}

CoveredCode CoveredCode::of(const Trace &Ran, std::vector<TestId> Tests) {
  CoveredCode Result{.Tests = std::move(Tests), .Cut = Ran.Cut || Ran.Abridged};
  bool Shared = Result.Tests.size() > 1;
  std::map<CoverageFact, uint64_t> Times;
  for (const BlockStep &Step : Ran.Steps) {
    llvm::append_range(Result.Units, Step.Units);
    for (const CoverageFact &Fact : Step.Covers)
      Times[Fact] = std::max(Times[Fact], Shared ? Step.Count : Step.Processes);
  }
  sortUnique(Result.Units);
  uint64_t Most = std::max<uint64_t>(Result.Tests.size(), Ran.Processes);
  for (auto [Fact, Count] : Times) {
    Result.Seen.push_back(Fact);
    Result.Times.push_back(std::clamp<uint64_t>(Count, 1, Most));
  }
  return Result;
}

Expected<Observations> observe(const LocalizeInput &In, const Deadline &Until,
                               Progress &Status) {
  Observations Seen{FileTable::of(In.Space.project(), In.Roles)};
  const ProjectPaths Paths = ProjectPaths::of(In.Space.project());
  for (TestId Id : evenSample(In.Before.Failing, MaxFailingTraces))
    Seen.Failing.push_back(describeFailing(Id, In, Seen.Files, Paths));
  if (In.Patched.empty())
    TRY(narrowToGroups(Seen, In, Until));
  const TracePlan Plan = TRY(planTraces(In, Seen.Files, Seen.Failing, Until));
  if (Plan.Units.empty())
    return Observations{std::move(Seen.Files)};
  Seen.Units = Plan.Units;

  Status.phase("building with coverage", 0);
  Status.detail(format("instrumenting {0} of {1} units", Plan.Units.size(),
                       In.Space.project().Units.size()));
  std::shared_ptr<const Build> Built = TRY(instrument(
      In.Space, Plan.Units, Plan.Programs, In.Patched, Until, Status));
  if (!Built)
    return Seen;

  Status.phase("tracing the tests", Seen.Failing.size() + Plan.Passing.size());
  TRY(Observer(In, std::move(Built), Seen, Status).trace(Plan.Passing, Until));
  return Seen;
}

} // namespace repair
