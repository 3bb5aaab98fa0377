#include "sandbox/Namespaces.h"

#include "sandbox/Reaper.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace repair {
namespace {

Error require(int Result, const llvm::Twine &Step) {
  if (Result >= 0)
    return Error::success();
  const std::string Reason = systemError();
  return fail("cannot {0}: {1}", Step.str(), Reason);
}

/// Runs `Work` in a process that shares our memory and descriptors, since one
/// with several threads cannot change its namespaces.
Error inHelper(const Descriptor &User, llvm::function_ref<Error()> Work) {
  std::string Failure = "cannot start a process to make namespaces";
  runInSharedMemory(CLONE_FILES, [&] {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Error Entered = require(User ? setns(User.get(), CLONE_NEWUSER) : 0,
                            "enter the user namespace");
    Failure = toString(Entered ? std::move(Entered) : Work());
  });
  return Failure.empty() ? Error::success() : fail("{0}", Failure);
}

Expected<Descriptor> openPath(const std::string &Path, int Flags = O_RDONLY) {
  Descriptor File(open(Path.c_str(), Flags | O_CLOEXEC, 0600));
  TRY(require(File.get(), "open '" + Path + "'"));
  return File;
}

Error writeSetting(const std::string &Path, StringRef Value) {
  const Descriptor File = TRY(openPath(Path, O_WRONLY));
  return require(int(write(File.get(), Value.data(), Value.size())),
                 "write '" + Path + "'");
}

Error setReadOnly(const std::string &Path, bool ReadOnly, unsigned Flags = 0) {
  // The kernel's `mount_attr`: flags to set and to clear come first.
  const std::array<uint64_t, 4> Change = {ReadOnly, !ReadOnly};
  return require(int(syscall(SYS_mount_setattr, AT_FDCWD, Path.c_str(), Flags,
                             &Change, sizeof(Change))),
                 "change the mount '" + Path + "'");
}

Error bindMount(const std::string &From, const std::string &To) {
  return require(mount(From.c_str(), To.c_str(), nullptr, MS_BIND, nullptr),
                 "mount on '" + To + "'");
}

uint64_t mountOfRoot() {
  struct statx Root = {};
  statx(AT_FDCWD, "/", 0, STATX_MNT_ID, &Root);
  return Root.stx_mnt_id;
}

/// Entering a mount namespace leads to its own root. From a chroot, programs
/// would run outside it, where nothing is covered.
Error refuseChroot() {
  const uint64_t Before = mountOfRoot();
  const Descriptor Own = TRY(openPath("/proc/self/ns/mnt"));
  TRY(require(setns(Own.get(), CLONE_NEWNS), "enter a mount namespace"));
  return mountOfRoot() == Before ? Error::success() : fail("this is a chroot");
}

/// Mounts hide what later ones are made from, so it opens those first, and
/// names our own files from the current directory.
class Mounter {
public:
  explicit Mounter(const MountPlan &Plan)
      : Plan(Plan), Ours(Plan.Settings.Folder) {}

  Expected<Mounts> run() {
    TRY(lockDown());
    std::map<std::string, Descriptor> Real;
    for (const auto *Folders : {&Plan.Settings.Trees, &Plan.Settings.Temporary})
      for (const std::string &Folder : *Folders)
        Real[Folder] = TRY(openPath(Folder, O_PATH));
    for (const std::string &Socket : Plan.Sockets)
      Real[Socket] = Descriptor(open(Socket.c_str(), O_PATH | O_CLOEXEC));
    TRY(replaceDevices());
    TRY(coverRuntimeFolders());
    for (const std::string &Folder : Plan.Settings.Temporary)
      TRY(coverTemporary(Folder, Real[Folder]));
    for (const std::string &Tree : Plan.Settings.Trees)
      TRY(coverTree(Tree, Real[Tree]));
    // An overlay shows a socket, but does not lead to it.
    for (const std::string &Socket : Plan.Sockets)
      consumeError(bindMount(pathOf(Real[Socket]), Socket));
    TRY(makeFolders(Ours));
    TRY(bindMount(".", Ours));
    TRY(setReadOnly(Ours, true));
    TRY(bindMount(local(Plan.Exchange), Plan.Exchange));
    Result.Namespace = TRY(openPath("/proc/self/ns/mnt"));
    TRY(require(unshare(CLONE_NEWIPC), "make an IPC namespace"));
    Result.Ipc = TRY(openPath("/proc/self/ns/ipc"));
    return std::move(Result);
  }

private:
  std::string local(StringRef Path) const {
    return Path.substr(Ours.size() + 1).str();
  }

