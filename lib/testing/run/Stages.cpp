// The first failure is sought by iterative deepening: the tests that failed
// when the user last ran them, then all that end within a second, within three
// and within ten, and only then the slow ones. Programs that are not built yet
// are added a few at a time. A record of the last run only gives the order and
// what can wait: every failure is one that we saw, and with none, every test
// runs.
#include "testing/run/Stages.h"

#include "testing/run/Schedule.h"
#include "vcs/Git.h"

namespace repair::suite {
namespace {

constexpr Allowance Rounds[] = {{Seconds(1), Seconds(8), true},
                                {Seconds(3), Seconds(9), true},
                                {Seconds(10), Seconds(20), true}};

/// For the tests beside the first failure.
Allowance allowanceOf(Extent Wanted) {
  return Wanted == Extent::Quick ? Allowance{Seconds(1), Seconds(3)}
                                 : Allowance{Seconds(10), Seconds(20)};
}

bool isTrusted(const TestCase &Case, Extent Wanted) {
  return Wanted == Extent::Trusting && Case.Last.confirmsPass() &&
         !Case.Refutes;
}

/// The entries that have cases still to run, each with all that it then runs.
template <class Fn>
std::vector<Batch> batchesToFinish(const TestEntries &Entries, Fn IsDue) {
  std::vector<Batch> Batches = batchesWhere(Entries, [&](const TestCase &Case) {
    return Case.InSuite && !Case.Ran && IsDue(Case);
  });
  for (Batch &Batch : Batches)
    if (const TestEntry &Entry = Entries[Batch.EntryIndex];
        !Entry.OneProcessPerCase)
      Batch.Cases = Entry.casesWhere([&](const TestCase &Case) {
        return Case.InSuite && (Case.Ran ? !Case.hangs() : IsDue(Case));
      });
  return Batches;
}

std::vector<Batch> batchesFor(Extent Wanted, const TestEntries &Entries) {
  if (Wanted <= Extent::Search)
    return batchesWithin(Entries, allowanceOf(Wanted).Patience);
  return batchesToFinish(Entries, [&](const TestCase &Case) {
    return !Case.LeftOut && !isTrusted(Case, Wanted);
  });
}

/// What was seen of the tests becomes the record of those that are found anew.
void carryOver(const TestEntries &Old, TestEntries &New) {
  std::map<std::pair<StringRef, StringRef>, const TestCase *> Seen;
  for (const TestEntry &Entry : Old)
    for (const TestCase &Case : Entry.Cases)
      if (Case.InSuite && !Entry.Unbuilt)
        Seen[{Old[*Case.Origin].Name, Case.Id}] = &Case;
  for (TestEntry &Entry : New)
    for (TestCase &Case : Entry.Cases) {
      const auto Found = Case.InSuite
                             ? Seen.find({New[*Case.Origin].Name, Case.Id})
                             : Seen.end();
      if (Found == Seen.end())
        continue;
      const TestCase &Then = *Found->second;
      Case.Last = Then.Ran && Then.passes()
                      ? LastRun{Outcome::Passed, Then.FirstRun.Wall, true}
                      : Then.Last;
      Case.Urgent = Then.Ran ? Then.fails() : Then.Urgent;
      Case.TriedWith = Then.TriedWith;
      Case.Flaky = Then.Flaky;
    }
}

class Stages : StageContext {
public:
  explicit Stages(const StageContext &Ctx) : StageContext(Ctx) { restart(); }

  Error reach(Extent Wanted) {
    const bool KnewFailure = anyFails();
    if (Wanted > Extent::Quick)
      TRY(build(Space.unbuilt()));
    if (Wanted <= Extent::Search) {
      if (!anyFails())
        TRY(findFailure());
      if (anyFails())
        TRY(runBesideFailure(Wanted));
    } else {
      if (KnewFailure)
        Runs->bePatient();
      TRY(runRest(Wanted));
    }
    return anyFails() ? Error::success() : runEverything();
  }

private:
  bool anyFails() const {
    return llvm::any_of(Entries, std::mem_fn(&TestEntry::fails));
  }

  void restart() { Runs.emplace(Entries, Runner, Space, Until, Status); }

