#include "driver/FindFixes.h"

#include "driver/Audit.h"
#include "driver/ChangeAnalysis.h"
#include "driver/Conclude.h"
#include "driver/Diagnose.h"
#include "driver/ProjectSpace.h"
#include "driver/Proposing.h"
#include "driver/Resume.h"
#include "driver/VariedCases.h"
#include "driver/VariedChecks.h"
#include "localize/coverage/TracePlan.h"
#include "rank/Grounds.h"
#include "sandbox/FileTree.h"
#include "search/Confirm.h"
#include "search/SuspectFeedback.h"
#include "search/single/SingleEdits.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

/// How many suspects a repair's report lists.
static constexpr size_t ReportedSuspects = 100;

/// What a plain build pays to link every program that has a file's code.
static double linkCost(const RepairSession &Session, StringRef File) {
  // GNU ld gets through this much in the time of one compile.
  constexpr double LinkedBytes = 6e6;
  const Project &Proj = Session.Space->project();
  const std::vector<size_t> Reading = Proj.unitsReading(File);
  double Cost = 0;
  for (const auto [Index, Linked] : llvm::enumerate(Proj.Programs))
    if (const std::vector<size_t> Units = unitsLinkedInto({Index}, Proj);
        std::ranges::find_first_of(Units, Reading) != Units.end())
      Cost += stampOf(Session.Space->baseline()->locate(Linked.Path))
                  .value_or(Stamp{})
                  .Size /
              LinkedBytes;
  return Cost;
}

/// The time to keep back for confirming one fix in the best suspects: its build
/// and the two of its audit, the suite as we and the project run it, and the
/// failing tests in the audit. It serves only a fix that is found last, so one
/// suspect in a header does not set it for all.
static Seconds confirmationTime(const RepairSession &Session,
                                ArrayRef<Suspect> Suspects) {
  constexpr Seconds PerCompile(cost::WallSeconds), Slack(2);
  const Project &Proj = Session.Space->project();
  const std::vector<size_t> Audited = unitsLinkedInto(
      Session.testbed().programsOf(Session.Before.Failing), Proj);
  double Cost = 0;
  for (const Suspect &Suspected : asProbabilities(Suspects.take_front(30)))
    for (const size_t Index : Proj.unitsReading(Suspected.Where.File))
      Cost += Suspected.Score * cost::ofCompile(Proj.Units[Index].IsCxx) *
              (llvm::is_contained(Audited, Index) ? 3 : 1);
  Seconds Tests{0};
  // Sanitizers make each process that a script starts slow.
  for (const auto [Case, Ran] :
       llvm::zip(Session.Tests->tests(), Session.Before.Results))
    if (Ran.Result <= Outcome::Crashed)
      Tests += (Ran.passed() ? 2 : Case.Direct ? 3 : 12) * Ran.Wall;
  const double Links =
      Suspects.empty() ? 0 : linkCost(Session, Suspects.front().Where.File);
  return Slack + Tests + PerCompile * (Cost + Links) / Session.Opts.Jobs;
}

static Fix fixOf(const RepairSession &Session, ArrayRef<Suspect> Suspects,
                 const EquivalenceClass &Group) {
  const CandidateRecord &Best = Group.best();
  std::vector<std::string> Notes = doubtsAbout(Best.Validation.Acts);
  llvm::append_range(Notes, Best.Notes);
  return {.Change = Best.Change,
          .Where = Best.Where,
          .Message = Best.Message,
          .Patterns = Best.Patterns,
          .Complete = Best.Validation.Result == Verdict::Passes &&
                      Session.Before.Refused.empty(),
          .Validated = true,
          .Notes = std::move(Notes),
          .Mends = Session.namesOf(Best.Validation.Fixed),
          .Score = weightOf(Best),
          .Basis = factorsOf(Best),
          .Grounds = groundsOf(Best, Suspects),
          .Alike = Group.Members.size() - 1,
          .Behaviour = Best.Validation.Behaviour
                           ? llvm::utohexstr(Best.Validation.Behaviour)
                           : "",
          .UndoesChange = Best.Base.Intended == Intent::Undone};
}

