// What undoes a patch is stored as a report with one fix, the patch's inverse.
// Its name is "TIME-ROOT-DIRECTORY.json", with hashes for the two folders.
#include "report/Undo.h"

#include "report/Apply.h"
#include "report/Json.h"
#include "report/Observation.h"
#include "report/Store.h"
#include "support/Files.h"
#include "support/Text.h"
#include "vcs/Git.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

namespace repair {
namespace {

/// For each project.
constexpr size_t KeptUndoRecords = 20;

/// The user's cache comes first, so that undoing needs no option.
std::vector<std::string> undoFolders(const Options &Opts) {
  std::vector<std::string> Folders;
  for (const std::string &Store :
       {userCacheFolder(Opts.Env), Opts.WorkDir, temporaryStore(Opts.Env)})
    if (!Store.empty())
      Folders.push_back(joinPath(Store, "undo"));
  return Folders;
}

std::string folderKey(StringRef Folder) {
  return hashOf(canonicalPath("/", Folder)).substr(0, 16);
}

/// The records whose names hold `Key`, newest first.
std::vector<std::string> undoRecords(const Options &Opts, StringRef Key) {
  namespace path = llvm::sys::path;
  std::vector<std::string> Records;
  for (const std::string &Folder : undoFolders(Opts)) {
    if (!isOwnFolder(Folder))
      continue;
    for (const std::string &Path : expectedToOptional(listFolder(Folder))
                                       .value_or(std::vector<std::string>()))
      if (Path.ends_with(".json") && path::filename(Path).contains(Key))
        Records.push_back(Path);
  }
  llvm::sort(Records, [](StringRef A, StringRef B) {
    return path::filename(A) > path::filename(B);
  });
  return Records;
}

Expected<std::string> inverseReport(const Patch &Change,
                                    const SourceFiles &Sources) {
  SourceFiles Patched(Sources.root());
  for (auto &[File, Text] : TRY(applyPatch(Change, Sources)))
    Patched.add(File, std::move(Text));
  std::vector<Edit> Inverse;
  for (ArrayRef<Edit> Edits : editsByFile(Change)) {
    const std::string &Text = TRY(Sources.get(Edits.front().File))->Text;
    unsigned Shift = 0;
    for (const Edit &Part : Edits) {
      const unsigned Written = Part.Text.size();
      Inverse.push_back({Part.File, Part.Offset + Shift, Written,
                         Text.substr(Part.Offset, Part.Length)});
      Shift += Written - Part.Length;
    }
  }
  return reportJson({.Fixes = {{.Change = *makePatch(std::move(Inverse)),
                                .Message = "undo a fix"}}},
                    Patched);
}

/// Returns the record's path.
Expected<std::string> storeUndoRecord(StringRef Json, StringRef Root,
                                      const Options &Opts) {
  const std::chrono::nanoseconds Now =
      std::chrono::system_clock::now().time_since_epoch();
  const std::string Name = format("{0,0+20}-{1}-{2}.json", Now.count(),
                                  folderKey(Root), folderKey(Opts.Directory));
  std::string Why;
  for (const std::string &Folder : undoFolders(Opts)) {
    Error Failure = storePrivately(joinPath(Folder, Name), Json);
    if (!Failure)
      return joinPath(Folder, Name);
    Why = toString(std::move(Failure));
  }
  return fail("nothing was applied, since it could not be undone: {0}", Why);
}

/// The search stops at the top of a git work tree, above which lies another
/// project.
std::string lastUndoRecord(const Options &Opts) {
  const std::string Start = canonicalPath("/", Opts.Directory);
  const std::string Top = workTreeOf(Start).value_or("/");
  std::vector<std::string> Records = undoRecords(Opts, folderKey(Start));
  for (StringRef Folder = Start; Records.empty() && Folder != Top;) {
    Folder = llvm::sys::path::parent_path(Folder);
    Records = undoRecords(Opts, folderKey(Folder) + "-");
  }
  return Records.empty() ? "" : Records.front();
}

size_t changedLineCount(StringRef Old, StringRef New) {
  size_t Count = 0;
  for (const LineChange &Changed : diffLines(Old, withLineFeeds(New)))
    Count += Changed.OldCount + Changed.NewCount;
  return Count;
}

} // namespace

Error applyUndoably(const Patch &Change, const SourceFiles &Sources,
                    const Options &Opts) {
  const std::string Record = TRY(storeUndoRecord(
      TRY(inverseReport(Change, Sources)), Sources.root(), Opts));
  if (Error Failure = applyToSources(Change, Sources)) {
    ::unlink(Record.c_str());
    return Failure;
  }
  const std::vector<std::string> Records =
      undoRecords(Opts, folderKey(Sources.root()) + "-");
  for (size_t Index = KeptUndoRecords; Index < Records.size(); ++Index)
    ::unlink(Records[Index].c_str());
  return Error::success();
}

Expected<std::vector<std::string>> undoLastApply(const Options &Opts) {
  const std::string Record = lastUndoRecord(Opts);
  if (Record.empty())
    return fail("there is no fix to undo in '{0}'", Opts.Directory);
  const StoredReport Stored = TRY(readReport(Record));
  if (Stored.Summary.Fixes.size() != 1)
    return fail("'{0}' is damaged: it does not hold one fix", Record);
  const SourceFiles Sources(Stored.Root);
  std::vector<std::string> Files;
  for (const auto &[File, Hash] : Stored.Hashes) {
    if (hashOf(TRY(Sources.get(File))->Text) != Hash)
      return fail("'{0}' has changed since the fix was applied, so nothing was "
                  "undone; the text that the fix replaced is in '{1}'",
                  joinPath(Stored.Root, File), Record);
    Files.push_back(File);
  }
  TRY(applyToSources(Stored.Summary.Fixes.front().Change, Sources));
  ::unlink(Record.c_str());
  return Files;
}

bool takesBackUncommittedWork(const Fix &Found, const SourceFiles &Sources,
                              const Environment &Env) {
  const bool Reverts = llvm::is_contained(Found.Patterns, "revert-change");
  return llvm::any_of(editsByFile(Found.Change), [&](ArrayRef<Edit> Edits) {
    const auto Now = llvm::expectedToOptional(Sources.get(Edits[0].File));
    // The file's own folder may be in a submodule.
    const std::string Path = joinPath(Sources.root(), Edits[0].File);
    const Git Repository(llvm::sys::path::parent_path(Path).str(), Env);
    if (!Now || !Repository.isRepository())
      return false;
    const std::string Committed = withLineFeeds(
        llvm::expectedToOptional(
            Repository.fileAt("HEAD", llvm::sys::path::filename(Path)))
            .value_or(""));
    const std::string &Text = (*Now)->Text;
    if (changedLineCount(Committed, applyEdits(Text, Edits)) <
        changedLineCount(Committed, Text))
      return true;
    for (const LineChange &Uncommitted :
         diffLines(Committed, withLineFeeds(Text)))
      for (const Edit &Whole : Edits) {
        const Edit Part = narrowedEdit(Whole, Text);
        if ((Reverts || StringRef(Part.Text).trim().empty()) &&
            Part.end() > (*Now)->Index.startOf(Uncommitted.NewStart) &&
            Part.Offset < (*Now)->Index.startOf(Uncommitted.NewStart +
                                                Uncommitted.NewCount))
          return true;
      }
    return false;
  });
}

} // namespace repair
