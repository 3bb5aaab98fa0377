#include "bench/Replay.h"

#include "bench/Stored.h"
#include "bench/Trees.h"
#include "project/database/Flags.h"
#include "report/Wording.h"
#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "vcs/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace repair::bench {
namespace {

struct CommitShape {
  PastFix Past;
  unsigned Lines = 0;
  bool TouchesTests = false;
};

/// Reads "ADDED\tREMOVED\tPATH\0" records.
void addChanges(StringRef Records, const llvm::Regex &TestFiles,
                CommitShape &Shape) {
  for (StringRef Record : llvm::split(Records, '\0')) {
    llvm::SmallVector<StringRef, 3> Fields;
    Record.trim('\n').split(Fields, '\t', 2);
    if (Fields.size() < 3)
      continue;
    unsigned Added = 0, Removed = 0;
    if (TestFiles.match(Fields[2])) {
      Shape.TouchesTests = true;
    } else if ((languageOf(Fields[2]) != Language::Other ||
                Fields[2].ends_with(".inc")) &&
               llvm::to_integer(Fields[0], Added) &&
               llvm::to_integer(Fields[1], Removed) && Added + Removed > 0) {
      Shape.Lines += Added + Removed;
      Shape.Past.SourceFiles.push_back(Fields[2].str());
    }
  }
}

/// A merge is held against its first parent.
Expected<CommitShape> shapeOf(const Git &History, StringRef Line,
                              const llvm::Regex &TestFiles) {
  const auto [Commit, Subject] = Line.split(' ');
  CommitShape Shape{{Commit.str(), asUtf8(Subject)}};
  addChanges(TRY(History.run({"diff-tree", "-r", "-z", "--numstat",
                              Commit.str() + "^", Commit.str()})),
             TestFiles, Shape);
  return Shape;
}

/// Whether it only changes source files, in a few places.
Expected<bool> isSmall(const Git &History, const CommitShape &Shape,
                       const BenchOptions &Opts) {
  if (Shape.Lines > Opts.MaxLines)
    return false;
  const std::string &Commit = Shape.Past.Commit;
  std::vector<std::string> Args = {"diff-tree",  "-r",   "-U0",
                                   Commit + "^", Commit, "--"};
  for (const std::string &File : Shape.Past.SourceFiles)
    Args.push_back(":(top,literal)" + File);
  const std::string Diff = TRY(History.run(Args));
  return StringRef(Diff).count("\n@@ ") <= Opts.MaxPlaces &&
         !StringRef(Diff).contains("\nnew file mode ") &&
         !StringRef(Diff).contains("\ndeleted file mode ");
}

/// "COMMIT SUBJECT" lines. The first commit of a history fixes nothing.
Expected<std::string> listCommits(const Git &History,
                                  const std::string &Revision, bool IsRange) {
  return History.run({"log", "--no-show-signature", "--format=%H %s",
                      "--min-parents=1", IsRange ? "--no-merges" : "--no-walk",
                      "--end-of-options", Revision, "--"});
}

Error addPastFixes(const Git &History, const std::string &Revision,
                   bool IsRange, const BenchContext &Ctx,
                   std::vector<PastFix> &Found) {
  const llvm::Regex TestFiles(Ctx.Opts.TestFiles);
  const std::string Log = TRY(listCommits(History, Revision, IsRange));
  if (Log.empty() && !IsRange)
    return fail("'{0}' has no parent to take the bug from", Revision);
  for (StringRef Line : llvm::split(Log, '\n')) {
    if (Line.empty() || Ctx.Until.expired() ||
        (Ctx.Opts.Limit && Found.size() >= Ctx.Opts.Limit))
      break;
    const CommitShape Shape = TRY(shapeOf(History, Line, TestFiles));
    Ctx.Status.advance(1);
    const bool ChangesSources = !Shape.Past.SourceFiles.empty();
    if (!IsRange && !ChangesSources)
      return fail("'{0}' changes no C or C++ file but tests; see --test-files",
                  Revision);
    if (IsRange && !(ChangesSources && Shape.TouchesTests &&
                     TRY(isSmall(History, Shape, Ctx.Opts))))
      continue;
    if (llvm::none_of(Found, [&](const PastFix &Known) {
          return Known.Commit == Shape.Past.Commit;
        }))
      Found.push_back(Shape.Past);
  }
  return Error::success();
}

/// Checks the commit out through a clone, so that the repository's index stays
/// as it is. `git archive` would drop what is marked export-ignore, as tests
/// often are.
Error exportTree(StringRef Repository, const std::string &Commit,
                 const std::string &To, const BenchContext &Ctx) {
  const std::string Clone = To + ".git";
  removeTree(Clone);
  TRY(makeFolders(To));
  const Git Original(Repository.str(), Ctx.Opts.Env);
  const std::string GitDir =
      TRY(Original.run({"rev-parse", "--absolute-git-dir"}));
  TRY(Original.run({"clone", "--quiet", "--bare", "--shared", "--",
                    StringRef(GitDir).rtrim('\n').str(), Clone}));
  auto InClone = [&](std::vector<std::string> Args) {
    Args.insert(Args.begin(), {"--git-dir=" + Clone, "--work-tree=" + To});
    return Git(To, Ctx.Opts.Env).run(std::move(Args));
  };
  TRY(InClone({"read-tree", Commit}));
  TRY(InClone({"checkout-index", "--all", "--force"}));
  const std::string Entries = TRY(InClone({"ls-files", "--stage", "-z"}));
  removeTree(Clone);

  for (StringRef Entry : llvm::split(Entries, '\0')) {
    if (!Entry.consume_front("160000 "))
      continue;
    const StringRef Path = Entry.split('\t').second;
    const std::string Checkout = joinPath(Repository, Path);
    if (!llvm::sys::fs::exists(joinPath(Checkout, ".git")))
      Ctx.Status.note("the submodule " + Path.str() +
                      " is not checked out, so the cases lack it");
    else if (Error Problem = exportTree(Checkout, Entry.split(' ').first.str(),
                                        joinPath(To, Path), Ctx))
      Ctx.Status.note("the submodule " + Path.str() +
                      " is missing: " + toString(std::move(Problem)));
  }
  return Error::success();
}

/// Puts the source files back as they were, and returns the fix. A file that
/// the commit adds or deletes stays so, to suit its build files.
Expected<std::string> revertSources(const Git &History, const PastFix &Past,
                                    StringRef Root) {
  std::string Diff;
  for (const std::string &File : Past.SourceFiles) {
    const std::string Path = joinPath(Root, File);
    const std::optional<std::string> Old = llvm::expectedToOptional(
        History.run({"cat-file", "--filters", Past.Commit + "^:" + File}));
    if (!Old || !llvm::sys::fs::exists(Path) ||
        llvm::sys::fs::is_symlink_file(Path))
      continue;
    Diff += unifiedDiff(File, *Old, TRY(readFile(Path)));
    TRY(writeFile(Path, *Old));
  }
  return Diff;
}

} // namespace

