// Gives a sandbox System V objects and POSIX queues of its own, where it has no
// namespace for them.
#include "sandbox/supervisor/SyscallRequest.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/xxhash.h"
#include <mqueue.h>
#include <sched.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

namespace repair::supervisor {
namespace {

FixedPath privateQueueName(const Policy &Rules, uint64_t Key) {
  return FixedPath::print(
      "/clang-repair-%jx-%jx",
      uintmax_t(llvm::xxh3_64bits(StringRef(Rules.Writable.front()))),
      uintmax_t(Key));
}

/// With `IPC_STAT` or `IPC_RMID`.
bool control(const IpcObject &Object, int Command) {
  union {
    shmid_ds Memory;
    semid_ds Semaphores;
    msqid_ds Messages;
  } Status;
  return (Object.Kind == IpcKind::Memory
              ? shmctl(Object.Id, Command, &Status.Memory)
          : Object.Kind == IpcKind::Semaphores
              ? semctl(Object.Id, 0, Command, &Status.Semaphores)
              : msgctl(Object.Id, Command, &Status.Messages)) == 0;
}

IpcObject *findObject(Policy &Rules, IpcKind Kind, uint64_t Key) {
  for (IpcObject &Object : Rules.Objects)
    if (Object.Live && Object.Kind == Kind && Object.Key == Key)
      return &Object;
  return nullptr;
}

IpcObject *freePlace(Policy &Rules) {
  for (IpcObject &Object : Rules.Objects)
    if (!Object.Live ||
        (Object.Kind != IpcKind::Queue && !control(Object, IPC_STAT)))
      return &Object;
  return nullptr;
}

int flagsOfGet(const SyscallRequest &Request) {
  return Request.integer(Request.Call.Object == IpcKind::Messages ? 1 : 2);
}

SyscallReply getObject(SyscallRequest &Request) {
  const IpcKind Kind = Request.Call.Object;
  const uint32_t Key = Request.integer(0);
  const int Flags = flagsOfGet(Request);
  if (const IpcObject *Known =
          Key == IPC_PRIVATE ? nullptr : findObject(Request.Rules, Kind, Key))
    return (Flags & IPC_CREAT) && (Flags & IPC_EXCL)
               ? SyscallReply::error(EEXIST)
               : SyscallReply::result(Known->Id);
  if (Key != IPC_PRIVATE && !(Flags & IPC_CREAT))
    return SyscallReply::error(ENOENT);
  IpcObject *Place = freePlace(Request.Rules);
  if (!Place)
    return SyscallReply::error(ENOSPC);
  const int Id = int(syscall(Request.Call.Number, IPC_PRIVATE, Request.Args[1],
                             Request.Args[2]));
  *Place = {Id >= 0, Kind, Key, Id};
  return SyscallReply::result(Id);
}

SyscallReply useObject(const SyscallRequest &Request) {
  const IpcKind Kind = Request.Call.Object;
  for (IpcObject &Object : Request.Rules.Objects) {
    if (!Object.Live || Object.Kind != Kind || Object.Id != Request.integer(0))
      continue;
    // Removal frees the key at once, though the memory may stay in use.
    if (Request.Call.Name.ends_with("ctl") &&
        Request.integer(Kind == IpcKind::Semaphores ? 2 : 1) == IPC_RMID)
      Object.Key = IPC_PRIVATE;
    return SyscallReply::proceed();
  }
  return SyscallReply::error(EINVAL);
}

SyscallReply useQueue(SyscallRequest &Request, StringRef Given) {
  const uint64_t Key = llvm::xxh3_64bits(Given);
  const FixedPath Name = privateQueueName(Request.Rules, Key);
  IpcObject *Place = findObject(Request.Rules, IpcKind::Queue, Key);
  if (Request.Call.Kind == SyscallKind::RemoveQueue) {
    if (Place)
      Place->Live = false;
    return SyscallReply::result(mq_unlink(Name.data()));
  }
  if (!Place)
    Place = freePlace(Request.Rules);
  if (!Place)
    return SyscallReply::error(ENOSPC);
  mq_attr Sizes{};
  const bool HasSizes = Request.Native && (Request.integer(1) & O_CREAT) &&
                        Request.read(Request.Args[3], &Sizes, sizeof(Sizes));
  const Descriptor Queue(mq_open(Name.data(), Request.integer(1),
                                 Request.integer(2),
                                 HasSizes ? &Sizes : nullptr));
  if (Queue)
    *Place = {true, IpcKind::Queue, Key};
  return Request.give(Queue, true);
}

} // namespace

SyscallReply answerIpcCall(SyscallRequest &Request) {
  Policy &Rules = Request.Rules;
  const SyscallKind Kind = Request.Call.Kind;
  const bool IsQueue =
      Kind == SyscallKind::OpenQueue || Kind == SyscallKind::RemoveQueue;
  FixedPath Name;
  if (IsQueue && !Request.readText(Request.Args[0], Name))
    return Request.unreadable();
  if (Kind == SyscallKind::GetObject || Kind == SyscallKind::OpenQueue)
    ++Rules.IpcChanges;
  // It expects the object to be there, which the machine's may be.
  if (Kind == SyscallKind::GetObject && Request.integer(0) != IPC_PRIVATE &&
      !(flagsOfGet(Request) & IPC_CREAT))
    Request.note(
        Note::IpcObject,
        FixedPath::print("%d %d", int(Request.Call.Object), Request.integer(0))
            .text());
  if (!Rules.sharesMachine())
    return SyscallReply::proceed();
  while (Rules.ObjectsInUse.test_and_set())
    sched_yield();
  const auto Release =
      llvm::make_scope_exit([&] { Rules.ObjectsInUse.clear(); });
  if (IsQueue)
    return useQueue(Request, Name.text());
  return Kind == SyscallKind::GetObject ? getObject(Request)
                                        : useObject(Request);
}

void removeIpcObjects(Policy &Rules) {
  for (IpcObject &Object : Rules.Objects) {
    if (!std::exchange(Object.Live, false))
      continue;
    if (Object.Kind == IpcKind::Queue)
      mq_unlink(privateQueueName(Rules, Object.Key).data());
    else
      control(Object, IPC_RMID);
  }
  Rules.IpcChanges = 0;
}

} // namespace repair::supervisor
