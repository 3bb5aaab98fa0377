#include "runtime/Images.h"
#include "runtime/redirect/Linkage.h"
#include "runtime/redirect/Redirect.h"
#include "sandbox/Landlock.h"
#include "sandbox/Mirror.h"
#include "sandbox/Spawner.h"
#include "support/Files.h"
#include "support/Pool.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// A mirror, and the rules that keep programs inside it.
struct MirrorSlot {
  MirrorSlot(const std::string &Top, const SandboxSettings &Settings,
             const MirrorListing &Base, bool MayBorrow)
      : Files(Top + "/files", Settings, Base, MayBorrow),
        Exchange(Top + "/exchange") {}

  Mirror Files;
  const std::string Exchange;
  Descriptor Rules;
};

/// Adds the temporary folders that an overlay gets from a mount of its own.
SandboxSettings withMemoryFolders(SandboxSettings Settings, bool Supervised) {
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
  explicit CopyIsolator(SandboxSettings Given)
      : Settings(withMemoryFolders(std::move(Given), supervises())),
        Base(listMirrorEntries(Settings, confines())) {}

  Expected<std::unique_ptr<SandboxFS>> open(const Layers &Shown) override;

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
  const SandboxSettings Settings;
  const MirrorListing Base;
  const std::string Library = Settings.Folder + "/redirect.so";
  Pool<MirrorSlot> Idle;

private:
  std::atomic<unsigned> Count = 0;
};

class CopyFS final : public SandboxFS {
public:
  CopyFS(CopyIsolator &Owner, Layers Shown, std::unique_ptr<MirrorSlot> Free)
      : Owner(Owner), Shown(std::move(Shown)), Slot(std::move(Free)),
        LibraryFolders(Slot->Files.newLibraryFolders()),
        Processes(Owner.Settings, Owner.supervises()) {
    for (const std::string &Tree : Owner.Settings.Trees)
      Redirects[Tree] = Tree;
    Redirects.insert(Owner.Settings.Aliases.begin(),
                     Owner.Settings.Aliases.end());
    Description = llvm::join_items('\n', Slot->Files.folder(),
                                   Owner.Settings.Folder, Owner.Library,
                                   Owner.supervises() ? "supervised" : "", "");
    for (const auto &[From, To] : Redirects)
      Description += From + "\n" + To + "\n";
    for (const std::string &Folder : Owner.Settings.Temporary)
      Description += Folder + "\n\n";
    Processes.rules().Paths.emplace().describe(Description);
    Processes.rules().Writable = {Slot->Files.folder(), Slot->Exchange};
  }

  ~CopyFS() override {
    walkTree(Slot->Exchange, [](const std::string &Path, const Stamp &) {
      removeTree(Path);
      return false;
    });
    Owner.Idle.give(std::move(Slot));
  }

  Expected<std::unique_ptr<Process>> start(const Command &Cmd) const override {
    Command Inside = Cmd;
    Inside.Env[redirect::Variable] = Description;
    addToList(Inside.Env, "LD_PRELOAD", Owner.Library);
    addToList(Inside.Env, "LD_AUDIT", Owner.Library);
    // The loader gives up on a folder that the real disk lacks.
    for (const std::string &Folder : LibraryFolders)
      addToList(Inside.Env, "LD_LIBRARY_PATH", Folder);
    addToList(Inside.Env, "ASAN_OPTIONS", redirect::AnyLinkOrder);
    if (!Cmd.Args.empty())
      addToList(Inside.Env, "GLIBC_TUNABLES",
                redirect::threadStorageFor(
                    map(joinPath(Cmd.Directory, Cmd.Args[0])).c_str()));
    Inside.Env["TMPDIR"] = Slot->Files.folder() + canonicalPath("/", "/tmp");
    if (!Cmd.Directory.empty())
      Inside.Env["PWD"] = Cmd.Directory;
    return Processes.start(
        *this, std::move(Inside),
        {.Landlock = Slot->Rules.get(),
         .MapPath = [this](StringRef Path) { return map(Path); }},
        Slot->Files.holdsStaticProgram());
  }

  Layers files() const override { return Layers().with(Slot->Files.asLayer()); }
  const std::string &exchangeDir() const override { return Slot->Exchange; }
  uint64_t fingerprint() override {
    return Slot->Files.fingerprint() + Processes.fingerprint();
  }
  Error reset() override {
    Processes.reset();
    return Slot->Files.show(Shown);
  }
  Expected<std::shared_ptr<const Layer>> takeWrites() override {
    return Slot->Files.takeWrites(Owner.newName());
  }

private:
  std::string map(StringRef Path) const {
    if (!isWithin(Owner.Settings.Folder, Path))
      for (const auto &[From, To] : Redirects)
        if (Path.starts_with("/") && isWithin(From, Path))
          return Slot->Files.folder() + To + Path.substr(From.size()).str();
    return llvm::is_contained(Owner.Settings.Temporary, Path)
               ? Slot->Files.folder() + Path.str()
               : Path.str();
  }

  CopyIsolator &Owner;
  const Layers Shown;
  std::unique_ptr<MirrorSlot> Slot;
  const std::vector<std::string> LibraryFolders;
  std::map<std::string, std::string> Redirects;
  std::string Description;
  Spawner Processes;
};

Expected<std::unique_ptr<SandboxFS>> CopyIsolator::open(const Layers &Shown) {
  std::unique_ptr<MirrorSlot> Free = Idle.take();
  if (!Free) {
    Free = std::make_unique<MirrorSlot>(newName(), Settings, Base, confines());
    TRY(makeFolders(Free->Files.folder()));
    TRY(makeFolders(Free->Exchange));
    const bool SharesMemory =
        !supervises() && llvm::none_of(Settings.Trees, [](StringRef Tree) {
          return Tree.starts_with("/dev/shm");
        });
    Free->Rules = TRY(makeLandlockRules({Free->Files.folder(), Free->Exchange},
                                        supervises(), SharesMemory));
  }
  TRY(Free->Files.show(Shown));
  return std::make_unique<CopyFS>(*this, Shown, std::move(Free));
}

} // namespace

Expected<std::unique_ptr<Isolator>> isolateByCopy(SandboxSettings Settings) {
  if (llvm::is_contained(Settings.Trees, "/"))
    return fail("the project's root is '/'; move it into a folder of its own");
  auto Result = std::make_unique<CopyIsolator>(std::move(Settings));
  TRY(writeFile(Result->Library, redirectImage()));
  TRY(writeWatchLibrary(Result->Settings));
  return Result;
}

} // namespace repair
