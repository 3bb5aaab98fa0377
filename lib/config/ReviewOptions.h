// The options of `suggest`.
#pragma once

namespace repair {

enum class Destination { Stdout, GitHub, GitLab, Annotations, Rdjson };

struct ReviewOptions {
  Destination To = Destination::Stdout;
  unsigned MaxSuggestions = 10, Context = 3;
  bool SplitHunks = false;
};

} // namespace repair
