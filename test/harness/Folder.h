// A temporary folder to make a project in and run real programs on.
#pragma once

#include "harness/Results.h"
#include "sandbox/Process.h"

namespace repair::test {

class Folder {
public:
  Folder();
  Folder(const Folder &) = delete;
  ~Folder();

  /// Absolute and canonical.
  std::string path(StringRef Relative = "") const;
  void write(StringRef Relative, StringRef Bytes) const;
  std::string read(StringRef Relative) const;
  /// Every entry's mode, time and bytes, to show that nothing changed.
  std::map<std::string, std::string> snapshot() const;

  /// Ours, with the built programs first on the PATH and a cache of its own
  /// outside the folder.
  Environment environment() const;
  /// Runs a shell command in the folder.
  ProcessResult shell(StringRef Script) const;
  /// The same, but it must succeed. Returns stdout.
  std::string check(StringRef Script) const;

private:
  std::string Top;
};

} // namespace repair::test
