#include "review/Suggest.h"

#include "report/Wording.h"
#include "review/Gather.h"
#include "review/Listings.h"
#include "review/Placement.h"
#include "review/Posting.h"
#include "support/Files.h"
#include "support/Input.h"
#include "support/Masking.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace repair::review {
namespace {

/// Notes and errors quote the inputs and the host, neither of which is trusted.
class GuardedLog : public Progress {
public:
  GuardedLog(const Environment &Env, Progress &Status)
      : Env(Env), Status(Status) {}

  std::string guarded(std::string Text) const {
    for (const char *Name : {"GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"})
      if (const StringRef Token = variable(Env, Name).trim(); !Token.empty())
        Text = llvm::join(llvm::split(Text, Token), "***");
    return inertLogText(Text);
  }
  void note(StringRef Text) override { Status.note(guarded(Text.str())); }

private:
  const Environment &Env;
  Progress &Status;
};

/// The page of the CI run that made the fixes, or "".
std::string linkToRun(const Environment &Env, const llvm::json::Value &Event) {
  for (StringRef Path : {"workflow_run.html_url", "check_run.html_url"})
    if (std::string Url = textAt(Event, Path); !Url.empty())
      return Url;
  if (variable(Env, "GITHUB_RUN_ID").empty())
    return variable(Env, "CI_JOB_URL").str();
  return format("{0}/{1}/actions/runs/{2}", variable(Env, "GITHUB_SERVER_URL"),
                variable(Env, "GITHUB_REPOSITORY"),
                variable(Env, "GITHUB_RUN_ID"));
}

Error appendToFile(StringRef Path, StringRef Text) {
  std::error_code Code;
  llvm::raw_fd_ostream File(Path, Code, llvm::sys::fs::OF_Append);
  if (!Code) {
    File << Text;
    File.close();
    Code = File.error();
    File.clear_error();
  }
  return Code ? fail("cannot write '{0}': {1}", Path, Code.message())
              : Error::success();
}

class Suggester {
public:
  Suggester(const Options &Opts, const Deadline &Until, Progress &Status,
            llvm::raw_ostream &Out)
      : Opts(Opts), Until(Until), Status(Status), Out(Out),
        Here(canonicalPath("/", Opts.Directory)),
        Root(workTreeOf(Here).value_or(Here)), Repository(Root, Opts.Env) {}

  Error run() {
    for (const std::string &Path : Opts.Paths)
      Inputs.push_back({Path, TRY(readInput(Path))});
    Event = TRY(gitHubEvent(Opts.Env));
    if (Opts.Review.To == Destination::GitHub)
      return post(*TRY(openGitHub(Opts, Until, Status)));
    if (Opts.Review.To == Destination::GitLab)
      return post(*TRY(openGitLab(Opts, Until, Status)));
    return list(TRY(localRequest()), Opts.Review.To);
  }

private:
  /// The pull request as far as the clone shows it.
  Expected<PullRequest> localRequest() const {
    PullRequest Request;
    const bool Review = Opts.Review.To == Destination::Stdout;
    const std::string Base = Opts.Since.empty() && Review
                                 ? textAt(Event, "pull_request.base.sha")
                                 : Opts.Since;
    if (Base.empty() && Review)
      return fail("name the pull request's base with --since=REV");
    // CI checks out the trial merge, but comments count the head's lines.
    const std::string Pushed = textAt(Event, "pull_request.head.sha");
    if (auto Head = llvm::expectedToOptional(Repository.resolve(Pushed)))
      Request.Head = *Head;
    else if (!Base.empty())
      Request.Head = TRY(Repository.resolve("HEAD"));
    if (!Base.empty())
      Request.Changed = TRY(changesBetween(Repository, Base, Request.Head));
    return Request;
  }

  Expected<Proposals> gather(HeadFiles &Head) {
    Proposals Gathered = TRY(gatherProposals(Inputs, Head, Opts));
    for (const std::string &Note : Gathered.Notes)
      Status.note(Note);
    if (Gathered.All.empty() && !Gathered.Filtered &&
        Gathered.Refused.size() == 1)
      return fail("cannot use the fix: {0}", Gathered.Refused.front());
    for (const std::string &Why : Gathered.Refused)
      Status.note("cannot use a fix: " + Why);
    if (Gathered.All.empty() && !Gathered.Filtered && !Gathered.Refused.empty())
      return fail("none of the fixes can be used");
    return Gathered;
  }

