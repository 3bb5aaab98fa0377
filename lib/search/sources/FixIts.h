// The fix-its of the static checks, as candidates.
#pragma once

#include "search/CandidateSource.h"

namespace repair {

/// Proposes nothing if the user names the patterns to try.
class FixItSource : public CandidateSource {
public:
  using CandidateSource::CandidateSource;

  std::vector<Candidate> proposeAt(const Location &Line,
                                   const Deadline &Until) override;
  /// Those of the compiler and of clang-tidy, in the likeliest files.
  Expected<std::vector<Candidate>> propose(ArrayRef<Suspect> BestFirst,
                                           const Deadline &Until) override;
  bool isCostly() const override { return true; }

private:
  bool isWanted() const;
};

} // namespace repair