Expected<std::vector<PastFix>> findPastFixes(StringRef Repository,
                                             ArrayRef<std::string> Revisions,
                                             const BenchContext &Ctx) {
  const Git History(Repository.str(), Ctx.Opts.Env);
  if (Error Problem = History.run({"rev-parse", "--git-dir"}).takeError())
    return fail("'{0}' is not a git repository: {1}", Repository,
                toString(std::move(Problem)));
  Ctx.Status.phase("reading the history", 0);
  std::vector<PastFix> Found;
  if (Revisions.empty())
    TRY(addPastFixes(History, "HEAD", /*IsRange=*/true, Ctx, Found));
  for (const std::string &Revision : Revisions)
    TRY(addPastFixes(History, Revision, StringRef(Revision).contains(".."), Ctx,
                     Found));
  if (Found.empty())
    return fail("no commit there changes a test and at most {0} source lines "
                "in {1} places; see --max-lines, --max-places and --test-files",
                Ctx.Opts.MaxLines, Ctx.Opts.MaxPlaces);
  return Found;
}

Expected<BenchCase> writeReplayCase(StringRef Repository, const PastFix &Past,
                                    const BenchContext &Ctx) {
  const std::string Name = Past.Commit.substr(0, 12);
  BenchCase Bug{.Folder = canonicalPath(Ctx.Opts.Output, Name),
                .Name = Name,
                .Reference = "fix.diff",
                .Verify = true,
                .About = Past.Subject};
  if (llvm::sys::fs::exists(Bug.path("case.json"))) {
    Bug = TRY(readCase(Bug.Folder));
  } else {
    const std::string Root = Bug.path(Bug.Source);
    removeTree(Root);
    TRY(exportTree(Repository, Past.Commit, Root, Ctx));
    TRY(writeFile(
        Bug.path(Bug.Reference),
        TRY(revertSources(Git(Repository.str(), Ctx.Opts.Env), Past, Root))));
  }
  describeBuild(Bug, Ctx.Opts);
  TRY(writeCase(Bug));
  return Bug;
}

} // namespace repair::bench
