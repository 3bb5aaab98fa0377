#include "localize/Localize.h"
#include "localize/coverage/LineCoverage.h"
#include "localize/coverage/TracePlan.h"
#include "localize/signals/Scoring.h"
#include "localize/signals/Sightings.h"
#include "localize/signals/Untraced.h"
#include "localize/values/Narration.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// New lines all count as the line where their edit starts.
Expected<FileTexts> applyKeepingLines(Patch Change,
                                      const SourceFiles &Sources) {
  for (Edit &Replacement : Change) {
    const Lines &Index = TRY(Sources.get(Replacement.File))->Index;
    const unsigned First = Index.lineOf(Replacement.Offset),
                   Last = Index.lineOf(Replacement.end());
    if (First != Last || StringRef(Replacement.Text).contains('\n'))
      Replacement.Text = llvm::join(llvm::split(Replacement.Text, '\n'),
                                    format("\n#line {0}\n", First)) +
                         format("\n#line {0}\n", Last);
  }
  return applyPatch(Change, Sources);
}

class TracedEvidence : public Evidence {
public:
  TracedEvidence(const LocalizeInput &In, Observations Observed,
                 const Deadline &Until)
      : Seen(std::move(Observed)), Code(Seen.Files, In.Sources),
        Covered(makeCoverage(Seen, In.Space.project(), In.Tests.tests())) {
    // Each stands for all the code of its programs, so a few are enough.
    constexpr size_t MaxAssumed = 4;
    for (const FailingRun &Run : Seen.Failing) {
      if (Until.expired())
        break;
      if (!Run.Ran.Steps.empty())
        Timelines.push_back({&Run, timelineOf(Run, Code)});
      if (!Run.showsEditableCode(Seen.Files) && Assumed.size() < MaxAssumed)
        Assumed.push_back(
            {&Run,
             assumedTimeline(Run, In.Before.Results[Run.Id].Output,
                             filesLinkedInto(Run.Id, In), Code),
             /*Assumed=*/true});
    }
  }

  const Coverage &coverage() const override { return *Covered; }

  uint64_t workOf(TestId Id) const override {
    for (const FailingRun &Run : Seen.Failing)
      if (Run.Id == Id && !Run.Hangs && !Run.Ran.Steps.empty())
        return std::max(Run.Ran.work(), Run.WholeWork);
    return UINT64_MAX;
  }

  std::vector<Location> failedChecks() const override {
    constexpr size_t Few = 4;
    std::vector<Location> Checks;
    for (const FailingTimeline *Failed : timelinesOf({})) {
      const auto &[Run, Events, IsAssumed] = *Failed;
      if (Checks.size() == Few || Run->PrintsAnswer)
        break;
      if (const LineId Line = Events.Failures.front().Check; Line.Line)
        Checks.push_back({Seen.Files.Names[Line.File], Line.Line});
    }
    return Checks;
  }

  Location namedCheckOf(TestId Id) const override {
    for (const FailingTimeline &Failed : Timelines)
      if (const Failure &First = Failed.Events.Failures.front();
          Failed.Run->Id == Id && First.NamesCheck)
        return {Seen.Files.Names[First.Check.File], First.Check.Line};
    return {};
  }

  std::vector<Location> stackOf(TestId Id) const override {
    std::vector<Location> Frames;
    for (const FailingRun &Run : Seen.Failing)
      if (Run.Id == Id && Run.Ran.Stops.size() == 1)
        for (const LineId Frame : Run.Ran.Stops.front().Stack)
          Frames.push_back({Seen.Files.Names[Frame.File], Frame.Line});
    return Frames;
  }

  std::vector<Suspect> suspects(ArrayRef<TestId> Failing,
                                ArrayRef<Location> Findings) const override {
    return rank(timelinesOf(Failing), Findings);
  }

  std::vector<Suspect> spreadOut(std::vector<Suspect> Suspects) const override {
    return repair::spreadOut(std::move(Suspects), Code);
  }

