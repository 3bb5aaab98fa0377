#include "sandbox/Landlock.h"

#include "sandbox/FileTree.h"
#include <array>
#include <fcntl.h>
#include <sys/syscall.h>

namespace repair {

// The kernel's values: its installed header may be older than it is.
enum LandlockAccess : uint64_t {
  WriteFile = 1U << 1,
  RemoveFile = 1U << 5,
  MakeDevices = 1U << 6 | 1U << 11,
  MakeFile = 1U << 8,
  /// Removing and making entries of every kind.
  ChangeFolder = 0x1FF0,
  MoveAcross = 1U << 13,
  Truncate = 1U << 14,
};

int landlockVersion() {
  return std::max(0, int(syscall(SYS_landlock_create_ruleset, nullptr, 0, 1)));
}

static bool allowBeneath(const Descriptor &Rules, const std::string &Path,
                         uint64_t Access) {
  const Descriptor Place(open(Path.c_str(), O_PATH | O_CLOEXEC));
  const struct [[gnu::packed]] {
    uint64_t Access;
    int32_t Place;
  } Beneath = {Access, Place.get()};
  return syscall(SYS_landlock_add_rule, Rules.get(), 1, &Beneath, 0) == 0;
}

Expected<Descriptor> makeLandlockRules(ArrayRef<std::string> Folders,
                                       bool Supervised, bool SharedMemory) {
  const int Version = landlockVersion();
  // The first version forbids every rename between folders.
  if (Version < (Supervised ? 2 : 1))
    return Descriptor();
  uint64_t Handled = WriteFile | ChangeFolder;
  if (Version >= 2)
    Handled |= MoveAcross;
  if (Version >= 3)
    Handled |= Truncate;
  // Access to files, access to the network, and scopes. Scopes would also
  // keep a test from its fixture's processes and abstract sockets.
  const std::array<uint64_t, 3> Governs = {
      Handled, 0, Version >= LandlockScopesSignals && !Supervised ? 2U : 0U};
  Descriptor Rules(
      int(syscall(SYS_landlock_create_ruleset, &Governs, sizeof(Governs), 0)));
  for (const std::string &Folder : Folders)
    if (!Rules || !allowBeneath(Rules, Folder, Handled & ~MakeDevices))
      return fail("cannot confine programs to '{0}': {1}", Folder,
                  systemError());
  for (const char *Device :
       {"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/random",
        "/dev/urandom", "/dev/ptmx", "/dev/pts"})
    allowBeneath(Rules, Device, Handled & (WriteFile | Truncate));
  if (Supervised)
    allowBeneath(Rules, "/proc", Handled & (WriteFile | Truncate));
  if (SharedMemory)
    allowBeneath(Rules, "/dev/shm",
                 Handled & (WriteFile | Truncate | MakeFile | RemoveFile));
  return Rules;
}

} // namespace repair
