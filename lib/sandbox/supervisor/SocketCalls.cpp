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
  explicit SocketCall(Request &Asked)
      : Asked(Asked), Rules(Asked.Rules), Does(Asked.Call.Does) {}

  Answer answer() {
    if (Does == Action::SocketCall && !unpack())
      return Asked.unreadable();
    switch (Does) {
    case Action::Bind:
    case Action::Connect:
      return judge(Asked.Args[1], Asked.Args[2], 1);
    case Action::SendTo:
      return judge(Asked.Args[4], Asked.Args[5], 4);
    case Action::SendMessage:
      return judgeMessages(1);
    case Action::SendMessages:
      return judgeMessages(std::min<uint32_t>(Asked.integer(2), UIO_MAXIOV));
    case Action::MakeRing:
      return refuseRing();
    default:
      return Answer::proceed();
    }
  }

private:
  /// A 32-bit program makes them all through one call.
  bool unpack() {
    for (const auto &[Number, Meant, Count] :
         {std::tuple{SYS_BIND, Action::Bind, 3},
          {SYS_CONNECT, Action::Connect, 3},
          {SYS_SENDTO, Action::SendTo, 6},
          {SYS_SENDMSG, Action::SendMessage, 3},
          {SYS_SENDMMSG, Action::SendMessages, 4}}) {
      if (Asked.integer(0) != Number)
        continue;
      std::array<uint32_t, 6> Packed{};
      if (!Asked.read(Asked.Args[1], &Packed, Count * sizeof(uint32_t)))
        return false;
      llvm::copy(Packed, Asked.Args.begin());
      Does = Meant;
      break;
    }
    return true;
  }

  /// Its operations would pass by the filter.
  Answer refuseRing() const {
    // An event loop that has made its epoll only tries for something faster.
    if (Asked.takesNotes() &&
        findDescriptor(Asked.Thread, "anon_inode:[eventpoll]") < 0)
      Asked.note(Note::Ring, "");
    return Answer::error(ENOSYS);
  }

  Answer judgeMessages(size_t Count) {
    // Each has eight words, and starts with its address and that one's size.
    const size_t Word = Asked.Native ? sizeof(void *) : sizeof(uint32_t);
    for (size_t Index = 0; Index < Count; ++Index) {
      const uint64_t Header = Asked.Args[1] + Index * 8 * Word;
      uint64_t Name = 0;
      uint32_t Size = 0;
      if (!Asked.read(Header, &Name, Word) ||
          (Name && !Asked.read(Header + Word, &Size, sizeof(Size))))
        return Asked.unreadable();
      if (const Answer Judged = judge(Name, Size, -1); !Judged.Proceeds)
        return Judged;
    }
    return Answer::proceed();
  }

  /// `Position` is that of the argument that holds `Address`, if one does.
  Answer judge(uint64_t Address, uint32_t Size, int Position) {
    sockaddr_storage To{};
    if (!Address || Size < sizeof(To.ss_family) || Size > sizeof(To))
      return Answer::proceed();
    if (!Asked.read(Address, &To, Size))
      return Asked.unreadable();
    if (To.ss_family == AF_UNIX) {
      const StringRef Name =
          StringRef(reinterpret_cast<const char *>(&To), Size)
              .drop_front(offsetof(sockaddr_un, sun_path));
      if (!Name.empty() && Name[0])
        return judgePath(Name.split('\0').first, Position);
      return guards() ? judgeAbstract(Name) : Answer::proceed();
    }
    if (!guards())
      return Answer::proceed();
    // To send, IPv4 takes an address of no family as its own.
    if (To.ss_family == AF_INET || To.ss_family == AF_INET6 ||
        (To.ss_family == AF_UNSPEC && Does != Action::Connect))
      return judgeEndpoint(Endpoint::of(To));
    if (To.ss_family == AF_UNSPEC || To.ss_family == AF_NETLINK ||
        (To.ss_family == AF_PACKET && !Rules.sharesMachine()))
      return Answer::proceed();
    Asked.note(Note::Network, FixedPath::print("%d", To.ss_family).text());
    return Answer::error(ENETUNREACH);
  }

  bool guards() const { return !Rules.AllowNetwork && Does != Action::Bind; }

  bool isOwn(ino_t Inode) const {
    if (!Rules.sharesMachine())
      return true;
    auto Holds = [&](pid_t Process) { return isHeldBy(Process, Inode); };
    return Holds(Asked.Thread) || anyProcess(Rules, Holds);
  }

  Answer judgePath(StringRef Given, int Position) {
    const bool Binds = Does == Action::Bind;
    FixedPath Path = Asked.absolute(AT_FDCWD, Given);
    redirect::PathBuffer Buffer;
    const bool Redirected =
        Rules.Paths &&
        Rules.Paths->map(Path.data(),
                         Binds ? redirect::Use::Write : redirect::Use::Read,
                         Buffer) != Path.data();
    Path = Asked.resolve(Redirected ? Buffer.data() : Path.data(), !Binds);
    const bool IsOwn = isWritable(Rules, Path);
    if (Binds && !IsOwn) {
      Asked.note(Note::Create, Path.text());
      const int Error = errorUnconfined(Note::Create, Path);
      return Answer::error(Error == EEXIST ? EADDRINUSE
                           : Error         ? Error
                                           : EROFS);
    }
    // An overlay shows the machine's sockets, but leads to none of them.
    if (guards() && Asked.takesNotes() && !(IsOwn && isBoundSocket(Path)))
      Asked.note(Note::UnixSocket, Path.text());
    if (guards() && !IsOwn)
      return Answer::error(access(Path.data(), F_OK) == 0 ? ECONNREFUSED
                                                          : errno);
    return Redirected ? repeatAt(Path, Position) : Answer::proceed();
  }

  Answer repeatAt(FixedPath Path, int Position) {
    sockaddr_un Address{AF_UNIX};
    if (Position < 0) {
      Asked.note(Note::Other, "sent a message to an absolute path, which "
                              "cannot be led to the copy");
      return Answer::error(EACCES);
    }
    if (Path.text().size() >= sizeof(Address.sun_path)) {
      // Few programs have that many files, and none is allowed fewer.
      constexpr int Spare = 1023;
      if (!Asked.lend(Descriptor(open(Path.parent().data(), O_RDONLY)), Spare))
        return Answer::error(ENOENT);
      Path = FixedPath::print("/proc/self/fd/%d/%s", Spare,
                              Path.text().rsplit('/').second.data());
    }
    llvm::copy(Path.text().take_front(sizeof(Address.sun_path)),
               Address.sun_path);
    return Asked.repeatWith(
        Position, {reinterpret_cast<const char *>(&Address), sizeof(Address)},
        true);
  }

  Answer judgeAbstract(StringRef Given) const {
    if (!Rules.sharesMachine() && !Asked.takesNotes())
      return Answer::proceed();
    std::array<char, sizeof(sockaddr_storage)> Shown;
    std::replace_copy(Given.begin(), Given.end(), Shown.begin(), '\0', '@');
    const StringRef Name(Shown.data(), Given.size());
    bool Own = false;
    forEachAbstractSocket(Name,
                          [&](ino_t Inode) { Own = Own || isOwn(Inode); });
    if (Own)
      return Answer::proceed();
    Asked.note(Note::AbstractSocket, Name);
    return Answer::error(ECONNREFUSED);
  }

  FixedPath protocol() const {
    std::array<char, 32> Name{};
    getxattr(FixedPath::print("/proc/%d/fd/%d", Asked.Thread, Asked.integer(0))
                 .data(),
             "system.sockprotoname", Name.data(), Name.size() - 1);
    return FixedPath(Name.data());
  }

  Answer judgeEndpoint(const Endpoint &To) const {
    if (!Rules.sharesMachine() && !Asked.takesNotes())
      return Answer::proceed();
    const bool Tcp = protocol().text().contains("TCP");
    const bool Local = To.isLocal();
    bool Own = false;
    bool Foreign = false;
    if (Local)
      To.forEachReceiver(
          Tcp, [&](ino_t Inode) { (isOwn(Inode) ? Own : Foreign) = true; });
    if (Own && !Foreign)
      return Answer::proceed();
    // The C library connects such sockets only to sort addresses.
    if (Tcp || Does != Action::Connect || To.Port != 0)
      Asked.note(Tcp ? Note::Tcp : Note::Udp, To.text().text());
    // A datagram socket may be connected before its peer exists. A container's
    // name server has no socket that we can see.
    constexpr uint16_t NameServer = 53;
    if (!Rules.sharesMachine() ||
        (Local && !Tcp && !Foreign && To.Port != NameServer))
      return Answer::proceed();
    return Answer::error(Local ? ECONNREFUSED : ENETUNREACH);
  }

  Request &Asked;
  Policy &Rules;
  Action Does;
};

} // namespace

Answer answerSocketCall(Request &Asked) { return SocketCall(Asked).answer(); }

} // namespace repair::supervisor
