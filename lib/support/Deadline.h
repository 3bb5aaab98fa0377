// When work has to stop.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace repair {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
public:
  Seconds elapsed() const { return std::chrono::steady_clock::now() - Start; }

private:
  std::chrono::steady_clock::time_point Start =
      std::chrono::steady_clock::now();
};

/// A point in time, and a flag that a signal or an editor raises to stop
/// sooner. The default never expires.
class Deadline {
public:
  Deadline() = default;
  explicit Deadline(const std::atomic<bool> &Cancel) : Cancel(&Cancel) {}

  /// This deadline or `Span` from now, whichever comes first.
  Deadline within(Seconds Span) const {
    Deadline Sooner = *this;
    Sooner.Allowed = std::min(Allowed, Clock.elapsed() + Span);
    return Sooner;
  }

  /// For a step that must not take all the time that is left.
  Deadline share(double Part) const { return within(remaining() * Part); }
  /// Keeps `Wanted` back for later steps, but between two shares of what is
  /// left.
  Deadline keeping(Seconds Wanted, double Least, double Most) const {
    const Seconds Left = std::max(remaining(), Seconds::zero());
    return within(Left - std::clamp(Wanted, Left * Least, Left * Most));
  }

  bool cancelled() const { return Cancel && *Cancel; }
  bool expired() const { return remaining() <= Seconds::zero(); }
  Seconds remaining() const {
    return cancelled() ? Seconds::zero() : Allowed - Clock.elapsed();
  }

private:
  const std::atomic<bool> *Cancel = nullptr;
  Stopwatch Clock;
  Seconds Allowed = std::chrono::years(1);
};

} // namespace repair
