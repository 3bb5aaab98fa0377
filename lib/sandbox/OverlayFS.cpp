#include "sandbox/Namespaces.h"
#include "sandbox/Spawner.h"
#include "sandbox/UpperFolder.h"
#include "support/Pool.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/StableHashing.h"
#include <dirent.h>

namespace repair {
namespace {

bool hasEntries(const Descriptor &Folder) {
  alignas(dirent64) std::array<char, 512> Entries;
  lseek(Folder.get(), 0, SEEK_SET);
  const ssize_t Size = getdents64(Folder.get(), Entries.data(), Entries.size());
  int Count = 0;
  for (ssize_t Pos = 0; Pos < Size; ++Count)
    Pos += reinterpret_cast<const dirent64 *>(&Entries[Pos])->d_reclen;
  return Count > 2;
}

class OverlayIsolator final : public Isolator {
public:
  explicit OverlayIsolator(SandboxSettings Settings)
      : Settings(std::move(Settings)) {}

  Error prepare();
  Expected<std::unique_ptr<SandboxFS>> open(const Layers &Shown) override;
  bool supervises() const { return Unsupervised.empty(); }
  bool confines() const override { return true; }
  std::string unprotected() const override {
    return supervises() ? ""
                        : "tests can reach the sockets and FIFOs in the file "
                          "system, since " +
                              Unsupervised;
  }

  std::string newName() {
    return format("{0}/overlay/{1}", Settings.Folder, Count++);
  }

  const std::string Unsupervised = toString(checkSupervision());
  const SandboxSettings Settings;
  const std::vector<std::string> Mounted = listMountPoints();
  const std::vector<std::string> Sockets =
      Settings.AllowNetwork ? listSocketPaths() : std::vector<std::string>();
  Descriptor User;
  Pool<Descriptor> Networks;

private:
  std::atomic<unsigned> Count = 0;
};

class OverlayFS final : public SandboxFS {
public:
  OverlayFS(OverlayIsolator &Owner, Layers Shown)
      : Owner(Owner), Shown(std::move(Shown)), Exchange(Owner.newName()),
        Processes(Owner.Settings, Owner.supervises()) {
    // A tree may lie in a temporary folder, so trees come first.
    for (const std::string &Folder : llvm::concat<const std::string>(
             Owner.Settings.Trees, Owner.Settings.Temporary))
      if (struct stat Status{}; stat(Folder.c_str(), &Status) == 0)
        Processes.rules().Covered.emplace_back(Folder, Status.st_dev);
  }

  ~OverlayFS() override {
    unmount();
    removeTree(Exchange);
    Owner.Networks.give(std::move(Network));
  }

  Error prepare() {
    TRY(makeFolders(Exchange));
    Network = Owner.Networks.take();
    if (!Network && !Owner.Settings.AllowNetwork)
      Network =
          std::make_unique<Descriptor>(TRY(makeNetworkNamespace(Owner.User)));
    return mountAfresh();
  }

  Expected<std::unique_ptr<Process>> start(const Command &Cmd) const override {
    Confinement Confine;
    if (Owner.User)
      Confine.Namespaces.push_back(Owner.User.get());
    if (Network)
      Confine.Namespaces.push_back(Network->get());
    Confine.Namespaces.push_back(Mounted.Ipc.get());
    Confine.Namespaces.push_back(Mounted.Namespace.get());
    return Processes.start(*this, Cmd, std::move(Confine));
  }

  Layers files() const override { return Shown.with(Upper); }
  const std::string &exchangeDir() const override { return Exchange; }

  uint64_t fingerprint() override {
    llvm::hash_code Hash = Processes.fingerprint();
    for (const WritableMount &Mount : Mounted.Writable) {
      const Descriptor &Folder = Mount.Upper;
      struct stat Status{};
      fstat(Folder.get(), &Status);
      Hash =
          llvm::hash_combine(Hash, Status.st_mode,
                             hasEntries(Folder) ? hashTree(pathOf(Folder)) : 0);
    }
    return Hash;
  }

