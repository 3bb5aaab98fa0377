#include "project/database/Load.h"
#include "project/database/ProjectLayout.h"
#include "support/Files.h"
#include "support/Shell.h"
#include "llvm/Support/Path.h"

namespace repair {

/// It exists only in the workspace.
static constexpr StringRef LoneBuildFolder = ".clang-repair-build";

static bool isSourceName(StringRef Path) {
  const Language Kind = languageOf(Path);
  return Kind == Language::C || Kind == Language::Cxx;
}

static Arguments loneCompiler(bool Cxx, const Options &Opts) {
  if (const auto Chosen = Opts.Env.find(Cxx ? "CXX" : "CC");
      Chosen != Opts.Env.end())
    if (Arguments Words = withoutLaunchers(shellWords(Chosen->second));
        !Words.empty())
      return Words;
  const char *Usual = Cxx ? "c++" : "cc";
  return {findCompiler(Usual, Opts.Directory, Opts.Env).empty()
              ? clangDriver(Cxx)
              : Usual};
}

static Arguments withoutLinkFlags(ArrayRef<std::string> Flags) {
  Arguments Kept;
  for (size_t ArgIndex = 0; ArgIndex < Flags.size(); ++ArgIndex) {
    const StringRef Flag = Flags[ArgIndex];
    const bool IsInput = !Flag.starts_with("-") &&
                         (ArgIndex == 0 || Flags[ArgIndex - 1] != "-include") &&
                         (isSourceName(Flag) ||
                          llvm::is_contained({".o", ".a", ".so"},
                                             llvm::sys::path::extension(Flag)));
    if (Flag == "-l" || Flag == "-L" || Flag == "-Xlinker")
      ++ArgIndex;
    else if (!IsInput && !Flag.starts_with("-l") && !Flag.starts_with("-L") &&
             !Flag.starts_with("-Wl,"))
      Kept.push_back(Flag.str());
  }
  return Kept;
}

static Arguments loneFlags(const Options &Opts) {
  Arguments Flags = withoutOutputs(Opts.CompilerFlags.value_or(Arguments()));
  std::erase(Flags, "-c");
  return Flags;
}

bool namesLoneFiles(const Options &Opts) {
  if (!Opts.BuildDir.empty() || llvm::none_of(Opts.Paths, isSourceName))
    return false;
  if (Opts.CompilerFlags)
    return true;
  if (Opts.Cases.empty())
    return false;
  // A database further up may be of some other project.
  const auto Database = expectedToOptional(findDatabase(Opts));
  const auto Entries =
      Database ? expectedToOptional(readDatabase({}, *Database)) : std::nullopt;
  const std::string First = canonicalPath(Opts.Directory, Opts.Paths[0]);
  return !Entries || llvm::none_of(*Entries, [&](const DatabaseEntry &Entry) {
    return canonicalPath(Entry.Directory, Entry.File) == First;
  });
}

Expected<Project> loadLoneFiles(const Options &Opts) {
  const std::string Here = canonicalPath("/", Opts.Directory);
  std::vector<std::string> Sources;
  for (const std::string &Path : Opts.Paths) {
    const std::string File = canonicalPath(Here, Path);
    if (!stampOf(File))
      return fail("'{0}' does not exist; name the program's source files",
                  Path);
    if (isSourceName(Path) && !llvm::is_contained(Sources, File))
      Sources.push_back(File);
  }
  Project Proj{.Root = isWithin(Here, Sources[0]) ? Here
                                                  : joinPath(Sources[0], ".."),
               .System = BuildSystem::LoneFiles};
  for (const std::string &File : Sources)
    Proj.Root = commonFolder(Proj.Root, File);
  Toolchain Compilers(Proj, Opts);
  for (const std::string &File : Sources) {
    Unit Result{.File = File, .Directory = Here};
    Result.Object = joinPath(
        Proj.Root, format("{0}/{1}.o", LoneBuildFolder, Proj.Units.size()));
    Result.IsCxx = languageOf(File, loneFlags(Opts)) == Language::Cxx;
    Result.Args = loneCompiler(Result.IsCxx, Opts);
    llvm::append_range(Result.Args, withoutLinkFlags(loneFlags(Opts)));
    Result.Args.insert(Result.Args.end(), {"-o", Result.Object, "-c", File});
    Result.ClangArgs = clangArguments(Result, Compilers, {}, Opts);
    Proj.Units.push_back(std::move(Result));
  }
  return Proj;
}

RuleSet loneFileRules(const Project &Proj, const Options &Opts) {
  const std::string Program =
      joinPath(Proj.Root, format("{0}/bin/{1}", LoneBuildFolder,
                                 llvm::sys::path::stem(Proj.Units[0].File)));
  RuleSet Rules{.Directory = Proj.Units[0].Directory, .Defaults = {Program}};
  Rule Link{.Outputs = {Program}};
  Arguments Words = loneCompiler(
      llvm::any_of(Proj.Units, [](const Unit &Unit) { return Unit.IsCxx; }),
      Opts);
  for (const Unit &Unit : Proj.Units) {
    Rules.Rules.push_back({.Outputs = {Unit.Object},
                           .Inputs = {Unit.File},
                           .Scripts = {quoteShell(Unit.Args)}});
    Link.Inputs.push_back(Unit.Object);
    Words.push_back(Unit.Object);
  }
  Words.insert(Words.end(), {"-o", Program});
  llvm::append_range(Words, loneFlags(Opts));
  Link.Scripts = {quoteShell(Words)};
  Rules.Rules.push_back(std::move(Link));
  return Rules;
}

} // namespace repair
