#include "change/updates/BuildCopies.h"

#include "project/database/Flags.h"
#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace repair::change {

std::vector<std::string> BuildCopies::find(StringRef File,
                                           StringRef Text) const {
  using llvm::sys::path::filename;
  const Project &Proj = Env.Space.project();
  std::vector<std::string> Found;
  // In a build among the sources, a twin may be another test's own.
  if (Proj.BuildDir.empty() || relativePath(Proj.BuildDir, Proj.Root) ||
      languageOf(File) != Language::Other)
    return Found;
  walkTree(Proj.BuildDir, [&](const std::string &Path, const Stamp &Entry) {
    if (Entry.isFile() && Entry.Size == Text.size() &&
        filename(Path) == filename(File) && readFileOrEmpty(Path) == Text)
      Found.push_back(Path);
    return true;
  });
  // Copies keep the nearest folder's name, unless there is only one.
  const auto FolderOf = [](StringRef Path) {
    return filename(llvm::sys::path::parent_path(Path));
  };
  if (Found.size() > 1)
    std::erase_if(Found, [&](StringRef Path) {
      return FolderOf(Path) != FolderOf(File);
    });
  return Found;
}

Expected<FileTexts> BuildCopies::patched(const Patch &Change) {
  const FileTexts Own = TRY(applyPatch(Change, Env.Sources));
  FileTexts All = Own;
  for (const auto &[File, Text] : Own) {
    if (!Copies.contains(File))
      Copies[File] = find(File, TRY(Env.Sources.get(File))->Text);
    for (const std::string &Copy : Copies[File])
      All[Copy] = Text;
  }
  return All;
}

} // namespace repair::change
