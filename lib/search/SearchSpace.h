// What a search strategy can ask of the project.
#pragma once

#include "core/Cost.h"
#include "core/Verdict.h"
#include "search/CandidateSourceSet.h"

namespace repair {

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
  virtual CandidateSourceSet &candidateSources() = 0;
  /// The tests that run a line, sorted; nothing if that is not known.
  virtual std::optional<std::vector<TestId>>
  testsAt(const Location &Line) const = 0;
  /// What the candidate sources were given.
  virtual const CandidateRequest &request() const = 0;
  const SourceFiles &sources() const { return request().Sources; }
  virtual std::string nameOf(TestId Id) const = 0;
  /// It touches only code under test, and no line under `NOLINT`.
  virtual bool mayEdit(const Candidate &Proposed) const = 0;
  /// What a plain build of the patch costs; see `Cost.h`.
  virtual unsigned rebuildCost(const Patch &Change) const = 0;
  /// The same for a clean build.
  virtual unsigned cleanBuildCost() const { return 0; }
  /// The same for a whole run of a failing test.
  virtual unsigned runCost(TestId /*Id*/) const { return 0; }
  /// The same for a schema build with a switch on this line.
  virtual double schemaCost(const Location &Line) const = 0;
  /// Lines of one file with one cost share their build.
  using BuildKey = std::pair<std::string, double>;
  BuildKey schemaBuildOf(const Location &Line) const {
    return {Line.File, schemaCost(Line)};
  }
};

} // namespace repair
