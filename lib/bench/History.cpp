#include "bench/History.h"

#include "bench/Checkout.h"
#include "project/database/Flags.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
#include <set>

namespace repair::bench {

Expected<History> History::open(StringRef Repository, const BenchContext &Ctx) {
  History Opened(Repository.str(), Ctx);
  if (Error Problem = Opened.git().run({"rev-parse", "--git-dir"}).takeError())
    return fail("'{0}' is not a git repository: {1}", Repository,
                toString(std::move(Problem)));
  return Opened;
}

/// "COMMIT SUBJECT" lines. The first commit of a history changes nothing.
Expected<std::string> History::log(const std::string &Revision,
                                   bool IsRange) const {
  return Repository.run({"log", "--no-show-signature", "--format=%H %s",
                         "--min-parents=1",
                         IsRange ? "--no-merges" : "--no-walk",
                         "--end-of-options", Revision, "--"});
}

Expected<PastCommit> History::describe(StringRef LogLine) const {
  const auto [Name, Subject] = LogLine.rtrim('\n').split(' ');
  PastCommit Past{Name.str(), asUtf8(Subject)};
  const llvm::Regex TestFiles(Ctx.Opts.TestFiles);
  // Each is "ADDED\tREMOVED\tPATH".
  const std::string Records = TRY(Repository.run(
      {"diff-tree", "-r", "-z", "--numstat", Past.parent(), Past.Commit}));
  for (StringRef Record : llvm::split(Records, '\0')) {
    llvm::SmallVector<StringRef, 3> Fields;
    Record.trim('\n').split(Fields, '\t', 2);
    if (Fields.size() < 3)
      continue;
    unsigned Added = 0, Removed = 0;
    if (TestFiles.match(Fields[2])) {
      Past.TestFiles.push_back(Fields[2].str());
    } else if ((languageOf(Fields[2]) != Language::Other ||
                Fields[2].ends_with(".inc")) &&
               llvm::to_integer(Fields[0], Added) &&
               llvm::to_integer(Fields[1], Removed) && Added + Removed > 0) {
      Past.Lines += Added + Removed;
      Past.SourceFiles.push_back(Fields[2].str());
    }
  }
  return Past;
}

Expected<std::optional<PastCommit>>
History::commit(const std::string &Revision) const {
  const std::string Line = TRY(log(Revision, /*IsRange=*/false));
  if (Line.empty())
    return std::nullopt;
  return TRY(describe(Line));
}

Error History::forEachCommit(
    ArrayRef<std::string> Revisions,
    llvm::function_ref<Expected<bool>(const PastCommit &)> Visit,
    llvm::function_ref<bool(StringRef)> TakesSubject) const {
  std::set<std::string> Seen;
  for (const std::string &Revision :
       Revisions.empty() ? std::vector<std::string>{"HEAD"} : Revisions.vec()) {
    const bool IsRange =
        Revisions.empty() || StringRef(Revision).contains("..");
    const std::string Log = TRY(log(Revision, IsRange));
    if (Log.empty() && !IsRange)
      return fail("'{0}' has no parent to compare it with", Revision);
    for (StringRef Line : llvm::split(Log, '\n')) {
      if (Line.empty() || Ctx.Until.expired())
        break;
      if (IsRange && TakesSubject && !TakesSubject(Line.split(' ').second))
        continue;
      PastCommit Past = TRY(describe(Line));
      Past.Named = !IsRange;
      if (Past.Named && Past.SourceFiles.empty())
        return fail(
            "'{0}' changes no C or C++ file but tests; see --test-files",
            Revision);
      if (!Past.SourceFiles.empty() && Seen.insert(Past.Commit).second &&
          !TRY(Visit(Past)))
        return Error::success();
    }
  }
  return Error::success();
}

std::optional<std::string> History::fileAt(const std::string &Revision,
                                           const std::string &File) const {
  return llvm::expectedToOptional(
      Repository.run({"cat-file", "--filters", Revision + ":" + File}));
}

Error History::exportTree(const std::string &Revision,
                          const std::string &To) const {
  const auto Tree = TRY(Checkout::open(Repository, To, Ctx.Opts.Env));
  TRY(Tree->moveTo(Revision));
  for (const auto &[Path, Object, IsSubmodule] : TRY(Tree->entries())) {
    if (!IsSubmodule)
      continue;
    const std::string Inner = joinPath(Folder, Path);
    if (!llvm::sys::fs::exists(joinPath(Inner, ".git")))
      Ctx.Status.note("the submodule " + Path +
                      " is not checked out, so the cases lack it");
    else if (Error Problem =
                 History(Inner, Ctx).exportTree(Object, joinPath(To, Path)))
      Ctx.Status.note("the submodule " + Path +
                      " is missing: " + toString(std::move(Problem)));
  }
  return Error::success();
}

} // namespace repair::bench
