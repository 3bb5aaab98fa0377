// A bound on how many threads do one kind of work at once.
#pragma once

#include <condition_variable>
#include <mutex>

namespace repair {

/// Held with `std::lock_guard`. The `std::counting_semaphore` of libstdc++ can
/// miss a release and sleep for ever.
class Semaphore {
public:
  explicit Semaphore(unsigned Count) : Free(Count) {}

  void lock() {
    std::unique_lock Guard(Lock);
    Freed.wait(Guard, [&] { return Free > 0; });
    --Free;
  }

  void unlock() {
    const std::lock_guard Guard(Lock);
    ++Free;
    Freed.notify_one();
  }

private:
  std::mutex Lock;
  std::condition_variable Freed;
  unsigned Free;
};

} // namespace repair
