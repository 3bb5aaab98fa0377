#include "review/Host.h"

#include "report/Wording.h"
#include "review/Listings.h"
#include "review/Markdown.h"
#include "support/DiffParser.h"
#include "support/Input.h"

namespace repair::review {
namespace {

class GitHubHost : public Host {
public:
  GitHubHost(Api Rest, const Options &Opts, llvm::json::Value Event,
             StringRef Repository)
      : Rest(std::move(Rest)), Opts(Opts), Event(std::move(Event)),
        RepoPath("/repos/" + percentEncoded(Repository)) {}

  Expected<std::optional<PullRequest>> find() override {
    const std::string Built = builtCommit();
    const std::string Number = TRY(numberFor(Built));
    if (Number.empty())
      return skip("no open pull request has this run's commit as its head");
    PullPath = format("{0}/pulls/{1}", RepoPath, percentEncoded(Number, ""));
    const llvm::json::Value Found = TRY(Rest.get(PullPath));
    PullRequest Pull{textAt(Found, "base.sha"), textAt(Found, "head.sha")};
    if (Pull.Head.empty())
      return fail("GitHub names no head commit for {0}", PullPath);
    if (textAt(Found, "state") == "closed")
      return skip("the pull request is closed");
    if (!Built.empty() && Built != Pull.Head)
      return skip("the pull request has a newer commit than this run's");
    Pull.Changed = TRY(changedFiles());
    Pull.Fetch = [this, Head = Pull.Head](StringRef File) {
      return Rest.download(format("{0}/contents/{1}?ref={2}", RepoPath,
                                  percentEncoded(File),
                                  percentEncoded(Head, "")),
                           "application/vnd.github.raw+json");
    };
    return Pull;
  }

  Expected<std::vector<PostedComment>> posted() override {
    std::vector<PostedComment> Ours;
    for (const bool Inline : {true, false})
      for (const llvm::json::Value &Item :
           TRY(Rest.list(PullPath + (Inline ? "/comments" : "/reviews")))) {
        std::vector<std::string> Marker = markerOf(textAt(Item, "body"));
        if (Marker.empty() || !TRY(isOurs(Item)))
          continue;
        const llvm::json::Value *Line = Item.getAsObject()->get("line");
        Ours.push_back({std::move(Marker), textAt(Item, "id"), "", Inline,
                        Line && Line->getAsNull()});
      }
    return Ours;
  }

  Error publish(Review &Draft) override {
    auto Post = [&] {
      return Rest.send("POST", PullPath + "/reviews",
                       createReviewRequest(Draft),
                       [&] { return hasPosted(Draft.Batch); });
    };
    HttpResponse Answer = TRY(Post());
    // One bad comment sinks the review, and GitHub does not say which.
    if (Answer.Status == 422 &&
        llvm::any_of(Draft.Groups, std::mem_fn(&FixGroup::isInline))) {
      Rest.status().note(format("GitHub refused the inline comments ({0}), so "
                                "the fixes go in the review's body",
                                Api::errorMessageIn(Answer)));
      for (FixGroup &Group : Draft.Groups)
        if (Group.isInline())
          Group.setAside("GitHub refused the review's inline comments");
      Answer = TRY(Post());
    }
    return Rest.check(Answer, "post the review");
  }

  Error retire(const PostedComment &Stale, StringRef Head) override {
    return Rest.check(
        TRY(Rest.send("PATCH",
                      format("{0}/pulls/comments/{1}", RepoPath,
                             percentEncoded(Stale.Id, "")),
                      llvm::json::Object{{"body", retiredComment(Head)}})),
        "retire a stale suggestion");
  }

private:
  std::nullopt_t skip(StringRef Why) const {
    Rest.status().note(Why.str() + "; nothing was posted");
    return std::nullopt;
  }

  /// The head that CI worked on, even where it built a merge; "" if not known.
  std::string builtCommit() const {
    for (StringRef Path : {"pull_request.head.sha", "workflow_run.head_sha",
                           "check_run.head_sha", "check_suite.head_sha"})
      if (std::string Commit = textAt(Event, Path); !Commit.empty())
        return Commit;
    return Opts.Review.PullRequest ? ""
                                   : variable(Opts.Env, "GITHUB_SHA").str();
  }

