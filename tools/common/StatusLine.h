// Progress for a person: one live line on a terminal, a few plain lines in a
// log.
#pragma once

#include "support/Deadline.h"
#include "support/Progress.h"
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace repair {

class StatusLine : public Progress {
public:
  struct StatusStyle {
    /// Starts each plain line.
    std::string Program;
    /// The terminal's width; 0 for a log.
    unsigned Columns = 0;
    bool Verbose = false;
    /// Notes alone are shown.
    bool Quiet = false;
  };

  StatusLine(llvm::raw_ostream &Out, StatusStyle Style);
  ~StatusLine() override;

  /// A phase named "" clears the live line, so that results can be printed.
  void phase(StringRef Name, size_t Total) override;
  void advance(size_t Count) override;
  /// The same note is shown once.
  void note(StringRef Text) override;
  void detail(StringRef Text) override;

private:
  std::string describe() const;
  void print(StringRef Line);
  void draw(std::string Line);
  void refreshUntilStopped();

  llvm::raw_ostream &Out;
  const StatusStyle Style;
  const Stopwatch Running;

  std::mutex Lock;
  std::string Phase, Drawn;
  size_t Finished = 0, Planned = 0;
  std::set<std::string> Printed;
  Stopwatch Silent;
  bool Stopped = false;
  std::condition_variable Stop;
  std::thread Refresher;
};

/// The width of the terminal on stderr; 0 if none can show a live line.
unsigned terminalColumns();

} // namespace repair
