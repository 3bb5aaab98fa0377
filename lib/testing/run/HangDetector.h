// How long to wait for a test whose time is not known yet.
#pragma once

#include "testing/TestEntry.h"
#include <mutex>

namespace repair::suite {

/// Watches the first run. A test hangs if it shows no progress for far longer
/// than any other test took, counting CPU time so that load does not matter.
/// Safe on any thread.
class HangDetector {
public:
  /// `Total` tests are to run.
  HangDetector(const Options &Opts, size_t Total, const Deadline &Until)
      : Opts(Opts), Until(Until), Total(Total) {}

  /// Makes the command, which runs `Count` cases, end if one hangs.
  void watch(const TestEntry &Entry, size_t Count, Command &Cmd);
  /// A test ran to its end.
  void finished(Seconds Wall);
  /// Fails once it is clear that the suite needs more than the time limit.
  Error check() const;

private:
  struct Watch;

  bool stalled(Watch &State, Seconds Cpu, StringRef Out);
  void noteProgress(Watch &State, StringRef Out);
  Seconds cpuAllowed(const TestEntry &Entry) const;
  void extrapolate(std::vector<Seconds> Times, size_t Left, unsigned Jobs);

  const Options &Opts;
  const Deadline &Until;
  const size_t Total;
  mutable std::mutex Lock;
  std::vector<Seconds> Finished;
  Seconds Slowest{0}, Needed{0};
  /// By the program that was started.
  std::map<std::string, unsigned> Hangs;
};

/// The error for a suite that needs about `Needed`.
Error suiteTooLong(Seconds Needed, const Options &Opts);

} // namespace repair::suite
