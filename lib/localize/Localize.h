// From failing tests to the lines that may hold the fault.
#pragma once

#include "ast/Parser.h"
#include "localize/TestSlice.h"
#include "testing/FileRoles.h"

namespace repair {

/// Which tests run which lines.
class Coverage {
public:
  virtual ~Coverage() = default;
  /// Sorted. Nothing for a line that was not measured.
  virtual std::optional<std::vector<TestId>> testsAt(StringRef File,
                                                     unsigned Line) const = 0;
  /// Few units that between them hold every copy of the line's code that
  /// `Tests` run. Rebuilt and linked first, they make an edit there take effect
  /// in those tests. Nothing if that is not known.
  virtual std::optional<std::vector<size_t>>
  unitsFor(StringRef File, unsigned Line, ArrayRef<TestId> Tests) const = 0;
  /// Null if the test does not fail, or is best run whole.
  virtual const TestSlice *sliceOf(TestId Id) const = 0;
};

/// Sorts them, and scales their scores so that the best has 1.
void putBestFirst(std::vector<Suspect> &Suspects);

struct LocalizeInput {
  Workspace &Space;
  const Suite &Tests;
  const Baseline &Before;
  const FileRoles &Roles;
  const SourceFiles &Sources;
  Parser &Syntax;
  const Options &Opts;
  /// Texts to trace in place of the sources, with the same line numbers.
  FileTexts Patched;
};

/// What was seen of the tests on an instrumented build.
class Evidence {
public:
  static Expected<std::unique_ptr<Evidence>>
  collect(const LocalizeInput &In, const Deadline &Until, Progress &Status);
  virtual ~Evidence() = default;

  virtual const Coverage &coverage() const = 0;
  /// What a run of a failing test costs, in a measure that hardly varies. The
  /// most if it was not traced.
  virtual uint64_t workOf(TestId Id) const = 0;
  /// The lines of the tests' own code at which the first few failed.
  virtual std::vector<Location> failedChecks() const = 0;
  /// The test's own line that its output names as failed, if only by number.
  virtual Location namedCheckOf(TestId Id) const = 0;
  /// From the inside out, where the test crashed or was stopped. Empty unless
  /// just one of its processes did.
  virtual std::vector<Location> stackOf(TestId Id) const = 0;
  /// The editable lines that may make `Failing` fail, best first, in an order
  /// that never varies. The other failing tests count neither way. `Findings`
  /// are places that static checks flag.
  virtual std::vector<Suspect>
  suspects(ArrayRef<TestId> Failing,
           ArrayRef<Location> Findings = {}) const = 0;
  /// The same suspects for a reader, who sees a line's neighbours anyway: each
  /// counts for less once others of its statement are listed.
  virtual std::vector<Suspect>
  spreadOut(std::vector<Suspect> Suspects) const = 0;
  /// From the inside out, where the exception that fails a test was thrown.
  virtual std::vector<Location> throwOf(TestId Id) const = 0;
  /// The way to the failure from the first of the best suspects that has one.
  virtual std::vector<FlowStep> flowFrom(ArrayRef<Suspect> Suspects) const = 0;
  /// Traces a test anew with a patch that does not fix it. The lines are those
  /// of the unpatched sources; there are none if the time runs out.
  virtual Expected<std::vector<Suspect>>
  suspectsWith(const LocalizeInput &In, const Patch &Base, TestId Id,
               ArrayRef<Location> Findings, const Deadline &Until) const = 0;
};

} // namespace repair
