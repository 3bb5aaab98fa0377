// Which searches run, and in what order.
#pragma once

#include "config/Options.h"
#include "search/CandidateStore.h"
#include "search/Effort.h"

namespace repair {

/// What every strategy works with. It leaves what it finds in the store.
struct SearchContext {
  const Options &Opts;
  SearchSpace &Space;
  CandidateStore &Store;
  Progress &Status;
  /// When to stop trying candidates.
  Deadline Until;
  /// When to stop confirming them, which is later.
  Deadline ConfirmUntil;
  /// The lines that may make the store's failing tests fail, best first.
  std::vector<Suspect> Suspects;
  /// A search within another shares it.
  std::shared_ptr<Effort> Work = std::make_shared<Effort>();
};

/// Whether a search may leave out what is unlikely to change its answer. A
/// shard cannot know what the others find.
inline bool stopsEarly(const Options &Opts) {
  return !Opts.Exhaustive && Opts.Shards == 1;
}

/// The same, with scores that add up to 1.
std::vector<Suspect> asProbabilities(ArrayRef<Suspect> Suspects);

/// Runs the strategy that the options choose.
Error search(SearchContext &Context);

} // namespace repair
