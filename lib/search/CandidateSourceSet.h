// The candidate sources of one repair, as the search sees them.
#pragma once

#include "search/CandidateSource.h"
#include <set>

namespace repair {

/// By name, which is also the order in which they are asked.
using CandidateSourceFactories = std::map<std::string, CandidateSourceFactory>;

/// Ours and those of plugins. Fails if two have one name.
Expected<CandidateSourceFactories> registeredCandidateSources();

/// Gives only candidates that are well formed and that `MayEdit` allows.
class CandidateSourceSet {
public:
  CandidateSourceSet(const CandidateSourceFactories &Factories,
                     const CandidateRequest &Request,
                     std::function<bool(const Candidate &)> MayEdit);

  /// A list for each line. A line that the deadline cuts off has none.
  /// Beyond `MostEach`, a line's least likely ones are dropped.
  std::vector<std::vector<Candidate>> proposeAt(ArrayRef<Location> Lines,
                                                const Deadline &Until,
                                                size_t MostEach = SIZE_MAX);
  /// A list for each source that is costly, or for each that is not.
  Expected<std::vector<std::vector<Candidate>>>
  propose(ArrayRef<Suspect> BestFirst, bool Costly, const Deadline &Until);
  std::vector<SiblingEdit>
  proposeSiblings(const Candidate &Origin, ArrayRef<std::string> Files,
                  llvm::function_ref<bool(const Location &)> Wanted);

  std::vector<std::string> skipped() const;
  size_t linesVisited() const { return Visited.size(); }

private:
  bool admit(const std::string &Source, Candidate &Proposed);
  std::vector<Candidate> proposeAtLine(const Location &Line,
                                       const Deadline &Until);

  const CandidateRequest &Request;
  std::function<bool(const Candidate &)> MayEdit;
  std::map<std::string, std::unique_ptr<CandidateSource>> Sources;

  mutable std::mutex Lock;
  /// For each source, what was wrong with the candidates that were dropped.
  std::map<std::string, std::set<std::string>> Malformed;
  std::set<Location> Visited;
  /// A search for several edits comes back to the same lines again and again.
  std::map<Location, std::vector<Candidate>> Revisited;
};

} // namespace repair
