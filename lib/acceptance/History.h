// A repository's past suggestions, and what became of each. All of it is read
// from GitHub: the comments, and the files at each pull request's commits.
#pragma once

#include "review/GitHubRepository.h"
#include <set>

namespace repair::acceptance {

enum class Resolution {
  Applied,
  AppliedWithChanges,
  FixedAnotherWay,
  Ignored,
  /// Nothing has come of it, and its pull request is still open.
  Open,
  /// GitHub no longer has all that it takes to tell.
  Unknown,
};

inline bool isTaken(Resolution Result) {
  return Result <= Resolution::AppliedWithChanges;
}

/// One suggestion, however many parts it has and however often it was posted.
struct PastSuggestion {
  unsigned Pull = 0;
  /// Of its first comment.
  std::string Url, File, PostedAt;
  unsigned Line = 0;
  /// By tool, the patterns and checks that it credits.
  std::map<std::string, std::set<std::string>> Credits;
  Resolution Result = Resolution::Unknown;
  /// From its posting to the commit or the run that resolved it, if known.
  std::optional<int64_t> SecondsTaken;
};

/// Those of the last `Days` days, or all for 0; by pull request, oldest first.
Expected<std::vector<PastSuggestion>>
readHistory(review::GitHubRepository &Repository, unsigned Days);

} // namespace repair::acceptance
