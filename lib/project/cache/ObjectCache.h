// Compiled objects and other results, kept between runs.
#pragma once

#include "support/Error.h"
#include <atomic>
#include <map>
#include <vector>

namespace repair {

struct CachedObject {
  /// Each file that the compiler read, and its digest then.
  std::map<std::string, std::string> Reads;
  std::string Diagnostics, Bytes;
};

/// A 128-bit hash in hex: quick, and not proof against forgery.
std::string digestOf(StringRef Bytes);

/// Safe on any thread and among processes: an entry appears whole or not at
/// all. It is only a saving, so a failure to read or write is no error.
class ObjectCache {
public:
  explicit ObjectCache(std::string Folder, uint64_t MostBytes = 1U << 30)
      : Folder(std::move(Folder)), MostBytes(MostBytes) {}

  std::optional<CachedObject> find(const std::string &Key) const;
  void store(const std::string &Key, const CachedObject &Entry);

private:
  /// Removes the entries that were used longest ago.
  void trim() const;

  const std::string Folder;
  const uint64_t MostBytes;
  std::atomic<uint64_t> Stored = 0;
};

} // namespace repair
