#include "project/Workspace.h"

#include "project/Isolate.h"
#include "project/LayeredFileSystem.h"
#include "project/Secrets.h"
#include "project/backends/Builder.h"
#include "project/cache/Preambles.h"
#include "support/Files.h"
#include <sys/resource.h>

namespace repair {
namespace {

/// Builds and sandboxes keep this alive, so they may outlive the workspace.
struct Ground {
  std::unique_ptr<WorkFolder> Folder;
  std::unique_ptr<Isolator> Views;
};

struct LayeredBuild final : Build {
  LayeredBuild(std::shared_ptr<Ground> On, Layers Files)
      : On(std::move(On)), Files(std::move(Files)) {}
  std::string locate(StringRef Path) const override {
    return Files.locate(Path);
  }

  const std::shared_ptr<Ground> On;
  const Layers Files;
};

class ViewSandbox final : public Sandbox {
public:
  ViewSandbox(std::shared_ptr<const Build> Of, std::unique_ptr<View> In)
      : Of(std::move(Of)), In(std::move(In)) {}

  Expected<std::unique_ptr<Process>> start(const Command &What) override {
    return In->start(What);
  }
  uint64_t fingerprint() override { return In->fingerprint(); }
  Error reset() override { return In->reset(); }
  const std::string &exchangeDir() const override { return In->exchangeDir(); }

private:
  const std::shared_ptr<const Build> Of;
  const std::unique_ptr<View> In;
};

Environment environmentFor(const Options &Opts) {
  Environment Env = withoutSecrets(Opts.Env, Opts.PassEnv);
  // These name the descriptors of a make that started us.
  for (const char *Name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL"})
    Env.erase(Name);
  // Neither cache would outlive the view, and each write costs a reset.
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
  Error open(const Options &Opts, const Deadline &Until, Progress &Status) {
    Proj = TRY(loadProject(Opts));
    allowManyDescriptors();
    On->Folder = TRY(WorkFolder::open(Opts, treesOf(Proj)));
    Scratch = On->Folder->run() + "/scratch";
    TRY(makeFolders(Scratch));
    On->Views = TRY(isolate(Proj, *On->Folder, Opts, Status));
    Tools.emplace(treesOf(Proj), On->Folder->run(), environmentFor(Opts),
                  On->Folder->cache(), Opts.Jobs);
    Layers Files;
    TRY(openBuilders({Proj, Files, Opts, *Tools, *On->Views, Until, Status}));
    Ahead.emplace(*On->Views, Files);
    Baseline = std::make_shared<LayeredBuild>(On, std::move(Files));
    noteInputs();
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
  sandbox(std::shared_ptr<const Build> Of) override {
    auto In =
        TRY(On->Views->open(static_cast<const LayeredBuild &>(*Of).Files));
    return std::make_unique<ViewSandbox>(std::move(Of), std::move(In));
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
  Error openBuilders(const Opening &Open) {
    const bool HasCommand = !Open.Opts.BuildCmd.empty();
    if (HasCommand || !hasKnownSteps(Proj))
      ByCommand = TRY(openCommandBuilder(Open));
    if (!hasKnownSteps(Proj))
      return Error::success();
    Expected<std::unique_ptr<Builder>> Opened = openStepBuilder(Open);
    if (Opened)
      BySteps = std::move(*Opened);
    else if (HasCommand && !Open.Until.expired())
      Open.Status.detail(toString(Opened.takeError()));
    else
      return Opened.takeError();
    return Error::success();
  }

  static std::string digestOfFile(const std::string &Path) {
    return digestOf(expectedToOptional(readFile(Path)).value_or(""));
  }

  /// The sources, which may be touched, and the objects, which may not.
  void noteInputs() {
    auto Note = [&](const std::string &Path, bool ByBytes) {
      if (Inputs.contains(Path) || Baseline->Files.entry(Path) != Path)
        return;
      const std::optional<Stamp> Now = stampOf(Path);
      Inputs[Path] = {Now, ByBytes ? digestOfFile(Path) : ""};
    };
    for (const Unit &Each : Proj.Units) {
      for (const std::string &Read : Each.Reads)
        Note(joinPath(Proj.Root, Read), true);
      Note(Each.Object, false);
    }
    for (const Program &Each : Proj.Programs)
      Note(Each.Path, false);
  }

  Expected<std::shared_ptr<const Layer>> layerOf(const FileTexts &Files) {
    if (Files.empty())
      return nullptr;
    auto Made = std::make_shared<Layer>(
        format("{0}/patch-{1}", Tools->Folder, Patches++));
    for (const auto &[File, Text] : Files) {
      const std::string Path = Baseline->Files.realPath(Proj.Root, File);
      if (!isWithin(Tools->Trees, Path))
        return fail("cannot patch '{0}': it is outside the project", File);
      TRY(writeFile(Made->Folder + Path, Text));
      if (const std::optional<Stamp> Old = Baseline->Files.stamp(Path))
        chmod((Made->Folder + Path).c_str(), Old->Mode & 0777);
    }
    return Made;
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
    const std::unique_ptr<View> In = TRY(On->Views->open(Patched));
    const Site At(*Tools, *In, Until, Request.Recurring ? &*Ahead : nullptr);
    ToolResult Made = TRY(Chosen.rebuild(Request, At));
    BuildResult Result{.Diagnostics = std::move(Made.Said)};
    if (Made.Succeeded)
      Result.Built = std::make_shared<LayeredBuild>(
          On, Patched.with(TRY(In->takeWrites())));
    return Result;
  }

  const std::shared_ptr<Ground> On = std::make_shared<Ground>();
  Project Proj;
  std::string Scratch;
  std::optional<Toolbox> Tools;
  std::optional<Preambles> Ahead;
  std::unique_ptr<Builder> BySteps, ByCommand;
  std::shared_ptr<const LayeredBuild> Baseline;
  std::map<std::string, std::pair<std::optional<Stamp>, std::string>> Inputs;
  std::atomic<unsigned> Patches = 0;
};

} // namespace

Expected<std::unique_ptr<Workspace>>
Workspace::open(const Options &Opts, const Deadline &Until, Progress &Status) {
  auto Made = std::make_unique<PrivateWorkspace>();
  TRY(Made->open(Opts, Until, Status));
  return Made;
}

} // namespace repair
