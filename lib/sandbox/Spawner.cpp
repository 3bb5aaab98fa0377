#include "sandbox/Spawner.h"

#include "runtime/Images.h"
#include "runtime/Notes.h"
#include "runtime/redirect/Linkage.h"
#include "sandbox/Reaper.h"
#include "sandbox/Refusals.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <fcntl.h>

namespace repair {

/// It lasts as long as its first process, which is the anchor's reaper.
struct Spawner::ProcessNamespace {
  std::unique_ptr<Process> Anchor;
  Descriptor Pids, Mounts;
};

struct Spawner::NoteFile {
  ~NoteFile() { unlink(Path.c_str()); }

  std::string Path;
  Descriptor File;
};

class Spawner::SandboxedProcess final : public Process {
public:
  ProcessResult wait(const Deadline &Until) override {
    ProcessResult Result = Running->wait(Until);
    std::string Records;
    for (const auto &Notes : NoteFiles)
      Records += readFileOrEmpty(Notes->Path);
    if (Context)
      Result.Refusals = findRefusals(Records, *Context);
    return Result;
  }

  // The program ends before what it uses.
  std::shared_ptr<supervisor::Policy> Rules;
  std::shared_ptr<ProcessNamespace> Processes;
  std::vector<std::shared_ptr<NoteFile>> NoteFiles;
  std::optional<RefusalContext> Context;
  std::unique_ptr<Process> Running;
};

static std::string watchLibrary(const SandboxSettings &Settings) {
  return Settings.Folder + "/watch.so";
}

Error writeWatchLibrary(const SandboxSettings &Settings) {
  return Settings.Withheld.empty()
             ? Error::success()
             : writeFile(watchLibrary(Settings), watchImage());
}

void addToList(Environment &Env, const std::string &Name, StringRef Item) {
  std::string &List = Env[Name];
  List += (List.empty() ? "" : ":") + Item.str();
}

Error checkSupervision() {
  const auto Rules = std::make_unique<supervisor::Policy>();
  const ReaperOptions ReaperOpts{
      .Calls = {TRY(supervisor::filterFor({.Sockets = true})), Rules.get()}};
  // The file is opened only if we can read its name from the shell's memory.
  const auto Shell = TRY(startWithReaper(
      {.Args = {"/bin/sh", "-c", ": >/dev/null"}}, {}, ReaperOpts));
  if (!Shell->wait({}).succeeded())
    return fail("the kernel does not let us read a program's system calls");
  return Error::success();
}

static std::shared_ptr<supervisor::Policy> newPolicy() {
  return {new supervisor::Policy, [](supervisor::Policy *Rules) {
            supervisor::removeIpcObjects(*Rules);
            delete Rules;
          }};
}

Spawner::Spawner(const SandboxSettings &Settings, bool Supervised)
    : Settings(Settings), Supervised(Supervised), Rules(newPolicy()) {
  Rules->AllowNetwork = Settings.AllowNetwork;
  Rules->Opened = time(nullptr);
}

Expected<std::shared_ptr<Spawner::ProcessNamespace>>
Spawner::sharedProcesses(bool Lingers, const Confinement &Confine) const {
  const std::lock_guard Guard(Lock);
  std::shared_ptr<ProcessNamespace> Shared = Processes.lock();
  if (Shared || !Lingers || Confine.Namespaces.empty())
    return Shared;
  Shared = std::make_shared<ProcessNamespace>();
  pid_t First = 0;
  Shared->Anchor =
      TRY(startWithReaper({.Args = {"/bin/sh", "-c", ":"}, .Lingers = true},
                          Confine, {.FirstProcess = &First}));
  auto OpenNamespace = [&](StringRef Kind) {
    return Descriptor(open(format("/proc/{0}/ns/{1}", First, Kind).c_str(),
                           O_RDONLY | O_CLOEXEC));
  };
  Shared->Pids = OpenNamespace("pid");
  Shared->Mounts = OpenNamespace("mnt");
  if (!Shared->Pids || !Shared->Mounts)
    return fail("cannot keep a fixture's processes: {0}", systemError());
  Processes = Shared;
  return Shared;
}

Expected<std::vector<std::shared_ptr<Spawner::NoteFile>>>
Spawner::noteFiles(const SandboxFS &FS, bool Lingers) const {
  std::vector Files = {std::make_shared<NoteFile>()};
  NoteFile &New = *Files.front();
  New.Path = FS.exchangeDir() + "/refusals-XXXXXX";
  New.File = Descriptor(mkostemp(New.Path.data(), O_APPEND | O_CLOEXEC));
  if (!New.File)
    return fail("cannot write '{0}': {1}", New.Path, systemError());
  const std::lock_guard Guard(Lock);
  std::erase_if(LingeringNotes, [&](const std::weak_ptr<NoteFile> &Earlier) {
    if (auto Live = Earlier.lock())
      Files.push_back(std::move(Live));
    return Earlier.expired();
  });
  if (Lingers)
    LingeringNotes.push_back(Files.front());
  return Files;
}

Expected<std::unique_ptr<Process>> Spawner::start(const SandboxFS &FS,
                                                  Command Program,
                                                  Confinement Confine,
                                                  bool RedirectReads) const {
  auto Started = std::make_unique<SandboxedProcess>();
  Started->Rules = Rules;
  ReaperOptions ReaperOpts{.Calls = {.Rules = Rules.get()}};
  if (Supervised)
    ReaperOpts.Calls.Filter =
        TRY(supervisor::filterFor({.SharesMachine = Rules->sharesMachine(),
                                   .Sockets = !Rules->AllowNetwork,
                                   .Reads = RedirectReads,
                                   .Notes = Program.NoteRefusals}));
  Started->Processes = TRY(sharedProcesses(Program.Lingers, Confine));
  if (const auto &Shared = Started->Processes) {
    Confine.Namespaces.back() = Shared->Mounts.get();
    Confine.Namespaces.push_back(Shared->Pids.get());
    ReaperOpts.JoinsProcesses = true;
  }
  if (Program.NoteRefusals) {
    Started->NoteFiles = TRY(noteFiles(FS, Program.Lingers));
    const NoteFile &Notes = *Started->NoteFiles.front();
    ReaperOpts.Calls.Notes = Notes.File.get();
    const RefusalContext &Context = Started->Context.emplace(
        Settings, Program, FS.files(),
        Rules->Paths ? Rules->Paths->mirrorFolder() : "");
    if (!Context.Withheld.empty()) {
      Program.Env[supervisor::WatchVariable] =
          Notes.Path + "\n" + llvm::join(Context.Withheld, "\n") + "\n";
      addToList(Program.Env, "LD_PRELOAD", watchLibrary(Settings));
      addToList(Program.Env, "ASAN_OPTIONS", redirect::AnyLinkOrder);
    }
  }
  Started->Running = TRY(startWithReaper(Program, Confine, ReaperOpts));
  return Started;
}

} // namespace repair
