#include "support/Files.h"
#include "support/Landlock.h"
#include "support/Mirror.h"
#include "support/Pool.h"
#include "support/redirect/Redirect.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// A mirror, and the rules that keep programs inside it.
struct Cell {
  Cell(const std::string &Top, const ViewSettings &Settings,
       const Listing &Base, bool MayBorrow)
      : Files(Top + "/files", Settings, Base, MayBorrow),
        Exchange(Top + "/exchange") {}

  Mirror Files;
  const std::string Exchange;
  Descriptor Rules;
};

class CopyIsolator final : public Isolator {
public:
  explicit CopyIsolator(ViewSettings Given)
      : Settings(std::move(Given)),
        Base(listOriginals(Settings, Landlock > 0)) {}

  Expected<std::unique_ptr<View>> open(const Layers &Shown) override;

  std::string protection() const override {
    if (Landlock == 0)
      return "the kernel has no Landlock, so tests are kept from the project "
             "but can write elsewhere, signal other processes and reach the "
             "network";
    return std::string(
               "Landlock stops writes outside the workspace, but tests can ") +
           (Landlock < LandlockScopesSignals ? "signal other processes and "
                                             : "") +
           "reach the network";
  }

  std::string newName() {
    return format("{0}/copy/{1}", Settings.Folder, Count++);
  }

  const int Landlock = landlockVersion();
  const ViewSettings Settings;
  const Listing Base;
  const std::string Library = Settings.Folder + "/redirect.so";
  Pool<Cell> Idle;

private:
  std::atomic<unsigned> Count = 0;
};

void addToList(Environment &Env, const std::string &Name, StringRef Item) {
  std::string &List = Env[Name];
  List += (List.empty() ? "" : ":") + Item.str();
}

class CopyView final : public View {
public:
  CopyView(CopyIsolator &Owner, Layers Shown, std::unique_ptr<Cell> Ready)
      : Owner(Owner), Shown(std::move(Shown)), In(std::move(Ready)),
        LibraryFolders(In->Files.newLibraryFolders()) {
    for (const std::string &Tree : Owner.Settings.Trees)
      Redirects[Tree] = Tree;
    Redirects.insert(Owner.Settings.Aliases.begin(),
                     Owner.Settings.Aliases.end());
    Description = llvm::join_items('\n', In->Files.folder(),
                                   Owner.Settings.Folder, Owner.Library, "");
    for (const auto &[From, To] : Redirects)
      Description += From + "\n" + To + "\n";
    for (const std::string &Folder : Owner.Settings.Temporary)
      Description += Folder + "\n\n";
  }

  ~CopyView() override {
    walkTree(In->Exchange, [](const std::string &Path, const Stamp &) {
      removeTree(Path);
      return false;
    });
    Owner.Idle.give(std::move(In));
  }

  Expected<std::unique_ptr<Process>> start(const Command &What) const override {
    Command Inside = What;
    Inside.Env[redirect::Variable] = Description;
    addToList(Inside.Env, "LD_PRELOAD", Owner.Library);
    addToList(Inside.Env, "LD_AUDIT", Owner.Library);
    // The loader gives up on a folder that the real disk lacks.
    for (const std::string &Folder : LibraryFolders)
      addToList(Inside.Env, "LD_LIBRARY_PATH", Folder);
    addToList(Inside.Env, "ASAN_OPTIONS", "verify_asan_link_order=0");
    Inside.Env["TMPDIR"] = In->Files.folder() + canonicalPath("/", "/tmp");
    if (!What.Directory.empty())
      Inside.Env["PWD"] = What.Directory;
    return startProcess(
        Inside, {.Landlock = In->Rules.get(),
                 .MapPath = [this](StringRef Path) { return map(Path); }});
  }

  Layers files() const override { return Layers().with(In->Files.asLayer()); }
  const std::string &exchangeDir() const override { return In->Exchange; }
  uint64_t fingerprint() override { return In->Files.fingerprint(); }
  Error reset() override { return In->Files.show(Shown); }
  Expected<std::shared_ptr<const Layer>> takeWrites() override {
    return In->Files.takeWrites(Owner.newName());
  }

private:
  std::string map(StringRef Path) const {
    if (!isWithin(Owner.Settings.Folder, Path))
      for (const auto &[From, To] : Redirects)
        if (Path.starts_with("/") && isWithin(From, Path))
          return In->Files.folder() + To + Path.substr(From.size()).str();
    return llvm::is_contained(Owner.Settings.Temporary, Path)
               ? In->Files.folder() + Path.str()
               : Path.str();
  }

  CopyIsolator &Owner;
  const Layers Shown;
  std::unique_ptr<Cell> In;
  const std::vector<std::string> LibraryFolders;
  std::map<std::string, std::string> Redirects;
  std::string Description;
};

Expected<std::unique_ptr<View>> CopyIsolator::open(const Layers &Shown) {
  std::unique_ptr<Cell> Ready = Idle.take();
  if (!Ready) {
    Ready = std::make_unique<Cell>(newName(), Settings, Base, Landlock > 0);
    TRY(makeFolders(Ready->Files.folder()));
    TRY(makeFolders(Ready->Exchange));
    // The C library makes semaphores there, by calls that we cannot redirect.
    const bool SharedMemory = llvm::none_of(Settings.Trees, [](StringRef Tree) {
      return Tree.starts_with("/dev/shm");
    });
    Ready->Rules = TRY(makeLandlockRules(
        {Ready->Files.folder(), Ready->Exchange}, SharedMemory));
  }
  TRY(Ready->Files.show(Shown));
  return std::make_unique<CopyView>(*this, Shown, std::move(Ready));
}

} // namespace

Expected<std::unique_ptr<Isolator>> isolateByCopy(ViewSettings Settings) {
  if (llvm::is_contained(Settings.Trees, "/"))
    return fail("the project's root is '/'; move it into a folder of its own");
  auto Made = std::make_unique<CopyIsolator>(std::move(Settings));
  TRY(writeFile(Made->Library, redirect::libraryImage()));
  return Made;
}

} // namespace repair