  std::vector<Location> throwOf(TestId Id) const override {
    std::vector<Location> Frames;
    for (const FailingRun &Run : Seen.Failing)
      if (Run.Id == Id && Run.Values)
        for (const LineId Frame : Run.Values->stackOfThrow(Code))
          Frames.push_back({Seen.Files.Names[Frame.File], Frame.Line});
    return Frames;
  }

  std::vector<FlowStep> flowFrom(ArrayRef<Suspect> Suspects) const override {
    constexpr size_t Shown = 5;
    for (const Suspect &Suspected : Suspects.take_front(Shown))
      if (const std::optional<unsigned> File =
              Seen.Files.find(Suspected.Where.File))
        if (const auto Best = sightingAt({*File, Suspected.Where.Line}, {},
                                         timelinesOf({}), Code))
          return Narrator(*Best->Flow, Code).wayFrom(Best->Id);
    return {};
  }

  /// The passing tests still pass, so their traces are taken to hold.
  Expected<std::vector<Suspect>>
  suspectsWith(const LocalizeInput &In, const Patch &Base, TestId Id,
               ArrayRef<Location> Findings,
               const Deadline &Until) const override {
    const Baseline Now{In.Before.Results, {Id}};
    Progress Quiet;
    const Observations Anew =
        TRY(observe({In.Space, In.Tests, Now, In.Roles, In.Sources, In.Syntax,
                     In.Opts, TRY(applyKeepingLines(Base, In.Sources))},
                    Until, Quiet));
    if (Anew.Failing.empty() || Until.expired() ||
        !Anew.Failing.front().showsEditableCode(Seen.Files))
      return std::vector<Suspect>();
    const FailingTimeline Events{&Anew.Failing.front(),
                                 timelineOf(Anew.Failing.front(), Code)};
    return rank({&Events}, Findings);
  }

private:
  std::vector<Suspect> rank(std::vector<const FailingTimeline *> Failing,
                            ArrayRef<Location> Findings) const {
    SignalInput In{
        .Code = Code, .Failing = std::move(Failing), .Passing = Seen.Passing};
    for (const Location &Found : Findings)
      if (std::optional<unsigned> File = Seen.Files.find(Found.File))
        In.Flagged.push_back({*File, Found.Line});
    return rankSuspects(gatherSignals(In), In);
  }

  std::vector<unsigned> filesLinkedInto(TestId Id,
                                        const LocalizeInput &In) const {
    const Project &Proj = In.Space.project();
    std::vector<unsigned> Files;
    for (size_t Unit : unitsRunBy(In.Tests.tests()[Id], Proj))
      if (llvm::binary_search(Seen.Units, Unit))
        for (const std::string &Name : Proj.Units[Unit].Reads)
          if (const std::optional<unsigned> File = Seen.Files.find(Name))
            Files.push_back(*File);
    sortUnique(Files);
    return Files;
  }

  /// Their traces if any shows the code under test, else what is assumed of
  /// them. Of very many failing tests only some are traced; if none of these
  /// is, the others stand in for them.
  std::vector<const FailingTimeline *>
  timelinesOf(ArrayRef<TestId> Failing) const {
    const auto Among = [&](ArrayRef<FailingTimeline> All) {
      std::vector<const FailingTimeline *> Asked;
      for (const FailingTimeline &Failed : All)
        if (Failing.empty() || llvm::is_contained(Failing, Failed.Run->Id))
          Asked.push_back(&Failed);
      return Asked;
    };
    std::vector<const FailingTimeline *> Asked = Among(Timelines);
    if (llvm::none_of(Asked, [&](const FailingTimeline *Failed) {
          return Failed->Run->showsEditableCode(Seen.Files);
        }))
      Asked = Among(Assumed);
    return Asked.empty() && !Failing.empty() ? timelinesOf({}) : Asked;
  }

  Observations Seen;
  SourceOutlines Code;
  std::unique_ptr<Coverage> Covered;
  std::vector<FailingTimeline> Timelines, Assumed;
};

} // namespace

Expected<std::unique_ptr<Evidence>> Evidence::collect(const LocalizeInput &In,
                                                      const Deadline &Until,
                                                      Progress &Status) {
  return std::make_unique<TracedEvidence>(In, TRY(observe(In, Until, Status)),
                                          Until);
}

} // namespace repair