  std::optional<uint64_t> digestOfWrites() const override {
    uint64_t Digest = 0;
    for (const WritableMount &Mount : Mounted.Writable)
      Digest = llvm::stable_hash_combine(Digest, repair::digestOfWrites(Mount));
    return Digest;
  }

  std::unique_ptr<Snapshot> snapshot() override {
    auto Taken = std::make_unique<OverlaySnapshot>(*this);
    for (const WritableMount &Mount : Mounted.Writable) {
      auto State = UpperFolderState::of(Mount, Shown);
      if (!State)
        return SandboxFS::snapshot();
      Taken->Folders.push_back(std::move(*State));
    }
    return Taken;
  }

  Error reset() override {
    if (Mounted.Namespace && fingerprint() == Untouched)
      return Error::success();
    unmount();
    return mountAfresh();
  }

  Expected<std::shared_ptr<const Layer>> takeWrites() override {
    unmount();
    bool Written = false;
    for (const std::string &Tree : Owner.Settings.Trees)
      walkTree(Upper->Folder + Tree, [&](const std::string &, const Stamp &) {
        Written = true;
        return false;
      });
    return Written ? std::move(Upper) : nullptr;
  }

private:
  struct OverlaySnapshot final : Snapshot {
    explicit OverlaySnapshot(OverlayFS &Of)
        : Of(Of), Ipc(Of.Processes.fingerprint()), Restored(Of.fingerprint()) {}

    bool restore() override {
      if (Of.fingerprint() == Restored)
        return true;
      if (Of.Processes.fingerprint() != Ipc ||
          !llvm::all_of(Folders, std::mem_fn(&UpperFolderState::restore)))
        return false;
      Restored = Of.fingerprint();
      return true;
    }

    OverlayFS &Of;
    const uint64_t Ipc;
    uint64_t Restored;
    std::vector<UpperFolderState> Folders;
  };

  Error mountAfresh() {
    Processes.reset();
    Upper = std::make_shared<Layer>(Owner.newName());
    WorkDir = Owner.newName();
    Mounted = TRY(makeMountNamespace(Owner.User, {Owner.Settings, Owner.Mounted,
                                                  Owner.Sockets, Shown, *Upper,
                                                  WorkDir, Exchange}));
    Untouched = fingerprint();
    return Error::success();
  }

  void unmount() {
    Mounted = {};
    removeTree(WorkDir);
  }

  OverlayIsolator &Owner;
  const Layers Shown;
  const std::string Exchange;
  Spawner Processes;
  std::unique_ptr<Descriptor> Network;
  std::shared_ptr<const Layer> Upper;
  std::string WorkDir;
  Mounts Mounted;
  uint64_t Untouched = 0;
};

Error OverlayIsolator::prepare() {
  User = TRY(makeUserNamespace());
  TRY(writeWatchLibrary(Settings));
  for (const std::string &Tree : Settings.Trees) {
    if (const auto Point = mountBelow(Mounted, Tree))
      return fail("'{0}' is a mount point inside '{1}'", *Point, Tree);
    // A user namespace cannot name other users, so not copy their files.
    struct stat Status{};
    stat(Tree.c_str(), &Status);
    if (User && (Status.st_uid != geteuid() || Status.st_gid != getegid()))
      return fail("'{0}' belongs to another user or group", Tree);
  }
  // Some kernels refuse only at the last step, so take them all once.
  const std::unique_ptr<SandboxFS> Trial = TRY(open({}));
  return Trial->run({.Args = {"/bin/sh", "-c", ":"}}, {}).takeError();
}

Expected<std::unique_ptr<SandboxFS>>
OverlayIsolator::open(const Layers &Shown) {
  auto FS = std::make_unique<OverlayFS>(*this, Shown);
  TRY(FS->prepare());
  return FS;
}

} // namespace

Expected<std::unique_ptr<Isolator>> isolateByOverlay(SandboxSettings Settings) {
  auto Result = std::make_unique<OverlayIsolator>(std::move(Settings));
  TRY(Result->prepare());
  return Result;
}

} // namespace repair
