#include "driver/DeferredTests.h"

#include "core/Status.h"
#include "driver/TestResults.h"

namespace repair {

Deadline leavingTimeForDeferred(const RepairSession &Session,
                                const Deadline &Until) {
  const Seconds Once =
      Session.Tests->timeToReach(Extent::Whole).value_or(Seconds(0));
  return Until.keeping(3 * Once, 0.25, 0.5);
}

namespace {

class DeferredRun {
public:
  DeferredRun(RepairSession &Session, Report &Summary, const Deadline &Until)
      : Session(Session), Summary(Summary), Until(Until),
        Earlier(resultOfTests(Session).Summary) {}

  Expected<AfterDeferred> run() {
    TRY(Session.widen(Extent::Trusting, Until));
    if (!stillFail())
      return searchAgain(Extent::Whole);
    if (Summary.Fixes.empty())
      return AfterDeferred::Settled;
    const Verdict Best = TRY(judge(Summary.Fixes.front()));
    if (!upholds(Best, Summary.Fixes.front())) {
      TRY(checkNewHangs(Best));
      Session.Tests->noteRefuting(Best.Broken);
      return searchAgain(Best.Broken.empty() ? Extent::Whole
                                             : Extent::Trusting);
    }
    std::vector<Fix> Kept{withMends(Summary.Fixes.front(), Best)};
    for (const Fix &Other : llvm::drop_begin(Summary.Fixes)) {
      Expected<Verdict> Judged = judge(Other);
      if (Judged.errorIsA<OutOfTime>()) {
        llvm::consumeError(Judged.takeError());
        Summary.TimedOut = true;
        break;
      }
      if (const Verdict Next = TRY(std::move(Judged)); upholds(Next, Other))
        Kept.push_back(withMends(Other, Next));
    }
    TRY(Session.Sources->checkUnchanged());
    TRY(Session.Space->checkUnchanged());
    Summary.Fixes = std::move(Kept);
    updateTestResults(Summary, Earlier, Session);
    return AfterDeferred::Settled;
  }

private:
  /// A test that was taken to pass may be what fails with the fix.
  Expected<AfterDeferred> searchAgain(Extent With) {
    // No test may be due, and yet the baseline has to name those that refute.
    Session.IsOutdated = true;
    TRY(Session.widen(With, Until));
    return AfterDeferred::SearchAgain;
  }

  bool stillFail() const {
    const std::vector<std::string> Now =
        Session.namesOf(Session.Before.Failing);
    return Session.Before.Refused.empty() &&
           llvm::all_of(Earlier.Failing, [&](const std::string &Name) {
             return llvm::is_contained(Now, Name);
           });
  }

  Expected<Verdict> judge(const Fix &Found) const {
    Seconds Needed{0};
    for (const TestId Id : Session.Before.Passing)
      Needed += Session.Before.Results[Id].Wall;
    if (Needed > Until.remaining())
      return outOfTime("they need about {0:f0} s; raise --time-limit, or leave "
                       "them out with --exclude-tests",
                       Needed.count());
    TestGoal Goal = Session.wholeSuite();
    Goal.EveryTest = Goal.Patient = true;
    Session.Status.phase("confirming with the slow tests", 1);
    Verdict Judged =
        TRY(Session.plainValidator()->judge(Found.Change, Goal, Until)).front();
    if (Judged.Result == Verdict::Untried)
      return outOfTime(
          "the time ran out; raise --time-limit, or leave them out "
          "with --exclude-tests");
    return Judged;
  }

  static bool upholds(const Verdict &Judged, const Fix &Found) {
    return Judged.Result ==
           (Found.Complete ? Verdict::Passes : Verdict::Partial);
  }

  Fix withMends(Fix Found, const Verdict &Judged) const {
    Found.Mends = Session.namesOf(Judged.Fixed);
    return Found;
  }

  /// A deferred test that ends neither with the fix nor without it may only be
  /// slower than our patience, so it is not called a failure.
  Error checkNewHangs(const Verdict &Best) const {
    if (Best.Result != Verdict::Partial ||
        Session.Opts.TestTimeout > Seconds(0))
      return Error::success();
    std::vector<TestId> Unmended = Session.Before.Failing;
    llvm::erase_if(Unmended, [&](TestId Id) {
      return llvm::is_contained(Best.Fixed, Id);
    });
    if (!llvm::all_of(Unmended, [&](TestId Id) {
          return Session.Before.Results[Id].Result == Outcome::TimedOut;
        }))
      return Error::success();
    return outOfTime("'{0}' did not end within {1:f0} s; give --test-timeout, "
                     "or leave it out with --exclude-tests",
                     Session.Tests->tests()[Unmended.front()].Name,
                     Session.Before.Results[Unmended.front()].Wall.count());
  }

  RepairSession &Session;
  Report &Summary;
  const Deadline &Until;
  const Report Earlier;
};

} // namespace

Expected<AfterDeferred> settleDeferred(RepairSession &Session, Report &Summary,
                                       const Deadline &Until) {
  if (Summary.Fixes.empty() && !Session.Before.MayNeedDeferred)
    return AfterDeferred::Settled;
  Expected<AfterDeferred> Next = DeferredRun(Session, Summary, Until).run();
  if (Next || (!Next.errorIsA<OutOfTime>() && !Until.expired()))
    return Next;
  const std::string Why = toString(Next.takeError());
  if (!Summary.Fixes.empty()) {
    const Location &Where = Summary.Fixes.front().Where;
    Summary.Skipped.insert(
        Summary.Skipped.begin(),
        format("an edit at {0}:{1} passes the tests that were run, but the "
               "others could not confirm it{2}",
               Where.File, Where.Line, Until.cancelled() ? "" : ": " + Why));
    Summary.TimedOut = true;
  }
  Summary.Fixes.clear();
  settleStatus(Summary);
  return AfterDeferred::Settled;
}

} // namespace repair
