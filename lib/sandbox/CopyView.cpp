#include "runtime/Images.h"
#include "runtime/redirect/Linkage.h"
#include "runtime/redirect/Redirect.h"
#include "sandbox/Enclosure.h"
#include "sandbox/Landlock.h"
#include "sandbox/Mirror.h"
#include "support/Files.h"
#include "support/Pool.h"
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

/// Adds the temporary folders that an overlay gets from a mount of its own.
ViewSettings withMemoryFolders(ViewSettings Settings, bool Supervised) {
  // The C library makes semaphores by calls that only a supervisor can lead.
  for (const std::string &Folder : std::vector<std::string>{
           Supervised ? "/dev/shm" : "", "/run/lock", Settings.RuntimeFolder})
    if (stampOf(Folder) && !isWithin(Settings.Trees, Folder) &&
        !isWithin(Settings.Temporary, Folder))
      Settings.Temporary.push_back(Folder);
  return Settings;
}

class CopyIsolator final : public Isolator {
public:
  explicit CopyIsolator(ViewSettings Given)
      : Settings(withMemoryFolders(std::move(Given), supervises())),
        Base(listOriginals(Settings, confines())) {}

  Expected<std::unique_ptr<View>> open(const Layers &Shown) override;

  bool supervises() const { return Unsupervised.empty(); }
  bool confines() const override { return supervises() || Landlock > 0; }

  std::string unprotected() const override {
    if (supervises())
      return "";
    return format(
        "tests can {0}{1}{2}use the machine's IPC objects, since {3}{4}",
        Landlock > 0
            ? "change the modes and times of files outside the workspace, "
            : "change files outside the workspace, ",
        Landlock < LandlockScopesSignals ? "signal other processes, " : "",
        Settings.AllowNetwork ? "and "
                              : "reach the network and any socket, and ",
        Landlock > 0 ? "" : "the kernel has no Landlock and ", Unsupervised);
  }

  std::string newName() {
    return format("{0}/copy/{1}", Settings.Folder, Count++);
  }

  const std::string Unsupervised = toString(checkSupervision());
  const int Landlock = landlockVersion();
  const ViewSettings Settings;
  const Listing Base;
  const std::string Library = Settings.Folder + "/redirect.so";
  Pool<Cell> Idle;

private:
  std::atomic<unsigned> Count = 0;
};

class CopyView final : public View {
public:
  CopyView(CopyIsolator &Owner, Layers Shown, std::unique_ptr<Cell> Ready)
      : Owner(Owner), Shown(std::move(Shown)), In(std::move(Ready)),
        LibraryFolders(In->Files.newLibraryFolders()),
        Programs(Owner.Settings, Owner.supervises()) {
    for (const std::string &Tree : Owner.Settings.Trees)
      Redirects[Tree] = Tree;
    Redirects.insert(Owner.Settings.Aliases.begin(),
                     Owner.Settings.Aliases.end());
    Description = llvm::join_items('\n', In->Files.folder(),
                                   Owner.Settings.Folder, Owner.Library,
                                   Owner.supervises() ? "supervised" : "", "");
    for (const auto &[From, To] : Redirects)
      Description += From + "\n" + To + "\n";
    for (const std::string &Folder : Owner.Settings.Temporary)
      Description += Folder + "\n\n";
    Programs.rules().Paths.emplace().describe(Description);
    Programs.rules().Writable = {In->Files.folder(), In->Exchange};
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
    addToList(Inside.Env, "ASAN_OPTIONS", redirect::AnyLinkOrder);
    if (!What.Args.empty())
      addToList(Inside.Env, "GLIBC_TUNABLES",
                redirect::threadStorageFor(
                    map(joinPath(What.Directory, What.Args[0])).c_str()));
    Inside.Env["TMPDIR"] = In->Files.folder() + canonicalPath("/", "/tmp");
    if (!What.Directory.empty())
      Inside.Env["PWD"] = What.Directory;
    return Programs.start(
        *this, std::move(Inside),
        {.Landlock = In->Rules.get(),
         .MapPath = [this](StringRef Path) { return map(Path); }},
        In->Files.holdsStaticProgram());
  }

  Layers files() const override { return Layers().with(In->Files.asLayer()); }
  const std::string &exchangeDir() const override { return In->Exchange; }
  uint64_t fingerprint() override {
    return In->Files.fingerprint() + Programs.fingerprint();
  }
  Error reset() override {
    Programs.reset();
    return In->Files.show(Shown);
  }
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
  Enclosure Programs;
};

Expected<std::unique_ptr<View>> CopyIsolator::open(const Layers &Shown) {
  std::unique_ptr<Cell> Ready = Idle.take();
  if (!Ready) {
    Ready = std::make_unique<Cell>(newName(), Settings, Base, confines());
    TRY(makeFolders(Ready->Files.folder()));
    TRY(makeFolders(Ready->Exchange));
    const bool SharesMemory =
        !supervises() && llvm::none_of(Settings.Trees, [](StringRef Tree) {
          return Tree.starts_with("/dev/shm");
        });
    Ready->Rules = TRY(makeLandlockRules(
        {Ready->Files.folder(), Ready->Exchange}, supervises(), SharesMemory));
  }
  TRY(Ready->Files.show(Shown));
  return std::make_unique<CopyView>(*this, Shown, std::move(Ready));
}

} // namespace

Expected<std::unique_ptr<Isolator>> isolateByCopy(ViewSettings Settings) {
  if (llvm::is_contained(Settings.Trees, "/"))
    return fail("the project's root is '/'; move it into a folder of its own");
  auto Made = std::make_unique<CopyIsolator>(std::move(Settings));
  TRY(writeFile(Made->Library, redirectImage()));
  TRY(writeWatchLibrary(Made->Settings));
  return Made;
}

} // namespace repair
