// The places that an output names, and the project's files that they mean.
#pragma once

#include "project/Project.h"
#include "llvm/ADT/StringMap.h"

namespace repair {

/// "file:3", "file(3)", "file at line 3" and the like, or XML's attributes.
struct PrintedPlace {
  StringRef Path;
  unsigned Line = 0;
};

std::vector<PrintedPlace> placesIn(StringRef Output);

/// Which of the sorted names a path from another root may mean: the longest
/// that ends the path, else the only one that the path ends.
std::optional<unsigned> guessFile(ArrayRef<std::string> Names, StringRef Path);

/// A line of output, taken apart at the place that it names.
struct PlaceInLine {
  Location Where;
  StringRef Before, After;

  explicit operator bool() const { return !Where.File.empty(); }
};

/// For one thread at a time.
class ProjectPaths {
public:
  /// `Files` are sorted, and from the root.
  ProjectPaths(std::string Root, std::vector<std::string> Files)
      : Root(std::move(Root)), Files(std::move(Files)) {}
  static ProjectPaths of(const Project &Proj);

  const std::string &root() const { return Root; }
  /// The project's file that a printed path means, or "".
  std::string resolve(StringRef Path) const;
  /// The line's first place in the project. With none, all of it is `After`.
  PlaceInLine placeIn(StringRef Line) const;

private:
  std::string Root;
  std::vector<std::string> Files;
  mutable llvm::StringMap<std::string> Resolved;
};

} // namespace repair
