// Union-mount lookup, as overlayfs does it: the topmost layer that has a path
// answers for it, and a whiteout hides it in all below.
//
//   patch layer     /p/a.c
//   baseline layer  /p/build/a.o
//   disk            /p/a.c  /p/b.c  /p/build/a.o
//
// Here a.c comes from the patch, a.o from the baseline and b.c from the disk.
// Links are resolved a part at a time, since any part may be in any layer.
#include "sandbox/Layers.h"

#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace repair {

Layers Layers::with(std::shared_ptr<const Layer> Top) const {
  Layers More = *this;
  if (Top)
    More.Stack.insert(More.Stack.begin(), std::move(Top));
  return More;
}

static bool hides(const Layer &Over, StringRef Path) {
  for (; !Over.Hides.empty() && !Path.empty();
       Path = llvm::sys::path::parent_path(Path))
    if (Over.Hides.contains(Path))
      return true;
  return false;
}

std::string Layers::entry(StringRef Path) const {
  for (const auto &Over : Stack) {
    std::string Inside = Over->Folder + Path.str();
    const std::optional<Stamp> Found = stampOfEntry(Inside);
    // The kernel marks a removed file with a device, and nothing is below one.
    if (Found && S_ISCHR(Found->Mode))
      return Inside + "/removed";
    if (Found || hides(*Over, Path))
      return Inside;
  }
  return Path.str();
}

std::string Layers::realPath(StringRef Base, StringRef Path) const {
  std::string Done = Path.starts_with("/") ? "" : Base.rtrim('/').str();
  std::string Left = Path.str();
  for (int Links = 0; !Left.empty();) {
    const std::string Part = StringRef(Left).split('/').first.str();
    Left.erase(0, Part.size() + 1);
    if (Part == "..")
      Done.resize(Done.empty() ? 0 : Done.rfind('/'));
    if (Part.empty() || Part == "." || Part == "..")
      continue;
    const std::string Next = Done + "/" + Part;
    std::string Target = Links < 40 ? readLink(entry(Next)) : "";
    for (const auto &Over : Stack)
      if (StringRef(Target).starts_with(Over->Folder + "/"))
        Target.erase(0, Over->Folder.size());
    // A layer may stand in for a file by a link to that very file.
    if (Target.empty() || Target == Next) {
      Done = Next;
      continue;
    }
    ++Links;
    if (Target[0] == '/')
      Done.clear();
    Left = Target + "/" + Left;
  }
  return Done.empty() ? "/" : Done;
}

Expected<std::string> Layers::read(StringRef Path) const {
  return readFile(locate(Path));
}

bool isWithin(ArrayRef<std::string> Folders, StringRef Path) {
  return llvm::any_of(Folders, [&](StringRef Folder) {
    StringRef Rest = Path;
    return Rest.consume_front(Folder.rtrim('/')) &&
           (Rest.empty() || Rest[0] == '/');
  });
}

} // namespace repair
