#include "sandbox/supervisor/Syscalls.h"

#include "support/Descriptor.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include <fcntl.h>
#include <linux/fs.h>
#include <map>
#include <mutex>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace repair::supervisor {
namespace {

std::vector<Syscall> listSyscalls() {
  using enum SyscallKind;
  constexpr PathArgument Plain{.Path = 0}, FromFolder{0, 1},
      Opened{.Folder = 0};
  constexpr size_t Times = 2 * sizeof(timespec);
  constexpr size_t Status = sizeof(struct stat);
  // clang-format off
  return {
      {.Name = "open", .Kind = Open, .First = Plain, .Flags = 1},
      {.Name = "openat", .Kind = Open, .First = FromFolder, .Flags = 2},
      {"creat", Open, Plain}, {"openat2", Open, FromFolder},
      {"mkdir", Create, Plain}, {"mkdirat", Create, FromFolder},
      {"mknod", Create, Plain}, {"mknodat", Create, FromFolder},
      {.Name = "symlink", .Kind = Create, .First = {.Path = 1}, .Text = 0},
      {.Name = "symlinkat", .Kind = Create, .First = {1, 2}, .Text = 0},
      {"unlink", Remove, Plain}, {"unlinkat", Remove, FromFolder}, {"rmdir", Remove, Plain},
      {"rename", Rename, Plain, {.Path = 1}},
      {"renameat", Rename, FromFolder, {2, 3}}, {"renameat2", Rename, FromFolder, {2, 3}},
      {"link", Link, Plain, {.Path = 1}}, {"linkat", Link, FromFolder, {2, 3}, 4},

      {"chmod", Alter, Plain}, {"fchmodat", Alter, FromFolder}, {"fchmod", Alter, Opened},
      {"chown", Alter, Plain}, {"chown32", Alter, Plain},
      {"fchown", Alter, Opened}, {"fchown32", Alter, Opened},
      {.Name = "lchown", .Kind = Alter, .First = Plain, .FollowsLink = false},
      {.Name = "lchown32", .Kind = Alter, .First = Plain, .FollowsLink = false},
      {.Name = "fchownat", .Kind = Alter, .First = FromFolder, .Flags = 4},
      {"truncate", Alter, Plain}, {"truncate64", Alter, Plain},
      {.Name = "utime", .Kind = Alter, .First = Plain, .Buffer = {1, Times / 2}},
      {.Name = "utimes", .Kind = Alter, .First = Plain, .Buffer = {1, Times}},
      {.Name = "futimesat", .Kind = Alter, .First = FromFolder, .Buffer = {2, Times}},
      {.Name = "utimensat", .Kind = Alter, .First = FromFolder, .Flags = 3, .Buffer = {2, Times}},
      {.Name = "utimensat_time64", .Kind = Alter, .First = FromFolder, .Flags = 3},
      {.Name = "setxattr", .Kind = Alter, .First = Plain, .Text = 1, .Buffer = {2, 0, 3}},
      {.Name = "lsetxattr", .Kind = Alter, .First = Plain, .FollowsLink = false, .Text = 1,
       .Buffer = {2, 0, 3}},
      {.Name = "removexattr", .Kind = Alter, .First = Plain, .Text = 1},
      {.Name = "lremovexattr", .Kind = Alter, .First = Plain, .FollowsLink = false, .Text = 1},
      {"fsetxattr", Alter, Opened}, {"fremovexattr", Alter, Opened}, {"ioctl", Alter, Opened},

      {.Name = "stat", .Kind = Inspect, .First = Plain, .Buffer = {1, Status}},
      {.Name = "lstat", .Kind = Inspect, .First = Plain, .Buffer = {1, Status}},
      {.Name = "newfstatat", .Kind = Inspect, .First = FromFolder, .Flags = 3, .Buffer = {2, Status}},
      {.Name = "statx", .Kind = Inspect, .First = FromFolder, .Flags = 2,
       .Buffer = {4, sizeof(struct statx)}},
      {.Name = "readlink", .Kind = Inspect, .First = Plain, .Buffer = {1, 0, 2}},
      {.Name = "readlinkat", .Kind = Inspect, .First = FromFolder, .Buffer = {2, 0, 3}},
      {.Name = "getxattr", .Kind = Inspect, .First = Plain, .Text = 1, .Buffer = {2, 0, 3}},
      {"access", Inspect, Plain}, {"faccessat", Inspect, FromFolder}, {"faccessat2", Inspect, FromFolder},
      {"chdir", Enter, Plain}, {"execve", Execute, Plain},

      {"bind", Bind}, {"connect", Connect}, {"sendto", SendTo},
      {"sendmsg", SendMessage}, {"sendmmsg", SendMessages},
      {"socketcall", SocketCall}, {"io_uring_setup", MakeRing},

      {"kill", Signal}, {"tkill", Signal}, {"tgkill", Signal},
      {"rt_sigqueueinfo", Signal}, {"rt_tgsigqueueinfo", Signal},
      {"pidfd_send_signal", SignalByDescriptor},

      {"shmget", GetObject}, {"shmat", UseObject}, {"shmctl", UseObject},
      {.Name = "semget", .Kind = GetObject, .Object = IpcKind::Semaphores},
      {.Name = "semop", .Kind = UseObject, .Object = IpcKind::Semaphores},
      {.Name = "semtimedop", .Kind = UseObject, .Object = IpcKind::Semaphores},
      {.Name = "semctl", .Kind = UseObject, .Object = IpcKind::Semaphores},
      {.Name = "msgget", .Kind = GetObject, .Object = IpcKind::Messages},
      {.Name = "msgsnd", .Kind = UseObject, .Object = IpcKind::Messages},
      {.Name = "msgrcv", .Kind = UseObject, .Object = IpcKind::Messages},
      {.Name = "msgctl", .Kind = UseObject, .Object = IpcKind::Messages},
      {"mq_open", OpenQueue}, {"mq_unlink", RemoveQueue},
  };
  // clang-format on
}

/// The calls of one architecture, by number.
struct SyscallNumbers {
  uint32_t Architecture;
  std::array<const Syscall *, 512> Calls{};
};

struct SyscallTable {
  SyscallTable() {
    Numberings.push_back({seccomp_arch_native()});
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
      Numberings.push_back({SCMP_ARCH_X86});
    if (seccomp_arch_native() == SCMP_ARCH_AARCH64)
      Numberings.push_back({SCMP_ARCH_ARM});
    for (Syscall &Call : All)
      Call.Number = seccomp_syscall_resolve_name(Call.Name.data());
    for (auto &[Architecture, Calls] : Numberings)
      for (size_t Number = 0; Number < Calls.size(); ++Number) {
        char *Name =
            seccomp_syscall_resolve_num_arch(Architecture, int(Number));
        for (const Syscall &Call : All)
          if (Name && Call.Name == Name)
            Calls[Number] = &Call;
        free(Name);
      }
  }

