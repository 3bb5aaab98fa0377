// Addresses, and the sockets that this network namespace has at them.
// Nothing here allocates.
#pragma once

#include "sandbox/supervisor/SyscallRequest.h"
#include <netinet/in.h>

namespace repair::supervisor {

struct Endpoint {
  /// Of an `AF_INET` or `AF_INET6` address.
  static Endpoint of(const sockaddr_storage &Given);
  /// Reads what `text` gives.
  static Endpoint parse(StringRef Text);
  FixedPath text() const;

  /// Whether the address is one of this machine's.
  bool isLocal() const;
  /// Whether there is a route to it. No packet is sent.
  bool isRoutable() const;
  /// The inodes of the sockets that would take what is sent there.
  void forEachReceiver(bool Tcp, llvm::function_ref<void(ino_t)> Visit) const;

  bool operator==(const Endpoint &) const = default;

  /// An IPv4 address is mapped into IPv6.
  std::array<uint32_t, 4> Address{};
  uint16_t Port = 0;
};

/// The inodes of the Unix sockets with that name, in which '@' stands for null.
void forEachAbstractSocket(StringRef Name,
                           llvm::function_ref<void(ino_t)> Visit);

bool isHeldBy(pid_t Process, ino_t Socket);
/// Whether a program that one of this process's reapers runs has the socket.
bool isHeldBelow(pid_t Process, ino_t Socket);

/// Whether a live socket is at the path. Its owner notices nothing.
bool isBoundSocket(const FixedPath &Path);

} // namespace repair::supervisor
