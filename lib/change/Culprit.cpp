#include "change/Culprit.h"

#include "change/Trials.h"
#include "core/Cost.h"
#include "core/Counter.h"
#include "llvm/ADT/DeltaAlgorithm.h"
#include "llvm/ADT/Sequence.h"

namespace repair::change {
namespace {

Counter NumSwitchedReverts("change.reverts-in-schemata");

/// So many of the blamed tests judge each step.
constexpr size_t GoalTests = 8;
/// What ddmin's builds and their runs may cost together, and how many it has in
/// any case.
constexpr int BuildCredit = 12 * cost::CxxCompile;
constexpr unsigned FewestBuilds = 6, MostBuilds = 40;
constexpr size_t MostInOneSchema = 300, MostToPair = 10, MostAlternatives = 4;
constexpr unsigned RevertBudget = 16;

PartSet unionOf(ArrayRef<PartSet> Sets) {
  PartSet All;
  for (const PartSet &Each : Sets)
    All.insert(Each.begin(), Each.end());
  return All;
}

class Shrinker : public llvm::DeltaAlgorithm {
public:
  explicit Shrinker(llvm::function_ref<bool(const changeset_ty &)> Holds)
      : Holds(Holds) {}

private:
  bool ExecuteOneTest(const changeset_ty &Subset) override {
    return !Subset.empty() && Holds(Subset);
  }

  llvm::function_ref<bool(const changeset_ty &)> Holds;
};

class CulpritSearch {
public:
  CulpritSearch(const Lab &With, Blame &Result, const Deadline &Until)
      : With(With), Result(Result), Code(Result.code()), Until(Until),
        Goal{.Failing = ArrayRef(Result.Tests).take_front(GoalTests),
             .Budget = RevertBudget,
             .MaxRebuilds = 0} {}

  Error run() {
    // Taking back half of something can break tests that the whole does not.
    constexpr unsigned Attempts = 3;
    for (unsigned Attempt = 1;; ++Attempt) {
      With.Env.Status.phase("finding the culprit", 0);
      Passes = {{Code.all(), true}};
      std::vector<PartSet> Smallest = TRY(findSmallest());
      const size_t Before = goalTests().size();
      TRY(chooseByOtherTests(Smallest));
      if (goalTests().size() == Before || Attempt == Attempts)
        return settle(Smallest);
    }
  }

private:
  std::vector<TestId> goalTests() const {
    std::vector<TestId> Tests = Goal.Failing;
    llvm::append_range(Tests, Goal.Passing);
    return Tests;
  }

  /// A function that the tests never enter cannot matter.
  PartSet reachedParts() const {
    PartSet Reached;
    for (const auto [Index, Each] : llvm::enumerate(Code.parts())) {
      const Version &Now = Each.File->New;
      const auto Head = Each.New.Begin < Now.size() && !Each.isDeclaration()
                            ? Now[Each.New.Begin].Function
                            : std::nullopt;
      if (!Head ||
          With.mayRun(goalTests(),
                      Part{Each.File, {}, Now.extentOf(*Head)}.lines()))
        Reached.insert(Index);
    }
    return Reached;
  }

  std::vector<PartSet> hunksIn(const PartSet &Some) const {
    std::map<unsigned, PartSet> ByHunk;
    for (const unsigned Index : Some)
      ByHunk[Code[Index].Hunk].insert(Index);
    const auto Hunks = llvm::make_second_range(ByHunk);
    return {Hunks.begin(), Hunks.end()};
  }

  static std::vector<PartSet> singlesIn(const PartSet &Some) {
    std::vector<PartSet> Singles;
    for (const unsigned Index : Some)
      Singles.push_back({Index});
    return Singles;
  }

  size_t tokensIn(const PartSet &Some) const {
    size_t Count = 0;
    for (const unsigned Index : Some)
      Count += Code[Index].oldTokens().size() + Code[Index].newTokens().size();
    return Count;
  }

