// What earlier runs on the same project have worked out.
#pragma once

#include "project/cache/ObjectCache.h"
#include "support/Archive.h"

namespace repair {

/// Safe on any thread. The default one keeps nothing.
class Memo {
public:
  Memo() = default;
  /// `State` stands for all that the answers depend on, beside their questions.
  Memo(ObjectCache &Cache, std::string State)
      : Cache(&Cache), State(std::move(State)) {}

  template <class T> std::optional<T> find(StringRef Question) const {
    const auto Entry = Cache ? Cache->find(keyOf(Question)) : std::nullopt;
    return Entry ? Archive::read<T>(Entry->Bytes) : std::nullopt;
  }

  template <class T> void store(StringRef Question, const T &Answer) const {
    if (Cache)
      Cache->store(keyOf(Question), {.Bytes = Archive::write(Answer)});
  }

private:
  std::string keyOf(StringRef Question) const {
    return digestOf(State + digestOf(Question));
  }

  ObjectCache *Cache = nullptr;
  std::string State;
};

} // namespace repair