/// Its rivals are not all known yet, so it is never high.
static std::optional<Fix> provisionalFix(const RepairSession &Session,
                                         const CandidateStore &Store,
                                         CandidateRecord &Leader,
                                         Report SoFar) {
  SoFar.Fixes = {fixOf(Session, SoFar.Suspects, {{&Leader}})};
  SoFar.Counts = Store.stats();
  concludeReport(SoFar, Session.Opts);
  if (SoFar.Fixes.empty())
    return std::nullopt;
  Fix &Found = SoFar.Fixes.front();
  Found.Validated = Session.isWhole();
  Found.Sure = std::min(Found.Sure, Confidence::Medium);
  Found.Reason = "the search goes on for a likelier one";
  return Found;
}

/// An alternative that is far behind the best is shown only if its build is
/// cheap. Where each fix takes long, only a close rival is, and where it takes
/// a build of many units, none. One that may undo the change is no alternative
/// to one that does not.
static size_t fixesToShow(const RepairSession &Session,
                          const SearchSpace &Space, CandidateStore &Store) {
  constexpr unsigned CheapBuild = 2 * cost::CxxCompile,
                     WholeBuild = 12 * cost::CxxCompile, CheapRun = 4;
  const Options &Opts = Session.Opts;
  const std::vector<EquivalenceClass> Ranked =
      rankSurvivors(Store.with(Verdict::Passes));
  if (!stopsEarly(Opts))
    return Opts.MaxFixes;
  // A revert rewrites all of a statement in which a pattern edits one token.
  const auto TextOf = [&](const CandidateRecord &Record) {
    return llvm::expectedToOptional(
        applyPatch(Record.Change, *Session.Sources));
  };
  for (size_t Count = 1; Count < std::min<size_t>(Opts.MaxFixes, Ranked.size());
       ++Count) {
    const CandidateRecord &Best = Ranked.front().best(),
                          &Next = Ranked[Count].best();
    if (Space.rebuildCost(Next.Change) > WholeBuild ||
        (Next.Base.mayUndo() && TextOf(Next) == TextOf(Best)))
      return Count;
    const bool TakesLong =
        linkCost(Session, Next.Where.File) > CheapBuild ||
        Space.runCost(Store.whole().Failing.front()) > CheapRun ||
        Session.Tests->timeToReach(Extent::Whole) > Seconds(30);
    if (weightOf(Next) * (TakesLong ? 1.5 : 8) < weightOf(Best)
            ? Next.Base.mayUndo() || TakesLong ||
                  Space.rebuildCost(Next.Change) > CheapBuild
            : Next.Base.mayUndo() && (Count > 1 || !Best.Base.mayUndo()))
      return Count;
  }
  return Opts.MaxFixes;
}

/// Confirms the best complete fixes, or failing that the best partial ones.
static Expected<std::vector<Fix>> confirmedFixes(const RepairSession &Session,
                                                 CandidateStore &Store,
                                                 ArrayRef<Suspect> Suspects,
                                                 size_t Count,
                                                 const Deadline &Until) {
  auto Ranked = TRY(confirmBest(Store, Verdict::Passes, Count, Until));
  if (Ranked.empty()) {
    Ranked = TRY(confirmBest(Store, Verdict::Partial, Count, Until));
    // Running every test can show that a partial fix is complete.
    llvm::append_range(Ranked, rankSurvivors(Store.with(Verdict::Passes)));
  }
  std::vector<Fix> Fixes;
  bool HasKept = false;
  for (const EquivalenceClass &Group : Ranked) {
    const CandidateRecord &Best = Group.best();
    // The report puts what undoes the change last, whatever its weight.
    const bool IsOutranked =
        Best.Base.mayUndo() &&
        (HasKept || (Best.Base.Intended != Intent::Undone &&
                     llvm::any_of(Fixes, std::mem_fn(&Fix::UndoesChange))));
    if (!Best.Confirmed || IsOutranked)
      continue;
    HasKept |= !Best.Base.mayUndo();
    Fixes.push_back(fixOf(Session, Suspects, Group));
  }
  return Fixes;
}

/// Says what became of the candidates that passed the tests and are not shown.
static void noteWithheld(CandidateStore &Store, Report &Summary) {
  constexpr size_t MostNamed = 3;
  std::set<std::string> Named;
  for (const CandidateRecord *Rejected : Store.with(Verdict::Fails))
    if (const std::string &Harm = Rejected->Validation.Harm;
        !Harm.empty() && Named.size() < MostNamed && Named.insert(Harm).second)
      Summary.Skipped.push_back(
          format("an edit at {0}:{1} passes the tests, but with it {2}",
                 Rejected->Where.File, Rejected->Where.Line, Harm));
  if (Summary.Fixes.empty() && !Store.with(Verdict::Passes).empty())
    Summary.Skipped.emplace_back(
        "an edit passed the first tests, but there was no "
        "time to confirm it; raise --time-limit");
}

