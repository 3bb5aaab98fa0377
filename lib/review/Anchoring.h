// Which fixes become suggestions, and on which lines.
#pragma once

#include "review/PullRequest.h"
#include "review/Review.h"

namespace repair::review {

/// A fix is inline as a whole or not at all, and no two suggestions share a
/// line. So accepting them all gives exactly the patched files.
Expected<std::vector<FixGroup>> anchorFixes(ArrayRef<const ProposedFix *> Best,
                                            const PullRequest &Pull,
                                            const SourceFiles &Head,
                                            const ReviewOptions &Opts);

} // namespace repair::review
