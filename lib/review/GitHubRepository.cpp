#include "review/GitHubRepository.h"

#include "report/Wording.h"
#include "support/Input.h"

namespace repair::review {

ApiConfig gitHubConfig(StringRef Needs) {
  return {.Host = "GitHub",
          .Needs = Needs,
          .UrlVariable = "GITHUB_API_URL",
          .TokenVariable = "GITHUB_TOKEN",
          .TokenHeader = "Authorization: Bearer ",
          .Headers = {"X-GitHub-Api-Version: 2022-11-28"}};
}

Expected<llvm::json::Value> gitHubEvent(const Environment &Env) {
  const StringRef Path = variable(Env, "GITHUB_EVENT_PATH");
  if (Path.empty())
    return nullptr;
  Expected<llvm::json::Value> Event = parseJsonText(TRY(readInput(Path)));
  if (!Event)
    return fail("GITHUB_EVENT_PATH: '{0}' is not JSON: {1}", Path,
                toString(Event.takeError()));
  return Event;
}

Expected<GitHubRepository>
GitHubRepository::open(const Options &Opts, const llvm::json::Value &Event,
                       StringRef Needs, const Deadline &Until,
                       Progress &Status) {
  ApiConfig Config = gitHubConfig(Needs);
  if (variable(Opts.Env, "GITHUB_TOKEN").empty() &&
      !variable(Opts.Env, "GH_TOKEN").empty())
    Config.TokenVariable = "GH_TOKEN";
  Api Rest = TRY(Api::open(std::move(Config), Opts.Env, Until, Status));
  std::string Name = Opts.Review.Repository;
  if (Name.empty())
    Name = variable(Opts.Env, "GITHUB_REPOSITORY");
  if (Name.empty())
    Name = textAt(Event, "repository.full_name");
  if (StringRef(Name).count('/') != 1)
    return fail("set --repository or GITHUB_REPOSITORY to OWNER/NAME");
  return GitHubRepository(std::move(Rest), std::move(Name));
}

std::string GitHubRepository::path() const {
  return "/repos/" + percentEncoded(Name);
}

Expected<std::optional<std::string>>
GitHubRepository::fileAt(StringRef Commit, StringRef File,
                         size_t Largest) const {
  return Rest.download(
      format("{0}/contents/{1}{2}{3}", path(), percentEncoded(File),
             Commit.empty() ? "" : "?ref=", percentEncoded(Commit, "")),
      "application/vnd.github.raw+json", Largest);
}

Expected<bool> GitHubRepository::isOurs(const llvm::json::Value &Comment) {
  // A workflow or an app posts as a bot, and may not ask who it is.
  if (textAt(Comment, "user.type") == "Bot")
    return true;
  if (!Login) {
    const HttpResponse Answer = TRY(Rest.send("GET", "/user"));
    const auto User = llvm::expectedToOptional(parseJsonText(Answer.Body));
    Login = Answer.succeeded() && User ? textAt(*User, "login") : "";
  }
  return !Login->empty() && textAt(Comment, "user.login") == *Login;
}

} // namespace repair::review
