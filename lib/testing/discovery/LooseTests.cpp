// Tests that no test runner knows: the user's commands, runs after linking, and
// programs that look like tests.

#include "testing/discovery/Discovery.h"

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
static std::optional<Command> withoutShell(const DiscoveryContext &Ctx,
                                           StringRef Script) {
  llvm::SmallVector<StringRef> Words;
  Script.split(Words, ' ', -1, false);
  Command Plain{.Directory = Ctx.Proj.Root, .Env = Ctx.Env};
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
  const std::string Path = Ctx.Built.startedBy(Plain);
  if (!Ctx.Built.programAt(Path) && !Ctx.Built.inspect(Path).Framework)
    return std::nullopt;
  return Plain;
}

TestEntries commandEntries(const DiscoveryContext &Ctx) {
  TestEntries Entries;
  for (const std::string &Script : Ctx.Opts.TestCmds)
    Entries.push_back(
        {.Name = Script,
         .Cmd = withoutShell(Ctx, Script)
                    .value_or(Command{.Args = {"/bin/sh", "-c", Script},
                                      .Directory = Ctx.Proj.Root,
                                      .Env = Ctx.Env})});
  return Entries;
}

TestEntries postBuildEntries(const DiscoveryContext &Ctx,
                             const TestEntries &Known) {
  TestEntries Entries;
  for (const auto &[Index, Program] : llvm::enumerate(Ctx.Proj.Programs)) {
    if (llvm::any_of(Known, [&, Index = Index](const TestEntry &Entry) {
          return llvm::is_contained(Entry.Programs, Index);
        }))
      continue;
    for (Command Cmd : Program.PostBuildRuns) {
      Cmd.Env.insert(Ctx.Env.begin(), Ctx.Env.end());
      dropFrameworkVariables(Cmd.Env);
      Entries.push_back({.Name = llvm::sys::path::filename(Program.Path).str(),
                         .Cmd = std::move(Cmd)});
    }
  }
  return Entries;
}

/// Whether a program has its own name or sources to show that it is a test.
static bool looksLikeTestProgram(const DiscoveryContext &Ctx,
                                 const std::string &Path,
                                 ArrayRef<size_t> Units) {
  const StringRef Name = llvm::sys::path::filename(Path);
  if (Name.contains_insensitive("fuzz") || Name.contains_insensitive("bench"))
    return false;
  std::vector<std::string> Files;
  for (const size_t Index : Units)
    if (auto File = relativePath(Ctx.Proj.Root, Ctx.Proj.Units[Index].File);
        File && !inVendorFolder(*File) && !isFrameworkFile(*File))
      Files.push_back(std::move(*File));
  if (Files.empty() && !Units.empty())
    return false;
  const Executable &Facts = Ctx.Built.inspect(Path);
  return Facts.Framework || Facts.UsesUnity || isTestName(Name) ||
         Name == "check" || Name == "checks" ||
         llvm::any_of(Files, [&](StringRef File) {
           return (inTestFolder(File) ||
                   isTestName(llvm::sys::path::filename(File))) &&
                  definesMain(readFileOrEmpty(joinPath(Ctx.Proj.Root, File)));
         });
}

/// The compiled programs in the project's trees, where no link step is known.
static Expected<Arguments> findCompiledPrograms(const DiscoveryContext &Ctx) {
  std::set<std::string> Paths;
  for (const std::string &Top : {Ctx.Proj.Root, Ctx.Proj.BuildDir}) {
    if (Top.empty())
      continue;
    const ProcessResult Proc = TRY(Ctx.Box.run(
        Ctx.query({"find", ".", "-name", ".git", "-prune", "-o", "-type", "f",
                   "-perm", "-u+x", "!", "-name", "*.so*", "-print0"},
                  Top),
        Ctx.Until));
    for (const StringRef File : llvm::split(Proc.Out, '\0'))
      if (!File.empty() && !inVendorFolder(File) &&
          Ctx.Built.inspect(joinPath(Top, File)).Compiled)
        Paths.insert(joinPath(Top, File));
  }
  return Arguments(Paths.begin(), Paths.end());
}

Expected<TestEntries> guessedEntries(const DiscoveryContext &Ctx) {
  Arguments Paths;
  for (const Program &Program : Ctx.Proj.Programs)
    if (!Program.IsLibrary &&
        looksLikeTestProgram(Ctx, Program.Path, Program.Units))
      Paths.push_back(Program.Path);
  if (Ctx.Proj.Programs.empty()) {
    const Arguments Compiled = TRY(findCompiledPrograms(Ctx));
    for (const std::string &Path : Compiled)
      if (looksLikeTestProgram(Ctx, Path, {}))
        Paths.push_back(Path);
  }

  TestEntries Entries;
  for (const std::string &Path : Paths) {
    const std::string Beside = llvm::sys::path::parent_path(Path).str();
    const bool Lone = Ctx.Proj.System == BuildSystem::LoneFiles;
    TestEntry &Entry = Entries.emplace_back(
        TestEntry{.Name = llvm::sys::path::filename(Path).str(),
                  .Cmd = {.Args = {Path},
                          .Directory = Lone ? Ctx.Proj.Root : Beside,
                          .Env = Ctx.Env}});
    if (Lone)
      continue;
    std::set<std::string> Others{Ctx.Proj.Root, Ctx.Proj.BuildDir};
    if (const auto Below = relativePath(Ctx.Proj.BuildDir, Beside))
      Others.insert(joinPath(Ctx.Proj.Root, *Below));
    for (const std::string &Folder : Others)
      if (Folder != Beside && !Folder.empty() && Ctx.Built.exists(Folder))
        Entry.OtherDirectories.push_back(Folder);
  }
  return Entries;
}

} // namespace repair::suite
