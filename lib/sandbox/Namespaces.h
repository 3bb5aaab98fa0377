// Making the kernel's namespaces for an overlay sandbox. A descriptor alone
// keeps each alive, so no process has to.
#pragma once

#include "sandbox/SandboxFS.h"
#include "support/Descriptor.h"

namespace repair {

/// One in which we may mount, or none if we may already.
Expected<Descriptor> makeUserNamespace();

/// One with nothing but loopback, which also has the machine's IPv4 addresses.
Expected<Descriptor> makeNetworkNamespace(const Descriptor &User);

struct MountPlan {
  const SandboxSettings &Settings;
  /// The mount points of the machine.
  ArrayRef<std::string> Mounted;
  /// The machine's sockets that programs may reach.
  ArrayRef<std::string> Sockets;
  const Layers &Shown;
  /// Takes the writes to the trees.
  const Layer &Upper;
  /// A new folder for the kernel's use, and one that stays writable.
  std::string WorkDir, Exchange;
};

struct WritableMount {
  /// Its path for programs.
  std::string Folder;
  /// The folder that its writes land in, and the mount itself.
  Descriptor Upper, View;
  /// It shows what that path held. Else it starts empty.
  bool HasLower;
};

struct Mounts {
  Descriptor Namespace, Ipc;
  std::vector<WritableMount> Writable;
};

/// One where all is read-only, but for overlays on the trees and on the
/// temporary folders.
Expected<Mounts> makeMountNamespace(const Descriptor &User,
                                    const MountPlan &Plan);

std::vector<std::string> listMountPoints();

/// Where Unix sockets are bound, as far as they were by absolute paths.
std::vector<std::string> listSocketPaths();

/// A mount point strictly below `Folder`, which an overlay would not show.
std::optional<std::string> mountBelow(ArrayRef<std::string> Mounted,
                                      const std::string &Folder);

/// A path that leads to an open file.
std::string pathOf(const Descriptor &File);

} // namespace repair
