// Reading and undoing the writes to one mount of an overlay sandbox.
#pragma once

#include "sandbox/Layers.h"
#include "sandbox/Namespaces.h"
#include <map>

namespace repair {

/// Of the names and bytes of the files that were written.
uint64_t digestOfWrites(const WritableMount &Mount);

/// An overlay may be changed only through its mount. So this reads the upper
/// folder, and writes as a program would, but follows no link.
class UpperFolderState {
public:
  /// Both must outlive it. Nothing if too much has been written to keep.
  static std::optional<UpperFolderState> of(const WritableMount &Mount,
                                            const Layers &Lower);

  bool restore();

private:
  struct Entry {
    /// Nothing if programs are to find no entry.
    std::optional<Stamp> Wanted;
    std::string Bytes;
    /// What the upper folder held when it was last so.
    std::optional<Stamp> Seen;
  };

  UpperFolderState(const WritableMount &Mount, const Layers &Lower)
      : Mount(Mount), Lower(Lower) {}

  bool keep(const std::string &Name, const std::string &Path, Entry Kept);
  bool keepLower(const std::string &Name);
  bool putBack(const std::string &Name, Entry &Kept,
               const std::optional<Stamp> &Now) const;

  const WritableMount &Mount;
  const Layers &Lower;
  /// By their paths from the mount, which start with a slash.
  std::map<std::string, Entry> Entries;
  uint64_t BytesLeft = 32U << 20;
};

} // namespace repair
