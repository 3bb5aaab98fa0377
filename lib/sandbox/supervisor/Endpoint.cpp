#include "sandbox/supervisor/Endpoint.h"

#include "sandbox/Descendants.h"
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/un.h>

namespace repair::supervisor {
namespace {

using Address128 = std::array<uint32_t, 4>;

Address128 mapped(uint32_t Version4) { return {0, 0, htonl(0xFFFF), Version4}; }
bool isVersion4(const Address128 &Address) {
  return Address == mapped(Address[3]);
}

/// Calls `bind` or `connect` on a new datagram socket.
bool accepts(decltype(connect) Call, const Address128 &Address, uint16_t Port) {
  const sockaddr_in Short{AF_INET, htons(Port), {Address[3]}};
  sockaddr_in6 Long{AF_INET6, htons(Port)};
  memcpy(&Long.sin6_addr, Address.data(), sizeof(Address));
  const bool IsShort = isVersion4(Address);
  const Descriptor Socket(
      socket(IsShort ? AF_INET : AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return Call(Socket.get(),
              IsShort ? reinterpret_cast<const sockaddr *>(&Short)
                      : reinterpret_cast<const sockaddr *>(&Long),
              IsShort ? sizeof(Short) : sizeof(Long)) == 0;
}

/// Calls `Visit` with each line, until it returns false.
void forEachTableLine(const char *Path,
                      llvm::function_ref<bool(StringRef)> Visit) {
  const Descriptor File(open(Path, O_RDONLY | O_CLOEXEC));
  // The kernel lists only as many sockets as we read.
  std::array<char, 256> Buffer;
  size_t Held = 0;
  ssize_t Size = 0;
  while ((Size = read(File.get(), &Buffer[Held], Buffer.size() - Held)) > 0) {
    StringRef Text(Buffer.data(), Held + Size);
    for (; Text.contains('\n'); Text = Text.split('\n').second)
      if (!Visit(Text.split('\n').first))
        return;
    Held = Text.size();
    memmove(Buffer.data(), Text.data(), Held);
  }
}

/// A line of /proc/net/tcp and its like.
struct SocketRow {
  explicit SocketRow(StringRef Line) {
    std::array<StringRef, 10> Fields;
    for (StringRef &Field : Fields)
      std::tie(Field, Line) = Line.ltrim().split(' ');
    const auto [Words, Port] = Fields[1].split(':');
    IsSocket = !Port.getAsInteger(16, Local.Port) &&
               !Fields[9].getAsInteger(10, Inode);
    for (size_t Index = 0; Index < Local.Address.size(); ++Index)
      Words.substr(8 * Index, 8).getAsInteger(16, Local.Address[Index]);
    if (Words.size() == 8)
      Local.Address = mapped(Local.Address[0]);
    Listens = Fields[3] == "0A";
  }

  Endpoint Local;
  ino_t Inode = 0;
  bool IsSocket = false, Listens = false;
};

/// The kernel prefers the socket whose address fits best. Zero is no fit.
int fitOf(const Address128 &Bound, Address128 Wanted) {
  const bool IsShort = isVersion4(Wanted);
  if (Wanted == mapped(0))
    Wanted = mapped(htonl(INADDR_LOOPBACK));
  if (Wanted == Address128{})
    Wanted[3] = htonl(1);
  if (Bound == Wanted)
    return 3;
  if (IsShort && Bound == mapped(0))
    return 2;
  return Bound == Address128{};
}

} // namespace

Endpoint Endpoint::of(const sockaddr_storage &Given) {
  sockaddr_in Short;
  sockaddr_in6 Long;
  memcpy(&Short, &Given, sizeof(Short));
  memcpy(&Long, &Given, sizeof(Long));
  Endpoint Result{mapped(Short.sin_addr.s_addr), ntohs(Short.sin_port)};
  if (Given.ss_family == AF_INET6)
    memcpy(Result.Address.data(), &Long.sin6_addr, sizeof(Result.Address));
  return Result;
}

Endpoint Endpoint::parse(StringRef Text) {
  const auto [Host, Port] = Text.rsplit(':');
  Endpoint Result{mapped(0)};
  Port.getAsInteger(10, Result.Port);
  if (inet_pton(AF_INET, FixedPath(Host).data(), &Result.Address[3]) != 1)
    inet_pton(AF_INET6, FixedPath(Host.trim("[]")).data(), &Result.Address);
  return Result;
}

FixedPath Endpoint::text() const {
  std::array<char, INET6_ADDRSTRLEN> Host{};
  const bool IsShort = isVersion4(Address);
  inet_ntop(IsShort ? AF_INET : AF_INET6, &Address[IsShort ? 3 : 0],
            Host.data(), Host.size());
  return FixedPath::print(IsShort ? "%s:%d" : "[%s]:%d", Host.data(), Port);
}

bool Endpoint::isLocal() const {
  // One can bind to a group's or a broadcast address too, but not connect to
  // the second without asking.
  const bool IsGroup = isVersion4(Address) ? ntohl(Address[3]) >> 28 >= 0xE
                                           : ntohl(Address[0]) >> 24 == 0xFF;
  return !IsGroup && accepts(bind, Address, 0) && isRoutable();
}

bool Endpoint::isRoutable() const { return accepts(connect, Address, Port); }

void Endpoint::forEachReceiver(bool Tcp,
                               llvm::function_ref<void(ino_t)> Visit) const {
  std::array<ino_t, 64> Best;
  size_t Count = 0;
  int BestFit = 1;
  auto Consider = [&](StringRef Line) {
    const SocketRow Row(Line);
    // Listeners come first.
    if (!Row.IsSocket || (Tcp && !Row.Listens))
      return !Row.IsSocket;
    const int Fit =
        Row.Local.Port == Port ? fitOf(Row.Local.Address, Address) : 0;
    if (Fit > BestFit)
      Count = 0;
    if (Fit >= BestFit && Count < Best.size())
      Best[Count++] = Row.Inode;
    BestFit = std::max(BestFit, Fit);
    return true;
  };
  if (isVersion4(Address))
    forEachTableLine(Tcp ? "/proc/net/tcp" : "/proc/net/udp", Consider);
  if (Count == 0 || BestFit < 3)
    forEachTableLine(Tcp ? "/proc/net/tcp6" : "/proc/net/udp6", Consider);
  llvm::for_each(ArrayRef(Best).take_front(Count), Visit);
}

void forEachAbstractSocket(StringRef Name,
                           llvm::function_ref<void(ino_t)> Visit) {
  forEachTableLine("/proc/net/unix", [&](StringRef Line) {
    std::array<StringRef, 7> Fields;
    for (StringRef &Field : Fields)
      std::tie(Field, Line) = Line.ltrim().split(' ');
    // A connection that waits to be accepted has no inode yet.
    if (ino_t Inode = 0;
        Line == Name && !Fields[6].getAsInteger(10, Inode) && Inode)
      Visit(Inode);
    return true;
  });
}

bool isHeldBy(pid_t Process, ino_t Socket) {
  return findDescriptor(
             Process,
             FixedPath::print("socket:[%ju]", uintmax_t(Socket)).text()) >= 0;
}

bool isHeldBelow(pid_t Process, ino_t Socket) {
  return anyDescendant(
      Process, [&](pid_t Descendant) { return isHeldBy(Descendant, Socket); });
}

bool isBoundSocket(const FixedPath &Path) {
  const Descriptor File(open(Path.data(), O_PATH | O_CLOEXEC));
  const Descriptor Socket(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_un Address{AF_UNIX};
  snprintf(Address.sun_path, sizeof(Address.sun_path), "/proc/self/fd/%d",
           File.get());
  return connect(Socket.get(), reinterpret_cast<sockaddr *>(&Address),
                 sizeof(Address)) == 0 ||
         errno == EPROTOTYPE;
}

} // namespace repair::supervisor
