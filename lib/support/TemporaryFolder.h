// A private folder in the system's temporary one, removed with all that it
// holds.
#pragma once

#include "support/Error.h"
#include <memory>

namespace repair {

class TemporaryFolder {
public:
  /// Its name starts with `Prefix`.
  static Expected<std::unique_ptr<TemporaryFolder>> make(StringRef Prefix);
  TemporaryFolder(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  const std::string &path() const { return Path; }

private:
  explicit TemporaryFolder(std::string Path) : Path(std::move(Path)) {}

  const std::string Path;
};

} // namespace repair
