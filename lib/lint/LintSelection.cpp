#include "lint/LintSelection.h"

#include "project/database/Flags.h"
#include "support/Files.h"
#include "vcs/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace repair {

Expected<LintSelection> LintSelection::create(const Project &Proj,
                                              const Options &Opts) {
  LintSelection Chosen(Proj);
  for (const std::string &Path : Opts.Paths) {
    Chosen.Paths.push_back(canonicalPath(Opts.Directory, Path));
    if (!relativePath(Proj.Root, Chosen.Paths.back()) &&
        !relativePath(Chosen.Paths.back(), Proj.Root))
      return fail("'{0}' is outside the project at '{1}'; name its build "
                  "folder with -p",
                  Path, Proj.Root);
  }
  if (Opts.Since.empty())
    return Chosen;

  const Git Repository(Proj.Root, Opts.Env);
  Chosen.Changes = TRY(Repository.changesSince(Opts.Since));
  const std::string Untracked =
      TRY(Repository.run({"ls-files", "-z", "--others", "--exclude-standard"}));
  for (StringRef File : llvm::split(Untracked, '\0'))
    (*Chosen.Changes)[File.str()] = {{.NewStart = 1, .NewCount = INT_MAX}};
  return Chosen;
}

bool LintSelection::covers(StringRef File) const {
  const std::string Full = joinPath(Proj.Root, File);
  return (!Changes || Changes->contains(File.str())) &&
         (Paths.empty() || llvm::any_of(Paths, [&](StringRef Path) {
            return relativePath(Path, Full).has_value();
          }));
}

bool LintSelection::wants(StringRef File, FileRole Kind) const {
  if (!covers(File))
    return false;
  if (Kind == FileRole::Foreign)
    return llvm::is_contained(Paths, joinPath(Proj.Root, File));
  return Kind != FileRole::Test || !Paths.empty();
}

bool LintSelection::touchesChange(const Fix &Finding,
                                  const SourceFiles &Sources) const {
  if (!Changes)
    return true;
  auto Changed = [&](const std::string &File, unsigned Line) {
    const auto Found = Changes->find(File);
    // What a deletion leaves behind is the line after it.
    return Found != Changes->end() &&
           llvm::any_of(Found->second, [&](const LineChange &Change) {
             return Line >= Change.NewStart &&
                    Line - Change.NewStart < std::max(Change.NewCount, 1U);
           });
  };
  return Changed(Finding.Where.File, Finding.Where.Line) ||
         llvm::any_of(Finding.Change, [&](const Edit &Edit) {
           const auto Source = llvm::expectedToOptional(Sources.get(Edit.File));
           return Source &&
                  Changed(Edit.File, (*Source)->Index.lineOf(Edit.end()));
         });
}

std::set<std::string> LintSelection::files() const {
  std::set<std::string> Files;
  auto Add = [&](StringRef Full) {
    const bool Built = !Proj.BuildDir.empty() &&
                       !relativePath(Proj.BuildDir, Proj.Root) &&
                       relativePath(Proj.BuildDir, Full);
    if (auto File = relativePath(Proj.Root, Full);
        File && !Built && languageOf(Full) != Language::Other &&
        covers(*File) && llvm::sys::fs::is_regular_file(Full))
      Files.insert(*File);
  };
  if (Changes) {
    for (const std::string &File : llvm::make_first_range(*Changes))
      Add(joinPath(Proj.Root, File));
    return Files;
  }
  for (const std::string &Path : Paths) {
    Add(Path);
    std::error_code Code;
    for (llvm::sys::fs::recursive_directory_iterator
             Entry(Path, Code, /*follow_symlinks=*/false),
         End;
         Entry != End && !Code; Entry.increment(Code))
      Add(Entry->path());
  }
  return Files;
}

} // namespace repair
