#include "project/database/Load.h"
#include "project/database/PathCache.h"
#include "project/database/ProjectLayout.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

/// The configuration of a unit in a multi-config build, else "".
StringRef configOf(const Unit &Unit) {
  for (StringRef Arg : Unit.Args)
    if (Arg.consume_front("-DCMAKE_INTDIR="))
      return Arg.trim('"');
  return "";
}

/// Keeps the units of the configuration that was asked for, else of the one
/// that was built last.
Error chooseConfig(Project &Proj, const Options &Opts) {
  std::vector<std::string> Configs;
  std::string Latest;
  int64_t LatestTime = 0;
  for (const Unit &Unit : Proj.Units) {
    const StringRef Config = configOf(Unit);
    if (Config.empty())
      continue;
    if (!llvm::is_contained(Configs, Config))
      Configs.push_back(Config.str());
    if (const auto Built = stampOf(Unit.Object);
        Built && Built->Modified > LatestTime)
      std::tie(Latest, LatestTime) = std::pair(Config.str(), Built->Modified);
  }
  if (Configs.empty())
    return Error::success();
  std::string Wanted = Opts.BuildConfig.empty() ? Latest : Opts.BuildConfig;
  if (Wanted.empty())
    Wanted = cmakeVariable(Proj.BuildDir, "CMAKE_DEFAULT_BUILD_TYPE");
  const auto Found = llvm::find_if(Configs, [&](StringRef Config) {
    return Wanted.empty() || Config.equals_insensitive(Wanted);
  });
  if (Found == Configs.end())
    return fail("the build has no configuration '{0}'; give --build-config one "
                "of {1}",
                Wanted, llvm::join(Configs, ", "));
  Proj.Config = *Found;
  std::erase_if(Proj.Units, [&](const Unit &Unit) {
    return !configOf(Unit).empty() && configOf(Unit) != Proj.Config;
  });
  return Error::success();
}

Expected<Unit> makeUnit(const DatabaseEntry &Entry, const Layers &Files,
                        PathCache &Paths) {
  Unit Result;
  Result.Directory = Paths.real(Files, "/", Entry.Directory);
  Result.File = Paths.real(Files, Result.Directory, Entry.File);
  Result.Args = TRY(expandResponseFiles(withoutLaunchers(Entry.Args),
                                        Result.Directory, Files));
  if (Result.Args.empty())
    return fail("the compile command for '{0}' is empty", Result.File);
  std::string Object = valueOfFlag(Result.Args, "-o").str();
  if (Object.empty())
    Object = Entry.Output;
  if (Object.empty())
    Object = llvm::sys::path::stem(Entry.File).str() + ".o";
  Result.Object = Paths.entry(Files, Result.Directory, Object);
  return Result;
}

void addClangArgs(Project &Proj, const Options &Opts) {
  Toolchain Compilers(Proj, Opts);
  for (Unit &Unit : Proj.Units) {
    Unit.ClangArgs = clangArguments(Unit, Compilers, Proj.Precompiled, Opts);
    if (Opts.CompilerFlags)
      Unit.ClangArgs.insert(Unit.ClangArgs.end() - 2,
                            Opts.CompilerFlags->begin(),
                            Opts.CompilerFlags->end());
  }
}

Error makeUnits(Project &Proj, ArrayRef<DatabaseEntry> Entries,
                const Layers &Files, const Options &Opts) {
  PathCache Paths;
  std::set<std::pair<std::string, std::string>> Seen;
  Proj.Units.clear();
  for (const DatabaseEntry &Entry : Entries) {
    Unit Result = TRY(makeUnit(Entry, Files, Paths));
    const Language Kind = languageOf(Entry.File, Result.Args);
    Result.IsCxx = Kind == Language::Cxx;
    if (Kind == Language::Header || StringRef(Result.Object).ends_with(".pch"))
      Proj.Precompiled[Result.Object] = Result.File;
    else if (Kind != Language::Other &&
             !llvm::is_contained(Result.Args, "-cc1") &&
             Seen.emplace(Result.File, Result.Object).second)
      Proj.Units.push_back(std::move(Result));
  }
  if (Proj.Units.empty())
    return fail("'{0}' lists no C or C++ source; name the build folder of a C "
                "or C++ project with -p",
                Proj.Database);
  TRY(chooseConfig(Proj, Opts));
  addClangArgs(Proj, Opts);
  return Error::success();
}

/// Notes each name that leads through a link into one of the trees.
void findAliases(Project &Proj, ArrayRef<DatabaseEntry> Entries,
                 const Options &Opts) {
  std::set<std::string> Folders;
  if (const auto Here = Opts.Env.find("PWD"); Here != Opts.Env.end())
    Folders.insert(Here->second);
  // The entries of a unity build name no source.
  Folders.insert(cmakeVariable(Proj.BuildDir, "CMAKE_HOME_DIRECTORY"));
  for (const DatabaseEntry &Entry : Entries) {
    Folders.insert(
        {Entry.Directory, joinPath(Entry.Directory, Entry.File + "/..")});
    for (StringRef Arg : Entry.Args)
      if (Arg.consume_front("-I"))
        Folders.insert(joinPath(Entry.Directory, Arg));
  }
  PathCache Paths;
  for (const std::string &Folder : Folders)
    for (StringRef Head = Folder; Head.size() > 1;
         Head = llvm::sys::path::parent_path(Head))
      if (std::string Real = Paths.real({}, "/", Head);
          (Real == Proj.Root || Real == Proj.BuildDir) && Real != Head)
        Proj.Aliases[Head.str()] = std::move(Real);
}

} // namespace

std::vector<size_t> Project::unitsReading(StringRef File) const {
  const std::string Path = joinPath(Root, File);
  std::vector<size_t> Readers;
  for (size_t Index = 0; Index < Units.size(); ++Index)
    if (Units[Index].File == Path ||
        llvm::is_contained(Units[Index].Reads, File))
      Readers.push_back(Index);
  return Readers;
}

Error reloadUnits(Project &Proj, const Layers &Files, const Options &Opts) {
  return makeUnits(Proj, TRY(readDatabase(Files, Proj.Database)), Files, Opts);
}

Expected<Project> loadProject(const Options &Opts) {
  if (namesLoneFiles(Opts))
    return loadLoneFiles(Opts);
  Project Proj;
  Proj.Database = TRY(findDatabase(Opts));
  const std::string Found = Proj.Database;
  std::vector<DatabaseEntry> Entries = TRY(readDatabase({}, Found));
  TRY(locateTrees(Proj, Entries));
  if (Proj.Database != Found)
    Entries = TRY(readDatabase({}, Proj.Database));
  TRY(makeUnits(Proj, Entries, {}, Opts));
  findAliases(Proj, Entries, Opts);
  return Proj;
}

} // namespace repair