  Error lockDown() {
    TRY(require(unshare(CLONE_NEWNS), "make a mount namespace"));
    TRY(refuseChroot());
    TRY(require(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr),
                "make the mounts private"));
    TRY(setReadOnly("/", true, AT_RECURSIVE));
    TRY(bindMount(Ours, Ours));
    TRY(setReadOnly(Ours, false));
    TRY(require(chdir(Ours.c_str()), "enter '" + Ours + "'"));
    Memory = local(Plan.WorkDir) + "/memory";
    TRY(makeFolders(Memory));
    return require(
        mount("tmpfs", Memory.c_str(), "tmpfs", MS_NOSUID, "size=25%"),
        "mount a temporary file system");
  }

  Expected<std::string> newFolder(const std::string &Parent, mode_t Mode) {
    std::string Path = format("{0}/{1}", Parent, Count++);
    TRY(require(mkdir(Path.c_str(), Mode), "make '" + Ours + "/" + Path + "'"));
    chmod(Path.c_str(), Mode);
    return Path;
  }

  Error watch(const std::string &Folder, const std::string &Upper,
              bool HasLower) {
    Descriptor Written = TRY(openPath(Upper));
    Descriptor View = TRY(openPath(Folder, O_PATH));
    Result.Writable.push_back(
        {Folder, std::move(Written), std::move(View), HasLower});
    return Error::success();
  }

  Error coverWithEmpty(const std::string &Folder) {
    const std::string Empty = TRY(newFolder(Memory, 01777));
    TRY(bindMount(Empty, Folder));
    return watch(Folder, Empty, /*HasLower=*/false);
  }

  /// A read-only mount does not stop writes to a disk's device.
  Error replaceDevices() {
    const std::string Dev = TRY(newFolder(Memory, 0755));
    for (const char *Name :
         {"/null", "/zero", "/full", "/random", "/urandom", "/tty"})
      if (stampOf(std::string("/dev") + Name)) {
        TRY(openPath(Dev + Name, O_RDONLY | O_CREAT));
        TRY(bindMount(std::string("/dev") + Name, Dev + Name));
      }
    for (auto [Name, Target] : {std::pair{"/fd", "/proc/self/fd"},
                                {"/stdin", "fd/0"},
                                {"/stdout", "fd/1"},
                                {"/stderr", "fd/2"},
                                {"/ptmx", "pts/ptmx"}})
      TRY(require(symlink(Target, (Dev + Name).c_str()), "fill /dev"));
    TRY(makeFolders(Dev + "/shm"));
    TRY(makeFolders(Dev + "/pts"));
    TRY(require(mount(Dev.c_str(), "/dev", nullptr, MS_BIND | MS_REC, nullptr),
                "mount on /dev"));
    TRY(setReadOnly("/dev", true));
    // Few tests need terminals, so go on without them.
    mount("devpts", "/dev/pts", "devpts", 0, "newinstance,ptmxmode=0666");
    return coverWithEmpty("/dev/shm");
  }