  Error build(ArrayRef<size_t> Programs) {
    if (Programs.empty())
      return Error::success();
    Runs.reset();
    TRY(Space.bringUpToDate(Programs, Until, Status));
    TestEntries Found =
        TRY(findEntries(Space, Runner.options(), Until, Status));
    carryOver(Entries, Found);
    Entries = std::move(Found);
    restart();
    return Error::success();
  }

  const std::set<std::string> &changedFiles() {
    if (Changed)
      return *Changed;
    Changed.emplace();
    const std::string &Since = Runner.options().Since;
    if (const auto Changes = llvm::expectedToOptional(
            Git(Space.project().Root, Space.environment())
                .changesSince(Since.empty() || Since == "none" ? "HEAD"
                                                               : Since)))
      for (const std::string &File : llvm::make_first_range(*Changes))
        Changed->insert(File);
    return *Changed;
  }

  Error findFailure() {
    constexpr size_t Growth = 4;
    for (size_t Depth = 1, Count = 1;; ++Depth, Count *= Growth) {
      TRY(runUrgent());
      if (anyFails())
        return Error::success();
      if (Entries.size() > 1)
        noteChanges(Entries, Space.project(), changedFiles());
      const std::vector<size_t> Unbuilt = Space.unbuilt();
      if (Unbuilt.empty())
        return seekInAll();
      for (const Allowance &Round : ArrayRef(Rounds).take_front(Depth)) {
        TRY(Runs->runFirst(unprovenWithin(Round.Patience), Round));
        if (anyFails())
          return Error::success();
      }
      TRY(build(programsToBuild(Entries, Space.project(), Unbuilt, Count)));
    }
  }

  Error runUrgent() {
    const std::vector<Batch> Urgent = urgentBatches(Entries);
    TRY(Runs->runFirst(Urgent, {.UntilFailure = true}));
    if (!Urgent.empty() && !anyFails()) {
      const TestEntry &Entry = Entries[Urgent.front().EntryIndex];
      Status.note(
          format("'{0}' failed when it last ran, but does not fail here, so "
                 "the other tests are run",
                 Entry.nameOf(Entry.Cases[Urgent.front().Cases.front()])));
    }
    return Error::success();
  }

  /// Building more is a better bet than a test that has just passed.
  std::vector<Batch> unprovenWithin(Seconds Patience) const {
    std::vector<Batch> Batches = batchesWithin(Entries, Patience);
    llvm::erase_if(Batches, [&](const Batch &Batch) {
      return llvm::all_of(Batch.Cases, [&](unsigned Index) {
        return Entries[Batch.EntryIndex].Cases[Index].Last.confirmsPass();
      });
    });
    return Batches;
  }

  Error seekInAll() {
    for (const Allowance &Round : Rounds) {
      size_t Left = 0;
      for (const Batch &Batch : batchesWhere(Entries, &TestCase::isDeferred))
        Left += Batch.Cases.size();
      // With nothing else to try, giving up on a test would gain nothing.
      if (Left <= 1)
        break;
      TRY(Runs->runFirst(batchesWithin(Entries, Round.Patience), Round));
      if (anyFails())
        return Error::success();
    }
    return Runs->runFirst(batchesWithin(Entries, Forever),
                          {.UntilFailure = true});
  }

  /// A failure is not told while it may come from how we ran the test: in the
  /// wrong folder, without a test that writes its input, or without its runner.
  Expected<bool> isUsersFailure(CasePlace Place) {
    const TestEntry &Entry = Entries[Place.EntryIndex];
    const TestCase &Case = Entry.Cases[Place.Index];
    if (Case.Stalled || !Entry.OtherDirectories.empty())
      return false;
    if (Case.Last.confirmsFailure() || Entry.Criteria.Stdout)
      return true;
    if (mayNeedDeferred(Entries) ||
        llvm::any_of(ArrayRef(Entries).take_front(Place.EntryIndex),
                     std::mem_fn(&TestEntry::Writes)))
      return false;
    if (!Entry.Native)
      return true;
    return Runs->runnerAgrees(Place);
  }

