// From the files that tools wrote to proposals for the pull request's head.
#pragma once

#include "review/PullRequest.h"
#include "review/Review.h"

namespace repair::review {

struct FixInput {
  std::string Path, Text;
};

/// Reads, filters and orders the fixes. Only files that the head has are ever
/// read, so that no input can bring another file's text into a review.
Expected<CollectedFixes> collectFixes(ArrayRef<FixInput> Inputs,
                                      HeadFiles &Head, const Options &Opts);

/// The same edits on the head's text. Nothing if the head differs from `Tested`
/// on or beside their lines.
Expected<std::optional<Patch>> movePatch(const Patch &Change,
                                         const SourceFiles &Tested,
                                         const SourceFiles &Head);

/// The category in a proposal's id.
inline StringRef categoryOf(StringRef Id) { return Id.split('-').first; }

} // namespace repair::review
