#include "search/sources/FromChange.h"

#include "change/donors/Repetitions.h"
#include "change/donors/Restorations.h"

namespace repair {

const change::Blame *ChangeSource::suspectedChange() const {
  return Request.Blamed && Request.Blamed->Found != change::Blame::Innocent
             ? Request.Blamed
             : nullptr;
}

std::vector<Candidate>
ChangeSource::selected(std::vector<Candidate> All) const {
  llvm::erase_if(All, [&](const Candidate &Proposed) {
    return !llvm::is_contained(Request.Patterns, Proposed.Patterns.front());
  });
  return All;
}

std::vector<Candidate> ChangeSource::proposeAt(const Location &Line,
                                               const Deadline &) {
  const auto Source = llvm::expectedToOptional(Request.Sources.get(Line.File));
  if (!suspectedChange() || !Source)
    return {};
  return selected(change::repetitionsAt(*suspectedChange(), Line, **Source));
}

Expected<std::vector<Candidate>> ChangeSource::propose(ArrayRef<Suspect>,
                                                       const Deadline &) {
  if (!suspectedChange())
    return std::vector<Candidate>();
  return selected(change::donationsOf(*suspectedChange()));
}

} // namespace repair
