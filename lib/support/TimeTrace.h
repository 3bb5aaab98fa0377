// Recording where a run's time goes, in Chrome's trace format.
#pragma once

#include "support/Progress.h"
#include <mutex>
#include <vector>

namespace repair {

/// Passes everything on to `Inner`, and keeps each phase and timed piece of
/// work.
class TimeTrace : public Progress {
public:
  explicit TimeTrace(Progress &Inner) : Inner(Inner) {}

  void phase(StringRef Name, size_t Total) override;
  void advance(size_t Count) override { Inner.advance(Count); }
  void note(StringRef Text) override { Inner.note(Text); }
  void detail(StringRef Text) override { Inner.detail(Text); }
  void timed(StringRef Work, Seconds Took) override;

  /// What has ended so far.
  std::string json() const;

private:
  struct TraceEvent {
    std::string Name;
    Seconds Start, End;
    /// 0 for a phase.
    uint64_t Thread = 0;
  };

  Progress &Inner;
  Stopwatch Clock;
  mutable std::mutex Lock;
  TraceEvent Current{};
  std::vector<TraceEvent> Events;
};

} // namespace repair
