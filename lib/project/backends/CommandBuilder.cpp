// Builds with the user's command. We compile the affected units ourselves
// first, since a hand-written Makefile seldom knows which headers they read.
#include "project/backends/Builder.h"
#include "project/database/ClangFlags.h"
#include "support/ErrorKind.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "support/Shell.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

/// Stands in for a compiler on the PATH, to add a request's flags. It is
/// preceded by the variables and functions that it uses.
constexpr StringRef WrapperBody = R"(
tool=${0##*/} compiles= links=1
for word; do
  case $word in
    -c|-S) links= ;;
    -E|-M|-MM|--version|-dump*|-print-*) exec "$tool" "$@" ;;
    *) if chosen "${word##*/}"; then compiles=1; fi ;;
  esac
done
if [ "$compiles" ] && [ "$clang" ]; then
  case $tool in *++*) tool=$clang++ ;; *) tool=$clang ;; esac
  for word; do
    shift
    unknown "$word" || set -- "$@" "$word"
  done
fi
# Coverage is read through the debug information.
for word; do
  shift
  case $word in
    -s|-Wl,-s|-Wl,-S|-Wl,--strip-all|-Wl,--strip-debug) ;;
    *) set -- "$@" "$word" ;;
  esac
done
[ "$compiles" ] && eval "set -- \"\$@\" $compile_flags"
[ "$links" ] && eval "set -- \"\$@\" $link_flags"
exec "$tool" "$@"
)";

/// A shell function that succeeds for exactly these words.
std::string shellMatcher(StringRef Name, const std::set<std::string> &Words) {
  std::string Patterns = "''";
  for (const std::string &Word : Words)
    Patterns += "|" + quoteShell(Word);
  return (Name + "() { case $1 in " + Patterns + ") ;; *) false ;; esac; }\n")
      .str();
}

/// Bear lists a command that compiles and links with the program as its output.
/// Only the build knows in what order to compile modules.
bool hasOwnObject(const Unit &Unit) {
  const StringRef Object = Unit.Object;
  return llvm::is_contained(Unit.Args, "-c") &&
         llvm::none_of(
             Unit.Args,
             [](StringRef Arg) { return Arg.starts_with("-fmodule"); }) &&
         (Object.ends_with(".o") || Object.ends_with(".obj"));
}

class CommandBuilder final : public Builder {
public:
  CommandBuilder(const Project &Proj, std::string Directory, std::string Script)
      : Proj(Proj), Directory(std::move(Directory)), Script(std::move(Script)) {
  }

  Error refresh(const BuilderSetup &Setup) {
    Setup.Status.phase("updating the build", 0);
    std::vector<std::vector<std::string>> Reads(Proj.Units.size());
    TRY(Setup.updateBaseline([&](const BuildContext &Ctx) -> Error {
      TRY(mustSucceed(TRY(Ctx.run(command(Ctx)))));
      return parallelFor(
          Reads.size(), Setup.Opts.Jobs, [&](size_t Index, unsigned) -> Error {
            const Unit &Unit = Proj.Units[Index];
            if (Ctx.Files.stamp(Unit.Directory) && Ctx.Files.stamp(Unit.File))
              Reads[Index] = TRY(Ctx.compile({.Directory = Unit.Directory,
                                              .Args = withoutOutputs(Unit.Args),
                                              .Known = {Unit.File}}))
                                 .Reads;
            return Error::success();
          });
    }));
    BuildRequest Stale{.Units = std::vector<size_t>()};
    for (size_t Index = 0; Index < Reads.size(); ++Index) {
      Setup.setReads(Index, Reads[Index]);
      const std::optional<Stamp> Object =
          Setup.Baseline.stamp(Proj.Units[Index].Object);
      if (Object && llvm::any_of(Reads[Index], [&](const std::string &Path) {
            return Setup.isNewer(Path, *Object);
          }))
        Stale.Units->push_back(Index);
    }
    if (llvm::all_of(Reads, [](const auto &Files) { return Files.empty(); }))
      return fail("no command in '{0}' works here, such as '{1}'; make the "
                  "database again",
                  Proj.Database, llvm::join(Proj.Units[0].Args, " "));
    if (Stale.Units->empty())
      return Error::success();
    return Setup.updateBaseline([&](const BuildContext &Ctx) -> Error {
      return mustSucceed(TRY(rebuild(Stale, Ctx)));
    });
  }

  Expected<ToolResult> rebuild(const BuildRequest &Request,
                               const BuildContext &Ctx) const override {
    std::set<size_t> Affected;
    if (Request.Units)
      Affected.insert(Request.Units->begin(), Request.Units->end());
    else
      for (const auto &[File, Text] : Request.Files)
        for (const size_t Reader : Proj.unitsReading(File))
          Affected.insert(Reader);
    const std::vector<size_t> Units(Affected.begin(), Affected.end());
    ToolResult Total = TRY(compile(Units, Request, Ctx));
    if (!Total.Succeeded)
      return Total;
    Command Build = command(Ctx);
    if (Request.UseClang || !Request.CompileFlags.empty() ||
        !Request.LinkFlags.empty())
      Build.Env["PATH"] =
          TRY(writeWrappers(Units, Request, Ctx)) + ":" + Build.Env["PATH"];
    ToolResult Built = TRY(Ctx.run(Build));
    Built.Output.insert(0, Total.Output);
    return Built;
  }

private:
  Command command(const BuildContext &Ctx) const {
    Command Build = Ctx.command(Directory, {"/bin/sh", "-c", Script});
    Build.Env["MAKEFLAGS"] = "k";
    return Build;
  }