  /// Those that pass and have the fewest parts, the shortest first.
  std::vector<PartSet> smallestKnown() const {
    std::vector<PartSet> Passing, Smallest;
    for (const auto &[Some, Passed] : Passes)
      if (Passed)
        Passing.push_back(Some);
    std::ranges::stable_sort(Passing, {}, [&](const PartSet &Some) {
      return std::pair(Some.size(), tokensIn(Some));
    });
    for (const PartSet &Some : Passing)
      if (Smallest.size() < MostAlternatives &&
          (Smallest.empty() || Some.size() == Smallest.front().size()))
        Smallest.push_back(Some);
    return Smallest;
  }

  /// The schema has today's tests, so it cannot judge by the old ones.
  Error screen(ArrayRef<PartSet> Subsets) {
    std::set<PartSet> Fresh;
    for (const PartSet &Some : Subsets)
      if (PartSet Closed = Result.Needs.closureOf(Some);
          !Passes.contains(Closed) && Fresh.size() < MostInOneSchema)
        Fresh.insert(std::move(Closed));
    if (Fresh.empty() || !Result.OldTests.empty())
      return Error::success();
    std::vector<Patch> Patches;
    for (const PartSet &Some : Fresh)
      Patches.push_back(Code.revertOf(Some));
    TestGoal BySlices = Goal;
    BySlices.MaySkipRuns = With.hasSlice(Goal.Failing.front());
    const auto Verdicts = TRY(With.Fast.judge(Patches, BySlices, Until));
    for (const auto [Some, Validation] : llvm::zip(Fresh, Verdicts))
      if (Validation.Result >= Verdict::DoesNotBuild) {
        ++NumSwitchedReverts;
        Passes[Some] = Validation.Result == Verdict::Passes;
      }
    return Error::success();
  }

  Expected<bool> passesWhenBuilt(const PartSet &Some) {
    const FileTexts Files =
        overlaid(Result.OldTests,
                 TRY(applyPatch(Code.revertOf(Some), With.Env.Sources)));
    const std::vector<TestId> Tests = goalTests();
    ++Builds;
    Credit -= buildCost(With.Env, Tests, Files) + With.RunCost;
    const auto Built = TRY(buildFor(With.Env, Tests, Files, Until));
    if (!Built)
      return false;
    const std::unique_ptr<Sandbox> Box = TRY(With.Env.Space.sandbox(Built));
    for (const TestId Id : Tests) {
      const Seconds Allowed = Seconds(5) + 20 * With.Env.baselineCost(Id);
      const auto Limit = [&](Command &Cmd) {
        Cmd.Limit.Wall = std::min(Cmd.Limit.Wall, Allowed);
      };
      if (!TRY(With.Env.Tests.run(*Box, Id, Until, Limit)).passed())
        return false;
    }
    return true;
  }

  Expected<bool> passes(const PartSet &Some) {
    const PartSet Closed = Result.Needs.closureOf(Some);
    if (const auto Known = Passes.find(Closed); Known != Passes.end())
      return Known->second;
    if (Until.expired() || Builds >= MostBuilds ||
        (Builds >= FewestBuilds && Credit <= 0))
      return false;
    return Passes[Closed] = TRY(passesWhenBuilt(Closed));
  }

  Error shrink(ArrayRef<PartSet> Items) {
    if (Items.size() < 2)
      return Error::success();
    Error Failure = Error::success();
    const auto Holds = [&](const std::set<unsigned> &Chosen) {
      if (Failure)
        return false;
      std::vector<PartSet> Sets;
      for (const unsigned Index : Chosen)
        Sets.push_back(Items[Index]);
      Expected<bool> Passed = passes(unionOf(Sets));
      if (!Passed)
        Failure = Passed.takeError();
      return !Failure && *Passed;
    };
    const auto Indices = llvm::seq<unsigned>(Items.size());
    Shrinker(Holds).Run({Indices.begin(), Indices.end()});
    return Failure;
  }