  std::vector<Syscall> All = listSyscalls();
  std::vector<SyscallNumbers> Numberings;
};

const SyscallTable &syscallTable() {
  // A reaper may outlive our destructors.
  static const auto *Table = new SyscallTable;
  return *Table;
}

bool isSent(SyscallKind Kind, FilterChoice Choice) {
  using enum SyscallKind;
  switch (Kind) {
  case Open:
  case Rename:
  case GetObject:
  case OpenQueue:
    return true;
  case Create:
  case Remove:
  case Alter:
  case Link:
    return Choice.SharesMachine || Choice.Notes;
  case Inspect:
  case Enter:
    return Choice.Reads;
  case Execute:
    return Choice.Reads || Choice.Notes;
  case Connect:
  case SendTo:
  case SendMessage:
  case SendMessages:
    return Choice.Sockets || Choice.Reads;
  case SocketCall:
  case MakeRing:
    return Choice.Sockets || Choice.SharesMachine;
  case Bind:
  case Signal:
  case SignalByDescriptor:
  case UseObject:
  case RemoveQueue:
    return Choice.SharesMachine;
  }
  return true;
}

/// The call is sent if one of these holds, or if there are none.
std::vector<scmp_arg_cmp> conditionsOf(const Syscall &Call,
                                       FilterChoice Choice) {
  auto Masked = [](int Argument, uint64_t Mask, uint64_t Value) {
    return scmp_arg_cmp{unsigned(Argument), SCMP_CMP_MASKED_EQ, Mask, Value};
  };
  if (Call.Kind == SyscallKind::Open && Call.Flags >= 0 && !Choice.Reads) {
    // A read-only mount stops all but writes to a FIFO or a device.
    const int Exempt = Choice.SharesMachine || Choice.Notes ? 0 : O_EXCL;
    std::vector<scmp_arg_cmp> Writes;
    for (const int Flag : {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC})
      Writes.push_back(Masked(Call.Flags, Flag | Exempt, Flag));
    return Writes;
  }
  if (Call.Kind == SyscallKind::Inspect && Call.Flags >= 0)
    return {Masked(Call.Flags, AT_EMPTY_PATH, 0)};
  if (Call.Kind == SyscallKind::SendTo)
    return {{4, SCMP_CMP_NE, 0}};
  if (Call.Kind == SyscallKind::SendMessage ||
      Call.Kind == SyscallKind::Execute)
    return {{3, SCMP_CMP_NE, Unsupervised}};
  if (Call.Name == "ioctl")
    return {Masked(1, UINT32_MAX, FS_IOC_SETFLAGS),
            Masked(1, UINT32_MAX, FS_IOC_FSSETXATTR)};
  return {};
}

int addRules(scmp_filter_ctx Filter, FilterChoice Choice) {
  int Failure = 0;
  for (const Syscall &Call : syscallTable().All) {
    if (!isSent(Call.Kind, Choice) || Call.Number == __NR_SCMP_ERROR)
      continue;
    const std::vector<scmp_arg_cmp> Conditions = conditionsOf(Call, Choice);
    for (size_t Index = 0; Index < std::max<size_t>(Conditions.size(), 1);
         ++Index)
      Failure = std::min(
          Failure, seccomp_rule_add_array(Filter, SCMP_ACT_NOTIFY, Call.Number,
                                          !Conditions.empty(),
                                          Conditions.data() + Index));
  }
  return Failure;
}

/// Libraries do without `fchmodat2`, `setxattrat`, `removexattrat` and
/// `file_setattr`, whose names libseccomp may not know.
void hideNewCalls(scmp_filter_ctx Filter) {
  for (const int Number : {452, 463, 466, 469})
    seccomp_rule_add(Filter, SCMP_ACT_ERRNO(ENOSYS), Number, 0);
}

Expected<std::vector<sock_filter>> compileFilter(FilterChoice Choice) {
  scmp_filter_ctx Filter = seccomp_init(SCMP_ACT_ALLOW);
  const auto Release = llvm::make_scope_exit([&] { seccomp_release(Filter); });
  if (Choice.SharesMachine)
    hideNewCalls(Filter);
  for (const SyscallNumbers &Known : syscallTable().Numberings)
    seccomp_arch_add(Filter, Known.Architecture);
  const Descriptor File(memfd_create("filter", MFD_CLOEXEC));
  int Failure = addRules(Filter, Choice);
  if (Failure == 0)
    Failure = seccomp_export_bpf(Filter, File.get());
  if (Failure != 0)
    return fail("cannot make a seccomp filter: {0}",
                llvm::sys::StrError(-Failure));
  std::vector<sock_filter> Code(BPF_MAXINSNS);
  const ssize_t Size =
      pread(File.get(), Code.data(), Code.size() * sizeof(sock_filter), 0);
  Code.resize(std::max<ssize_t>(Size, 0) / sizeof(sock_filter));
  return Code;
}

} // namespace

const Syscall *findSyscall(uint32_t Architecture, int Number) {
  for (const SyscallNumbers &Known : syscallTable().Numberings)
    if (Known.Architecture == Architecture &&
        size_t(Number) < Known.Calls.size())
      return Known.Calls[Number];
  return nullptr;
}

bool isNative(uint32_t Architecture) {
  return Architecture == seccomp_arch_native();
}

Expected<const sock_fprog *> filterFor(FilterChoice Choice) {
  struct Compiled {
    std::vector<sock_filter> Code;
    sock_fprog Program;
  };
  static std::mutex Lock;
  static std::map<FilterChoice, Compiled> Filters;
  const std::lock_guard Guard(Lock);
  auto &[Code, Program] = Filters[Choice];
  if (Code.empty()) {
    Code = TRY(compileFilter(Choice));
    Program = {uint16_t(Code.size()), Code.data()};
  }
  return &Program;
}

} // namespace repair::supervisor
