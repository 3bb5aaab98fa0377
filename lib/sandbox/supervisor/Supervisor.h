// Answering a confined program's system calls, as the kernel's seccomp sends
// them. A reaper does this, so nothing here allocates.
//
// A call that is allowed goes on with the arguments that the program has then.
// That holds accidents in, but not code that sets out to race with us.
#pragma once

#include "sandbox/supervisor/Policy.h"
#include "support/Descriptor.h"

namespace repair::supervisor {

struct Supervision {
  /// Null if the program is not supervised.
  const sock_fprog *Filter = nullptr;
  Policy *Rules = nullptr;
  /// The file for `Note`s, or -1.
  int Notes = -1;
};

class Supervisor {
public:
  /// In the reaper, before it starts the program.
  explicit Supervisor(const Supervision &Plan);
  Supervisor(const Supervisor &) = delete;
  ~Supervisor();

  /// In the program's process, as its last step before `execve`. That call must
  /// be marked as `Unsupervised`.
  bool submit() const;
  /// In the reaper, once the program has started.
  void attach();

  /// Readable while a call waits, or -1.
  int listener() const { return Listener.get(); }
  /// Takes what `poll` said of the listener.
  void serve(int Events);

private:
  const Supervision Plan;
  std::array<Descriptor, 2> Handover;
  Descriptor Listener;
  std::atomic<pid_t> *Place = nullptr;
};

} // namespace repair::supervisor