  /// With no remarks yet.
  Review reviewOf(const Proposals &Gathered, const PullRequest &Request) const {
    std::string Identity = Request.Head;
    for (const Proposal &Made : Gathered.All)
      Identity += " " + Made.Id;
    const std::string Link = Opts.Review.Link.empty()
                                 ? linkToRun(Opts.Env, Event)
                                 : Opts.Review.Link;
    return {.Head = Request.Head,
            .Batch = "batch:" + hashOf(Identity).substr(0, 16),
            .Link = findSecrets(Link, TextKind::Code).empty() ? Link : "",
            .Filtered = Gathered.Filtered,
            .Refused = Gathered.Refused.size()};
  }

  Error list(const PullRequest &Request, Destination To) {
    HeadFiles Head(Request, Root, Opts.Env);
    const Proposals Gathered = TRY(gather(Head));
    Review Whole = reviewOf(Gathered, Request);
    Whole.Remarks = TRY(placeProposals(planPosting(Gathered, "", {}).New,
                                       Request, Head.sources(), Opts.Review));
    if (To == Destination::Annotations)
      return annotate(Whole);
    Out << inertJson(To == Destination::Rdjson ? rdjsonResult(Whole)
                     : To == Destination::CodeQuality
                         ? codeQualityReport(Whole)
                         : createReviewRequest(Whole));
    return Error::success();
  }

  Error annotate(const Review &Whole) const {
    Out << workflowAnnotations(Whole, Opts.Review.MaxSuggestions);
    const StringRef Summary = variable(Opts.Env, "GITHUB_STEP_SUMMARY");
    if (Summary.empty() || Whole.Remarks.empty())
      return Error::success();
    return appendToFile(Summary, jobSummary(Whole));
  }

  Error post(Host &Site) {
    Expected<std::optional<PullRequest>> Found = Site.find();
    if (!Found) {
      TRY(excuse(Found.takeError()));
      return list(TRY(localRequest()), Destination::Annotations);
    }
    if (!*Found)
      return Error::success();
    PullRequest &Request = **Found;
    supplyMissingHunks(Request);
    HeadFiles Head(Request, Root, Opts.Env);
    const Proposals Gathered = TRY(gather(Head));
    Review Whole = reviewOf(Gathered, Request);

    const PostingPlan Plan =
        planPosting(Gathered, Whole.Batch, TRY(Site.posted()));
    Whole.Remarks =
        TRY(placeProposals(Plan.New, Request, Head.sources(), Opts.Review));
    size_t Retired = 0;
    for (const PostedComment &Stale : Plan.Stale)
      if (Error Why = Site.retire(Stale, Request.Head))
        Status.note(toString(std::move(Why)));
      else
        ++Retired;
    if (Error Why = Plan.New.empty() ? Error::success() : Site.publish(Whole)) {
      TRY(excuse(std::move(Why)));
      return annotate(Whole);
    }
    Out << format("posted {0}; {1} already shown; {2} retired\n",
                  counted(Plan.New.size(), "fix", "fixes"),
                  Gathered.All.size() - Plan.New.size(), Retired);
    return Error::success();
  }

  /// A fork's workflow has a read-only token, and can still annotate.
  Error excuse(Error Why) const {
    if (Opts.Review.To != Destination::GitHub || !Why.isA<AccessDenied>())
      return Why;
    Status.note(toString(std::move(Why)) +
                ". The fixes go to annotations and the job summary instead");
    return Error::success();
  }

  /// A host leaves out the diff of a large file, which the clone may know.
  void supplyMissingHunks(PullRequest &Request) const {
    auto Missing = [](const auto &Entry) { return Entry.second.empty(); };
    if (llvm::none_of(*Request.Changed, Missing))
      return;
    if (auto Local = llvm::expectedToOptional(
            changesBetween(Repository, Request.Base, Request.Head)))
      for (auto &[File, Hunks] :
           llvm::make_filter_range(*Request.Changed, Missing))
        Hunks = (*Local)[File];
  }

  const Options &Opts;
  const Deadline &Until;
  Progress &Status;
  llvm::raw_ostream &Out;
  std::string Here, Root;
  Git Repository;
  std::vector<FixInput> Inputs;
  llvm::json::Value Event = nullptr;
};

} // namespace

Error runSuggest(const Options &Opts, const Deadline &Until, Progress &Status,
                 llvm::raw_ostream &Out) {
  GuardedLog Log(Opts.Env, Status);
  if (Error Why = Suggester(Opts, Until, Log, Out).run())
    return fail("{0}", Log.guarded(toString(std::move(Why))));
  return Error::success();
}

} // namespace repair::review
