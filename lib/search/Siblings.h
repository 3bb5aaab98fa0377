// The same edit wherever the same code stands.
#pragma once

#include "search/CodeIndex.h"
#include "search/multi/Combination.h"

namespace repair {

inline constexpr StringRef SiblingsPattern = "siblings";

struct Sibling {
  Part Same;
  /// No variable has another name there.
  bool Verbatim;
  /// How many tokens the edited code has.
  size_t Tokens;
  /// From 0 to 1: how alike the code round the two places is.
  double Likeness;
};

/// The edit carried over to each other place in `Files` whose statements are
/// the same but for the names of variables, and which `Wanted` takes. None if
/// there are many: that is an idiom, not a mistake.
std::vector<Sibling>
siblingsOf(const Part &Origin, CodeIndex &Index, ArrayRef<std::string> Files,
           llvm::function_ref<bool(const Location &)> Wanted);

} // namespace repair
