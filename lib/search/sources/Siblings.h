// Sibling edits: the same edit at each clone of the edited statements, where a
// clone may have other names for its variables.
//
//   for (i = 1; i < rows; i++)    the edit:     i = 1  to  i = 0
//   for (j = 1; j < cols; j++)    its sibling:  j = 1  to  j = 0
//
// The names have to correspond one to one, so that the edit means the same in
// both places.
#pragma once

#include "search/CandidateSource.h"
#include "search/CodeIndex.h"

namespace repair {

inline constexpr StringRef SiblingsPattern = "siblings";

class SiblingSource : public CandidateSource {
public:
  explicit SiblingSource(const CandidateRequest &Request)
      : CandidateSource(Request), Index(Request.Sources) {}

  /// None if there are many: that is an idiom, not a mistake.
  std::vector<SiblingEdit>
  proposeSiblings(const Candidate &Origin, ArrayRef<std::string> Files,
                  llvm::function_ref<bool(const Location &)> Wanted) override;

private:
  CodeIndex Index;
};

} // namespace repair
