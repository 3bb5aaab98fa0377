// The user's sources as this run saw them.
#pragma once

#include "support/Lines.h"
#include <map>
#include <memory>
#include <mutex>

namespace repair {

/// A place in a source. Throughout the program a source is named by its path
/// from the project root, with links resolved.
struct Location {
  std::string File;
  unsigned Line = 0;
  /// In bytes from 1; 0 for the whole line.
  unsigned Column = 0;
  auto operator<=>(const Location &) const = default;
};

struct SourceFile {
  explicit SourceFile(std::string Bytes) : Text(std::move(Bytes)) {}
  SourceFile(const SourceFile &) = delete;

  const std::string Text;
  const Lines Index{Text};
};

/// Reads each file once and keeps it, so that candidates, builds and outputs
/// all rest on the same bytes. Safe on any thread.
class SourceFiles {
public:
  explicit SourceFiles(std::string Root) : Root(std::move(Root)) {}

  const std::string &root() const { return Root; }
  Expected<const SourceFile *> get(StringRef File) const;
  /// Supplies a file that has not been read yet, such as an editor's buffer.
  void add(StringRef File, std::string Text);
  /// Fails, naming it, if a file that was read now differs on disk.
  Error checkUnchanged() const;

private:
  std::string Root;
  mutable std::mutex Lock;
  mutable std::map<std::string, SourceFile, std::less<>> Files;
};

} // namespace repair
