#include "review/Posting.h"

namespace repair::review {

static ArrayRef<std::string> idsIn(const PostedComment &Comment) {
  return ArrayRef(Comment.Marker).drop_front();
}

/// The comments of one group stand or fall together. A run that was cut short
/// may have left only some of them.
static bool stillStands(ArrayRef<const PostedComment *> Parts,
                        const std::set<StringRef> &Proposed) {
  const PostedComment &First = *Parts.front();
  size_t PartCount = 0;
  StringRef(First.Marker.front()).split('/').second.getAsInteger(10, PartCount);
  return Parts.size() >= PartCount &&
         llvm::none_of(Parts, std::mem_fn(&PostedComment::Outdated)) &&
         llvm::all_of(idsIn(First), [&](StringRef Id) {
           return Proposed.contains(fingerprintIn(Id));
         });
}

PostingPlan planPosting(const CollectedFixes &Current, StringRef Batch,
                        ArrayRef<PostedComment> Posted) {
  // By fingerprint: a fix that two jobs make is shown once.
  std::set<StringRef> Proposed, Shown;
  auto MarkShown = [&](ArrayRef<std::string> Ids) {
    for (StringRef Id : Ids)
      Shown.insert(fingerprintIn(Id));
  };
  for (const ProposedFix &Proposal : Current.All)
    Proposed.insert(fingerprintIn(Proposal.Id));
  std::map<std::vector<std::string>, std::vector<const PostedComment *>> Groups;
  bool Repeated = false;
  for (const PostedComment &Comment : Posted) {
    Repeated |= Comment.Marker.front() == Batch;
    if (Comment.Inline)
      Groups[idsIn(Comment)].push_back(&Comment);
    else
      MarkShown(idsIn(Comment));
  }

  PostingPlan Plan;
  for (const auto &[Ids, Parts] : Groups) {
    const bool Ours = llvm::all_of(Ids, [&](StringRef Id) {
      return Current.Categories.contains(categoryIn(Id).str());
    });
    if (!Ours || stillStands(Parts, Proposed))
      MarkShown(Ids);
    else
      for (const PostedComment *Part : Parts)
        Plan.Stale.push_back(*Part);
  }
  for (const ProposedFix &Proposal : Current.All)
    if (!Repeated && !Shown.contains(fingerprintIn(Proposal.Id)))
      Plan.New.push_back(&Proposal);
  return Plan;
}

} // namespace repair::review
