// Starting the programs of one sandbox, under either isolation: supervised,
// able to reach each other, and with their refusals noted on request.
#pragma once

#include "sandbox/SandboxFS.h"
#include "sandbox/supervisor/Policy.h"
#include <mutex>

namespace repair {

/// Why we cannot answer programs' system calls here, or success.
Error checkSupervision();

/// Writes the library that notes which variables a program asks for.
Error writeWatchLibrary(const SandboxSettings &Settings);

/// Adds to a variable that holds a list with colons.
void addToList(Environment &Env, const std::string &Name, StringRef Item);

class Spawner {
public:
  Spawner(const SandboxSettings &Settings, bool Supervised);

  /// To be filled in before the first start.
  supervisor::Policy &rules() { return *Rules; }

  /// Safe on any thread. Under an overlay, the mount namespace is the last.
  /// `RedirectReads` is for programs that load no library of ours.
  Expected<std::unique_ptr<Process>> start(const SandboxFS &FS, Command Program,
                                           Confinement Confine,
                                           bool RedirectReads = false) const;

  /// Changes when a program may have made an IPC object, and is zero before.
  uint64_t fingerprint() const { return Rules->IpcChanges; }
  void reset() { supervisor::removeIpcObjects(*Rules); }

private:
  struct ProcessNamespace;
  struct NoteFile;
  class SandboxedProcess;

  /// The one that lingering programs are in, or null if none is needed.
  Expected<std::shared_ptr<ProcessNamespace>>
  sharedProcesses(bool Lingers, const Confinement &Confine) const;
  /// A new file, then those of the programs that linger.
  Expected<std::vector<std::shared_ptr<NoteFile>>>
  noteFiles(const SandboxFS &FS, bool Lingers) const;

  const SandboxSettings &Settings;
  const bool Supervised;
  const std::shared_ptr<supervisor::Policy> Rules;
  mutable std::mutex Lock;
  mutable std::weak_ptr<ProcessNamespace> Processes;
  mutable std::vector<std::weak_ptr<NoteFile>> LingeringNotes;
};

} // namespace repair
