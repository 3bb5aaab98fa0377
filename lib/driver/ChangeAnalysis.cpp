#include "driver/ChangeAnalysis.h"

#include "change/Suspects.h"
#include "change/Trials.h"
#include "change/donors/Reverts.h"
#include "driver/BaseOracle.h"
#include "driver/ProjectSpace.h"
#include "project/database/Flags.h"
#include "sandbox/FileTree.h"
#include "search/Strategy.h"
#include "support/Files.h"
#include "llvm/Support/Regex.h"

namespace repair {

using change::Blame;
using change::IntentEvidence;

static std::vector<std::string> codeUnderTest(const RepairSession &Session) {
  std::set<std::string> Files;
  for (const Unit &Compiled : Session.Space->project().Units)
    Files.insert(Compiled.Reads.begin(), Compiled.Reads.end());
  std::erase_if(Files, [&](StringRef File) {
    return Session.Roles->roleOf(File) > FileRole::Excluded;
  });
  return {Files.begin(), Files.end()};
}

/// The tracked files, other than sources, that may hold what tests expect.
static std::vector<std::string> testDataOf(const RepairSession &Session) {
  static const llvm::Regex OfTests(
      "test|spec|expect|golden|snapshot|baseline|fixture|regress|case|approved|"
      "\\.(out|ref|ok)$",
      llvm::Regex::IgnoreCase);
  constexpr uint64_t MostOfOne = 4U << 20;
  uint64_t BytesLeft = 64U << 20;
  const std::string &Root = Session.Sources->root();
  std::vector<std::string> Files =
      llvm::expectedToOptional(Git(Root, Session.Opts.Env).trackedFiles())
          .value_or(std::vector<std::string>());
  llvm::erase_if(Files, [&](const std::string &File) {
    const std::string Path = joinPath(Root, File);
    if (languageOf(File) != Language::Other ||
        !(OfTests.match(File) || (!Session.Opts.Cases.empty() &&
                                  relativePath(Session.Opts.Cases, Path))))
      return true;
    const std::optional<Stamp> Now = stampOfEntry(Path);
    if (!Now || !Now->isFile() ||
        uint64_t(Now->Size) > std::min(MostOfOne, BytesLeft))
      return true;
    BytesLeft -= Now->Size;
    return false;
  });
  return Files;
}

ChangeAnalysis::ChangeAnalysis(const RepairSession &Session,
                               const Coverage *Covered, TestGoal Whole,
                               unsigned RunCost)
    : Session(Session), Fast(Session.fastValidator(Covered)),
      With{Session.testbed(), *Session.Roles,   *Fast,
           Covered,           std::move(Whole), RunCost} {}

/// The nearest base at which a failing test passes, or else the furthest.
Error ChangeAnalysis::findBlame(const Patch &Edits, const Deadline &Until) {
  const Git Repository(Session.Sources->root(), Session.Opts.Env);
  const change::Bases Found =
      change::findBases(Repository, Session.Opts.Since, Session.Opts.Env);
  const std::vector<std::string> Code = codeUnderTest(Session);
  for (const change::BaseCommit &Base : Found.Commits) {
    if ((Known && Known->isGuilty()) || Until.expired())
      break;
    auto Tree =
        change::readChange(Repository, Base, Code, *Session.Sources, Edits);
    if (!Tree)
      Session.Status.note(format("the change since {0} is left out: {1}",
                                 Base.Name, toString(Tree.takeError())));
    else if (!Tree->Code.parts().empty())
      Known = TRY(change::blame(With, std::move(*Tree), Until));
  }
  if (!Found.Advice.empty() && !(Known && Known->isGuilty()))
    Session.Status.note(Found.Advice);
  return Error::success();
}

Error ChangeAnalysis::findUpdates(const Deadline &Until) {
  if (!Updated && !Fatal)
    Updated =
        TRY(change::updateTests(With, *Known, change::replacedValues(*Known),
                                testDataOf(Session), Until));
  return Error::success();
}

/// The evidence is strong only if it accounts for every blamed test.
Error ChangeAnalysis::weighIntent(const Deadline &Until) {
  for (const TestId Id : Known->Tests)
    if (!Fatal && !change::mayBeOutdated(With, Id, Session.Before.Results[Id]))
      Fatal = Id;
  if (Known->isGuilty() && !Fatal && change::mayShowIntent(*Known)) {
    TRY(findUpdates(Until));
    bool ExplainsAll = true;
    for (const TestId Id : Known->Tests) {
      IntentEvidence Own =
          change::evidenceOfIntent(With, *Known, Updated->Seen[Id]);
      ExplainsAll &=
          Own.Weight == IntentEvidence::Strong &&
          llvm::any_of(Updated->Updates, [&](const TestUpdate &Update) {
            return llvm::is_contained(Update.Tests,
                                      Session.Tests->tests()[Id].Name);
          });
      if (Own.Weight > Meant.Weight)
        Meant = std::move(Own);
    }
    if (!ExplainsAll)
      Meant.Weight = std::min(Meant.Weight, IntentEvidence::Weak);
  }
  Judging.emplace(With, *Known, Meant, Fatal.has_value());
  return Error::success();
}

std::string ChangeAnalysis::describeInnocence() const {
  const change::TreeChange &Tree = Known->Tree;
  const std::string Test =
      "'" + Session.namesOf(With.Whole.Failing).front() + "'";
  if (Known->Found == Blame::Unknown)
    return format("{0} cannot be built with the sources of {1}, so the changed "
                  "lines are only the prime suspects",
                  Test, Tree.Base.Name);
  if (Known->Found == Blame::NewTest)
    return format(
        "the change has added or edited what fails in {0}, so that has "
        "no base; the changed lines are the prime suspects",
        Test);
  if (!Tree.Fixed.empty())
    return format(
        "the changed sources are not to blame: {0} fails with those of "
        "{1} too; the change to {2} was not taken back",
        Test, Tree.Base.Name, Tree.Fixed.front());
  return format("the change is not to blame: {0} fails at {1} too", Test,
                Tree.Base.Name);
}

void ChangeAnalysis::describe(Report &Summary, bool HasRepair) const {
  Diagnosis &Said = *Summary.Diagnosed;
  Said.Base = Known->Tree.Base.Commit;
  if (!Known->isGuilty()) {
    Said.Summary = describeInnocence();
    return;
  }
  Said.Culprits = change::culpritLines(With, *Known);
  Said.Revert = Known->Revert;
  const std::string Change = "the change since " + Known->Tree.Base.Name;
  if (Fatal || HasRepair) {
    Said.Why = Cause::Regression;
    Said.Summary = format(
        "{0} has a slip: {1}", Change,
        HasRepair
            ? "a fix keeps the rest of it"
            : format("'{0}' {1} with it", Session.namesOf(*Fatal).front(),
                     Session.Before.Results[*Fatal].Result == Outcome::TimedOut
                         ? "hangs"
                         : "crashes or draws a report"));
  } else if (Meant.Weight >= IntentEvidence::Weak) {
    Said.Why = Cause::IntendedChange;
    Said.Summary = format("{0} looks intended, and the test outdated: {1}",
                          Change, Meant.Reason);
  } else {
    Said.Why = Cause::Change;
    Said.Summary =
        format("{0} makes '{1}' fail; nothing tells whether that is a "
               "slip or intended",
               Change, Session.namesOf(Known->Tests).front());
  }
  if (const size_t Others = With.Whole.Failing.size() - Known->Tests.size())
    Said.Summary += format("; {0} more {1} without it too", Others,
                           Others == 1 ? "test fails" : "tests fail");
  Summary.TestUpdates.clear();
  if (Updated && Said.Why != Cause::Regression)
    Summary.TestUpdates = Updated->Updates;
}

Expected<std::unique_ptr<ChangeAnalysis>>
ChangeAnalysis::start(const RepairSession &Session, ProjectSpace &Space,
                      const Deadline &Until, Report &Summary) {
  if (Session.Before.Failing.empty() || !Summary.Diagnosed ||
      Summary.Diagnosed->Why == Cause::Environment)
    return nullptr;
  // Whatever this takes, the search has to have its turn.
  const Deadline Share = Until.share(0.5);
  auto Analysis = std::make_unique<ChangeAnalysis>(
      Session, Space.coverage(), Space.goal(),
      Space.runCost(Space.goal().Failing.front()));
  TRY(Analysis->findBlame({}, Share));
  if (!Analysis->Known)
    return nullptr;
  TRY(Analysis->weighIntent(Share));
  Analysis->describe(Summary, /*HasRepair=*/false);
  Space.suspectChange(Analysis->Known, Summary.Diagnosed->Culprits);
  Space.weighByChange(Summary.Suspects);
  return Analysis;
}

Expected<std::unique_ptr<ChangeAnalysis>>
ChangeAnalysis::start(const RepairSession &Session, const Coverage *Covered,
                      const Patch &Edits, const Deadline &Until) {
  auto Analysis =
      std::make_unique<ChangeAnalysis>(Session, Covered, Session.wholeSuite());
  TRY(Analysis->findBlame(Edits, Until));
  if (!Analysis->Known)
    return nullptr;
  TRY(Analysis->weighIntent(Until));
  return Analysis;
}

Expected<bool> ChangeAnalysis::isUndoneBy(const Patch &Change,
                                          const Deadline &Until) {
  if (!Known->isGuilty())
    return false;
  CandidateRecord Record{{.Change = Change}, 1, {Verdict::Passes}};
  TRY(Judging->judge({&Record}, Until));
  return Record.Base.Intended == Intent::Undone;
}

FileTexts ChangeAnalysis::passingBase() const {
  return Known->isGuilty() ? change::overlaid(Known->oldCode(), Known->OldTests)
                           : FileTexts();
}

bool ChangeAnalysis::isWorthASearch() const {
  return Meant.Weight != IntentEvidence::Strong || Session.Opts.Exhaustive ||
         Known->Tests.size() < With.Whole.Failing.size();
}

Error ChangeAnalysis::attach(CandidateStore &Store, ProjectSpace &Space,
                             const Deadline &Until) {
  Store.judgeIntentWith(std::bind_front(&change::Judge::judge, &*Judging));
  if (!Known->isGuilty() || Known->Revert.empty() || Session.Opts.Shard != 1 ||
      Session.Opts.DryRun || !Session.Opts.At.empty() ||
      !llvm::is_contained(Space.request().Patterns, change::RevertPattern))
    return Error::success();
  Candidate Revert = change::culpritRevert(*Known);
  if (!Space.mayEdit(Revert))
    return Error::success();
  constexpr double Suspicion = 0.5;
  constexpr unsigned Budget = 16;
  TestGoal Goal = Store.whole();
  CandidateRecord &Record = Store.add(std::move(Revert), Suspicion);
  if (stopsEarly(Session.Opts))
    Store.skipWhere([this, &Record](CandidateRecord &Other) {
      if (!Judging->undoesByText(Other))
        return false;
      Other.Base.Intended = Intent::Undone;
      return Record.Validation.Result == Verdict::Passes &&
             Other.priorScore() < Record.priorScore();
    });
  // The search for the culprit has run these tests, and confirmation will.
  if (!Known->Witnessed && Known->OldTests.empty() &&
      Known->Tests.size() == Goal.Failing.size()) {
    Record.Validation = {Verdict::Passes, Goal.Failing};
    return Judging->judge({&Record}, Until);
  }
  Goal.Budget = Budget;
  Goal.EveryTest = Known->Tests.size() < Goal.Failing.size();
  return Store.screen({&Record}, Goal, Until);
}

Error ChangeAnalysis::consultBase(CandidateStore &Store,
                                  const Deadline &Until) const {
  constexpr size_t MostCompared = 4;
  constexpr double FarBehind = 8;
  std::vector<EquivalenceClass> Ranked =
      rankSurvivors(Store.with(Verdict::Passes));
  const double Best = Ranked.empty() ? 0 : weightOf(Ranked.front().best());
  Ranked.resize(std::min(Ranked.size(), MostCompared));
  llvm::erase_if(Ranked, [&](const EquivalenceClass &Group) {
    return !Group.best().Base.keepsIntent() ||
           weightOf(Group.best()) * FarBehind < Best;
  });
  return Ranked.empty() ? Error::success()
                        : compareWithBase(With, *Known, Ranked, Until);
}

bool ChangeAnalysis::isRepairedIn(const CandidateStore &Store) const {
  return llvm::any_of(Store.all(), [&](const CandidateRecord &Record) {
    // An intended rewrite can often be bent until the old tests pass, so a fix
    // that only likely keeps the intent is no evidence of a slip.
    return Record.Confirmed && Record.Validation.survives() &&
           Record.Base.Intended == Intent::Kept &&
           llvm::all_of(Known->Tests, [&](TestId Id) {
             return llvm::is_contained(Record.Validation.Fixed, Id);
           });
  });
}

Error ChangeAnalysis::conclude(bool HasRepair, Report &Summary,
                               const Deadline &Until) {
  if (Known->isGuilty() && !HasRepair)
    TRY(findUpdates(Until));
  describe(Summary, HasRepair);
  return Error::success();
}

} // namespace repair
