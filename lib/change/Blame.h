// Whether the change makes the tests fail, and which parts of it do.
#pragma once

#include "change/Dependencies.h"
#include "diagnose/Places.h"
#include "localize/Localize.h"
#include "validate/Testbed.h"
#include "validate/Validator.h"

namespace repair::change {

/// What the examination of a change works with.
struct Lab {
  Testbed Env;
  const FileRoles &Roles;
  /// Screens many patches in one build.
  Validator &Fast;
  /// Null if it is not known.
  const Coverage *Covered;
  /// The whole suite.
  TestGoal Whole;
  /// Of a run of its first failing test, in the unit of `Cost.h`.
  unsigned RunCost = 0;
  ProjectPaths Paths = ProjectPaths::of(Env.Space.project());

  TestFailure failureOf(TestId Id, const TestResult &Ran) const;
  bool hasSlice(TestId Id) const { return Covered && Covered->sliceOf(Id); }
  /// Whether one of the tests may run one of the lines.
  bool mayRun(ArrayRef<TestId> Tests, const LineRange &Lines) const;
};

struct Blame {
  explicit Blame(TreeChange Read) : Tree(std::move(Read)) {}
  Blame(const Blame &) = delete;

  enum Finding {
    /// The failing tests cannot be run at the base.
    Unknown,
    /// They fail there too.
    Innocent,
    /// They fail there too, but the change has added or edited what fails.
    NewTest,
    /// Some pass there.
    Guilty,
  };

  const TreeChange Tree;
  const Dependencies Needs{Tree.Code};
  Finding Found = Unknown;

  // The rest is known only of a guilty change.
  /// The failing tests that pass at the base.
  std::vector<TestId> Tests;
  /// What is put back beside the code to have those tests as they were at the
  /// base. Empty if today's pass there.
  FileTexts OldTests;
  /// The least that has to be taken back for them to pass.
  PartSet Culprit;
  /// With any other parts that do as well by themselves, and with the new code
  /// that they all use.
  PartSet Involved;
  /// Takes back `Culprit`, and what is unused without it.
  Patch Revert;
  /// Today's tests ask for what the culprit does: some fail without it, and at
  /// the base. Here is how.
  bool Witnessed = false;
  std::vector<std::pair<TestId, TestResult>> Witnesses;

  const CodeChange &code() const { return Tree.Code; }
  /// The base's version of the code under test.
  FileTexts oldCode() const;
  bool isGuilty() const { return Found == Guilty; }
};

/// Runs the failing tests at the base, and if they pass finds the culprit.
Expected<std::unique_ptr<Blame>> blame(const Lab &With, TreeChange Tree,
                                       const Deadline &Until);

} // namespace repair::change
