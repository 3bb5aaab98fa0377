// Things that are costly to make, kept for their next user.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace repair {

/// Safe on any thread.
template <class T> class Pool {
public:
  /// The last one given, or null.
  std::unique_ptr<T> take() {
    const std::lock_guard Guard(Lock);
    if (Idle.empty())
      return nullptr;
    std::unique_ptr<T> Last = std::move(Idle.back());
    Idle.pop_back();
    return Last;
  }

  void give(std::unique_ptr<T> Thing) {
    const std::lock_guard Guard(Lock);
    if (Thing)
      Idle.push_back(std::move(Thing));
  }

private:
  std::mutex Lock;
  std::vector<std::unique_ptr<T>> Idle;
};

} // namespace repair
