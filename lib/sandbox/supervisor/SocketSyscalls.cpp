// Answers to the calls that name a socket.
#include "sandbox/supervisor/Endpoint.h"
#include <fcntl.h>
#include <linux/net.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>

namespace repair::supervisor {
namespace {

class SocketCall {
public:
  explicit SocketCall(SyscallRequest &Request)
      : Request(Request), Rules(Request.Rules), Kind(Request.Call.Kind) {}

  SyscallReply answer() {
    if (Kind == SyscallKind::SocketCall && !unpack())
      return Request.unreadable();
    switch (Kind) {
    case SyscallKind::Bind:
    case SyscallKind::Connect:
      return judge(Request.Args[1], Request.Args[2], 1);
    case SyscallKind::SendTo:
      return judge(Request.Args[4], Request.Args[5], 4);
    case SyscallKind::SendMessage:
      return judgeMessages(1);
    case SyscallKind::SendMessages:
      return judgeMessages(std::min<uint32_t>(Request.integer(2), UIO_MAXIOV));
    case SyscallKind::MakeRing:
      return refuseRing();
    default:
      return SyscallReply::proceed();
    }
  }

private:
  /// A 32-bit program makes them all through one call.
  bool unpack() {
    for (const auto &[Number, Meant, Count] :
         {std::tuple{SYS_BIND, SyscallKind::Bind, 3},
          {SYS_CONNECT, SyscallKind::Connect, 3},
          {SYS_SENDTO, SyscallKind::SendTo, 6},
          {SYS_SENDMSG, SyscallKind::SendMessage, 3},
          {SYS_SENDMMSG, SyscallKind::SendMessages, 4}}) {
      if (Request.integer(0) != Number)
        continue;
      std::array<uint32_t, 6> Packed{};
      if (!Request.read(Request.Args[1], &Packed, Count * sizeof(uint32_t)))
        return false;
      llvm::copy(Packed, Request.Args.begin());
      Kind = Meant;
      break;
    }
    return true;
  }

  /// Its operations would pass by the filter.
  SyscallReply refuseRing() const {
    // An event loop that has made its epoll only tries for something faster.
    if (Request.takesNotes() &&
        findDescriptor(Request.Thread, "anon_inode:[eventpoll]") < 0)
      Request.note(Note::Ring, "");
    return SyscallReply::error(ENOSYS);
  }

  SyscallReply judgeMessages(size_t Count) {
    // Each has eight words, and starts with its address and that one's size.
    const size_t Word = Request.Native ? sizeof(void *) : sizeof(uint32_t);
    for (size_t Index = 0; Index < Count; ++Index) {
      const uint64_t Header = Request.Args[1] + Index * 8 * Word;
      uint64_t Name = 0;
      uint32_t Size = 0;
      if (!Request.read(Header, &Name, Word) ||
          (Name && !Request.read(Header + Word, &Size, sizeof(Size))))
        return Request.unreadable();
      if (const SyscallReply Judged = judge(Name, Size, -1); !Judged.Proceeds)
        return Judged;
    }
    return SyscallReply::proceed();
  }

  /// `Position` is that of the argument that holds `Address`, if one does.
  SyscallReply judge(uint64_t Address, uint32_t Size, int Position) {
    sockaddr_storage To{};
    if (!Address || Size < sizeof(To.ss_family) || Size > sizeof(To))
      return SyscallReply::proceed();
    if (!Request.read(Address, &To, Size))
      return Request.unreadable();
    if (To.ss_family == AF_UNIX) {
      const StringRef Name =
          StringRef(reinterpret_cast<const char *>(&To), Size)
              .drop_front(offsetof(sockaddr_un, sun_path));
      if (!Name.empty() && Name[0])
        return judgePath(Name.split('\0').first, Position);
      return guards() ? judgeAbstract(Name) : SyscallReply::proceed();
    }
    if (!guards())
      return SyscallReply::proceed();
    // To send, IPv4 takes an address of no family as its own.
    if (To.ss_family == AF_INET || To.ss_family == AF_INET6 ||
        (To.ss_family == AF_UNSPEC && Kind != SyscallKind::Connect))
      return judgeEndpoint(Endpoint::of(To));
    if (To.ss_family == AF_UNSPEC || To.ss_family == AF_NETLINK ||
        (To.ss_family == AF_PACKET && !Rules.sharesMachine()))
      return SyscallReply::proceed();
    Request.note(Note::Network, FixedPath::print("%d", To.ss_family).text());
    return SyscallReply::error(ENETUNREACH);
  }

  bool guards() const {
    return !Rules.AllowNetwork && Kind != SyscallKind::Bind;
  }

  bool isOwn(ino_t Inode) const {
    if (!Rules.sharesMachine())
      return true;
    auto Holds = [&](pid_t Process) { return isHeldBy(Process, Inode); };
    return Holds(Request.Thread) || anyProcess(Rules, Holds);
  }

