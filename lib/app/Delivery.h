// What the App keeps of a webhook: which run to look at.
#pragma once

#include "support/Error.h"
#include <optional>

namespace repair::app {

struct Delivery {
  /// GitHub's name for it, by which it can be sent again.
  std::string Id;
  /// OWNER/NAME, and the commit that was checked.
  std::string Repository, Head;
  int64_t RepositoryId = 0, Installation = 0;
  /// Each workflow run has a check suite. `Run` is 0 if the event names only
  /// that.
  int64_t CheckSuite = 0, Run = 0;
};

/// Nothing unless the event tells that a workflow run has ended, or that one of
/// its jobs has failed.
Expected<std::optional<Delivery>> parseDelivery(StringRef Event, StringRef Id,
                                                StringRef Body);

} // namespace repair::app
