#include "validate/execute/PassingTests.h"

#include "core/Counter.h"
#include "support/SortUnique.h"

namespace repair::schemata {

static Counter NumUnreached("passing.not-covering");
static Counter NumUnsampled("passing.left-to-confirmation");

std::vector<TestId> PassingTests::reaching(const ScreenTask &Task,
                                           const TestGoal &Goal) const {
  std::set<TestId> Reaching;
  for (unsigned Number : Task.From->Schema.sitesOf(Task.Members)) {
    const SchemaSite &Where = Task.From->Schema.site(Number);
    const std::vector<TestId> Here =
        (Covered ? Covered->testsAt(Where.File, Where.Line) : std::nullopt)
            .value_or(Goal.Passing);
    Reaching.insert(Here.begin(), Here.end());
  }
  std::vector<TestId> Covering;
  llvm::copy_if(Goal.Passing, std::back_inserter(Covering),
                [&](TestId Id) { return Reaching.contains(Id); });
  llvm::sort(Covering);
  if (!Task.Members.empty())
    NumUnreached += Goal.Passing.size() - Covering.size();
  return Goal.EveryTest || Task.Members.empty() ? Covering
                                                : sampleOf(Covering, Goal);
}

/// Each survivor would pay for a long suite, which only the best has to pass.
/// So the others meet the tests that have refuted a fix, and those that stand
/// nearest to the failing one.
std::vector<TestId> PassingTests::sampleOf(std::vector<TestId> Tests,
                                           const TestGoal &Goal) const {
  Seconds Left{5};
  if (Goal.Failing.empty() || Env.baselineCost(Tests) <= Left)
    return Tests;
  std::vector<TestId> Sample;
  std::ranges::set_intersection(Tests, Refuting, std::back_inserter(Sample));
  std::ranges::stable_sort(Tests, {}, [&](TestId Id) {
    return std::abs(int64_t{Id} - Goal.Failing.front());
  });
  for (TestId Id : Tests)
    if (const Seconds Cost = Env.baselineCost(Id); Cost <= Left) {
      Left -= Cost;
      Sample.push_back(Id);
    }
  sortUnique(Sample);
  NumUnsampled += Tests.size() - Sample.size();
  return Sample;
}

/// Whether a build that was made for the failing tests can run these too.
bool PassingTests::serves(const SchemaBuild &From, ArrayRef<TestId> Tests,
                          const TestGoal &Goal) const {
  if (From.Scope.ServesAllTests || Goal.Failing.empty() || Tests.empty())
    return true;
  return !Goal.EveryTest && From.Scope.hasPrograms(Env.programsOf(Tests));
}

/// A header in a dozen test programs would be compiled into each for the
/// survivors, and then again to confirm the best.
std::optional<std::vector<TestId>>
PassingTests::inSameBuild(const ScreenTask &Task, const TestGoal &Goal) const {
  constexpr size_t MostUnits = 4;
  std::vector<TestId> Tests = reaching(Task, Goal);
  if (serves(*Task.From, Tests, Goal))
    return Tests;
  if (Goal.EveryTest ||
      Builder.unitsNeeded({&Task[Task.Members.front()]}, Tests) <= MostUnits)
    return std::nullopt;
  NumUnsampled += std::erase_if(
      Tests, [&](TestId Id) { return !serves(*Task.From, Id, Goal); });
  return Tests;
}

} // namespace repair::schemata
