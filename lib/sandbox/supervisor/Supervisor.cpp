#include "sandbox/supervisor/Supervisor.h"

#include "sandbox/supervisor/SyscallRequest.h"
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

namespace repair::supervisor {
namespace {

/// A message of one byte and one descriptor.
struct DescriptorMessage {
  DescriptorMessage() {
    cmsghdr *Rights = CMSG_FIRSTHDR(&Header);
    Rights->cmsg_len = CMSG_LEN(sizeof(int));
    Rights->cmsg_level = SOL_SOCKET;
    Rights->cmsg_type = SCM_RIGHTS;
  }
  DescriptorMessage(const DescriptorMessage &) = delete;
  void *number() { return &Control[CMSG_LEN(0)]; }

  char Byte = 0;
  iovec Data{&Byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> Control{};
  msghdr Header{.msg_iov = &Data,
                .msg_iovlen = 1,
                .msg_control = Control.data(),
                .msg_controllen = Control.size()};
};

bool isInSandbox(const Policy &Rules, pid_t Process) {
  while (Process > 1) {
    Process = readField(FixedPath::print("/proc/%d/status", Process), "PPid:")
                  .value_or(0);
    if (Process && llvm::is_contained(Rules.Reapers, Process))
      return true;
  }
  return false;
}

SyscallReply answerSignal(const SyscallRequest &Request) {
  const bool NamesThread = Request.Call.Name.contains("tg");
  const int Signal = Request.integer(NamesThread ? 2 : 1);
  pid_t Target = Request.integer(NamesThread ? 1 : 0);
  if (Request.Call.Kind == SyscallKind::SignalByDescriptor)
    Target = std::max(
        0L, readField(FixedPath::print("/proc/%d/fdinfo/%d", Request.Thread,
                                       Request.integer(0)),
                      "Pid:")
                .value_or(0));
  if (Signal == 0 || Target == 0 || Target == Request.Thread)
    return SyscallReply::proceed();
  if (Target == -1 && Request.Call.Name == "kill") {
    const auto Caller =
        readField(FixedPath::print("/proc/%d/status", Request.Thread), "Tgid:");
    anyProcess(Request.Rules, [&](pid_t Process) {
      if (Process != Caller)
        kill(Process, Signal);
      return false;
    });
    return SyscallReply::result(0);
  }
  const bool IsOwn =
      Target > 0 ? isInSandbox(Request.Rules, Target)
                 : anyProcess(Request.Rules, [&](pid_t Process) {
                     return int64_t(getpgid(Process)) == -int64_t(Target);
                   });
  if (IsOwn)
    return SyscallReply::proceed();
  if (kill(Target, 0) != 0)
    return SyscallReply::error(errno);
  Request.note(Note::Other, "signalled a process that it did not start");
  return SyscallReply::error(EPERM);
}

SyscallReply answerCall(SyscallRequest &Request) {
  const SyscallKind Kind = Request.Call.Kind;
  if (Kind <= SyscallKind::Execute)
    return answerFileCall(Request);
  if (Kind <= SyscallKind::MakeRing)
    return answerSocketCall(Request);
  if (Kind <= SyscallKind::SignalByDescriptor)
    return answerSignal(Request);
  return answerIpcCall(Request);
}

} // namespace

Supervisor::Supervisor(const Supervision &Plan) : Plan(Plan) {
  std::array<int, 2> Ends{};
  if (!Plan.Filter ||
      socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, Ends.data()) != 0)
    return;
  Handover = {Descriptor(Ends[0]), Descriptor(Ends[1])};
  if (Plan.Rules->sharesMachine())
    for (std::atomic<pid_t> &Reaper : Plan.Rules->Reapers)
      if (pid_t Free = 0;
          !Place && Reaper.compare_exchange_strong(Free, getpid()))
        Place = &Reaper;
}

Supervisor::~Supervisor() {
  if (Place)
    *Place = 0;
}

bool Supervisor::submit() const {
  if (!Plan.Filter)
    return true;
  auto Install = [&](unsigned Flags) {
    return int(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                       Flags | SECCOMP_FILTER_FLAG_NEW_LISTENER |
                           SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                       Plan.Filter));
  };
  // From Linux 5.19, a signal need not interrupt a call that we have in hand.
  constexpr unsigned WaitKillable = 1U << 5;
  int Number = Install(WaitKillable);
  if (Number < 0 && errno == EINVAL)
    Number = Install(0);
  if (Number < 0)
    return false;
  DescriptorMessage Message;
  memcpy(Message.number(), &Number, sizeof(Number));
  return syscall(SYS_sendmsg, Handover[1].get(), &Message.Header, 0,
                 Unsupervised) == 1;
}

void Supervisor::attach() {
  DescriptorMessage Message;
  if (!Plan.Filter ||
      recvmsg(Handover[0].get(), &Message.Header, MSG_DONTWAIT) != 1)
    return;
  int Number = -1;
  memcpy(&Number, Message.number(), sizeof(Number));
  Listener = Descriptor(Number);
  // From Linux 6.6, the caller and we can take turns on one processor.
  constexpr unsigned long SetFlags = SECCOMP_IOW(4, uint64_t);
  constexpr unsigned long SynchronousWakeUp = 1;
  ioctl(Number, SetFlags, SynchronousWakeUp);
}

void Supervisor::serve(int Events) {
  if (!(Events & POLLIN)) {
    if (Events)
      Listener = {};
    return;
  }
  seccomp_notif Notice{};
  if (ioctl(Listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &Notice) != 0)
    return;
  // Such as `ipc`, which stands for many calls in a 32-bit program.
  static constexpr Syscall Unknown{};
  const Syscall *Call = findSyscall(Notice.data.arch, Notice.data.nr);
  SyscallRequest Request(Listener.get(), Notice, Call ? *Call : Unknown,
                         *Plan.Rules, Plan.Notes);
  if (Call)
    Request.send(answerCall(Request));
  else
    Request.send(Plan.Rules->sharesMachine() ? SyscallReply::error(ENOSYS)
                                             : SyscallReply::proceed());
}

} // namespace repair::supervisor