  SyscallReply judgePath(StringRef Given, int Position) {
    const bool Binds = Kind == SyscallKind::Bind;
    FixedPath Path = Request.absolute(AT_FDCWD, Given);
    redirect::PathBuffer Buffer;
    const bool Redirected =
        Rules.Paths &&
        Rules.Paths->map(Path.data(),
                         Binds ? redirect::Use::Write : redirect::Use::Read,
                         Buffer) != Path.data();
    Path = Request.resolve(Redirected ? Buffer.data() : Path.data(), !Binds);
    const bool IsOwn = isWritable(Rules, Path);
    if (Binds && !IsOwn) {
      Request.note(Note::Create, Path.text());
      const int Error = errorUnconfined(Note::Create, Path);
      return SyscallReply::error(Error == EEXIST ? EADDRINUSE
                                 : Error         ? Error
                                                 : EROFS);
    }
    // An overlay shows the machine's sockets, but leads to none of them.
    if (guards() && Request.takesNotes() && !(IsOwn && isBoundSocket(Path)))
      Request.note(Note::UnixSocket, Path.text());
    if (guards() && !IsOwn)
      return SyscallReply::error(access(Path.data(), F_OK) == 0 ? ECONNREFUSED
                                                                : errno);
    return Redirected ? repeatAt(Path, Position) : SyscallReply::proceed();
  }

  SyscallReply repeatAt(FixedPath Path, int Position) {
    sockaddr_un Address{AF_UNIX};
    if (Position < 0) {
      Request.note(Note::Other, "sent a message to an absolute path, which "
                                "cannot be led to the copy");
      return SyscallReply::error(EACCES);
    }
    if (Path.text().size() >= sizeof(Address.sun_path)) {
      // Few programs have that many files, and none is allowed fewer.
      constexpr int Spare = 1023;
      if (!Request.lend(Descriptor(open(Path.parent().data(), O_RDONLY)),
                        Spare))
        return SyscallReply::error(ENOENT);
      Path = FixedPath::print("/proc/self/fd/%d/%s", Spare,
                              Path.text().rsplit('/').second.data());
    }
    llvm::copy(Path.text().take_front(sizeof(Address.sun_path)),
               Address.sun_path);
    return Request.repeatWith(
        Position, {reinterpret_cast<const char *>(&Address), sizeof(Address)},
        true);
  }

  SyscallReply judgeAbstract(StringRef Given) const {
    if (!Rules.sharesMachine() && !Request.takesNotes())
      return SyscallReply::proceed();
    std::array<char, sizeof(sockaddr_storage)> Shown;
    std::replace_copy(Given.begin(), Given.end(), Shown.begin(), '\0', '@');
    const StringRef Name(Shown.data(), Given.size());
    bool Own = false;
    forEachAbstractSocket(Name,
                          [&](ino_t Inode) { Own = Own || isOwn(Inode); });
    if (Own)
      return SyscallReply::proceed();
    Request.note(Note::AbstractSocket, Name);
    return SyscallReply::error(ECONNREFUSED);
  }

  FixedPath protocol() const {
    std::array<char, 32> Name{};
    getxattr(
        FixedPath::print("/proc/%d/fd/%d", Request.Thread, Request.integer(0))
            .data(),
        "system.sockprotoname", Name.data(), Name.size() - 1);
    return FixedPath(Name.data());
  }

  SyscallReply judgeEndpoint(const Endpoint &To) const {
    if (!Rules.sharesMachine() && !Request.takesNotes())
      return SyscallReply::proceed();
    const bool Tcp = protocol().text().contains("TCP");
    const bool Local = To.isLocal();
    bool Own = false;
    bool Foreign = false;
    if (Local)
      To.forEachReceiver(
          Tcp, [&](ino_t Inode) { (isOwn(Inode) ? Own : Foreign) = true; });
    if (Own && !Foreign)
      return SyscallReply::proceed();
    // The C library connects such sockets only to sort addresses.
    if (Tcp || Kind != SyscallKind::Connect || To.Port != 0)
      Request.note(Tcp ? Note::Tcp : Note::Udp, To.text().text());
    // A datagram socket may be connected before its peer exists. A container's
    // name server has no socket that we can see.
    constexpr uint16_t NameServer = 53;
    if (!Rules.sharesMachine() ||
        (Local && !Tcp && !Foreign && To.Port != NameServer))
      return SyscallReply::proceed();
    return SyscallReply::error(Local ? ECONNREFUSED : ENETUNREACH);
  }

  SyscallRequest &Request;
  Policy &Rules;
  SyscallKind Kind;
};

} // namespace

SyscallReply answerSocketCall(SyscallRequest &Request) {
  return SocketCall(Request).answer();
}

} // namespace repair::supervisor
