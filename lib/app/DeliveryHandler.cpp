#include "app/DeliveryHandler.h"

#include "support/Files.h"
#include "support/Input.h"
#include "support/TemporaryFolder.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::app {
namespace {

constexpr StringRef TokenNeeds =
    "to read actions and contents, and to write pull requests";
constexpr uint64_t MemoryOfADelivery = 512U << 20, OutputOfADelivery = 4U << 20;

/// 0 if the check suite is not a workflow's.
Expected<int64_t> workflowRunOf(const Delivery &Job,
                                const review::GitHubRepository &Repository) {
  if (Job.Run)
    return Job.Run;
  const llvm::json::Array Runs =
      TRY(Repository.api().list(format("{0}/actions/runs?check_suite_id={1}",
                                       Repository.path(), Job.CheckSuite),
                                {.Field = "workflow_runs"}));
  return Runs.empty()
             ? 0
             : review::valueAt(Runs.front(), "id").getAsInteger().value_or(0);
}

Error relayResult(const ProcessResult &Result, Progress &Status) {
  constexpr size_t MostNotes = 20;
  llvm::SmallVector<StringRef> Lines;
  llvm::SplitString(Result.Err, Lines, "\n");
  llvm::SplitString(Result.Out, Lines, "\n");
  for (StringRef Line : ArrayRef(Lines).take_back(MostNotes)) {
    Line.consume_front("clang-repair: ");
    Status.note(Line);
  }
  switch (Result.End) {
  case Ending::Exited:
    return Result.Code == 0
               ? Error::success()
               : fail("'suggest' exited with status {0}", Result.Code);
  case Ending::Signalled:
    return fail("'suggest' was ended by signal {0}", Result.Code);
  case Ending::OutOfMemory:
    return fail("it took more than {0} MiB of memory", MemoryOfADelivery >> 20);
  case Ending::TooMuchOutput:
    return fail("it wrote more than {0} MiB of notes", OutputOfADelivery >> 20);
  case Ending::TimedOut:
  case Ending::Cancelled:
    break;
  }
  return fail("it ran out of time");
}

} // namespace

Expected<review::Api> DeliveryHandler::openAsApp(const Deadline &Until,
                                                 Progress &Status) const {
  review::ApiConfig Config = review::gitHubConfig(
      "to be that of the App GITHUB_APP_ID, which must be installed");
  Config.TokenVariable = "the key in GITHUB_APP_PRIVATE_KEY_FILE";
  Config.Token = TRY(Credentials.makeJwt());
  return review::Api::open(std::move(Config), Opts.Env, Until, Status);
}

Expected<std::string> DeliveryHandler::appName(const Deadline &Until,
                                               Progress &Status) const {
  return review::textAt(TRY(TRY(openAsApp(Until, Status)).get("/app")), "name");
}

/// A token lasts an hour. Each delivery gets a new one, so that none is kept.
Expected<std::string>
DeliveryHandler::installationToken(const Delivery &Job, const Deadline &Until,
                                   Progress &Status) const {
  const review::Api Rest = TRY(openAsApp(Until, Status));
  const review::HttpResponse Answer = TRY(Rest.send(
      "POST", format("/app/installations/{0}/access_tokens", Job.Installation),
      llvm::json::Object{
          {"repository_ids", llvm::json::Array{Job.RepositoryId}},
          {"permissions", llvm::json::Object{{"actions", "read"},
                                             {"contents", "read"},
                                             {"pull_requests", "write"}}}}));
  if (Answer.Status == 422)
    return fail("GitHub refused a token: {0}; the installation needs {1}",
                review::Api::errorMessageIn(Answer), TokenNeeds);
  TRY(Rest.check(Answer, "give a token"));
  std::string Token = review::textAt(TRY(parseJsonText(Answer.Body)), "token");
  if (Token.empty())
    return fail("GitHub's answer holds no token; check GITHUB_API_URL");
  return Token;
}

Command DeliveryHandler::suggestCommand(const Delivery &Job, int64_t Run,
                                        const std::string &Token) const {
  Command Suggest{.Args = {Program, "suggest", format("--from-run={0}", Run),
                           "--repository=" + Job.Repository},
                  .Env = {{"GITHUB_TOKEN", Token}},
                  .Limit = {.MemoryBytes = MemoryOfADelivery,
                            .OutputBytes = OutputOfADelivery}};
  for (const auto &[Name, Value] : Opts.Env)
    if (StringRef(Name).ends_with_insensitive("_proxy") ||
        llvm::is_contained(
            {"GITHUB_API_URL", "SSL_CERT_FILE", "LD_LIBRARY_PATH"}, Name))
      Suggest.Env[Name] = Value;
  return Suggest;
}

Error DeliveryHandler::handle(const Delivery &Job, const Deadline &Until,
                              Progress &Status) const {
  const std::string Token = TRY(installationToken(Job, Until, Status));
  review::ApiConfig Config = review::gitHubConfig(TokenNeeds);
  Config.TokenVariable = "the installation's token";
  Config.Token = Token;
  const review::GitHubRepository Repository(
      TRY(review::Api::open(std::move(Config), Opts.Env, Until, Status)),
      Job.Repository);
  const int64_t Run = TRY(workflowRunOf(Job, Repository));
  if (!Run) {
    Status.note("the check belongs to no workflow run");
    return Error::success();
  }

  const auto Temporary = TRY(TemporaryFolder::make("clang-repair-serve"));
  const std::string &Folder = Temporary->path();

  // The settings are the default branch's, which a fork cannot change.
  std::string ConfigFile =
      Opts.ConfigFile.empty() ? "/dev/null" : Opts.ConfigFile;
  if (const auto Settings =
          TRY(Repository.fileAt("", ".clang-repair", /*Largest=*/1U << 20))) {
    ConfigFile = joinPath(Folder, ".clang-repair");
    TRY(writeFile(ConfigFile, *Settings));
  }
  Command Suggest = suggestCommand(Job, Run, Token);
  Suggest.Args.push_back("--config-file=" + ConfigFile);
  Suggest.Directory = Folder;
  return relayResult(TRY(runProcess(Suggest, Until)), Status);
}

} // namespace repair::app
