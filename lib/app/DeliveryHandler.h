// From a delivery to a review. The artifacts are a stranger's, so the service
// never opens one: it starts `suggest --from-run`, with limits, and with a
// token for that one repository as its only secret. Whatever an artifact does
// to that process, the other deliveries go on.
#pragma once

#include "app/Credentials.h"
#include "app/Delivery.h"
#include "review/GitHubRepository.h"

namespace repair::app {

struct DeliveryHandler {
  const Options &Opts;
  const AppCredentials &Credentials;
  /// The path of `clang-repair`.
  std::string Program;

  /// Asks GitHub for the App's name, which also tries the credentials.
  Expected<std::string> appName(const Deadline &Until, Progress &Status) const;
  /// Notes what was posted, or why nothing was. Safe on any thread.
  Error handle(const Delivery &Job, const Deadline &Until,
               Progress &Status) const;

private:
  Expected<review::Api> openAsApp(const Deadline &Until,
                                  Progress &Status) const;
  Expected<std::string> installationToken(const Delivery &Job,
                                          const Deadline &Until,
                                          Progress &Status) const;
  Command suggestCommand(const Delivery &Job, int64_t Run,
                         const std::string &Token) const;
};

} // namespace repair::app
