// Bringing a pull request's comments up to date.
#pragma once

#include "review/Host.h"

namespace repair::review {

struct PostingPlan {
  /// The proposals that no earlier run has shown, best first.
  std::vector<const ProposedFix *> New;
  /// Suggestions that are no longer proposed, or can no longer be accepted.
  std::vector<PostedComment> Stale;
};

/// `Batch` names the review that all the proposals would make. If it has been
/// posted, none is new.
PostingPlan planPosting(const CollectedFixes &Current, StringRef Batch,
                        ArrayRef<PostedComment> Posted);

} // namespace repair::review
