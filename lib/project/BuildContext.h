// Running compilers and other build tools in a sandbox.
#pragma once

#include "project/cache/ObjectCache.h"
#include "project/database/Flags.h"
#include "project/database/PathCache.h"
#include "sandbox/SandboxFS.h"
#include "support/Semaphore.h"

namespace repair {

struct Preamble;
class Preambles;

/// What all the builds of a workspace share. Safe on any thread.
struct BuildResources {
  BuildResources(std::vector<std::string> Trees, std::string Folder,
                 Environment Env, std::string CacheFolder, unsigned Jobs)
      : Trees(std::move(Trees)), Folder(std::move(Folder)), Env(std::move(Env)),
        Jobs(std::max(Jobs, 1U)), Cache(std::move(CacheFolder)),
        Cores(this->Jobs) {}
  const std::vector<std::string> Trees;
  /// The run's own folder.
  const std::string Folder;
  const Environment Env;
  const unsigned Jobs;
  ObjectCache Cache;
  PathCache Paths;
  /// A tool holds one while it runs. So builds side by side may each ask for
  /// every core, and take up those that the others leave.
  Semaphore Cores;
};

struct ToolResult {
  bool Succeeded = true;
  std::string Output;
  /// For a compiler: the canonical path of each file that it read.
  std::vector<std::string> Reads;
};

struct Compilation {
  std::string Directory;
  /// With no output and no dependency file.
  Arguments Args;
  /// If empty, it only finds out what the compiler reads.
  std::string Object;
  /// What it is known to read, and what it reads without saying so.
  std::vector<std::string> Known, Hidden;
  /// It also writes a BMI, which the cache does not hold.
  bool WritesModule = false;
  /// The project's command for the same object, if its ccache may have that.
  Arguments ViaCcache;
};

/// One build under way. Safe on any thread. A tool that fails is a result; an
/// error is a fault of the machine.
class BuildContext {
public:
  BuildContext(BuildResources &Tools, const SandboxFS &FS, Deadline Until,
               Preambles *Pch = nullptr)
      : Tools(Tools), FS(FS), Files(FS.files()), Until(Until), Pch(Pch) {}

  /// A command in the build's environment.
  Command command(const std::string &Directory, Arguments Args) const;
  Expected<ToolResult> run(const Command &Cmd) const;
  Expected<ToolResult> run(const std::string &Directory, Arguments Args) const {
    return run(command(Directory, std::move(Args)));
  }
  /// Takes the object from the cache if all that it was made of is unchanged.
  Expected<ToolResult> compile(const Compilation &Job) const;
  Error makeFoldersFor(ArrayRef<std::string> Paths) const;

  BuildResources &Tools;
  const SandboxFS &FS;
  const Layers Files;
  const Deadline Until;

private:
  std::string digest(const std::string &Path) const;
  std::string keyOf(const Compilation &Job) const;
  Expected<std::optional<ToolResult>> reuse(const Compilation &Job,
                                            const std::string &Key) const;
  Expected<std::optional<ToolResult>> askCcache(const Compilation &Job) const;
  std::vector<std::string> readsOf(const Compilation &Job,
                                   StringRef DepFileText) const;
  Expected<ToolResult> runCompiler(const Compilation &Job,
                                   const Preamble *Prefix) const;
  void remember(const Compilation &Job, const std::string &Key,
                const ToolResult &Result, int64_t Started) const;

  Preambles *const Pch;
  mutable std::mutex Lock;
  mutable llvm::StringMap<std::pair<Stamp, std::string>> Digests;
  mutable std::atomic<unsigned> DepFiles = 0;
};

/// The error for a project that does not build as it stands.
Error doesNotBuild(StringRef Output);

} // namespace repair