Error searchForFixes(RepairSession &Session,
                     const std::vector<std::string> &Patterns,
                     const Deadline &Until, RepairResult &Result,
                     const RepairObserver &Observe) {
  const Options &Opts = Session.Opts;
  Report &Summary = Result.Summary;
  const auto Space = TRY(ProjectSpace::create(
      Session, Patterns, TRY(registeredCandidateSources()), Until,
      [&](const ProjectSpace &Traced) {
        diagnoseFromTraces(Session, Traced, Result, Observe);
      }));
  const auto Change =
      TRY(ChangeAnalysis::start(Session, *Space, Until, Summary));
  if (Change)
    showDiagnosis(Result, *Space, Observe);

  const auto Plain = Session.plainValidator();
  const auto Fast = withVerdictCache(Session.fastValidator(Space->coverage()),
                                     Space->earlier());
  CandidateStore Store(Opts.Validate == ValidatorKind::Fast ? *Fast : *Plain,
                       *Plain, Space->goal(), Session.Status);
  const auto RuledOut = [&]() -> auto & {
    return Session.RuledOut[Space->nameOf(Store.whole().Failing.front())];
  };
  if (!Opts.DryRun)
    Store.recall(std::move(RuledOut()));
  Auditor Audits(Session, Change ? Change->passingBase() : FileTexts());
  Store.auditWith(std::bind_front(&Auditor::audit, &Audits));
  if (Opts.Jobs > 1)
    Store.prepareAuditsWith(std::bind_front(&Auditor::buildAhead, &Audits));
  Store.onNewLeader([&](CandidateRecord &Leader) {
    RepairResult SoFar = Result;
    SoFar.Leader = provisionalFix(Session, Store, Leader, Summary);
    showDiagnosis(std::move(SoFar), *Space, Observe);
  });
  if (Change)
    TRY(Change->attach(Store, *Space, Until));
  const Seconds Reserve = confirmationTime(Session, Summary.Suspects);
  SearchContext Context{Opts,
                        *Space,
                        Store,
                        Session.Status,
                        Until.keeping(Reserve, 0.125, 0.6),
                        Until,
                        Summary.Suspects};
  if (Opts.DryRun) {
    for (CandidateRecord *Record : SingleEdits(Context).everyCandidate())
      Result.Untried.push_back(*Record);
  } else {
    if (!Change || Change->isWorthASearch())
      TRY(searchWithProposer(Context, Session, Summary));
    Summary.TimedOut = Context.Until.expired();
    // What is confirmed from here on is shown with the result.
    Store.onNewLeader(nullptr);
    // One fix has to be confirmed before any time goes to ordering them.
    TRY(confirmBest(Store, Verdict::Passes, 1, Until));
    TRY(compareOnVariedInputs(Session, Store.with(Verdict::Passes),
                              Until.share(0.5)));
    TRY(compareOnVariedChecks(Session, *Space, Summary.Failures,
                              Store.with(Verdict::Passes), Until.share(0.5)));
    if (Change)
      TRY(Change->consultBase(Store, Until.share(0.5)));
    Summary.Fixes =
        TRY(confirmedFixes(Session, Store, Summary.Suspects,
                           fixesToShow(Session, *Space, Store), Until));
    noteWithheld(Store, Summary);
    if (!Session.isWhole())
      RuledOut() = Store.ruledOut();
    if (Change)
      TRY(Change->conclude(Change->isRepairedIn(Store), Summary, Until));
    TRY(Session.Sources->checkUnchanged());
    TRY(Session.Space->checkUnchanged());
  }
  rerankByVerdicts(Summary.Suspects, Store);
  arrangeForReader(Summary, *Space);
  Summary.Suspects.resize(std::min(Summary.Suspects.size(), ReportedSuspects));
  llvm::append_range(Summary.Skipped, Space->skipped());
  Summary.TimedOut |= Until.expired();
  Summary.Counts = Store.stats();
  Summary.Counts.Lines = Space->candidateSources().linesVisited();
  concludeReport(Summary, Opts);
  return Error::success();
}

} // namespace repair
