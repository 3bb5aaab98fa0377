// A small real project, built in a workspace, whose tests have run.
#pragma once

#include "harness/Folder.h"
#include "testing/Suite.h"
#include <gmock/gmock.h>

namespace repair::test {

using Names = std::vector<std::string>;

class Measured : public Folder, private Progress {
public:
  Measured();

  /// Writes a CMakeLists.txt with this body and configures `build`.
  void configure(StringRef Body, StringRef Languages = "C") const;
  /// Finds the tests and measures them. It may be called again with other
  /// options, and keeps the workspace.
  Error tryMeasure(const Deadline &Until = {});
  void measure() { must(tryMeasure()); }

  Names failing() const { return namesOf(Before.Failing); }
  Names passing() const { return namesOf(Before.Passing); }
  Names flaky() const { return namesOf(Before.Flaky); }
  TestId id(StringRef Name) const;
  const Test &test(StringRef Name) const { return Tests->tests()[id(Name)]; }
  Outcome outcome(StringRef Name) const {
    return Before.Results[id(Name)].Result;
  }

  /// The project with the first `Old` in a file replaced.
  std::shared_ptr<const Build> patched(StringRef File, StringRef Old,
                                       StringRef New) const;
  /// Runs one group on a build, by default the baseline.
  TestResult run(const Names &Group,
                 std::shared_ptr<const Build> Built = nullptr) const;
  /// The tests that do not pass when the whole suite runs on a build.
  Names notPassingOn(std::shared_ptr<const Build> Built) const;

  Options Opts;
  std::unique_ptr<Workspace> Space;
  std::unique_ptr<Suite> Tests;
  Baseline Before;
  Names Notes;

private:
  Names namesOf(ArrayRef<TestId> Ids) const;
  void note(StringRef Text) override { Notes.push_back(Text.str()); }
};

} // namespace repair::test
