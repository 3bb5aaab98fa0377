#include "project/Workspace.h"

#include "project/Isolate.h"
#include "project/LayeredFileSystem.h"
#include "project/Secrets.h"
#include "project/backends/Builder.h"
#include "project/backends/SuperBuild.h"
#include "project/cache/Preambles.h"
#include "support/Files.h"
#include <sys/resource.h>
#include <thread>

namespace repair {
namespace {

/// Builds and sandboxes keep this alive, so they may outlive the workspace.
struct WorkspaceStorage {
  std::unique_ptr<WorkFolder> Folder;
  std::unique_ptr<Isolator> Sandboxes;
};

struct LayeredBuild final : Build {
  LayeredBuild(std::shared_ptr<WorkspaceStorage> Storage, Layers Files)
      : Storage(std::move(Storage)), Files(std::move(Files)) {}
  std::string locate(StringRef Path) const override {
    return Files.locate(Path);
  }

  const std::shared_ptr<WorkspaceStorage> Storage;
  const Layers Files;
};

class BuildSandbox final : public Sandbox {
public:
  BuildSandbox(std::shared_ptr<const Build> Built,
               std::unique_ptr<SandboxFS> FS)
      : Built(std::move(Built)), FS(std::move(FS)) {}

  Expected<std::unique_ptr<Process>> start(const Command &Cmd) override {
    return FS->start(Cmd);
  }
  uint64_t fingerprint() override { return FS->fingerprint(); }
  std::optional<uint64_t> digestOfWrites() const override {
    return FS->digestOfWrites();
  }
  std::unique_ptr<Snapshot> snapshot() override { return FS->snapshot(); }
  Error reset() override { return FS->reset(); }
  const std::string &exchangeDir() const override { return FS->exchangeDir(); }

private:
  const std::shared_ptr<const Build> Built;
  const std::unique_ptr<SandboxFS> FS;
};

Environment environmentFor(const Options &Opts) {
  Environment Env = withoutSecrets(Opts.Env, Opts.PassEnv);
  // These name the descriptors of a make that started us.
  for (const char *Name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL"})
    Env.erase(Name);
  // Neither cache would outlive the sandbox, and each write costs a reset.
  Env["CCACHE_DISABLE"] = "1";
  Env["PYTHONDONTWRITEBYTECODE"] = "1";
  return Env;
}

/// Each sandbox holds a dozen descriptors, and each worker several sandboxes.
void allowManyDescriptors() {
  rlimit Limit{};
  getrlimit(RLIMIT_NOFILE, &Limit);
  Limit.rlim_cur =
      std::max(Limit.rlim_cur, std::min<rlim_t>(Limit.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &Limit);
}

/// A backup that links to a file changes its stamp, but not what is in it.
bool wasRewritten(std::optional<Stamp> Then, std::optional<Stamp> Now) {
  if (Then && Now)
    Now->Changed = Then->Changed;
  return Now != Then;
}

class PrivateWorkspace final : public Workspace {
public:
  explicit PrivateWorkspace(Options Opts) : Opts(std::move(Opts)) {}

  Error open(const Deadline &Until, Progress &Status, BuildScope Scope) {
    Proj = TRY(loadProject(Opts));
    allowManyDescriptors();
    Storage->Folder = TRY(WorkFolder::open(Opts, treesOf(Proj)));
    Scratch = Storage->Folder->run() + "/scratch";
    TRY(makeFolders(Scratch));
    Storage->Sandboxes = TRY(isolate(Proj, *Storage->Folder, Opts, Status));
    Tools.emplace(treesOf(Proj), Storage->Folder->run(), environmentFor(Opts),
                  Storage->Folder->cache(), Opts.Jobs);
    Layers Files;
    TRY(openBuilders(setupOn(Files, Until, Status), Scope));
    adopt(std::move(Files));
    return Error::success();
  }

  std::vector<size_t> unbuilt() const override {
    return Updater ? Updater->unbuilt() : std::vector<size_t>();
  }

  Error bringUpToDate(ArrayRef<size_t> Programs, const Deadline &Until,
                      Progress &Status) override {
    if (unbuilt().empty())
      return Error::success();
    for (const size_t Index : Programs)
      Wanted.insert(Proj.Programs[Index].Path);
    Layers Files = Baseline->Files;
    BySteps = TRY(Updater->update(setupOn(Files, Until, Status), Wanted));
    adopt(std::move(Files));
    return Error::success();
  }

  const Project &project() const override { return Proj; }
  std::shared_ptr<const Build> baseline() const override { return Baseline; }
  const Environment &environment() const override { return Tools->Env; }
  const std::string &scratchDir() const override { return Scratch; }
  ObjectCache &cache() override { return Tools->Cache; }
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem() const override {
    return layeredFileSystem(Baseline->Files);
  }

  Expected<BuildResult> build(const BuildRequest &Request,
                              const Deadline &Until) override {
    return rebuild(Request, Until);
  }

  Expected<std::unique_ptr<Sandbox>>
  sandbox(std::shared_ptr<const Build> Built) override {
    auto FS = TRY(Storage->Sandboxes->open(
        static_cast<const LayeredBuild &>(*Built).Files));
    return std::make_unique<BuildSandbox>(std::move(Built), std::move(FS));
  }

  Error checkUnchanged() const override {
    for (const auto &[Path, Then] : Inputs)
      if (Then.second.empty() ? wasRewritten(Then.first, stampOf(Path))
                              : stampOf(Path) != Then.first &&
                                    digestOfFile(Path) != Then.second)
        return fail("'{0}' changed during the run; run again", Path);
    return Error::success();
  }

private:
  BuilderSetup setupOn(Layers &Files, const Deadline &Until, Progress &Status) {
    return {Proj, Files, Opts, *Tools, *Storage->Sandboxes, Until, Status};
  }

  void adopt(Layers Files) {
    Pch.emplace(*Storage->Sandboxes, Files);
    Baseline = std::make_shared<LayeredBuild>(Storage, std::move(Files));
    noteInputs();
  }

  Expected<std::unique_ptr<Builder>> openSteps(const BuilderSetup &Setup,
                                               bool OnDemand) {
    Updater = TRY(StepUpdater::open(Setup));
    return Updater->update(Setup,
                           OnDemand ? std::optional(Wanted) : std::nullopt);
  }

  Error openBuilders(const BuilderSetup &Setup, BuildScope Scope) {
    const bool HasCommand = !Setup.Opts.BuildCmd.empty();
    if (HasCommand || !hasKnownSteps(Proj))
      ByCommand = TRY(openCommandBuilder(Setup));
    if (!hasKnownSteps(Proj))
      return Error::success();
    Expected<std::unique_ptr<Builder>> Opened =
        openSteps(Setup, Scope == BuildScope::OnDemand && !HasCommand &&
                             Proj.System != BuildSystem::LoneFiles);
    if (Opened)
      BySteps = std::move(*Opened);
    else if (HasCommand && !Setup.Until.expired())
      Setup.Status.detail(toString(Opened.takeError()));
    else
      return Opened.takeError();
    // Installing rounds a header's time down to the second. A patched one has
    // to be newer than the objects all the same.
    if (HasCommand && isSuperBuild(Proj))
      std::this_thread::sleep_for(std::chrono::seconds(1));
    return Error::success();
  }

  static std::string digestOfFile(const std::string &Path) {
    return digestOf(readFileOrEmpty(Path));
  }

  /// The sources, which may be touched, and the objects, which may not.
  void noteInputs() {
    auto Note = [&](const std::string &Path, bool ByBytes) {
      if (Inputs.contains(Path) || Baseline->Files.entry(Path) != Path)
        return;
      const std::optional<Stamp> Now = stampOf(Path);
      Inputs[Path] = {Now, ByBytes ? digestOfFile(Path) : ""};
    };
    for (const Unit &Unit : Proj.Units) {
      for (const std::string &Read : Unit.Reads)
        Note(joinPath(Proj.Root, Read), true);
      Note(Unit.Object, false);
    }
    for (const Program &Program : Proj.Programs)
      Note(Program.Path, false);
  }

  Expected<std::shared_ptr<const Layer>> layerOf(const FileTexts &Files) {
    if (Files.empty())
      return nullptr;
    auto NewLayer = std::make_shared<Layer>(
        format("{0}/patch-{1}", Tools->Folder, Patches++));
    for (const auto &[File, Text] : Files) {
      const std::string Path = Baseline->Files.realPath(Proj.Root, File);
      if (!isWithin(Tools->Trees, Path))
        return fail("cannot patch '{0}': it is outside the project", File);
      TRY(writeFile(NewLayer->Folder + Path, Text));
      if (const std::optional<Stamp> Old = Baseline->Files.stamp(Path))
        chmod((NewLayer->Folder + Path).c_str(), Old->Mode & 0777);
    }
    return NewLayer;
  }

  Expected<BuildResult> rebuild(const BuildRequest &Request,
                                const Deadline &Until) {
    // The user's command decides what is reported, but takes flags less well.
    const bool IsPlain = !Request.Units && !Request.UseClang &&
                         !Request.Quick && Request.CompileFlags.empty() &&
                         Request.LinkFlags.empty();
    const Builder &Chosen =
        !BySteps || (ByCommand && IsPlain) ? *ByCommand : *BySteps;
    const Layers Patched = Baseline->Files.with(TRY(layerOf(Request.Files)));
    const std::unique_ptr<SandboxFS> FS =
        TRY(Storage->Sandboxes->open(Patched));
    const BuildContext Ctx(*Tools, *FS, Until,
                           Request.Recurring ? &*Pch : nullptr);
    ToolResult Built = TRY(Chosen.rebuild(Request, Ctx));
    BuildResult Result{.Diagnostics = std::move(Built.Output)};
    if (Built.Succeeded)
      Result.Built = std::make_shared<LayeredBuild>(
          Storage, Patched.with(TRY(FS->takeWrites())));
    return Result;
  }

  const std::shared_ptr<WorkspaceStorage> Storage =
      std::make_shared<WorkspaceStorage>();
  const Options Opts;
  Project Proj;
  std::string Scratch;
  std::optional<BuildResources> Tools;
  std::optional<Preambles> Pch;
  std::unique_ptr<StepUpdater> Updater;
  /// The paths of the programs that have been asked for.
  std::set<std::string> Wanted;
  std::unique_ptr<Builder> BySteps, ByCommand;
  std::shared_ptr<const LayeredBuild> Baseline;
  std::map<std::string, std::pair<std::optional<Stamp>, std::string>> Inputs;
  std::atomic<unsigned> Patches = 0;
};

} // namespace

Expected<std::unique_ptr<Workspace>> Workspace::open(const Options &Opts,
                                                     const Deadline &Until,
                                                     Progress &Status,
                                                     BuildScope Scope) {
  auto Space = std::make_unique<PrivateWorkspace>(Opts);
  TRY(Space->open(Until, Status, Scope));
  return Space;
}

} // namespace repair
