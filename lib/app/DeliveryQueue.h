// The deliveries that have been answered and not yet worked on.
#pragma once

#include "app/Delivery.h"
#include <condition_variable>
#include <list>
#include <mutex>
#include <set>

namespace repair::app {

/// Bounded, and safe on any thread. It hands out one delivery for a commit at a
/// time, since a second would only wait for the first one's review.
class DeliveryQueue {
public:
  /// False if it is full. A delivery for a run that already waits takes no
  /// place.
  bool push(Delivery Arrived);
  /// Waits for the oldest that can start. Nothing once it is closed and empty.
  std::optional<Delivery> pop();
  /// For each that `pop` gave.
  void finish(const Delivery &Done);
  /// No more will be pushed.
  void close();
  /// Whether none waits, and none is being worked on.
  bool idle() const;

private:
  mutable std::mutex Lock;
  std::condition_variable Changed;
  std::list<Delivery> Waiting;
  std::set<std::pair<int64_t, std::string>> BusyCommits;
  bool Closed = false;
};

} // namespace repair::app
