#include "testing/Suite.h"

#include "testing/discovery/Executables.h"
#include "testing/run/Confirmation.h"
#include "testing/run/Measure.h"
#include "llvm/ADT/StringSet.h"

namespace repair {

using namespace suite;

char OutOfTime::ID;

namespace {

/// Numbers the cases of entries as tests.
class EntrySuite : public Suite {
public:
  EntrySuite(Workspace &Space, Options Given, Entries Found)
      : Space(Space), Opts(std::move(Given)), All(std::move(Found)) {
    number();
  }

  Expected<Baseline> measure(const Deadline &Until, Progress &Status) override {
    Crew Workers(Space, Space.baseline(), Opts.Jobs);
    TRY(measureEntries(All, Run, Workers, Opts, Until, Status));
    number();
    Baseline Made;
    for (TestId Id = 0; Id < Tests.size(); ++Id) {
      const Case &One = caseOf(Id);
      Made.Results.push_back(One.Before);
      if (One.Flaky)
        Made.Flaky.push_back(Id);
      else if (One.passes())
        Made.Passing.push_back(Id);
      else if (One.fails())
        Made.Failing.push_back(Id);
      else if (One.Refused)
        Made.Refused[Id] = *One.Refused;
      if (One.Stalled && One.fails())
        Made.Stalled[Id] = All[Places[Id].Of].Timeout;
    }
    if (Made.Passing.empty() && Made.Failing.empty() && Made.Flaky.empty() &&
        Made.Refused.empty())
      return fail("every test was skipped, '{0}' for one; give them what they "
                  "need to run, such as a variable with --pass-env",
                  Tests.front().Name);
    return Made;
  }

  ArrayRef<Test> tests() const override { return Tests; }

  std::vector<std::vector<TestId>> groups(ArrayRef<TestId> Ids) const override {
    std::vector<std::vector<TestId>> Groups;
    for (const std::vector<TestId> &Group : gather(Ids))
      addFitting(Group, Groups);
    return Groups;
  }

  Command command(ArrayRef<TestId> Group) const override {
    return Run.command(batchOf(Group), true);
  }

  TestResult judge(ArrayRef<TestId> Group,
                   const ProcessResult &Ran) const override {
    return blamed(Run.judge(batchOf(Group), Ran), Group);
  }

  Expected<TestResult> run(Sandbox &Box, ArrayRef<TestId> Group,
                           const Deadline &Until,
                           const AdjustCommand &Adjust) const override {
    return blamed(TRY(Run.run(Box, batchOf(Group), Until, Adjust)), Group);
  }

  Expected<std::vector<TestResult>> runEach(std::shared_ptr<const Build> Built,
                                            ArrayRef<TestId> Ids, unsigned Jobs,
                                            const Deadline &Until,
                                            AtNewHang Then) const override {
    Crew Workers(Space, std::move(Built), Jobs);
    std::atomic<bool> Hung = false;
    const RunPlan Plan{.Until = Until,
                       .Hung = Then == AtNewHang::Stop ? &Hung : nullptr};
    return inOrder(Ids, TRY(runCases(Run, Workers, placesOf(Ids), Plan)));
  }

  Expected<std::vector<TestResult>>
  confirm(std::shared_ptr<const Build> Built, ArrayRef<TestId> Ids,
          unsigned Jobs, const Deadline &Until) const override {
    Crew Workers(Space, std::move(Built), Jobs);
    return inOrder(Ids, TRY(Confirming.run(Workers, placesOf(Ids), Until)));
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
    for (const auto &[Index, Of] : llvm::enumerate(All))
      for (const unsigned Which : Of.casesWhere(&Case::Counts)) {
        const Case &One = Of.Cases[Which];
        std::string Name = Of.nameOf(One);
        if (Of.Dialect && Names.contains(Name))
          Name = format("{0} ({1})", One.Id, All[*One.Origin].Name);
        for (unsigned Copy = 2; !Names.insert(Name).second; ++Copy)
          Name = format("{0} ({1})", Of.nameOf(One), Copy);
        Tests.push_back({.Name = std::move(Name),
                         .Programs = Of.Programs,
                         .Where = One.Where,
                         .IsCase = Of.Dialect != nullptr,
                         .Direct = Of.isDirect(),
                         .Starts = Of.Starts,
                         .Started = Of.subject(),
                         .Stdout = Of.Judged.Stdout});
        Places.push_back({Index, Which});
      }
  }

  const Case &caseOf(TestId Id) const {
    return All[Places[Id].Of].Cases[Places[Id].Index];
  }

  Batch batchOf(ArrayRef<TestId> Group) const {
    Batch Work{Places[Group.front()].Of, {}};
    for (const TestId Id : Group) {
      assert(Places[Id].Of == Work.Of && "not a group");
      Work.Cases.push_back(Places[Id].Index);
    }
    return Work;
  }

  /// The tests by entry, but for those that keep apart.
  std::vector<std::vector<TestId>> gather(ArrayRef<TestId> Ids) const {
    std::vector<std::vector<TestId>> Groups;
    std::map<size_t, size_t> GroupOf;
    for (const TestId Id : Ids) {
      const Case &One = caseOf(Id);
      const size_t Index =
          One.Solo || (All[Places[Id].Of].Alone && One.fails())
              ? Groups.size()
              : GroupOf.try_emplace(Places[Id].Of, Groups.size()).first->second;
      if (Index == Groups.size())
        Groups.emplace_back();
      Groups[Index].push_back(Id);
    }
    return Groups;
  }

  void addFitting(ArrayRef<TestId> Group,
                  std::vector<std::vector<TestId>> &Groups) const {
    if (Run.fits(batchOf(Group))) {
      Groups.push_back(Group);
      return;
    }
    addFitting(Group.take_front(Group.size() / 2), Groups);
    addFitting(Group.drop_front(Group.size() / 2), Groups);
  }

  static TestResult blamed(TestResult Result, ArrayRef<TestId> Group) {
    if (Result.Culprit)
      Result.Culprit = Group[*Result.Culprit];
    return Result;
  }

  Workspace &Space;
  const Options Opts;
  Entries All;
  const Runner Run{All, Opts};
  const Confirmation Confirming{All, Run};
  std::vector<Test> Tests;
  std::vector<CasePlace> Places;
};

} // namespace

Expected<std::unique_ptr<Suite>> Suite::discover(Workspace &Space,
                                                 const Options &Opts,
                                                 const Deadline &Until,
                                                 Progress &Status) {
  Status.phase("finding the tests", 0);
  const std::shared_ptr<const Build> Built = Space.baseline();
  const std::unique_ptr<Sandbox> Box = TRY(Space.sandbox(Built));
  Executables Programs(Space.project(), *Built);
  Survey In{Space.project(),     Opts,  *Box,  Programs,
            Space.environment(), Until, Status};
  dropFrameworkVariables(In.Env);
  return std::make_unique<EntrySuite>(Space, Opts, TRY(findEntries(In)));
}

} // namespace repair
