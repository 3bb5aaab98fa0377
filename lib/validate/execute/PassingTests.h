// Which passing tests the survivors of the failing ones meet, and in what
// build.
#pragma once

#include "validate/Validator.h"
#include "validate/execute/Tasks.h"

namespace repair::schemata {

class PassingTests {
public:
  /// `Covered` may be null.
  PassingTests(const Testbed &Env, const Coverage *Covered,
               const SchemaBuilder &Builder)
      : Env(Env), Covered(Covered), Builder(Builder),
        Refuting(Env.Before.Refuting.begin(), Env.Before.Refuting.end()) {}

  /// They have refuted a fix, so no sample leaves them out.
  void addRefuting(ArrayRef<TestId> Tests) {
    Refuting.insert(Tests.begin(), Tests.end());
  }

  /// Those that may reach the task's patches, or a sample of them, sorted.
  std::vector<TestId> reaching(const ScreenTask &Task,
                               const TestGoal &Goal) const;
  /// The same, to run in a build that was made for the failing tests. Nothing
  /// if they are worth another.
  std::optional<std::vector<TestId>> inSameBuild(const ScreenTask &Task,
                                                 const TestGoal &Goal) const;

private:
  std::vector<TestId> sampleOf(std::vector<TestId> Tests,
                               const TestGoal &Goal) const;
  bool serves(const SchemaBuild &From, ArrayRef<TestId> Tests,
              const TestGoal &Goal) const;

  const Testbed &Env;
  const Coverage *Covered;
  const SchemaBuilder &Builder;
  /// Unlike the kills, these do not depend on the order of the workers.
  std::set<TestId> Refuting;
};

} // namespace repair::schemata
