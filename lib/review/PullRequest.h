// A pull request: the files at its head, and the lines that it changes.
#pragma once

#include "config/Options.h"
#include "vcs/Git.h"
#include <functional>

namespace repair::review {

/// Each file's hunks, by its path from the top of the repository. They have
/// three lines of context, as the hosts show them. A file that is binary or too
/// large to show has none.
using ChangedFiles = std::map<std::string, std::vector<Hunk>>;

/// A file's bytes, or nothing if there is no such file.
using FileFetcher =
    std::function<Expected<std::optional<std::string>>(StringRef File)>;

struct PullRequest {
  /// Commits. Both are "" where the work tree stands in for the head.
  std::string Base, Head;
  /// Unset where any line may take a suggestion.
  std::optional<ChangedFiles> Changed;
  /// Reads from the head, where the local clone does not have it.
  FileFetcher Fetch;
  /// Reads from the trial merge. Set where another job may have built that.
  FileFetcher FetchFromMerge;
};

/// How `Head` differs from the commit at which it left `Base`.
Expected<ChangedFiles> changesBetween(const Git &Repository, StringRef Base,
                                      StringRef Head);

/// The files at the head, each read when it is first asked for.
class HeadFiles {
public:
  HeadFiles(const PullRequest &Pull, const std::string &Root,
            const Environment &Env);

  const SourceFiles &sources() const { return Sources; }
  /// Whether the head has the file. If so, `sources` has its text.
  bool has(StringRef File);
  /// Fails if `has` said no only because it could not tell.
  Error check() const;
  /// Whether the work tree is of the head, or of its trial merge.
  bool isCheckedOut() const;
  /// Whether the tools may have seen other text in a file that the head has.
  Expected<bool> differsInMerge(const std::string &File);

private:
  Expected<std::optional<std::string>> read(StringRef File);

  const PullRequest &Pull;
  Git Repository;
  bool InClone;
  SourceFiles Sources;
  std::map<std::string, bool, std::less<>> Known, Differs;
  size_t Fetches = 0;
  std::string Failure;
};

} // namespace repair::review
