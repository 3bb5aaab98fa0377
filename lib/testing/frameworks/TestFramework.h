// What we need to know of a test framework to run its cases one by one.
#pragma once

#include "support/Shell.h"
#include "testing/Suite.h"

namespace repair::suite {

/// A test program's arguments, sorted out. Those that only shape its report are
/// in neither list.
struct TestArguments {
  Arguments Kept, Filter;
  /// The id of a case, if the filter names just that one.
  std::string OnlyCase;
};

struct ListedCase {
  /// As the framework's reports spell it.
  std::string Id;
  /// As the compiler was given it, where the framework says.
  std::string File;
  unsigned Line = 0;
};

struct CaseReport {
  std::string Id;
  /// Nothing if the case began and did not end.
  std::optional<Outcome> Result;
  Seconds Wall{0};
  /// The part of the process's stdout that is about it.
  StringRef Output;
};

/// What a process said of the cases that it ran.
struct FrameworkReport {
  std::vector<CaseReport> Reports;
  /// The framework came to its summary.
  bool Finished = false;
  /// The exit status tells of no failure.
  bool CleanStatus = false;
};

/// Which cases to run.
struct CaseSelection {
  std::vector<StringRef> Chosen;
  /// The program's other cases, if they are all known.
  std::optional<std::vector<StringRef>> Others;
};

class TestFramework {
public:
  virtual ~TestFramework() = default;

  /// Whether a program with these symbols and strings uses it.
  virtual bool isUsedBy(StringRef Strings) const = 0;
  /// Nothing if a program with these arguments has to run as they say.
  virtual std::optional<TestArguments>
  parse(ArrayRef<std::string> Args) const = 0;

  /// Makes the command list its cases. It may write `SideFile`.
  virtual void askForList(Command &Cmd, const TestArguments &TestArgs,
                          StringRef SideFile) const = 0;
  /// The enabled cases, in the order in which they run. Nothing if the program
  /// did not answer as the framework does.
  virtual std::optional<std::vector<ListedCase>>
  readList(const ProcessResult &Proc, const TestArguments &TestArgs,
           StringRef SideText) const = 0;

  /// A filter that takes the chosen cases and, where names cannot be told
  /// apart, as few others as it can.
  virtual Arguments filter(const CaseSelection &Cases) const = 0;
  /// Makes the command report as `read` expects.
  virtual void askForRun(Command &Cmd, const Arguments &Filter,
                         bool FailFast) const = 0;
  virtual FrameworkReport read(const ProcessResult &Proc) const = 0;
  /// Whether that report holds all that the program would print without us.
  virtual bool keepsOutput() const { return false; }
};

const TestFramework &googleTest();
/// `Version` is 1, 2 or 3.
const TestFramework &catchFramework(unsigned Version);
const TestFramework &doctestFramework();
const TestFramework &boostTest();

/// Null if the program uses none that we know.
const TestFramework *frameworkOf(StringRef Strings);

/// Drops the variables by which a framework would run other cases than it is
/// asked to.
void dropFrameworkVariables(Environment &Env);

} // namespace repair::suite
