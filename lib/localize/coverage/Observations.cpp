#include "localize/coverage/Observations.h"
#include "core/Counter.h"
#include "localize/FindTestSlice.h"
#include "localize/coverage/Instrument.h"
#include "localize/coverage/Recorder.h"
#include "localize/coverage/TracePlan.h"
#include "support/Parallel.h"

namespace repair {
namespace {

Counter NumProcessSlices("slice.of-a-process");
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
/// Passing tests that sleep or run other code get this share of the time left.
constexpr double PassingTimeShare = 0.2;

bool isHang(Outcome Result) {
  return Result == Outcome::TimedOut || Result == Outcome::OutOfMemory ||
         Result == Outcome::TooMuchOutput;
}

FailingRun describeFailing(TestId Id, const LocalizeInput &In,
                           const FileTable &Files) {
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
  return Run;
}

class Observer {
public:
  Observer(const LocalizeInput &In, std::shared_ptr<const Build> Instrumented,
           Observations &Seen, Progress &Status)
      : In(In), Built(std::move(Instrumented)), Seen(Seen), Status(Status),
        Tracer(In.Tests, *Built, {In.Space.project(), Seen.Files, Seen.Units},
               Status),
        Boxes(In.Opts.Jobs) {}

  Error traceFailing(const Deadline &Until) {
    const size_t Hangs = llvm::count_if(
        Seen.Failing, [](const FailingRun &Run) { return Run.Hangs; });
    std::vector<RecordRequest> Requests;
    for (const FailingRun &Run : Seen.Failing)
      Requests.push_back(
          {.Group = {Run.Id},
           .InDetail = true,
           .StallLimit =
               Run.Hangs ? std::max(MinStallBlocks, StallBlocks / Hangs) : 0});
    std::vector<Trace> Traces = TRY(recordAll(Requests, Until));
    for (auto [Run, Ran] : llvm::zip(Seen.Failing, Traces))
      Run.Ran = std::move(Ran);
    if (In.Patched.empty())
      return findSlices(Until);
    for (FailingRun &Run : Seen.Failing)
      Run.Hangs = Run.Ran.Cut;
    return Error::success();
  }

  Error tracePassing(ArrayRef<std::vector<TestId>> Groups,
                     const Deadline &Until) {
    for (uint64_t Work = 0;
         !Groups.empty() && Work < AllPassingBlocks && !Until.expired();) {
      std::vector<RecordRequest> Wave;
      for (const std::vector<TestId> &Group : Groups.take_front(RunsInWave))
        Wave.push_back({.Group = Group, .ClockLimit = PassingRunBlocks});
      Groups = Groups.drop_front(Wave.size());
      std::vector<Trace> Traces = TRY(recordAll(Wave, Until));
      for (auto [Request, Ran] : llvm::zip(Wave, Traces)) {
        Work += Ran.work();
        Seen.Passing.push_back(Footprint::of(Ran, Request.Group));
      }
    }
    return Error::success();
  }

private:
  Expected<std::optional<Trace>>
  traceAlone(TestId Id, const TracedProcess &Given, const Deadline &Until) {
    const std::unique_ptr<Sandbox> Box = TRY(In.Space.sandbox(Built));
    const uint64_t Clean = Box->fingerprint();
    Trace Ran =
        TRY(Tracer.record(*Box, {.Group = {Id}, .Alone = &Given}, Until));
    return Box->fingerprint() == Clean ? std::optional(std::move(Ran))
                                       : std::nullopt;
  }

  Error findSlices(const Deadline &Until) {
    std::optional<SourceOutlines> Code;
    for (FailingRun &Run : Seen.Failing) {
      const Test &Case = In.Tests.tests()[Run.Id];
      if (!Until.expired() && isWorthSlicing(Case, Run)) {
        if (!Code)
          Code.emplace(Seen.Files, In.Sources);
        Run.Slice = TRY(sliceOf(Case, Run, *Code, In.Space.project(),
                                [&](const TracedProcess &Given) {
                                  return traceAlone(Run.Id, Given, Until);
                                }));
      }
      if (Run.Slice)
        ++(Run.Slice->Process ? NumProcessSlices : NumCaseSlices);
      Run.Ran.Counts = {};
      Run.Ran.Starts = {};
    }
    return Error::success();
  }

  Expected<std::vector<Trace>> recordAll(ArrayRef<RecordRequest> Requests,
                                         const Deadline &Until) {
    std::vector<Trace> Traces(Requests.size(), Trace{.Cut = true});
    TRY(parallelFor(
        Requests.size(), Boxes.size(), [&](size_t I, unsigned Worker) -> Error {
          if (Until.expired())
            return Error::success();
          if (!Boxes[Worker])
            Boxes[Worker] = TRY(In.Space.sandbox(Built));
          Traces[I] = TRY(Tracer.record(*Boxes[Worker], Requests[I], Until));
          Status.advance(1);
          return Error::success();
        }));
    for (const Trace &Ran : Traces)
      for (const BlockStep &Step : Ran.Steps)
        noteEmitters(Step);
    return Traces;
  }

  void noteEmitters(const BlockStep &Step) {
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
  std::vector<std::unique_ptr<Sandbox>> Boxes;
};

} // namespace

bool FailingRun::showsEditableCode(const FileTable &Files) const {
  return llvm::any_of(Ran.Steps, [&](const BlockStep &Step) {
    return Files.Editable[Step.Covers.back().Where.File];
  });
}

Footprint Footprint::of(const Trace &Ran, std::vector<TestId> Tests) {
  Footprint Result{.Tests = std::move(Tests), .Cut = Ran.Cut};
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
  TracePlan Plan = planTraces(In, Seen.Files);
  if (Plan.Units.empty())
    return Seen;
  Seen.Units = Plan.Units;
  for (TestId Id : Plan.Failing)
    Seen.Failing.push_back(describeFailing(Id, In, Seen.Files));

  Status.phase("building with coverage", 0);
  Status.detail(format("instrumenting {0} of {1} units", Plan.Units.size(),
                       In.Space.project().Units.size()));
  std::shared_ptr<const Build> Built = TRY(instrument(
      In.Space, Plan.Units, Plan.Programs, In.Patched, Until, Status));
  if (!Built)
    return Seen;

  Status.phase("tracing the tests", Plan.Failing.size() + Plan.Passing.size());
  Observer Watch(In, std::move(Built), Seen, Status);
  TRY(Watch.traceFailing(Until));
  const Deadline Soon = Until.within(Until.remaining() * PassingTimeShare);
  TRY(Watch.tracePassing(Plan.Passing, Soon));
  return Seen;
}

} // namespace repair
