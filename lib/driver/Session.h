// A project that is built and whose tests have run: where every command that
// runs tests begins.
#pragma once

#include "ast/Parser.h"
#include "core/Report.h"
#include "testing/FileRoles.h"
#include "validate/Validator.h"

namespace repair {

class Coverage;
struct Testbed;

class Evidence;

/// A test that was taken to fail is flaky, so what rests on that is void.
struct FlakyFailure : ErrorKind<FlakyFailure> {
  using ErrorKind::ErrorKind;
};

struct RepairSession {
  /// Builds everything and runs every test.
  static Expected<std::unique_ptr<RepairSession>>
  open(const Options &Opts, const Deadline &Until, Progress &Status);
  static Expected<std::unique_ptr<RepairSession>>
  open(const Options &Opts, std::unique_ptr<Workspace> Space,
       std::shared_ptr<SourceFiles> Sources, const Deadline &Until,
       Progress &Status);
  /// Of the session that it is given, only `Space`, `Sources` and `Tests` are
  /// set.
  using FirstFailures = std::function<void(
      const RepairSession &, const std::map<TestId, TestResult> &)>;
  /// Builds and runs only as far as `Extent::Quick`.
  static Expected<std::unique_ptr<RepairSession>>
  start(const Options &Opts, const Deadline &Until, Progress &Status,
        const FirstFailures &Observe = {});

  /// Builds and runs more. Tests, units and programs may get other indices, so
  /// whatever was made from the session must be made again. After an error the
  /// session is of no use.
  Error widen(Extent Wanted, const Deadline &Until);
  /// The diagnosis does not wait for the repeats of a slow failing test; a
  /// search does. After a `FlakyFailure`, `widen` must come next.
  Error repeatSlowFailures(const Deadline &Until);
  /// Whether every test judges a patch. Only then may a verdict be reported.
  bool isWhole() const;

  /// Builds each patch with the user's compiler and flags. Only its verdicts
  /// may be reported.
  std::unique_ptr<Validator> plainValidator() const;
  /// Screens many patches in one build. `Covered` may be null.
  std::unique_ptr<Validator> fastValidator(const Coverage *Covered) const;
  Testbed testbed() const;
  /// Fix all that fails and keep all that passes.
  TestGoal wholeSuite() const;
  std::vector<std::string> namesOf(ArrayRef<TestId> Ids) const;
  std::vector<TestFailure>
  failuresOf(const std::map<TestId, TestResult> &Failing) const;
  TestFailure failureOf(TestId Id, const TestResult &Ran) const {
    return failuresOf({{Id, Ran}}).front();
  }
  /// What the workspace denied the tests that fail for it, and which options
  /// allow that. Empty if there are none.
  std::string describeRefusals() const;

  const Options &Opts;
  Progress &Status;
  std::unique_ptr<Workspace> Space;
  std::shared_ptr<SourceFiles> Sources;
  std::unique_ptr<Suite> Tests;
  Baseline Before;
  std::unique_ptr<FileRoles> Roles;
  std::unique_ptr<Parser> Syntax;
  /// `Before` lacks what has been learnt of the tests, as that a failing one is
  /// flaky.
  bool IsOutdated = false;
  /// The traces of a suite that is yet to be widened, for as long as they hold.
  std::shared_ptr<const Evidence> Traced;
  /// By a failing test's name, the patches that an earlier search of this run
  /// has ruled out with it. That holds whatever tests are added.
  std::map<std::string, std::map<Patch, Verdict>> RuledOut;
};

} // namespace repair
