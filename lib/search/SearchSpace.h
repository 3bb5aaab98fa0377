// What a search strategy can ask of the project.
#pragma once

#include "core/Candidate.h"
#include "core/Report.h"
#include "core/Verdict.h"
#include "support/Deadline.h"

namespace repair {

class ParsedFile;

class SearchSpace {
public:
  virtual ~SearchSpace() = default;

  /// The lines that may make these tests fail, best first.
  virtual std::vector<Suspect> suspects(ArrayRef<TestId> Failing) const = 0;
  /// The same for a test that still fails with a patch, which may let it go
  /// further.
  virtual std::vector<Suspect> suspectsWith(const Patch & /*Base*/, TestId Id,
                                            const Deadline & /*Until*/) const {
    return suspects(Id);
  }
  /// For each line, what the chosen patterns propose and may be edited, highest
  /// prior first. A line that the deadline cut off has none.
  virtual std::vector<std::vector<Candidate>>
  candidatesAt(ArrayRef<Location> Lines, const Deadline &Until) = 0;
  /// The tests that run a line, sorted; nothing if that is not known.
  virtual std::optional<std::vector<TestId>>
  testsAt(const Location &Line) const = 0;
  /// Null if Clang cannot parse it.
  virtual std::shared_ptr<const ParsedFile> parse(StringRef File) = 0;
  virtual const SourceFiles &sources() const = 0;
  /// The files of the code under test that may be edited, sorted.
  virtual std::vector<std::string> editableFiles() const = 0;
  virtual std::string nameOf(TestId Id) const = 0;
  /// It touches only code under test, and no line under `NOLINT`.
  virtual bool mayEdit(const Candidate &Proposed) const = 0;
  /// What a plain build of the patch costs, in compiles of a C file. It is an
  /// estimate that never varies, so that the search may depend on it.
  virtual unsigned rebuildCost(const Patch &Change) const = 0;
  /// The same for a whole run of a failing test.
  virtual unsigned runCost(TestId /*Id*/) const { return 0; }
  /// The same for a schema build with a switch on this line, in megabytes of
  /// objects. Lines of one file with one cost share their build.
  virtual double schemaCost(const Location &Line) const = 0;
};

} // namespace repair
