// Incremental synchronization by file metadata, as rsync's quick check does it.
//
// The mirror remembers the stamp of each entry as it left it. To go from the
// layers {patch 1} to {patch 2}, it restores the paths that either layer holds
// and those whose stamp differs, so a test that wrote one log costs one
// removal. A stamp includes the time of the last change, which no program can
// set. inotify only tells whether a walk is needed; where it is not to be had,
// there always is.
#include "sandbox/Mirror.h"

#include "runtime/redirect/Linkage.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"
#include <deque>
#include <sys/inotify.h>
#include <sys/ioctl.h>

namespace repair {
namespace {

MirrorEntry describeEntry(const std::string &Path, const Stamp &Found,
                          bool MayBorrow) {
  if (Found.isLink())
    return {Found, readLink(Path)};
  // Compilers replace an object, and do not write into it.
  const bool IsObject = StringRef(Path).ends_with(".o");
  const bool IsLargeData = Found.Size > (64U << 20) && !(Found.Mode & 0111) &&
                           !StringRef(Path).ends_with(".a") &&
                           !StringRef(Path).ends_with("ch");
  return {Found, Path,
          MayBorrow && Found.isFile() &&
              (IsLargeData || (IsObject && Found.Size > (64U << 10)))};
}

/// Adds the folders above a tree, and links to what `../..` can reach.
void listSurroundings(const std::string &Tree, const SandboxSettings &Settings,
                      MirrorListing &Entries) {
  constexpr size_t MostNeighbours = 100;
  int Height = 0;
  for (StringRef Above = Tree; Above.size() > 1;
       Above = llvm::sys::path::parent_path(Above), ++Height) {
    Entries[Above.str()] = {{.Mode = S_IFDIR | 0755}};
    if (Height == 0 || Height > 2 ||
        llvm::is_contained(Settings.Temporary, Above))
      continue;
    MirrorListing Neighbours;
    walkTree(Above.str(), [&](const std::string &Path, const Stamp &Found) {
      Neighbours[Path] = {Found, Path, /*Borrowed=*/true};
      return false;
    });
    if (Neighbours.size() <= MostNeighbours)
      Entries.merge(Neighbours);
  }
}

} // namespace

MirrorListing listMirrorEntries(const SandboxSettings &Settings,
                                bool MayBorrow) {
  MirrorListing Entries;
  for (const std::string &Tree : Settings.Trees)
    listSurroundings(Tree, Settings, Entries);
  for (const std::string &Folder : Settings.Temporary)
    for (StringRef Above = Folder; Above.size() > 1;
         Above = llvm::sys::path::parent_path(Above))
      Entries[Above.str()] = {{.Mode = S_IFDIR | 0755}};
  std::deque<std::string> Folders(Settings.Trees.begin(), Settings.Trees.end());
  for (; !Folders.empty(); Folders.pop_front())
    walkTree(Folders.front(), [&](const std::string &Path, const Stamp &Found) {
      if (S_ISSOCK(Found.Mode))
        Entries[Path] = {Found, Path, /*Borrowed=*/true};
      if (llvm::is_contained(Settings.Unwanted, Path) ||
          Path == Settings.Folder ||
          !(Found.isFolder() || Found.isFile() || Found.isLink()) ||
          (!Found.isLink() && access(Path.c_str(), R_OK) != 0))
        return false;
      const bool Spared =
          StringRef(Path).ends_with("/.git") ||
          (Entries.size() > Settings.MostCopied &&
           llvm::none_of(Settings.Needed, [&](const std::string &Needed) {
             return isWithin(Path, Needed);
           }));
      if (!Spared)
        Entries[Path] = describeEntry(Path, Found, MayBorrow);
      else if (MayBorrow)
        Entries[Path] = {Found, Path, /*Borrowed=*/true};
      if (!Spared && Found.isFolder())
        Folders.push_back(Path);
      return false;
    });
  return Entries;
}

Mirror::Mirror(std::string Folder, const SandboxSettings &Settings,
               const MirrorListing &Base, bool MayBorrow)
    : Copy(std::make_shared<Layer>(std::move(Folder))), Settings(Settings),
      Base(Base), MayBorrow(MayBorrow),
      Watcher(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  Copy->Hides.insert(Settings.Trees.begin(), Settings.Trees.end());
}

Mirror::ShownLayer
Mirror::list(const std::shared_ptr<const Layer> &Source) const {
  for (const ShownLayer &Layer : Shown)
    if (Layer.Source == Source)
      return Layer;
  auto Entries = std::make_shared<MirrorListing>();
  for (const std::string &Tree : Settings.Trees)
    walkTree(Source->Folder + Tree,
             [&](const std::string &Path, const Stamp &Found) {
               (*Entries)[Path.substr(Source->Folder.size())] =
                   describeEntry(Path, Found, MayBorrow);
               return true;
             });
  return {Source, std::move(Entries)};
}

const MirrorEntry *Mirror::entryAt(const std::string &Path) const {
  for (const ShownLayer &Layer : Shown) {
    if (const auto Found = Layer.Entries->find(Path);
        Found != Layer.Entries->end())
      return &Found->second;
    if (Layer.Source->Hides.contains(Path))
      return nullptr;
  }
  const auto Found = Base.find(Path);
  return Found == Base.end() ? nullptr : &Found->second;
}

bool Mirror::mayBeWritten() const {
  int Waiting = 0;
  return !Watcher || ioctl(Watcher.get(), FIONREAD, &Waiting) != 0 ||
         Waiting > 0;
}

void Mirror::forgetEvents() const {
  std::array<char, 16 << 10> Events;
  while (read(Watcher.get(), Events.data(), Events.size()) > 0)
    ;
}

std::set<std::string> Mirror::findWritten() const {
  std::set<std::string> Written;
  if (!mayBeWritten())
    return Written;
  std::map<StringRef, const Stamp *> Unseen;
  for (const auto &[Path, Then] : Held)
    Unseen.emplace_hint(Unseen.end(), Path, &Then);
  walkTree(folder(), [&](const std::string &Inside, const Stamp &Now) {
    const StringRef Path = StringRef(Inside).substr(folder().size());
    const auto Entry = Unseen.extract(Path);
    const Stamp *Then = Entry ? Entry.mapped() : nullptr;
    // A folder's times move with its entries, which answer for themselves.
    if (!Then ||
        (Now.isFolder() ? Now.Mode != Then->Mode || Now.Inode != Then->Inode
                        : Now != *Then))
      Written.insert(Path.str());
    return true;
  });
  for (const auto &[Path, Then] : Unseen)
    Written.insert(Path.str());
  return Written;
}

uint64_t Mirror::fingerprint() {
  llvm::hash_code Hash = 0;
  for (const std::string &Path : findWritten()) {
    const Stamp Now = stampOfEntry(folder() + Path).value_or(Stamp{});
    Hash = llvm::hash_combine(Hash, Path, Now.Mode, Now.Size, Now.Changed);
  }
  return Hash;
}

Error Mirror::place(const MirrorEntry &Entry, const std::string &To) {
  if (Entry.Kind.isFolder() && !Entry.Borrowed) {
    if (!stampOfEntry(To).value_or(Stamp{}).isFolder()) {
      unlink(To.c_str());
      TRY(makeFolders(To));
    }
    chmod(To.c_str(), (Entry.Kind.Mode & 0777) | 0700);
    return Error::success();
  }
  removeTree(To);
  if (Entry.Kind.isFile() && (Entry.Kind.Mode & 0111) && !StaticProgram)
    StaticProgram = redirect::isStaticProgram(Entry.Source.c_str());
  if (Entry.Kind.isFile() && !Entry.Borrowed)
    // The user may have removed it since it was listed.
    return stampOf(Entry.Source) ? copyFile(Entry.Source, To)
                                 : Error::success();
  std::string Target = Entry.Source;
  if (!Entry.Borrowed && !StringRef(Target).starts_with(Settings.Folder)) {
    // A link must lead to the copy, and one that leaves the trees to the disk.
    const std::string Real =
        canonicalPath(joinPath(To.substr(folder().size()), ".."), Target);
    if (!isWithin(Settings.Trees, Real))
      Target = Real;
    else if (Target[0] == '/')
      Target = folder() + Real;
  }
  if (symlink(Target.c_str(), To.c_str()) != 0)
    return fail("cannot write '{0}': {1}", To, systemError());
  return Error::success();
}

Error Mirror::restore(const std::string &Path) {
  const std::string Inside = folder() + Path;
  const MirrorEntry *Entry = entryAt(Path);
  const std::string Parent = llvm::sys::path::parent_path(Path).str();
  Held.erase(Path);
  // Its folder has gone, or is now a link that we must not write through.
  if (Parent != "/" && !(Held.contains(Parent) && Held.at(Parent).isFolder()))
    return Error::success();
  if (!Entry) {
    removeTree(Inside);
    return Error::success();
  }
  TRY(place(*Entry, Inside));
  if (const std::optional<Stamp> Now = stampOfEntry(Inside))
    Held[Path] = *Now;
  return Error::success();
}

Error Mirror::show(const Layers &Wanted) {
  chmod(folder().c_str(), 0755);
  const bool Watch = mayBeWritten() || Held.empty();
  std::set<std::string> Paths = findWritten();
  if (Held.empty())
    for (const auto &[Path, Entry] : Base)
      Paths.insert(Paths.end(), Path);
  std::vector<ShownLayer> Listed;
  for (const auto &Source : Wanted.stack())
    Listed.push_back(list(Source));
  for (const ShownLayer &Layer : llvm::concat<ShownLayer>(Shown, Listed)) {
    auto IsIt = [&](const ShownLayer &Other) {
      return Other.Source == Layer.Source;
    };
    if (llvm::any_of(Shown, IsIt) && llvm::any_of(Listed, IsIt))
      continue;
    Paths.insert(Layer.Source->Hides.begin(), Layer.Source->Hides.end());
    for (const auto &[Path, Entry] : *Layer.Entries)
      Paths.insert(Path);
  }
  Shown = std::move(Listed);
  for (const std::string &Path : Paths)
    if (Error Failure = restore(Path)) {
      Held.clear();
      return Failure;
    }
  if (Watch || !Paths.empty())
    watchFolders(Watch ? nullptr : &Paths);
  return Error::success();
}

/// A folder that was made again may have its old inode, but has lost its watch.
void Mirror::watchFolders(const std::set<std::string> *Only) {
  constexpr uint32_t Writes = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE |
                              IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR |
                              IN_DONT_FOLLOW;
  auto Add = [&](const std::string &Path) {
    if (Watcher &&
        inotify_add_watch(Watcher.get(), (folder() + Path).c_str(), Writes) < 0)
      Watcher = {};
  };
  Add("");
  for (const auto &[Path, Kind] : Held)
    if (Kind.isFolder() && (!Only || Only->contains(Path)))
      Add(Path);
  forgetEvents();
}

Expected<std::shared_ptr<const Layer>> Mirror::takeWrites(std::string Into) {
  std::set<std::string> Written = findWritten();
  std::erase_if(Written, [&](const std::string &Path) {
    return !isWithin(Settings.Trees, Path);
  });
  if (Written.empty())
    return nullptr;
  auto NewLayer = std::make_shared<Layer>(std::move(Into));
  for (const std::string &Path : Written) {
    const std::string Inside = folder() + Path;
    const std::string To = NewLayer->Folder + Path;
    const std::optional<Stamp> Now = stampOfEntry(Inside);
    // What lies behind a new link is not the mirror's.
    const std::string Parent = joinPath(Inside, "..");
    if (!Now || canonicalPath("/", Parent) != Parent) {
      NewLayer->Hides.insert(Path);
      continue;
    }
    TRY(makeFolders(Now->isFolder() ? To : joinPath(To, "..")));
    if (Now->isLink()) {
      const std::string Target = readLink(Inside);
      StringRef Theirs = Target;
      Theirs.consume_front(folder());
      if (symlink(Theirs.str().c_str(), To.c_str()) != 0)
        return fail("cannot write '{0}': {1}", To, systemError());
    } else if (Now->isFile() && rename(Inside.c_str(), To.c_str()) != 0) {
      return fail("cannot write '{0}': {1}", To, systemError());
    }
  }
  return NewLayer;
}

std::vector<std::string> Mirror::newLibraryFolders() const {
  std::set<std::string> Folders;
  for (const ShownLayer &Layer : Shown)
    for (const auto &[Path, Entry] : *Layer.Entries)
      if (const auto [Folder, Name] = StringRef(Path).rsplit('/');
          (Name.ends_with(".so") || Name.contains(".so.")) &&
          !Base.contains(Folder.str()))
        Folders.insert(folder() + Folder.str());
  return {Folders.begin(), Folders.end()};
}

} // namespace repair
