// Tests that no test runner knows: the user's commands, runs after linking, and
// programs that look like tests.

#include "testing/discovery/Registry.h"

#include "support/Files.h"
#include "testing/Naming.h"
#include "testing/discovery/Executables.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <set>

namespace repair::suite {

/// `[cd DIR &&] PROGRAM ARGS...` as a command, if it needs no shell and starts
/// a file of the project. That lets a test program be split into its cases.
static std::optional<Command> withoutShell(const Survey &In, StringRef Script) {
  llvm::SmallVector<StringRef> Words;
  Script.split(Words, ' ', -1, false);
  Command Plain{.Directory = In.Proj.Root, .Env = In.Env};
  ArrayRef<StringRef> Rest = Words;
  if (Rest.size() > 3 && Rest[0] == "cd" && Rest[2] == "&&") {
    Plain.Directory = joinPath(Plain.Directory, Rest[1]);
    Words[2] = "";
    Rest = Rest.drop_front(3);
  }
  if (Rest.empty() || Rest.front().contains('=') ||
      llvm::any_of(Words, [](StringRef Word) {
        return Word.find_first_of("|&;<>()$`\\\"'\t\n*?[]#~{}") !=
               StringRef::npos;
      }))
    return std::nullopt;
  Plain.Args.assign(Rest.begin(), Rest.end());
  const std::string Path = In.Built.startedBy(Plain);
  if (!In.Built.programAt(Path) && !In.Built.inspect(Path).Dialect)
    return std::nullopt;
  return Plain;
}

Entries commandEntries(const Survey &In) {
  Entries All;
  for (const std::string &Script : In.Opts.TestCmds)
    All.push_back(
        {.Name = Script,
         .Cmd = withoutShell(In, Script)
                    .value_or(Command{.Args = {"/bin/sh", "-c", Script},
                                      .Directory = In.Proj.Root,
                                      .Env = In.Env})});
  return All;
}

Entries postBuildEntries(const Survey &In, const Entries &Known) {
  Entries All;
  for (const auto &[Index, Each] : llvm::enumerate(In.Proj.Programs)) {
    if (llvm::any_of(Known, [&, Index = Index](const Entry &One) {
          return llvm::is_contained(One.Programs, Index);
        }))
      continue;
    for (Command Run : Each.PostBuildRuns) {
      Run.Env.insert(In.Env.begin(), In.Env.end());
      dropFrameworkVariables(Run.Env);
      All.push_back({.Name = llvm::sys::path::filename(Each.Path).str(),
                     .Cmd = std::move(Run)});
    }
  }
  return All;
}

/// Whether a program has its own name or sources to show that it is a test.
static bool looksLikeTestProgram(const Survey &In, const std::string &Path,
                                 ArrayRef<size_t> Units) {
  const StringRef Name = llvm::sys::path::filename(Path);
  if (Name.contains_insensitive("fuzz") || Name.contains_insensitive("bench"))
    return false;
  std::vector<std::string> Files;
  for (const size_t Index : Units)
    if (auto File = relativePath(In.Proj.Root, In.Proj.Units[Index].File);
        File && !inVendorFolder(*File) && !isFrameworkFile(*File))
      Files.push_back(std::move(*File));
  if (Files.empty() && !Units.empty())
    return false;
  const Executable &Facts = In.Built.inspect(Path);
  return Facts.Dialect || Facts.UsesUnity || isTestName(Name) ||
         Name == "check" || Name == "checks" ||
         llvm::any_of(Files, [&](StringRef File) {
           return (inTestFolder(File) ||
                   isTestName(llvm::sys::path::filename(File))) &&
                  definesMain(llvm::expectedToStdOptional(
                                  readFile(joinPath(In.Proj.Root, File)))
                                  .value_or(""));
         });
}

/// The compiled programs in the project's trees, where no link step is known.
static Expected<Arguments> findCompiledPrograms(const Survey &In) {
  std::set<std::string> Paths;
  for (const std::string &Top : {In.Proj.Root, In.Proj.BuildDir}) {
    if (Top.empty())
      continue;
    const ProcessResult Ran = TRY(In.Box.run(
        In.query({"find", ".", "-name", ".git", "-prune", "-o", "-type", "f",
                  "-perm", "-u+x", "!", "-name", "*.so*", "-print0"},
                 Top),
        In.Until));
    for (const StringRef File : llvm::split(Ran.Out, '\0'))
      if (!File.empty() && !inVendorFolder(File) &&
          In.Built.inspect(joinPath(Top, File)).Compiled)
        Paths.insert(joinPath(Top, File));
  }
  return Arguments(Paths.begin(), Paths.end());
}

Expected<Entries> guessedEntries(const Survey &In) {
  Arguments Paths;
  for (const Program &Each : In.Proj.Programs)
    if (!Each.IsLibrary && looksLikeTestProgram(In, Each.Path, Each.Units))
      Paths.push_back(Each.Path);
  if (In.Proj.Programs.empty()) {
    const Arguments Compiled = TRY(findCompiledPrograms(In));
    for (const std::string &Path : Compiled)
      if (looksLikeTestProgram(In, Path, {}))
        Paths.push_back(Path);
  }

  Entries All;
  for (const std::string &Path : Paths) {
    const std::string Beside = llvm::sys::path::parent_path(Path).str();
    const bool Lone = In.Proj.System == BuildSystem::LoneFiles;
    Entry &Made = All.emplace_back(
        Entry{.Name = llvm::sys::path::filename(Path).str(),
              .Cmd = {.Args = {Path},
                      .Directory = Lone ? In.Proj.Root : Beside,
                      .Env = In.Env}});
    if (Lone)
      continue;
    std::set<std::string> Others{In.Proj.Root, In.Proj.BuildDir};
    if (const auto Below = relativePath(In.Proj.BuildDir, Beside))
      Others.insert(joinPath(In.Proj.Root, *Below));
    for (const std::string &Folder : Others)
      if (Folder != Beside && !Folder.empty() && In.Built.exists(Folder))
        Made.OtherDirectories.push_back(Folder);
  }
  return All;
}

} // namespace repair::suite
