// The single edits that wait for a verdict, and the lines that give more.
#pragma once

#include "search/single/Leader.h"
#include <set>

namespace repair {

class CandidatePool {
public:
  CandidatePool(SearchContext &Context, const Leader &Lead)
      : Context(Context), Lead(Lead),
        Suspects(asProbabilities(Context.Suspects)) {}

  /// Keeps it for `takeSeeds`.
  void seed(Candidate Proposed, double Suspicion);
  /// Adds the candidates of the next suspects.
  void addLines(size_t Lines, size_t MostEach = SIZE_MAX);
  void addLinesOfPlateau();
  void putBack(CandidateRecord *Record) { Pool.push_back(Record); }
  /// It, or a forced condition in its place, has fixed a test.
  void noteResponse(const CandidateRecord &Record) {
    Responsive.insert({Record.Where.File, Record.Where.Line});
  }
  bool hasResponse() const { return !Responsive.empty(); }

  CandidateRecords takeSeeds() { return std::exchange(Seeds, {}); }
  /// The most promising, but for those whose build is not yet worth its cost.
  CandidateRecords take(size_t Count);
  /// By their prior scores.
  CandidateRecords takeAll();

  bool hasAddedEveryLine() const { return LinesAdded == Suspects.size(); }
  /// Those that could still lead.
  bool hasLinesLeft() const;
  bool hasCandidatesLeft() const;
  /// Of the first that `take` has left; 0 if there is none.
  double nextPriorScore() const {
    return Pool.empty() ? 0 : Pool.front()->priorScore();
  }

private:
  using BuildKey = SearchSpace::BuildKey;

  bool isInShard(const Candidate &Proposed) const;
  double priorityOf(const CandidateRecord &Record) const;
  std::set<BuildKey> buildsWorthTheirCost(size_t Count) const;

  SearchContext &Context;
  const Leader &Lead;
  /// With scores that add up to 1.
  std::vector<Suspect> Suspects;
  size_t LinesAdded = 0;
  std::set<const CandidateRecord *> Known;
  CandidateRecords Seeds, Pool;
  std::set<std::pair<StringRef, unsigned>> Responsive;
};

} // namespace repair
