#include "config/OptionTable.h"

namespace repair {

static Binding listenAddress(ReviewOptions &Opts) {
  return {Binding::Single, "HOST:PORT",
          [&Opts](StringRef Text, StringRef) -> Error {
            const auto [Host, Port] = Text.rsplit(':');
            if (Host.empty() || Port.getAsInteger(10, Opts.ListenPort))
              return fail("HOST:PORT, such as 127.0.0.1:8080 or [::]:8080");
            Opts.ListenHost = Host;
            return Error::success();
          },
          [&Opts] {
            return std::vector{
                format("{0}:{1}", Opts.ListenHost, Opts.ListenPort)};
          }};
}

OptionTable reviewOptions(ReviewOptions &Opts) {
  using namespace takes;
  return {
      {"to",
       choice(Opts.To, {"stdout", "github", "gitlab", "annotations", "rdjson",
                        "codequality"}),
       ForSuggest, "Where the suggestions go."},
      {"max-suggestions", number(Opts.MaxSuggestions), ForSuggest,
       "How many suggestions go inline; other fixes go in the review's body."},
      {"context", number(Opts.Context), ForSuggest,
       "How many lines from the change a suggestion may be."},
      {"split-hunks", toggle(Opts.SplitHunks), ForSuggest,
       "Take each hunk of a diff as a fix of its own."},
      {"bulk-formatting", toggle(Opts.BulkFormatting), ForSuggest,
       "Give all fixes of white space as one diff, and none inline."},
      {"tools", globs(Opts.Tools), ForSuggest,
       "Which fixes to suggest, by tool or check; '-' drops."},
      {"min-severity", choice(Opts.MinSeverity, {"note", "warning", "error"}),
       ForSuggest, "How severe a finding must be."},
      {"tool-name", text(Opts.ToolName, "NAME"), ForSuggest,
       "The tool to credit, instead of what the input suggests."},
      {"reproduce", text(Opts.Reproduce, "CMD"), ForSuggest,
       "The command that gives the same fixes locally."},
      {"link", text(Opts.Link, "URL"), ForSuggest,
       "Where to read more. Without it: the CI run."},
      {"category", text(Opts.Category, "NAME"), ForSuggest,
       "Retire only earlier suggestions of this name. Without it: those from "
       "the same kind of file."},
      flagOnly({"pull-request", number(Opts.PullRequest, 1), ForSuggest,
                "The pull or merge request, where CI does not name it."}),
      flagOnly({"from-run", number(Opts.FromRun, 1, "ID"), ForSuggest,
                "Post the fixes in the artifacts of this GitHub workflow run, "
                "instead of FILEs."}),
      {"artifacts", globs(Opts.Artifacts), ForSuggest,
       "Which of a run's artifacts to read, by name; '-' drops."},
      flagOnly({"repository", text(Opts.Repository, "OWNER/NAME"),
                ForSuggest | ForAcceptance,
                "The repository on GitHub. Without it: GITHUB_REPOSITORY."}),
      flagOnly({"listen", listenAddress(Opts), ForServe,
                "Where to take webhooks. Port 0 is any that is free."}),
      flagOnly({"days", number(Opts.Days, 1), ForAcceptance,
                "Count only the suggestions of the last N days."}),
      flagOnly({"json", toggle(Opts.Json), ForAcceptance,
                "Print JSON, with each suggestion, instead of the table."}),
  };
}

} // namespace repair
