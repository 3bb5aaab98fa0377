#include "config/OptionTable.h"

namespace repair {

OptionTable reviewOptions(ReviewOptions &Opts) {
  return {
      {"to",
       takes::choice(Opts.To,
                     {"stdout", "github", "gitlab", "annotations", "rdjson"}),
       ForSuggest, "Where the suggestions go."},
      {"max-suggestions", takes::number(Opts.MaxSuggestions), ForSuggest,
       "How many fixes become suggestions; the rest go in the review's body."},
      {"context", takes::number(Opts.Context), ForSuggest,
       "How many lines from the change a suggestion may be."},
      {"split-hunks", takes::toggle(Opts.SplitHunks), ForSuggest,
       "Take each hunk of a diff as a fix of its own."},
  };
}

} // namespace repair