  /// Tests may write there, and most sockets of services are there too.
  Error coverRuntimeFolders() {
    // NixOS keeps its programs there.
    const bool Hides = !Plan.Settings.AllowNetwork && stampOf("/run") &&
                       !stampOf("/run/current-system");
    std::map<std::string, mode_t> Modes;
    for (const std::string &Folder :
         {Plan.Settings.RuntimeFolder, {"/run/lock"}})
      if (const auto Found = stampOf(Folder);
          Found && isWithin({"/run"}, Folder))
        Modes[Folder] = Found->Mode & 07777;
    if (!Hides) {
      for (const auto &[Folder, Mode] : Modes)
        TRY(coverTemporary(Folder, TRY(openPath(Folder, O_PATH))));
      return Error::success();
    }
    TRY(coverWithEmpty("/run"));
    for (const auto &[Folder, Mode] : Modes) {
      TRY(makeFolders(Folder));
      chmod(Folder.c_str(), Mode);
    }
    return Error::success();
  }

  Error overlay(const std::string &Folder, const std::string &Lower,
                const std::string &Upper, const std::string &WorkDir) {
    // Without `volatile`, unmounting waits for the whole disk to be written.
    const std::string Options =
        format("lowerdir={0},upperdir={1},workdir={2},userxattr,volatile,"
               "index=off",
               Lower, Upper, WorkDir);
    TRY(makeFolders(Folder));
    TRY(require(mount("overlay", Folder.c_str(), "overlay", 0, Options.c_str()),
                "mount an overlay on '" + Folder + "'"));
    return watch(Folder, Upper, /*HasLower=*/true);
  }

  Error coverTemporary(const std::string &Folder, const Descriptor &Real) {
    const mode_t Mode = stampOf(pathOf(Real)).value_or(Stamp{}).Mode & 07777;
    if (!mountBelow(Plan.Mounted, Folder) &&
        !errorToBool(overlay(Folder, pathOf(Real), TRY(newFolder(Memory, Mode)),
                             TRY(newFolder(Memory, 0700)))))
      return Error::success();
    // A home folder is more use read-only than empty.
    return Mode & S_ISVTX ? coverWithEmpty(Folder) : Error::success();
  }

  Error coverTree(const std::string &Tree, const Descriptor &Real) {
    // Descriptors spare us the escaping of commas and colons.
    std::vector<Descriptor> Lower;
    std::string Names;
    for (const auto &Over : Plan.Shown.stack())
      if (stampOf(local(Over->Folder) + Tree)) {
        Lower.push_back(TRY(openPath(local(Over->Folder) + Tree, O_PATH)));
        Names += pathOf(Lower.back()) + ":";
      }
    const std::string UpperPath = local(Plan.Upper.Folder) + Tree;
    TRY(makeFolders(UpperPath));
    const Descriptor Upper = TRY(openPath(UpperPath, O_PATH));
    return overlay(Tree, Names + pathOf(Real), pathOf(Upper),
                   TRY(newFolder(local(Plan.WorkDir), 0700)));
  }

  const MountPlan &Plan;
  const std::string &Ours;
  std::string Memory;
  unsigned Count = 0;
  Mounts Result;
};

std::vector<sockaddr> listAddresses() {
  std::vector<sockaddr> Addresses;
  ifaddrs *First = nullptr;
  if (getifaddrs(&First) != 0)
    return Addresses;
  for (const ifaddrs *Entry = First; Entry; Entry = Entry->ifa_next)
    if (Entry->ifa_addr && Entry->ifa_addr->sa_family == AF_INET &&
        !(Entry->ifa_flags & IFF_LOOPBACK))
      Addresses.push_back(*Entry->ifa_addr);
  freeifaddrs(First);
  return Addresses;
}

