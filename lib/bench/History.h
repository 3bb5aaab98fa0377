// Reading a repository's commits, to make cases of them.
#pragma once

#include "bench/BenchOptions.h"
#include "vcs/Git.h"

namespace repair::bench {

/// A commit against its first parent.
struct PastCommit {
  std::string Commit, Subject;
  /// The C and C++ files that it changed, but for tests.
  std::vector<std::string> SourceFiles;
  std::vector<std::string> TestFiles;
  /// How many lines of `SourceFiles` it adds and removes.
  unsigned Lines = 0;
  /// It was named by itself, and is not just one of a range.
  bool Named = false;

  std::string parent() const { return Commit + "^"; }
};

class History {
public:
  /// Fails unless the folder is a git repository.
  static Expected<History> open(StringRef Repository, const BenchContext &Ctx);

  const Git &git() const { return Repository; }

  /// Calls `Visit` with each revision that is one commit, and with the commits
  /// of each range, newest first, until it returns false. No revision stands
  /// for the whole history. `TakesSubject` picks among those of a range.
  Error
  forEachCommit(ArrayRef<std::string> Revisions,
                llvm::function_ref<Expected<bool>(const PastCommit &)> Visit,
                llvm::function_ref<bool(StringRef)> TakesSubject = {}) const;
  /// Nothing for a commit without a parent.
  Expected<std::optional<PastCommit>> commit(const std::string &Revision) const;

  /// As a checkout would have it. Nothing if the commit has no such file.
  std::optional<std::string> fileAt(const std::string &Revision,
                                    const std::string &File) const;
  /// Writes the commit's tree, without any history, in place of the folder.
  Error exportTree(const std::string &Revision, const std::string &To) const;

private:
  History(std::string Folder, const BenchContext &Ctx)
      : Folder(std::move(Folder)), Repository(this->Folder, Ctx.Opts.Env),
        Ctx(Ctx) {}

  Expected<std::string> log(const std::string &Revision, bool IsRange) const;
  Expected<PastCommit> describe(StringRef LogLine) const;

  std::string Folder;
  Git Repository;
  const BenchContext &Ctx;
};

} // namespace repair::bench
