// A private, built copy of the project that can be patched, rebuilt and run.
#pragma once

#include "project/Project.h"
#include "sandbox/Snapshot.h"
#include "support/Progress.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace repair {

class ObjectCache;

/// One built state of the project. It never changes, and its files go with it.
class Build {
public:
  virtual ~Build() = default;
  /// Where we can read what a sandbox of this build sees at `Path`.
  virtual std::string locate(StringRef Path) const = 0;
};

/// How a build differs from the baseline. With only `Files` given, it is just
/// what the user's own build would make of them.
struct BuildRequest {
  /// New texts. The units that read them are recompiled.
  FileTexts Files;
  /// If given, exactly these units are recompiled, and their objects are linked
  /// ahead of the others, so that their copy of an inline function wins.
  std::optional<std::vector<size_t>> Units;
  /// If any are given, only these programs and their libraries are brought up
  /// to date.
  std::vector<size_t> Programs;
  /// Compile with `Unit::ClangArgs`.
  bool UseClang = false;
  /// Put last on each compile and each link.
  std::vector<std::string> CompileFlags, LinkFlags;
  /// Not for confirming: it may link with a faster linker.
  bool Quick = false;
  /// Not for confirming: it is one of many like it, and the new texts keep the
  /// old ones' directives, so a unit's leading headers may come precompiled.
  bool Recurring = false;
};

struct BuildResult {
  /// Null if it does not build, or if the deadline came first.
  std::shared_ptr<const Build> Built;
  /// All that the compilers and linkers said, in the C locale, without colour,
  /// and with the user's paths.
  std::string Diagnostics;
};

/// One worker's confined, writable view of a build. Commands name the user's
/// paths and see the build's files there. Use it from one thread at a time.
class Sandbox {
public:
  virtual ~Sandbox() = default;

  virtual Expected<std::unique_ptr<Process>> start(const Command &Cmd) = 0;
  Expected<ProcessResult> run(const Command &Cmd, const Deadline &Until) {
    return TRY(start(Cmd))->wait(Until);
  }

  /// A value that changes whenever a program writes to the view. It is cheap,
  /// and may be read while one runs.
  virtual uint64_t fingerprint() = 0;
  /// Of the names and bytes of the files that programs have written. Nothing
  /// where the isolation cannot tell.
  virtual std::optional<uint64_t> digestOfWrites() const = 0;
  virtual std::unique_ptr<Snapshot> snapshot() = 0;
  /// Undoes all writes; cheap if there were none. Nothing may be running.
  virtual Error reset() = 0;
  /// A folder with one path for us and for the programs, which both may write.
  /// It is no part of the fingerprint, and a reset leaves it alone.
  virtual const std::string &exchangeDir() const = 0;
};

/// Which stale executables a workspace builds when it is opened.
enum class BuildScope { Everything, OnDemand };

/// All members but `bringUpToDate` are safe on any thread.
class Workspace {
public:
  /// Loads the project and brings its build up to date in private. A project
  /// that does not build is an error.
  static Expected<std::unique_ptr<Workspace>>
  open(const Options &Opts, const Deadline &Until, Progress &Status,
       BuildScope Scope = BuildScope::Everything);
  virtual ~Workspace() = default;

  virtual const Project &project() const = 0;
  virtual std::shared_ptr<const Build> baseline() const = 0;
  /// The programs that are stale or missing in the baseline, the cheapest to
  /// build first. No request builds them, and what their units read may not be
  /// known.
  virtual std::vector<size_t> unbuilt() const { return {}; }
  /// Replaces the baseline by one that has these programs too. Units and
  /// programs may get other indices. After an error the workspace is of no use.
  virtual Error bringUpToDate(ArrayRef<size_t> /*Programs*/, const Deadline &,
                              Progress &) {
    return Error::success();
  }
  /// An error is a fault of the machine, such as a full disk, not of the patch.
  virtual Expected<BuildResult> build(const BuildRequest &Request,
                                      const Deadline &Until) = 0;
  virtual Expected<std::unique_ptr<Sandbox>>
  sandbox(std::shared_ptr<const Build> Built) = 0;

  /// The user's environment without secrets, to start a command's from.
  virtual const Environment &environment() const = 0;
  /// A new view of the baseline at the user's paths, generated headers
  /// included, to parse from.
  virtual llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
  fileSystem() const = 0;
  /// A folder for this run's own files. Builds and sandboxes can read it.
  virtual const std::string &scratchDir() const = 0;
  /// What is kept between runs.
  virtual ObjectCache &cache() = 0;
  /// Fails, naming it, if an input of the build changed since `open`.
  virtual Error checkUnchanged() const = 0;
};

} // namespace repair
