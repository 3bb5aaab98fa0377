// One repository in GitHub's API.
#pragma once

#include "config/Options.h"
#include "review/Api.h"

namespace repair::review {

/// `Needs` is what the token must have, for messages.
ApiConfig gitHubConfig(StringRef Needs);

/// The event that started a GitHub Actions workflow; null outside one.
Expected<llvm::json::Value> gitHubEvent(const Environment &Env);

class GitHubRepository {
public:
  /// `Name` is OWNER/NAME.
  GitHubRepository(Api Rest, std::string Name)
      : Rest(std::move(Rest)), Name(std::move(Name)) {}

  /// The one that the options, the environment or else the event names.
  static Expected<GitHubRepository> open(const Options &Opts,
                                         const llvm::json::Value &Event,
                                         StringRef Needs, const Deadline &Until,
                                         Progress &Status);

  const Api &api() const { return Rest; }
  const std::string &name() const { return Name; }
  /// Where it is in the API.
  std::string path() const;

  /// Nothing if there is no such file or commit. The commit "" is the default
  /// branch.
  Expected<std::optional<std::string>>
  fileAt(StringRef Commit, StringRef File,
         size_t Largest = LargestHttpAnswer) const;
  /// Whether a bot, or the token's user, wrote this comment or review.
  Expected<bool> isOurs(const llvm::json::Value &Comment);

private:
  Api Rest;
  std::string Name;
  std::optional<std::string> Login;
};

} // namespace repair::review
