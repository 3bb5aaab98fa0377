#include "project/Isolate.h"

#include "project/Secrets.h"
#include "support/Files.h"

namespace repair {

static std::vector<std::string> outermost(std::vector<std::string> Folders) {
  llvm::sort(Folders);
  std::vector<std::string> Kept;
  for (std::string &Folder : Folders)
    if (!Folder.empty() && !isWithin(Kept, Folder))
      Kept.push_back(std::move(Folder));
  return Kept;
}

std::vector<std::string> treesOf(const Project &Proj) {
  return outermost({Proj.Root, Proj.BuildDir});
}

static std::vector<std::string> temporaryFolders(ArrayRef<std::string> Trees,
                                                 const Environment &Env) {
  std::vector<std::string> Folders = {"/tmp", "/var/tmp"};
  for (const char *Name : {"TMPDIR", "HOME"})
    if (Env.contains(Name) && StringRef(Env.at(Name)).starts_with("/"))
      Folders.push_back(Env.at(Name));
  // The isolations see to one under /run.
  if (const auto Runtime = Env.find("XDG_RUNTIME_DIR");
      Runtime != Env.end() && StringRef(Runtime->second).starts_with("/") &&
      !isWithin({"/run"}, canonicalPath("/", Runtime->second)))
    Folders.push_back(Runtime->second);
  for (std::string &Folder : Folders)
    Folder = canonicalPath("/", Folder);
  std::erase_if(Folders, [&](const std::string &Folder) {
    return Folder == "/" || isWithin(Trees, Folder) ||
           !stampOf(Folder).value_or(Stamp{}).isFolder();
  });
  return outermost(std::move(Folders));
}

static SandboxSettings settingsFor(const Project &Proj,
                                   const WorkFolder &Folder,
                                   const Options &Opts) {
  SandboxSettings Settings{.Trees = treesOf(Proj),
                           .Aliases = Proj.Aliases,
                           .Folder = Folder.run(),
                           .AllowNetwork = Opts.AllowNetwork,
                           .Needed = {Proj.BuildDir},
                           .Unwanted = {Folder.cache()}};
  Settings.Temporary = temporaryFolders(Settings.Trees, Opts.Env);
  if (const auto Runtime = Opts.Env.find("XDG_RUNTIME_DIR");
      Runtime != Opts.Env.end() && StringRef(Runtime->second).starts_with("/"))
    Settings.RuntimeFolder = canonicalPath("/", Runtime->second);
  const Environment Given = withoutSecrets(Opts.Env, Opts.PassEnv);
  for (const auto &[Name, Value] : Opts.Env)
    if (!Given.contains(Name))
      Settings.Withheld.push_back(Name);
  for (const Unit &Unit : Proj.Units)
    Settings.Needed.push_back(Unit.File);
  // A lone file may lie anywhere, even in a home folder.
  if (Proj.System == BuildSystem::LoneFiles)
    Settings.MostCopied = 500;
  return Settings;
}

static void announce(const std::string &Choice, const Isolator &Chosen,
                     Progress &Status) {
  if (const std::string Gaps = Chosen.unprotected(); Gaps.empty())
    Status.detail(Choice);
  else
    Status.note(Choice + ": " + Gaps);
}

Expected<std::unique_ptr<Isolator>> isolate(const Project &Proj,
                                            const WorkFolder &Folder,
                                            const Options &Opts,
                                            Progress &Status) {
  const SandboxSettings Settings = settingsFor(Proj, Folder, Opts);
  std::string Why;
  if (Opts.Isolate != Isolation::Copy) {
    Expected<std::unique_ptr<Isolator>> Overlay = isolateByOverlay(Settings);
    if (Overlay) {
      announce("isolation by overlay", **Overlay, Status);
      return Overlay;
    }
    Why = toString(Overlay.takeError());
    if (StringRef(Why).contains("No space left") &&
        !StringRef(Why).contains("namespace"))
      return fail("{0}; free some, or name another disk with --work-dir", Why);
    if (Opts.Isolate == Isolation::Overlay)
      return fail("isolation by overlay is not possible here: {0}; use "
                  "--isolation=copy",
                  Why);
    Why = ", since an overlay is not possible (" + Why + ")";
  }
  std::unique_ptr<Isolator> Copy = TRY(isolateByCopy(Settings));
  if (!Copy->confines() && Opts.Isolate != Isolation::Copy)
    return fail(
        "nothing here can hold a test in. With isolation by copy{0}, {1}; "
        "allow user namespaces or seccomp, or accept that with "
        "--isolation=copy",
        Why, Copy->unprotected());
  announce("isolation by copy" + Why, *Copy, Status);
  return Copy;
}

} // namespace repair
