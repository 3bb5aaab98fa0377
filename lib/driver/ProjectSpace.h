// The search space of a real project.
#pragma once

#include "ast/NoLint.h"
#include "driver/Session.h"
#include "localize/Localize.h"
#include "project/cache/Memo.h"
#include "search/SearchSpace.h"

namespace repair {

class ProjectSpace : public SearchSpace {
public:
  /// Measures coverage, unless `--at` names the lines. `OnSuspects` is called
  /// once there are suspects, and again if static checks add to them.
  static Expected<std::unique_ptr<ProjectSpace>> create(
      RepairSession &Session, std::vector<std::string> Patterns,
      const CandidateSourceFactories &Factories, const Deadline &Until,
      llvm::function_ref<void(const ProjectSpace &)> OnSuspects =
          [](const ProjectSpace &) {});
  explicit ProjectSpace(RepairSession &Session)
      : Session(Session), Request{Session.Opts, *Session.Sources} {}

  std::vector<Suspect> suspects(ArrayRef<TestId> Failing) const override;
  std::vector<Suspect> suspectsWith(const Patch &Base, TestId Id,
                                    const Deadline &Until) const override;
  CandidateSourceSet &candidateSources() override { return *Proposers; }
  std::optional<std::vector<TestId>>
  testsAt(const Location &Line) const override;
  const CandidateRequest &request() const override { return Request; }
  std::string nameOf(TestId Id) const override {
    return Session.Tests->tests()[Id].Name;
  }
  bool mayEdit(const Candidate &Proposed) const override;
  unsigned rebuildCost(const Patch &Change) const override;
  unsigned cleanBuildCost() const override;
  unsigned runCost(TestId Id) const override;
  double schemaCost(const Location &Line) const override;

  /// Null under `--at`.
  const Coverage *coverage() const {
    return Seen ? &Seen->coverage() : nullptr;
  }
  /// Null under `--at`.
  std::shared_ptr<const Evidence> evidence() const { return Seen; }
  /// From now on the change bears on the suspects and the candidates.
  void suspectChange(std::shared_ptr<const change::Blame> Known,
                     std::vector<LineRange> Culprits);
  /// For suspects that were taken before that.
  void weighByChange(std::vector<Suspect> &Suspects) const;
  const Memo &earlier() const { return Earlier; }
  /// The whole suite, with the cheapest failing test first.
  TestGoal goal() const;
  /// What was passed over so far and why, a line each.
  std::vector<std::string> skipped() const;

private:
  Expected<Location> resolve(const Location &Typed) const;
  LocalizeInput input() const;
  std::vector<Location> flaggedLines() const;
  std::shared_ptr<const ParsedFile> parse(unsigned Copy, StringRef File,
                                          const Deadline &Until);
  std::vector<Fix> stockFixItsIn(StringRef File, const Deadline &Until) const;
  void runChecks(const Deadline &Until);
  const NoLint &commentsOf(StringRef File, const SourceFile &Source) const;

  RepairSession &Session;
  Memo Earlier;
  std::shared_ptr<const Evidence> Seen;
  std::vector<Suspect> Named;
  std::shared_ptr<const change::Blame> Blamed;
  std::vector<LineRange> CulpritLines;
  CandidateRequest Request;
  std::optional<CandidateSourceSet> Proposers;

  mutable std::mutex Lock;
  mutable std::map<std::string, NoLint, std::less<>> Comments;
  mutable std::map<Location, double> SchemaCosts;
  std::map<std::string, std::string, std::less<>> Unparsed;
  std::set<std::string> Oversized;
};

} // namespace repair