  Error mustSucceed(const ToolResult &Result) const {
    if (Result.Succeeded)
      return Error::success();
    return llvm::make_error<BuildFailure>(
        format("{0}\nthe build command was '{1}'; --build-cmd should build the "
               "tests and not run them",
               toString(doesNotBuild(Result.Output)), Script));
  }

  /// Also touches each source, for the command to compile those that we cannot.
  Expected<ToolResult> compile(ArrayRef<size_t> Units,
                               const BuildRequest &Request,
                               const BuildContext &Ctx) const {
    Arguments Touch = {"touch", "-c"};
    for (const size_t Index : Units)
      Touch.push_back(Proj.Units[Index].File);
    if (!Units.empty())
      TRY(Ctx.run("/", Touch));
    std::vector<ToolResult> Results(Units.size());
    TRY(parallelFor(
        Units.size(), Ctx.Tools.Jobs, [&](size_t Next, unsigned) -> Error {
          const Unit &Unit = Proj.Units[Units[Next]];
          if (!hasOwnObject(Unit) || !Ctx.Files.stamp(Unit.Object) ||
              !Ctx.Files.stamp(Unit.File))
            return Error::success();
          Compilation Job{Unit.Directory,
                          argumentsFor(Request, Proj, Unit, Unit.Args),
                          Unit.Object};
          for (const std::string &Read : Unit.Reads)
            Job.Known.push_back(joinPath(Proj.Root, Read));
          Results[Next] = TRY(Ctx.compile(Job));
          return Error::success();
        }));
    ToolResult Total;
    for (const ToolResult &Result : Results) {
      Total.Succeeded &= Result.Succeeded;
      Total.Output += Result.Output;
    }
    return Total;
  }

  /// Gives the folder that they are in.
  Expected<std::string> writeWrappers(ArrayRef<size_t> Units,
                                      const BuildRequest &Request,
                                      const BuildContext &Ctx) const {
    std::set<std::string> Tools = {"cc",  "c++",   "gcc",
                                   "g++", "clang", "clang++"};
    std::set<std::string> Sources;
    std::set<std::string> Unknown;
    for (const size_t Index : Units) {
      const Unit &Unit = Proj.Units[Index];
      Tools.insert(llvm::sys::path::filename(Unit.Args[0]).str());
      Sources.insert(llvm::sys::path::filename(Unit.File).str());
      for (std::string &Flag : unknownToClang(Unit.Args))
        Unknown.insert(std::move(Flag));
    }
    Arguments CompileFlags = Request.CompileFlags;
    if (Request.UseClang)
      CompileFlags.insert(CompileFlags.begin(), "-Wno-everything");
    Environment Env = Ctx.Tools.Env;
    const std::string Text =
        format(
            "#!/bin/sh\nPATH={0} clang={1} compile_flags={2} link_flags={3}\n",
            quoteShell(Env["PATH"]),
            quoteShell(Request.UseClang ? clangDriver(false) : ""),
            quoteShell(quoteShell(CompileFlags)),
            quoteShell(quoteShell(Request.LinkFlags))) +
        shellMatcher("chosen", Sources) + shellMatcher("unknown", Unknown) +
        WrapperBody.str();
    const std::string Folder = Ctx.FS.exchangeDir() + "/compilers";
    TRY(writeFile(Folder + "/wrapper", Text));
    chmod((Folder + "/wrapper").c_str(), 0755);
    for (const std::string &Tool : Tools)
      if (!findCompiler(Tool, Directory, Env).empty())
        TRY(copyFile(Folder + "/wrapper", Folder + "/" + Tool));
    return Folder;
  }

  const Project &Proj;
  const std::string Directory, Script;
};

Expected<std::unique_ptr<CommandBuilder>>
chooseCommand(const BuilderSetup &Setup) {
  const Project &Proj = Setup.Proj;
  if (!Setup.Opts.BuildCmd.empty())
    return std::make_unique<CommandBuilder>(Proj, Proj.Root,
                                            Setup.Opts.BuildCmd);
  for (const std::string &Folder : {Proj.BuildDir, Proj.Root})
    for (const auto &[File, Tool] : {std::pair{"GNUmakefile", "make"},
                                     {"Makefile", "make"},
                                     {"makefile", "make"},
                                     {"build.ninja", "ninja"}})
      if (stampOf(joinPath(Folder, File))) {
        Setup.Status.note(format("building with '{0}'; if that does not build "
                                 "the tests, pass --build-cmd",
                                 Tool));
        return std::make_unique<CommandBuilder>(Proj, Folder, Tool);
      }
  return fail(
      "'{0}' does not say how the programs are linked; pass the command "
      "that builds them, as in --build-cmd='make tests'",
      Proj.Database);
}

} // namespace

Expected<std::unique_ptr<Builder>>
openCommandBuilder(const BuilderSetup &Setup) {
  std::unique_ptr<CommandBuilder> Result = TRY(chooseCommand(Setup));
  TRY(Result->refresh(Setup));
  return Result;
}

} // namespace repair
