// Keeping a deadline over work inside Clang, which never looks at one.
#pragma once

#include "support/Deadline.h"
#include <functional>

namespace repair {

/// The stack that such work has.
constexpr unsigned DeepStackBytes = 256U << 20;

/// Runs `Work` on a thread of its own, and waits until it ends or the deadline
/// comes. False in the latter case: the work then runs on unwatched, so it must
/// own all that it uses. Its argument is raised to ask it to stop.
bool runOrAbandon(std::function<void(const std::atomic<bool> &)> Work,
                  const Deadline &Until);

} // namespace repair
