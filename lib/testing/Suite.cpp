#include "testing/Suite.h"

#include "testing/run/Confirmation.h"
#include "testing/run/Rerun.h"
#include "testing/run/Stages.h"
#include "llvm/ADT/StringSet.h"

namespace repair {

using namespace suite;

namespace {

/// Numbers the cases of entries as tests.
class EntrySuite : public Suite {
public:
  EntrySuite(Workspace &Space, Options Given, TestEntries Found)
      : Space(Space), Opts(std::move(Given)), Entries(std::move(Found)) {
    number();
  }

  Expected<Baseline> measure(const Deadline &Until, Progress &Status) override {
    return measure(Opts.FailedFrom.empty() ? Extent::Whole : Extent::Trusting,
                   Until, Status, {});
  }

  Expected<Baseline> measure(Extent Wanted, const Deadline &Until,
                             Progress &Status,
                             const FailureObserver &Observe) override {
    const auto Announce = [&](ArrayRef<CasePlace> Failing) {
      number();
      std::map<TestId, TestResult> Results;
      for (TestId Id = 0; Id < Tests.size(); ++Id)
        if (llvm::binary_search(Failing, Places[Id]) && caseOf(Id).fails())
          Results[Id] = caseOf(Id).FirstRun;
      if (Observe && !Results.empty())
        Observe(Results);
    };
    TRY(measureTo(Wanted, {Space, Entries, Runner, Until, Status, Announce}));
    number();
    Baseline Result{.MayNeedDeferred = mayNeedDeferred(Entries)};
    for (TestId Id = 0; Id < Tests.size(); ++Id) {
      const TestCase &Case = caseOf(Id);
      Result.Results.push_back(Case.FirstRun);
      if (Case.isDeferred())
        (Case.LeftOut ? Result.LeftOut : Result.Deferred).push_back(Id);
      else if (Case.Flaky)
        Result.Flaky.push_back(Id);
      else if (Case.passes())
        Result.Passing.push_back(Id);
      else if (Case.fails())
        Result.Failing.push_back(Id);
      else if (Case.Refused)
        Result.Refused[Id] = *Case.Refused;
      if (Case.Refutes && Case.passes())
        Result.Refuting.push_back(Id);
      if (Case.Stalled && Case.fails())
        Result.Stalled[Id] = Entries[Places[Id].EntryIndex].Timeout;
    }
    if (Result.Passing.empty() && Result.Failing.empty() &&
        Result.Flaky.empty() && Result.Refused.empty())
      return fail("every test was skipped, '{0}' for one; give them what they "
                  "need to run, such as a variable with --pass-env",
                  Tests.front().Name);
    if (!Result.LeftOut.empty())
      Status.note(format("'{0}' is not run, like any test that the report of "
                         "--failed-from leaves out",
                         Tests[Result.LeftOut.front()].Name));
    return Result;
  }

  Expected<bool> repeatSlowFailures(const Deadline &Until,
                                    Progress &Status) override {
    return Measurement(Entries, Runner, Space, Until, Status).repeatOwed();
  }

  void noteRefuting(ArrayRef<TestId> Ids) override {
    for (const TestId Id : Ids) {
      TestCase &Case = Entries[Places[Id].EntryIndex].Cases[Places[Id].Index];
      Case.Refutes = true;
      Case.Assumed = false;
    }
  }

  std::optional<Seconds> timeToReach(Extent Wanted) const override {
    constexpr Seconds PerProgram{10};
    const std::optional<Seconds> ToRun = suite::timeToReach(Wanted, Entries);
    const size_t ToBuild = Wanted > Extent::Quick ? Space.unbuilt().size() : 0;
    return ToBuild ? ToRun.value_or(Seconds(0)) + ToBuild * PerProgram : ToRun;
  }

  ArrayRef<Test> tests() const override { return Tests; }

  std::string commandLine(TestId Id) const override {
    return commandLineOf(Places[Id], Entries, Runner, Space);
  }

  std::vector<std::vector<TestId>> groups(ArrayRef<TestId> Ids) const override {
    std::vector<std::vector<TestId>> Groups;
    for (const std::vector<TestId> &Group : gather(Ids))
      addFitting(Group, Groups);
    return Groups;
  }

  Command command(ArrayRef<TestId> Group) const override {
    return Runner.command(batchOf(Group), true);
  }

  TestResult judge(ArrayRef<TestId> Group,
                   const ProcessResult &Proc) const override {
    return withCulprit(Runner.judge(batchOf(Group), Proc), Group);
  }

  Expected<TestResult> run(Sandbox &Box, ArrayRef<TestId> Group,
                           const Deadline &Until,
                           const AdjustCommand &Adjust) const override {
    return withCulprit(TRY(Runner.run(Box, batchOf(Group), Until, Adjust)),
                       Group);
  }

