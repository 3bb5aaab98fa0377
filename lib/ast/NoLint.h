// The lines that a source's NOLINT comments keep from being repaired.
#pragma once

#include "support/Lines.h"

namespace repair {

/// Reads the four forms as clang-tidy does. A pattern answers to `repair-NAME`,
/// and a comment without a list holds for all of them.
class NoLint {
public:
  /// The text must outlive this.
  explicit NoLint(StringRef Text);

  /// Whether a comment forbids the pattern to edit the line. With no pattern,
  /// whether it forbids all of them.
  bool covers(unsigned Line, StringRef Pattern = "") const;

private:
  struct Region {
    unsigned First, Last;
    StringRef Globs;
  };
  std::vector<Region> Regions;
};

} // namespace repair
