// The calls that take or give the path of a Unix socket.
#include "runtime/redirect/Calls.h"
#include <algorithm>
#include <cstddef>
#include <cstring>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

namespace repair::redirect {
namespace {

constexpr size_t PathOffset = offsetof(sockaddr_un, sun_path);
constexpr size_t MostPath = sizeof(sockaddr_un) - PathOffset;

/// False if the address is no absolute path.
bool readSocketPath(const void *Address, size_t Size, PathBuffer &Path) {
  const auto *Unix = static_cast<const sockaddr_un *>(Address);
  if (!Unix || Size <= PathOffset || Size > sizeof(*Unix) ||
      Unix->sun_family != AF_UNIX || Unix->sun_path[0] != '/')
    return false;
  *std::copy_n(Unix->sun_path, Size - PathOffset, Path.data()) = '\0';
  return true;
}

/// An address as the mirror has it.
class MappedAddress {
public:
  MappedAddress(void *Given, socklen_t GivenSize, Use Access)
      : Address(Given), Size(GivenSize) {
    PathBuffer Path;
    PathBuffer Buffer;
    if (!readSocketPath(Given, GivenSize, Path) ||
        pathMap().map(Path.data(), Access, Buffer) != Buffer.data())
      return;
    const char *Mapped = Buffer.data();
    if (strlen(Mapped) >= MostPath) {
      char *const Name = strrchr(Buffer.data(), '/');
      *Name = '\0';
      Folder = int(syscall(SYS_openat, AT_FDCWD, Mapped, O_PATH | O_CLOEXEC));
      *Name = '/';
      Mapped = pathBelow(Folder, Name, Path);
    }
    std::copy_n(Mapped, std::min(strlen(Mapped), MostPath), Unix.sun_path);
    Address = &Unix;
    Size = sizeof(Unix);
  }
  MappedAddress(const MappedAddress &) = delete;
  ~MappedAddress() {
    if (Folder >= 0)
      syscall(SYS_close, Folder);
  }

  void *Address;
  socklen_t Size;

private:
  sockaddr_un Unix{AF_UNIX, {}};
  int Folder = -1;
};

template <int ArgIndex, Use Access>
Word addresses(RealFunction &Real, CallArguments Args) {
  const MappedAddress Mapped(Args[ArgIndex], asInt(Args[ArgIndex + 1]), Access);
  Args[ArgIndex] = static_cast<Word>(Mapped.Address);
  Args[ArgIndex + 1] = asWord(Mapped.Size);
  return Access == Use::Write ? Real.uninterrupted(Args) : Real(Args);
}

Word sendsMessage(RealFunction &Real, CallArguments Args) {
  const auto *Given = reinterpret_cast<const msghdr *>(Args[1]);
  if (!Given || !Given->msg_name)
    return Real(Args);
  msghdr Message = *Given;
  const MappedAddress Mapped(Message.msg_name, Message.msg_namelen, Use::Read);
  Message.msg_name = Mapped.Address;
  Message.msg_namelen = Mapped.Size;
  Args[1] = reinterpret_cast<Word>(&Message);
  return Real(Args);
}

template <int ArgIndex>
Word givesAddress(RealFunction &Real, CallArguments Args) {
  auto *Size = reinterpret_cast<socklen_t *>(Args[ArgIndex + 1]);
  const socklen_t Room = Args[ArgIndex] && Size ? *Size : 0;
  char *const Result = Real(Args);
  PathBuffer Path;
  if (asInt(Result) >= 0 && Room && *Size <= Room &&
      readSocketPath(Args[ArgIndex], *Size, Path)) {
    const size_t Length = strlen(pathMap().unmap(Path.data())) + 1;
    *Size = std::min<socklen_t>(*Size, PathOffset + Length);
    std::copy_n(Path.data(), *Size - PathOffset, Args[ArgIndex] + PathOffset);
  }
  return Result;
}

} // namespace

STAND_IN(bind, addresses<1, Use::Write>)
STAND_IN(connect, addresses<1, Use::Read>)
STAND_IN(sendto, addresses<4, Use::Read>)
STAND_IN(sendmsg, sendsMessage)
STAND_IN(getsockname, givesAddress<1>)
STAND_IN(getpeername, givesAddress<1>)
STAND_IN(recvfrom, givesAddress<4>)

} // namespace repair::redirect