  Expected<std::set<CasePlace>> firstFailures() {
    const Batch First = batchesWhere(Entries, &TestCase::fails).front();
    std::set<CasePlace> Sure;
    for (const unsigned Index : First.Cases)
      if (TRY(isUsersFailure({First.EntryIndex, Index})))
        Sure.insert({First.EntryIndex, Index});
    return Sure;
  }

  /// Tells of `Sure` and of the failures that the record has too, if any is
  /// new.
  void announce(const std::set<CasePlace> &Sure) {
    const size_t Before = Told.size();
    Told.insert(Sure.begin(), Sure.end());
    for (const Batch &Failing : batchesWhere(Entries, [](const TestCase &Case) {
           return Case.fails() && !Case.Stalled && Case.Last.confirmsFailure();
         }))
      for (const unsigned Index : Failing.Cases)
        Told.insert({Failing.EntryIndex, Index});
    if (Told.size() > Before)
      Announce(std::vector(Told.begin(), Told.end()));
  }

  Error runBesideFailure(Extent Wanted) {
    if (Wanted == Extent::Quick)
      announce(TRY(firstFailures()));
    TRY(Runs->runFirst(batchesFor(Wanted, Entries), allowanceOf(Wanted)));
    if (Wanted == Extent::Quick)
      announce({});
    // What ran ahead of a test is no slower than it, and its runner needs it.
    std::set<size_t> Ahead;
    for (const Batch &Batch : batchesWhere(Entries, &TestCase::Ran))
      Ahead.insert(Entries[Batch.EntryIndex].After.begin(),
                   Entries[Batch.EntryIndex].After.end());
    TRY(Runs->runFirst(batchesToFinish(Entries, [&](const TestCase &Case) {
      return Ahead.contains(*Case.Origin);
    })));
    Runs->repeatLater();
    return Runs->refine();
  }

  Error runRest(Extent Wanted) {
    TRY(Runs->repeatOwed());
    for (TestEntry &Entry : Entries)
      for (TestCase &Case : Entry.Cases)
        if (Case.isDeferred() && isTrusted(Case, Wanted)) {
          Case.Assumed = true;
          const Seconds Took = Case.Last.Wall.value_or(Seconds(0));
          Case.FirstRun = {
              .Result = Outcome::Passed, .Wall = Took, .Cpu = Took};
        }
    TRY(Runs->runFirst(batchesFor(Wanted, Entries)));
    return Runs->refine();
  }

  /// That the tests pass is never taken on trust.
  Error runEverything() {
    TRY(build(Space.unbuilt()));
    TRY(Runs->runFirst(
        batchesToFinish(Entries, [](const TestCase &) { return true; })));
    return Runs->refine();
  }

  std::optional<Measurement> Runs;
  std::set<CasePlace> Told;
  std::optional<std::set<std::string>> Changed;
};

} // namespace

Error measureTo(Extent Wanted, const StageContext &Ctx) {
  return Stages(Ctx).reach(Wanted);
}

std::optional<Seconds> timeToReach(Extent Wanted, const TestEntries &Entries) {
  const std::vector<Batch> Batches = batchesFor(Wanted, Entries);
  const bool AssumesMore =
      !batchesWhere(Entries, [&](const TestCase &Case) {
         return Case.isDeferred() && isTrusted(Case, Wanted);
       }).empty();
  const bool OwesRepeats = Wanted > Extent::Search &&
                           !batchesWhere(Entries, [](const TestCase &Case) {
                              return Case.fails() && Case.RepeatsOwed > 0;
                            }).empty();
  if (Batches.empty() && !AssumesMore && !OwesRepeats)
    return std::nullopt;
  return expectedTime(Entries, Batches, allowanceOf(Extent::Search).Patience);
}

bool mayNeedDeferred(const TestEntries &Entries) {
  bool Skipped = false;
  for (const TestEntry &Entry : Entries) {
    for (const TestCase &Case : Entry.Cases) {
      if (Case.fails() && (!Skipped || Case.Last.confirmsFailure()))
        return false;
      Skipped |= Case.isDeferred() && !Case.LeftOut && !Entry.Criteria.Stdout;
    }
  }
  return Skipped;
}

} // namespace repair::suite
