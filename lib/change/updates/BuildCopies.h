// Test data that a build copies when it is configured, as `file(COPY)` does.
#pragma once

#include "validate/Testbed.h"

namespace repair::change {

/// A file in the build folder is a copy if it has a source's name and bytes.
class BuildCopies {
public:
  explicit BuildCopies(const Testbed &Env) : Env(Env) {}

  /// The texts that a patch gives its files, and their copies.
  Expected<FileTexts> patched(const Patch &Change);
  bool hasCopy(const std::string &File) const {
    const auto Found = Copies.find(File);
    return Found != Copies.end() && !Found->second.empty();
  }

private:
  std::vector<std::string> find(StringRef File, StringRef Text) const;

  const Testbed &Env;
  std::map<std::string, std::vector<std::string>> Copies;
};

} // namespace repair::change