  /// Never taken from an artifact, which could name any pull request.
  Expected<std::string> numberFor(StringRef Commit) const {
    if (Opts.Review.PullRequest)
      return std::to_string(Opts.Review.PullRequest);
    for (StringRef Path : {"pull_request.number", "number"})
      if (std::string Number = textAt(Event, Path); !Number.empty())
        return Number;
    if (Commit.empty())
      return fail("cannot tell which pull request this run is for; name it "
                  "with --pull-request=N");
    // These events also list pull requests into other repositories, and list
    // none from a fork.
    for (StringRef Path :
         {"workflow_run.pull_requests", "check_run.pull_requests",
          "check_suite.pull_requests"})
      if (const llvm::json::Array *Listed = valueAt(Event, Path).getAsArray())
        for (const llvm::json::Value &Item : *Listed)
          if (const std::string Target = textAt(Item, "base.repo.id");
              Target.empty() || Target == textAt(Event, "repository.id"))
            return textAt(Item, "number");
    const std::string Fork = textAt(Event, "workflow_run.head_repository.id");
    for (const llvm::json::Value &Item :
         TRY(Rest.list(RepoPath + "/pulls?state=open")))
      if (textAt(Item, "head.sha") == Commit &&
          (Fork.empty() || Fork == textAt(Item, "head.repo.id")))
        return textAt(Item, "number");
    return "";
  }

  Expected<ChangedFiles> changedFiles() const {
    ChangedFiles Changed;
    for (const llvm::json::Value &Item : TRY(Rest.list(PullPath + "/files"))) {
      const std::string File = textAt(Item, "filename");
      Changed[File] =
          llvm::expectedToOptional(parseHunks(textAt(Item, "patch")))
              .value_or(std::vector<Hunk>());
    }
    return Changed;
  }

  /// A workflow or an app posts as a bot, and may not ask who it is.
  Expected<bool> isOurs(const llvm::json::Value &Comment) {
    if (textAt(Comment, "user.type") == "Bot")
      return true;
    if (!Login) {
      const HttpResponse Answer = TRY(Rest.send("GET", "/user"));
      const auto User = llvm::expectedToOptional(parseJsonText(Answer.Body));
      Login = Answer.succeeded() && User ? textAt(*User, "login") : "";
    }
    return textAt(Comment, "user.login") == *Login;
  }

  Api Rest;
  const Options &Opts;
  llvm::json::Value Event;
  /// Paths in the API.
  std::string RepoPath, PullPath;
  std::optional<std::string> Login;
};

} // namespace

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

Expected<std::unique_ptr<Host>>
openGitHub(const Options &Opts, const Deadline &Until, Progress &Status) {
  const bool CliToken = variable(Opts.Env, "GITHUB_TOKEN").empty() &&
                        !variable(Opts.Env, "GH_TOKEN").empty();
  Api Rest =
      TRY(Api::open({.Host = "GitHub",
                     .Needs = "the permission 'pull-requests: write'",
                     .UrlVariable = "GITHUB_API_URL",
                     .TokenVariable = CliToken ? "GH_TOKEN" : "GITHUB_TOKEN",
                     .TokenHeader = "Authorization: Bearer ",
                     .Headers = {"X-GitHub-Api-Version: 2022-11-28"}},
                    Opts.Env, Until, Status));
  llvm::json::Value Event = TRY(gitHubEvent(Opts.Env));
  std::string Repository = variable(Opts.Env, "GITHUB_REPOSITORY").str();
  if (Repository.empty())
    Repository = textAt(Event, "repository.full_name");
  if (StringRef(Repository).count('/') != 1)
    return fail("set GITHUB_REPOSITORY to OWNER/NAME");
  return std::make_unique<GitHubHost>(std::move(Rest), Opts, std::move(Event),
                                      Repository);
}

} // namespace repair::review
