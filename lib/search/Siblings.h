// Sibling edits: the same edit at each clone of the edited statements, where a
// clone may have other names for its variables.
//
//   for (i = 1; i < rows; i++)    the edit:     i = 1  to  i = 0
//   for (j = 1; j < cols; j++)    its sibling:  j = 1  to  j = 0
//
// The names have to correspond one to one, so that the edit means the same in
// both places.
#pragma once

#include "search/CodeIndex.h"
#include "search/multi/Combination.h"

namespace repair {

inline constexpr StringRef SiblingsPattern = "siblings";

struct Sibling {
  PatchPart Same;
  /// No variable has another name there.
  bool Verbatim;
  /// How many tokens the edited code has.
  size_t Tokens;
  /// From 0 to 1: how alike the code around the two places is.
  double Likeness;
};

/// The edit carried over to each other place in `Files` whose statements are
/// the same but for the names of variables, and which `Wanted` takes. None if
/// there are many: that is an idiom, not a mistake.
std::vector<Sibling>
siblingsOf(const PatchPart &Origin, CodeIndex &Index,
           ArrayRef<std::string> Files,
           llvm::function_ref<bool(const Location &)> Wanted);

} // namespace repair