  Expected<std::vector<PartSet>> findSmallest() {
    const PartSet Reached = reachedParts();
    const std::vector<PartSet> Hunks = hunksIn(Reached);
    std::vector<PartSet> First = singlesIn(Reached);
    llvm::append_range(First, Hunks);
    First.push_back(Reached);
    for (size_t One = 0; Hunks.size() <= MostToPair && One < Hunks.size();
         ++One)
      for (size_t Other = 0; Other < One; ++Other)
        First.push_back(unionOf({Hunks[One], Hunks[Other]}));
    llvm::erase(First, PartSet());
    TRY(screen(First));
    if (smallestKnown().front() == Code.all() && !Reached.empty())
      TRY(passes(Reached));
    TRY(shrink(hunksIn(smallestKnown().front())));
    TRY(shrink(singlesIn(smallestKnown().front())));
    return smallestKnown();
  }

  /// Puts first one that breaks no test. If each does, those tests either ask
  /// for the culprit, or pass at the base and so join the goal.
  Error chooseByOtherTests(std::vector<PartSet> &Smallest) {
    Result.Witnessed = false;
    Result.Witnesses.clear();
    if (With.Whole.Passing.empty() && Result.OldTests.empty() &&
        Goal.Failing.size() == Result.Tests.size())
      return Error::success();
    std::vector<Patch> Patches;
    for (const PartSet &Some : Smallest)
      Patches.push_back(Code.revertOf(Some));
    const auto Verdicts = TRY(With.Fast.judge(Patches,
                                              {.Failing = Result.Tests,
                                               .Passing = With.Whole.Passing,
                                               .Budget = RevertBudget,
                                               .MaxRebuilds = 1},
                                              Until));
    if (const auto Harmless =
            std::ranges::find(Verdicts, Verdict::Passes, &Verdict::Result);
        Harmless != Verdicts.end()) {
      std::swap(Smallest.front(), Smallest[Harmless - Verdicts.begin()]);
      return Error::success();
    }
    const Verdict &Best = Verdicts.front();
    if (Best.Broken.empty()) {
      Result.Witnessed =
          !Result.OldTests.empty() && (Best.Result == Verdict::Fails ||
                                       Best.Result == Verdict::DoesNotBuild);
      for (const TestId Id : Result.Tests)
        if (Best.Result == Verdict::Partial &&
            !llvm::is_contained(Best.Fixed, Id) &&
            !llvm::is_contained(Goal.Failing, Id))
          Goal.Failing.push_back(Id);
      return Error::success();
    }
    const ArrayRef<TestId> Broken = ArrayRef(Best.Broken).take_front(GoalTests);
    const auto AtBase = TRY(runWith(With.Env, Broken, Result.oldCode(), Until));
    for (const auto [Id, Ran] : llvm::zip(Broken, AtBase))
      if (Ran.passed())
        Goal.Passing.push_back(Id);
      else
        Result.Witnesses.emplace_back(Id, Ran);
    Result.Witnessed = AtBase.empty() || !Result.Witnesses.empty();
    return Error::success();
  }

  Error settle(ArrayRef<PartSet> Smallest) {
    Result.Culprit = Smallest.front();
    Result.Involved = unionOf(Smallest);
    Result.Involved.merge(Result.Needs.newCodeUsedBy(Result.Involved));
    PartSet Tidy = Result.Needs.withUnused(Result.Culprit);
    if (Tidy != Result.Culprit && !TRY(passesWhenBuilt(Tidy)))
      Tidy = Result.Culprit;
    Result.Revert = Code.revertOf(Tidy);
    return Error::success();
  }

  const Lab &With;
  Blame &Result;
  const CodeChange &Code;
  const Deadline &Until;
  TestGoal Goal;
  /// Of sets that are closed under `Needs`.
  std::map<PartSet, bool> Passes;
  unsigned Builds = 0;
  int Credit = BuildCredit;
};

} // namespace

Error findCulprit(const Lab &With, Blame &Result, const Deadline &Until) {
  return CulpritSearch(With, Result, Until).run();
}

} // namespace repair::change
