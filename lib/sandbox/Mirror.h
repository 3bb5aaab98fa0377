// A copy of the trees that can be made to show any layers, again and again.
#pragma once

#include "sandbox/SandboxFS.h"
#include "support/Descriptor.h"

namespace repair {

/// What belongs at one path of a mirror.
struct MirrorEntry {
  Stamp Kind;
  /// The file to copy, or the target of a link.
  std::string Source;
  /// It is only linked to, since it is large or lies outside the trees.
  bool Borrowed = false;
};

using MirrorListing = std::map<std::string, MirrorEntry>;

/// Everything that a mirror holds before any layer. `MayBorrow` says that
/// programs cannot write through a link.
MirrorListing listMirrorEntries(const SandboxSettings &Settings,
                                bool MayBorrow);

/// Holds each file at `folder()` + its absolute path.
class Mirror {
public:
  Mirror(std::string Folder, const SandboxSettings &Settings,
         const MirrorListing &Base, bool MayBorrow);

  const std::string &folder() const { return Copy->Folder; }
  std::shared_ptr<const Layer> asLayer() const { return Copy; }

  /// Undoes all writes, and copies only what differs from last time.
  Error show(const Layers &Wanted);
  uint64_t fingerprint();
  /// Moves what was written to the trees into a layer. Null if nothing was.
  Expected<std::shared_ptr<const Layer>> takeWrites(std::string Into);
  /// Whether it has held a program that loads no library.
  bool holdsStaticProgram() const { return StaticProgram; }
  /// The folders with shared libraries that only the layers have.
  std::vector<std::string> newLibraryFolders() const;

private:
  struct ShownLayer {
    std::shared_ptr<const Layer> Source;
    std::shared_ptr<const MirrorListing> Entries;
  };

  ShownLayer list(const std::shared_ptr<const Layer> &Source) const;
  const MirrorEntry *entryAt(const std::string &Path) const;
  /// Whether the kernel has reported a write, or cannot report any.
  bool mayBeWritten() const;
  void forgetEvents() const;
  void watchFolders(const std::set<std::string> *Only);
  /// The paths that programs have made, changed or removed.
  std::set<std::string> findWritten() const;
  Error restore(const std::string &Path);
  Error place(const MirrorEntry &Entry, const std::string &To);

  const std::shared_ptr<Layer> Copy;
  const SandboxSettings &Settings;
  const MirrorListing &Base;
  const bool MayBorrow;
  /// The top one first.
  std::vector<ShownLayer> Shown;
  /// Each entry as we left it.
  std::map<std::string, Stamp> Held;
  Descriptor Watcher;
  bool StaticProgram = false;
};

} // namespace repair
