// Gives a view System V objects and POSIX queues of its own, where it has no
// namespace for them.
#include "sandbox/supervisor/Request.h"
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

int flagsOfGet(const Request &Asked) {
  return Asked.integer(Asked.Call.Object == IpcKind::Messages ? 1 : 2);
}

Answer getObject(Request &Asked) {
  const IpcKind Kind = Asked.Call.Object;
  const uint32_t Key = Asked.integer(0);
  const int Flags = flagsOfGet(Asked);
  if (const IpcObject *Known =
          Key == IPC_PRIVATE ? nullptr : findObject(Asked.Rules, Kind, Key))
    return (Flags & IPC_CREAT) && (Flags & IPC_EXCL)
               ? Answer::error(EEXIST)
               : Answer::result(Known->Id);
  if (Key != IPC_PRIVATE && !(Flags & IPC_CREAT))
    return Answer::error(ENOENT);
  IpcObject *Place = freePlace(Asked.Rules);
  if (!Place)
    return Answer::error(ENOSPC);
  const int Id = int(
      syscall(Asked.Call.Number, IPC_PRIVATE, Asked.Args[1], Asked.Args[2]));
  *Place = {Id >= 0, Kind, Key, Id};
  return Answer::result(Id);
}

Answer useObject(const Request &Asked) {
  const IpcKind Kind = Asked.Call.Object;
  for (IpcObject &Object : Asked.Rules.Objects) {
    if (!Object.Live || Object.Kind != Kind || Object.Id != Asked.integer(0))
      continue;
    // Removal frees the key at once, though the memory may stay in use.
    if (Asked.Call.Name.ends_with("ctl") &&
        Asked.integer(Kind == IpcKind::Semaphores ? 2 : 1) == IPC_RMID)
      Object.Key = IPC_PRIVATE;
    return Answer::proceed();
  }
  return Answer::error(EINVAL);
}

Answer useQueue(Request &Asked, StringRef Given) {
  const uint64_t Key = llvm::xxh3_64bits(Given);
  const FixedPath Name = privateQueueName(Asked.Rules, Key);
  IpcObject *Place = findObject(Asked.Rules, IpcKind::Queue, Key);
  if (Asked.Call.Does == Action::RemoveQueue) {
    if (Place)
      Place->Live = false;
    return Answer::result(mq_unlink(Name.data()));
  }
  if (!Place)
    Place = freePlace(Asked.Rules);
  if (!Place)
    return Answer::error(ENOSPC);
  mq_attr Sizes{};
  const bool HasSizes = Asked.Native && (Asked.integer(1) & O_CREAT) &&
                        Asked.read(Asked.Args[3], &Sizes, sizeof(Sizes));
  const Descriptor Queue(mq_open(Name.data(), Asked.integer(1),
                                 Asked.integer(2),
                                 HasSizes ? &Sizes : nullptr));
  if (Queue)
    *Place = {true, IpcKind::Queue, Key};
  return Asked.give(Queue, true);
}

} // namespace

Answer answerIpcCall(Request &Asked) {
  Policy &Rules = Asked.Rules;
  const Action Does = Asked.Call.Does;
  const bool IsQueue = Does == Action::OpenQueue || Does == Action::RemoveQueue;
  FixedPath Name;
  if (IsQueue && !Asked.readText(Asked.Args[0], Name))
    return Asked.unreadable();
  if (Does == Action::GetObject || Does == Action::OpenQueue)
    ++Rules.IpcChanges;
  // It expects the object to be there, which the machine's may be.
  if (Does == Action::GetObject && Asked.integer(0) != IPC_PRIVATE &&
      !(flagsOfGet(Asked) & IPC_CREAT))
    Asked.note(
        Note::IpcObject,
        FixedPath::print("%d %d", int(Asked.Call.Object), Asked.integer(0))
            .text());
  if (!Rules.sharesMachine())
    return Answer::proceed();
  while (Rules.ObjectsInUse.test_and_set())
    sched_yield();
  const auto Release =
      llvm::make_scope_exit([&] { Rules.ObjectsInUse.clear(); });
  if (IsQueue)
    return useQueue(Asked, Name.text());
  return Does == Action::GetObject ? getObject(Asked) : useObject(Asked);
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
