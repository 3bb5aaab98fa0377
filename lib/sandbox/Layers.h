// Private changes, stacked over the real disk.
#pragma once

#include "sandbox/FileTree.h"
#include <memory>
#include <set>

namespace repair {

/// A folder that holds each changed file at `Folder` + its absolute path. It is
/// removed with the layer.
struct Layer {
  explicit Layer(std::string Folder) : Folder(std::move(Folder)) {}
  Layer(const Layer &) = delete;
  ~Layer() { removeTree(Folder); }

  const std::string Folder;
  /// Paths at and below which the lower layers and the disk do not show.
  std::set<std::string, std::less<>> Hides;
};

class Layers {
public:
  /// These with another on top. A null one adds nothing.
  Layers with(std::shared_ptr<const Layer> Top) const;
  /// The top one first.
  ArrayRef<std::shared_ptr<const Layer>> stack() const { return Stack; }

  /// `canonicalPath` as seen through the layers. `Base` is canonical already.
  std::string realPath(StringRef Base, StringRef Path) const;
  /// Where the entry with a canonical path really is, or would be.
  std::string entry(StringRef Path) const;
  /// The same for any absolute path.
  std::string locate(StringRef Path) const {
    return entry(realPath("/", Path));
  }
  Expected<std::string> read(StringRef Path) const;
  std::optional<Stamp> stamp(StringRef Path) const {
    return stampOf(entry(Path));
  }

private:
  std::vector<std::shared_ptr<const Layer>> Stack;
};

/// Whether `Path` is one of `Folders` or below one.
bool isWithin(ArrayRef<std::string> Folders, StringRef Path);

} // namespace repair