  Expected<std::vector<TestResult>> runEach(std::shared_ptr<const Build> Built,
                                            ArrayRef<TestId> Ids, unsigned Jobs,
                                            const Deadline &Until,
                                            AtNewHang Then) const override {
    SandboxPool Sandboxes(Space, std::move(Built), Jobs);
    std::atomic<bool> Hung = false;
    const RunPlan Plan{.Until = Until,
                       .Hung = Then == AtNewHang::Stop ? &Hung : nullptr};
    return inOrder(Ids, TRY(runCases(Runner, Sandboxes, placesOf(Ids), Plan)));
  }

  Expected<std::vector<TestResult>>
  confirm(std::shared_ptr<const Build> Built, ArrayRef<TestId> Ids,
          unsigned Jobs, const Deadline &Until) const override {
    SandboxPool Sandboxes(Space, std::move(Built), Jobs);
    return inOrder(Ids, TRY(Confirming.run(Sandboxes, placesOf(Ids), Until)));
  }

private:
  std::set<CasePlace> placesOf(ArrayRef<TestId> Ids) const {
    std::set<CasePlace> Cases;
    for (const TestId Id : Ids)
      Cases.insert(Places[Id]);
    return Cases;
  }

  std::vector<TestResult> inOrder(ArrayRef<TestId> Ids,
                                  const Confirmation::Results &Found) const {
    std::vector<TestResult> Results;
    for (const TestId Id : Ids)
      Results.push_back(Found.at(Places[Id]));
    return Results;
  }

  void number() {
    Tests.clear();
    Places.clear();
    llvm::StringSet<> Names;
    for (const auto &[Index, Entry] : llvm::enumerate(Entries))
      for (const unsigned CaseIndex : Entry.casesWhere(&TestCase::InSuite)) {
        const TestCase &Case = Entry.Cases[CaseIndex];
        std::string Name = Entry.nameOf(Case);
        if (Entry.Framework && Names.contains(Name))
          Name = format("{0} ({1})", Case.Id, Entries[*Case.Origin].Name);
        for (unsigned Copy = 2; !Names.insert(Name).second; ++Copy)
          Name = format("{0} ({1})", Entry.nameOf(Case), Copy);
        Tests.push_back({.Name = std::move(Name),
                         .Programs = Entry.Programs,
                         .Where = Case.Where,
                         .IsCase = Entry.Framework != nullptr,
                         .Direct = Entry.isDirect(),
                         .Starts = Entry.Starts,
                         .Started = Entry.subject(),
                         .Stdout = Entry.Criteria.Stdout});
        Places.push_back({Index, CaseIndex});
      }
  }

  const TestCase &caseOf(TestId Id) const {
    return Entries[Places[Id].EntryIndex].Cases[Places[Id].Index];
  }

  Batch batchOf(ArrayRef<TestId> Group) const {
    Batch Batch{Places[Group.front()].EntryIndex, {}};
    for (const TestId Id : Group) {
      assert(Places[Id].EntryIndex == Batch.EntryIndex && "not a group");
      Batch.Cases.push_back(Places[Id].Index);
    }
    return Batch;
  }

  /// The tests by entry, but for those that keep apart.
  std::vector<std::vector<TestId>> gather(ArrayRef<TestId> Ids) const {
    std::vector<std::vector<TestId>> Groups;
    std::map<size_t, size_t> GroupOf;
    for (const TestId Id : Ids) {
      const TestCase &Case = caseOf(Id);
      const size_t Index =
          Case.NeedsOwnProcess ||
                  (Entries[Places[Id].EntryIndex].OneProcessPerCase &&
                   Case.fails())
              ? Groups.size()
              : GroupOf.try_emplace(Places[Id].EntryIndex, Groups.size())
                    .first->second;
      if (Index == Groups.size())
        Groups.emplace_back();
      Groups[Index].push_back(Id);
    }
    return Groups;
  }

  void addFitting(ArrayRef<TestId> Group,
                  std::vector<std::vector<TestId>> &Groups) const {
    if (Runner.fits(batchOf(Group))) {
      Groups.push_back(Group);
      return;
    }
    addFitting(Group.take_front(Group.size() / 2), Groups);
    addFitting(Group.drop_front(Group.size() / 2), Groups);
  }

  static TestResult withCulprit(TestResult Result, ArrayRef<TestId> Group) {
    if (Result.Culprit)
      Result.Culprit = Group[*Result.Culprit];
    return Result;
  }

  Workspace &Space;
  const Options Opts;
  TestEntries Entries;
  const BatchRunner Runner{Entries, Opts};
  const Confirmation Confirming{Entries, Runner};
  std::vector<Test> Tests;
  std::vector<CasePlace> Places;
};

} // namespace

Expected<std::unique_ptr<Suite>> Suite::discover(Workspace &Space,
                                                 const Options &Opts,
                                                 const Deadline &Until,
                                                 Progress &Status) {
  return std::make_unique<EntrySuite>(
      Space, Opts, TRY(findEntries(Space, Opts, Until, Status)));
}

} // namespace repair
