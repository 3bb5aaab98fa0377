// Confined, writable sandboxes of some folders, at those folders' own paths.
#pragma once

#include "sandbox/Layers.h"
#include "sandbox/Process.h"
#include "sandbox/Snapshot.h"

namespace repair {

class SandboxFS {
public:
  virtual ~SandboxFS() = default;

  /// Safe on any thread, unlike the members that are not const.
  virtual Expected<std::unique_ptr<Process>>
  start(const Command &Cmd) const = 0;
  Expected<ProcessResult> run(const Command &Cmd, const Deadline &Until) const {
    return TRY(start(Cmd))->wait(Until);
  }
  /// What programs see now. It is valid until a reset.
  virtual Layers files() const = 0;
  /// Writable for us and for the programs, and no part of the sandbox's state.
  virtual const std::string &exchangeDir() const = 0;

  /// Changes when a program writes. Cheap while none has.
  virtual uint64_t fingerprint() = 0;
  /// Of the names and bytes of the files that were written, if it can tell.
  virtual std::optional<uint64_t> digestOfWrites() const {
    return std::nullopt;
  }
  virtual std::unique_ptr<Snapshot> snapshot() {
    return std::make_unique<FingerprintSnapshot>(
        [this] { return fingerprint(); });
  }
  /// Undoes all writes.
  virtual Error reset() = 0;
  /// Ends the sandbox's use and gives what was written to the trees, or null.
  virtual Expected<std::shared_ptr<const Layer>> takeWrites() = 0;
};

struct SandboxSettings {
  /// The folders to protect and show: canonical, and none within another.
  std::vector<std::string> Trees;
  /// Other names that lead into them through links, and where they lead.
  std::map<std::string, std::string> Aliases;
  /// An empty folder outside them, for our files. Programs can read it.
  std::string Folder;
  /// Folders such as /tmp, where programs may write and the writes are dropped.
  std::vector<std::string> Temporary;
  bool AllowNetwork = false;
  /// The user's variables that programs do not get.
  std::vector<std::string> Withheld;
  /// The user's `XDG_RUNTIME_DIR`, which is temporary too, or "".
  std::string RuntimeFolder;
  /// A copy holds the folders on the way to `Needed`, and of the others only so
  /// many entries, the shallowest first. It never holds `Unwanted`.
  size_t MostCopied = 200'000;
  std::vector<std::string> Needed, Unwanted;
};

/// Makes sandboxes, which must not outlive it. Safe on any thread.
class Isolator {
public:
  virtual ~Isolator() = default;

  virtual Expected<std::unique_ptr<SandboxFS>> open(const Layers &Shown) = 0;
  /// What programs can do that they should not, and why, as a phrase for the
  /// user. Empty if every protection holds.
  virtual std::string unprotected() const = 0;
  /// Whether anything keeps programs from writing outside their sandbox.
  virtual bool confines() const = 0;
};

/// Overlay mounts in private namespaces. An error says why the kernel or the
/// folders do not allow them.
Expected<std::unique_ptr<Isolator>> isolateByOverlay(SandboxSettings Settings);

/// Copies, with a supervisor and Landlock, as far as the kernel has them.
Expected<std::unique_ptr<Isolator>> isolateByCopy(SandboxSettings Settings);

} // namespace repair
