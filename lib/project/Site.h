// Running compilers and other build tools in a view.
#pragma once

#include "project/cache/ObjectCache.h"
#include "project/database/Flags.h"
#include "project/database/Names.h"
#include "sandbox/View.h"
#include "support/Semaphore.h"

namespace repair {

struct Preamble;
class Preambles;

/// What all the builds of a workspace share. Safe on any thread.
struct Toolbox {
  Toolbox(std::vector<std::string> Trees, std::string Folder, Environment Env,
          std::string CacheFolder, unsigned Jobs)
      : Trees(std::move(Trees)), Folder(std::move(Folder)), Env(std::move(Env)),
        Jobs(std::max(Jobs, 1U)), Cache(std::move(CacheFolder)),
        Cores(this->Jobs) {}
  const std::vector<std::string> Trees;
  /// The run's own folder.
  const std::string Folder;
  const Environment Env;
  const unsigned Jobs;
  ObjectCache Cache;
  Names Known;
  /// A tool holds one while it runs. So builds side by side may each ask for
  /// every core, and take up those that the others leave.
  Semaphore Cores;
};

struct ToolResult {
  bool Succeeded = true;
  std::string Said;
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
};

/// One build under way. Safe on any thread. A tool that fails is a result; an
/// error is a fault of the machine.
class Site {
public:
  Site(Toolbox &Tools, const View &In, Deadline Until,
       Preambles *Ahead = nullptr)
      : Tools(Tools), In(In), Files(In.files()), Until(Until), Ahead(Ahead) {}

  /// A command in the build's environment.
  Command command(const std::string &Directory, Arguments Args) const;
  Expected<ToolResult> run(const Command &What) const;
  Expected<ToolResult> run(const std::string &Directory, Arguments Args) const {
    return run(command(Directory, std::move(Args)));
  }
  /// Takes the object from the cache if all that it was made of is unchanged.
  Expected<ToolResult> compile(const Compilation &What) const;
  Error makeFoldersFor(ArrayRef<std::string> Paths) const;

  Toolbox &Tools;
  const View &In;
  const Layers Files;
  const Deadline Until;

private:
  std::string digest(const std::string &Path) const;
  std::string keyOf(const Compilation &What) const;
  Expected<std::optional<ToolResult>> reuse(const Compilation &What,
                                            const std::string &Key) const;
  Expected<ToolResult> runCompiler(const Compilation &What,
                                   const Preamble *Using) const;
  void remember(const Compilation &What, const std::string &Key,
                const ToolResult &Made, int64_t Started) const;

  Preambles *const Ahead;
  mutable std::mutex Lock;
  mutable llvm::StringMap<std::pair<Stamp, std::string>> Digests;
  mutable std::atomic<unsigned> DepFiles = 0;
};

/// The error for a project that does not build as it stands.
Error doesNotBuild(StringRef Said);

} // namespace repair
