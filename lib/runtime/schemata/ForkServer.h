// A fork server, as fuzzers have: it freezes a test where it first reaches a
// site, and resumes a copy of it for each variant.
//
// Up to that point every variant's run is the original's, so it need be made
// only once. A copy is as good as a new start if it shares nothing with the
// others that cannot be put back; otherwise the server declines.
//
// A server at the start of a test slice is shared by all sites. For each, it
// advances one copy to where that site is first reached, to serve from there.
#pragma once

#include "runtime/schemata/ControlBlock.h"
#include "runtime/schemata/OpenFiles.h"
#include "runtime/schemata/OutputScanner.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace repair::control {

class ForkServer {
public:
  explicit ForkServer(ControlBlock &Shared) : Shared(Shared) {}

  /// Returns in each copy, or at once if copies would not be independent. True
  /// in one that is to serve from a later point.
  bool serve(bool IsAdvanced) {
    if (!holdsSocket())
      return false;
    if (isAlone(IsAdvanced) && Files.save() && loop() == Order::Advance)
      return true;
    close(ServerSocket);
    return false;
  }

private:
  static bool hasChildren() {
    siginfo_t Info;
    return waitid(P_ALL, 0, &Info, WEXITED | WNOHANG | WNOWAIT) == 0;
  }

  /// The test may have closed it, and used its number again.
  static bool holdsSocket() {
    int Type = 0;
    socklen_t Size = sizeof Type;
    return getsockopt(ServerSocket, SOL_SOCKET, SO_TYPE, &Type, &Size) == 0 &&
           Type == SOCK_SEQPACKET;
  }

  static bool isPartOfTest(long Process) {
    char Path[40];
    snprintf(Path, sizeof Path, "/proc/%ld/environ", Process);
    FILE *Variables = fopen(Path, "r");
    if (!Variables)
      return false;
    bool Found = false;
    char *Entry = nullptr;
    for (size_t MarkerRange = 0;
         !Found && getdelim(&Entry, &MarkerRange, 0, Variables) > 0;)
      Found = strncmp(Entry, ControlVariable, strlen(ControlVariable)) == 0;
    free(Entry);
    fclose(Variables);
    return Found;
  }

  /// One thread, no children, and not itself started by the test, whose verdict
  /// a copy would not give.
  bool isAlone(bool IsAdvanced) {
    char Status[1024] = {};
    const int File = open("/proc/self/stat", O_RDONLY);
    const bool Read = read(File, Status, sizeof Status - 1) > 0;
    close(File);
    // The numbers start at the fourth field, after "(name) S".
    char *Pos = Read ? strrchr(Status, ')') : nullptr;
    if (!Pos)
      return false;
    Pos += 3;
    long Field[21] = {};
    for (int Index = 4; Index <= 20; ++Index)
      Field[Index] = strtol(Pos, &Pos, 10);
    constexpr long ForkedWithoutExec = 0x40;
    const bool IsStartedByTest =
        (Field[9] & ForkedWithoutExec) || isPartOfTest(Field[4]);
    Shared.HasThreads = Field[20] > 1;
    return Field[20] == 1 && !hasChildren() && (IsAdvanced || !IsStartedByTest);
  }

  /// Returns when the copy has ended. One that has printed its failure gets a
  /// moment to leave by itself, which it does outside any compared expression.
  void stopOnFailure(pid_t Copy, OutputScanner Scanner) const {
    pollfd Ended{static_cast<int>(syscall(SYS_pidfd_open, Copy, 0)), POLLIN, 0};
    constexpr long FirstWait = 150'000, LongestWait = 4'000'000;
    bool Runs = Ended.fd >= 0, Found = false;
    for (timespec Wait{0, FirstWait}; Runs;) {
      Runs = ppoll(&Ended, 1, &Wait, nullptr) <= 0;
      if (Runs && Found)
        kill(Copy, SIGKILL);
      Found = Found || Scanner.finds(Shared.FailureText);
      if (Found)
        Shared.Now.Stopped = StopReason::PrintedFailure;
      if (Wait.tv_nsec < LongestWait)
        Wait.tv_nsec += Wait.tv_nsec / 8;
    }
    close(Ended.fd);
  }

  Order loop() const {
    OutputScanner Scanner;
    Scanner.finds(Shared.FailureText);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    Reply Last{.IsReady = true};
    Order Next = Order::Run;
    while (write(ServerSocket, &Last, sizeof Last) == sizeof Last &&
           read(ServerSocket, &Next, 1) == 1 && Next != Order::Retreat) {
      Last = {};
      const pid_t Copy = Files.restore() ? fork() : -1;
      if (Copy == 0)
        return Next;
      if (Copy < 0)
        break;
      if (*Shared.FailureText && Next == Order::Run &&
          !Shared.Now.FindsLandmarks)
        stopOnFailure(Copy, Scanner);
      while (waitpid(Copy, &Last.WaitStatus, 0) < 0 && errno == EINTR) {
      }
      Last.LeftChildren = hasChildren();
    }
    _exit(1);
  }

  ControlBlock &Shared;
  OpenFiles Files;
};

} // namespace repair::control