/// The machine's name may stand for one, and `AI_ADDRCONFIG` wants one.
void addToLoopback(const Descriptor &Socket, ArrayRef<sockaddr> Addresses) {
  const sockaddr_in Mask{.sin_family = AF_INET, .sin_addr = {INADDR_NONE}};
  for (const auto &[Index, Address] : llvm::enumerate(Addresses)) {
    ifreq Alias{};
    llvm::copy(format("lo:{0}", Index), Alias.ifr_name);
    Alias.ifr_addr = Address;
    ioctl(Socket.get(), SIOCSIFADDR, &Alias);
    memcpy(&Alias.ifr_netmask, &Mask, sizeof(Mask));
    ioctl(Socket.get(), SIOCSIFNETMASK, &Alias);
  }
}

} // namespace

std::string pathOf(const Descriptor &File) {
  return "/proc/self/fd/" + std::to_string(File.get());
}

Expected<Descriptor> makeUserNamespace() {
  Descriptor Namespace;
  const uid_t User = geteuid();
  const gid_t Group = getegid();
  TRY(inHelper({}, [&]() -> Error {
    if (unshare(CLONE_NEWNS) == 0)
      return Error::success();
    TRY(require(unshare(CLONE_NEWUSER), "make a user namespace"));
    TRY(writeSetting("/proc/self/setgroups", "deny"));
    TRY(writeSetting("/proc/self/uid_map", format("{0} {0} 1", User)));
    TRY(writeSetting("/proc/self/gid_map", format("{0} {0} 1", Group)));
    Namespace = TRY(openPath("/proc/self/ns/user"));
    return Error::success();
  }));
  return Namespace;
}

Expected<Descriptor> makeNetworkNamespace(const Descriptor &User) {
  Descriptor Namespace;
  const std::vector<sockaddr> Addresses = listAddresses();
  TRY(inHelper(User, [&]() -> Error {
    TRY(require(unshare(CLONE_NEWNET), "make a network namespace"));
    const Descriptor Socket(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    ifreq Loopback{};
    llvm::copy(StringRef("lo"), Loopback.ifr_name);
    Loopback.ifr_flags = IFF_UP;
    TRY(require(ioctl(Socket.get(), SIOCSIFFLAGS, &Loopback),
                "start loopback"));
    addToLoopback(Socket, Addresses);
    // Else one run's closed connections keep the next from its port.
    consumeError(writeSetting("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0"));
    Namespace = TRY(openPath("/proc/self/ns/net"));
    return Error::success();
  }));
  return Namespace;
}

Expected<Mounts> makeMountNamespace(const Descriptor &User,
                                    const MountPlan &Plan) {
  Mounts Result;
  TRY(inHelper(User, [&]() -> Error {
    Result = TRY(Mounter(Plan).run());
    return Error::success();
  }));
  return Result;
}

std::vector<std::string> listMountPoints() {
  std::vector<std::string> Points;
  std::ifstream Table("/proc/self/mounts");
  for (std::string Line; std::getline(Table, Line);) {
    StringRef Escaped = StringRef(Line).split(' ').second.split(' ').first;
    std::string &Point = Points.emplace_back();
    while (!Escaped.empty()) {
      unsigned Byte = 0;
      const bool IsOctal =
          Escaped[0] == '\\' && !Escaped.substr(1, 3).getAsInteger(8, Byte);
      Point += IsOctal ? char(Byte) : Escaped[0];
      Escaped = Escaped.substr(IsOctal ? 4 : 1);
    }
  }
  return Points;
}

std::vector<std::string> listSocketPaths() {
  std::set<std::string> Paths;
  std::ifstream Table("/proc/net/unix");
  for (std::string Line; std::getline(Table, Line);)
    if (const size_t Start = Line.find(" /");
        Start != std::string::npos &&
        S_ISSOCK(stampOf(Line.substr(Start + 1)).value_or(Stamp{}).Mode))
      Paths.insert(Line.substr(Start + 1));
  return {Paths.begin(), Paths.end()};
}

std::optional<std::string> mountBelow(ArrayRef<std::string> Mounted,
                                      const std::string &Folder) {
  for (const std::string &Point : Mounted)
    if (Point != Folder && isWithin(Folder, Point))
      return Point;
  return std::nullopt;
}

} // namespace repair
