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
bool hasOwnObject(const Unit &Of) {
  const StringRef Object = Of.Object;
  return llvm::is_contained(Of.Args, "-c") &&
         (Object.ends_with(".o") || Object.ends_with(".obj"));
}

class CommandBuilder final : public Builder {
public:
  CommandBuilder(const Project &Proj, std::string Directory, std::string Script)
      : Proj(Proj), Directory(std::move(Directory)), Script(std::move(Script)) {
  }

  Error refresh(const Opening &Open) {
    Open.Status.phase("updating the build", 0);
    std::vector<std::vector<std::string>> Reads(Proj.Units.size());
    TRY(Open.advance([&](const Site &At) -> Error {
      TRY(mustSucceed(TRY(At.run(command(At)))));
      return parallelFor(
          Reads.size(), Open.Opts.Jobs, [&](size_t Index, unsigned) -> Error {
            const Unit &Of = Proj.Units[Index];
            if (At.Files.stamp(Of.Directory) && At.Files.stamp(Of.File))
              Reads[Index] = TRY(At.compile({.Directory = Of.Directory,
                                             .Args = withoutOutputs(Of.Args),
                                             .Known = {Of.File}}))
                                 .Reads;
            return Error::success();
          });
    }));
    BuildRequest Stale{.Units = std::vector<size_t>()};
    for (size_t Index = 0; Index < Reads.size(); ++Index) {
      Open.setReads(Index, Reads[Index]);
      const std::optional<Stamp> Object =
          Open.Baseline.stamp(Proj.Units[Index].Object);
      if (Object && llvm::any_of(Reads[Index], [&](const std::string &Path) {
            return Open.isNewer(Path, *Object);
          }))
        Stale.Units->push_back(Index);
    }
    if (llvm::all_of(Reads, [](const auto &Each) { return Each.empty(); }))
      return fail("no command in '{0}' works here, such as '{1}'; make the "
                  "database again",
                  Proj.Database, llvm::join(Proj.Units[0].Args, " "));
    if (Stale.Units->empty())
      return Error::success();
    return Open.advance([&](const Site &At) -> Error {
      return mustSucceed(TRY(rebuild(Stale, At)));
    });
  }

  Expected<ToolResult> rebuild(const BuildRequest &Request,
                               const Site &At) const override {
    std::set<size_t> Affected;
    if (Request.Units)
      Affected.insert(Request.Units->begin(), Request.Units->end());
    else
      for (const auto &[File, Text] : Request.Files)
        for (const size_t Reader : Proj.unitsReading(File))
          Affected.insert(Reader);
    const std::vector<size_t> Units(Affected.begin(), Affected.end());
    ToolResult All = TRY(compile(Units, Request, At));
    if (!All.Succeeded)
      return All;
    Command Build = command(At);
    if (Request.UseClang || !Request.CompileFlags.empty() ||
        !Request.LinkFlags.empty())
      Build.Env["PATH"] =
          TRY(writeWrappers(Units, Request, At)) + ":" + Build.Env["PATH"];
    ToolResult Built = TRY(At.run(Build));
    Built.Said.insert(0, All.Said);
    return Built;
  }

private:
  Command command(const Site &At) const {
    Command Build = At.command(Directory, {"/bin/sh", "-c", Script});
    Build.Env["MAKEFLAGS"] = "k";
    return Build;
  }

  Error mustSucceed(const ToolResult &Result) const {
    if (Result.Succeeded)
      return Error::success();
    return llvm::make_error<BuildFailure>(
        format("{0}\nthe build command was '{1}'; --build-cmd should build the "
               "tests and not run them",
               toString(doesNotBuild(Result.Said)), Script));
  }

  /// Also touches each source, for the command to compile those that we cannot.
  Expected<ToolResult> compile(ArrayRef<size_t> Units,
                               const BuildRequest &Request,
                               const Site &At) const {
    Arguments Touch = {"touch", "-c"};
    for (const size_t Index : Units)
      Touch.push_back(Proj.Units[Index].File);
    if (!Units.empty())
      TRY(At.run("/", Touch));
    std::vector<ToolResult> Results(Units.size());
    TRY(parallelFor(
        Units.size(), At.Tools.Jobs, [&](size_t Next, unsigned) -> Error {
          const Unit &Of = Proj.Units[Units[Next]];
          if (!hasOwnObject(Of) || !At.Files.stamp(Of.Object) ||
              !At.Files.stamp(Of.File))
            return Error::success();
          Compilation What{Of.Directory,
                           argumentsFor(Request, Proj, Of, Of.Args), Of.Object};
          for (const std::string &Read : Of.Reads)
            What.Known.push_back(joinPath(Proj.Root, Read));
          Results[Next] = TRY(At.compile(What));
          return Error::success();
        }));
    ToolResult All;
    for (const ToolResult &One : Results) {
      All.Succeeded &= One.Succeeded;
      All.Said += One.Said;
    }
    return All;
  }

  /// Gives the folder that they are in.
  Expected<std::string> writeWrappers(ArrayRef<size_t> Units,
                                      const BuildRequest &Request,
                                      const Site &At) const {
    std::set<std::string> Tools = {"cc",  "c++",   "gcc",
                                   "g++", "clang", "clang++"};
    std::set<std::string> Sources;
    std::set<std::string> Unknown;
    for (const size_t Index : Units) {
      const Unit &Of = Proj.Units[Index];
      Tools.insert(llvm::sys::path::filename(Of.Args[0]).str());
      Sources.insert(llvm::sys::path::filename(Of.File).str());
      for (std::string &Flag : unknownToClang(Of.Args))
        Unknown.insert(std::move(Flag));
    }
    Arguments CompileFlags = Request.CompileFlags;
    if (Request.UseClang)
      CompileFlags.insert(CompileFlags.begin(), "-Wno-everything");
    Environment Env = At.Tools.Env;
    const std::string Text =
        format(
            "#!/bin/sh\nPATH={0} clang={1} compile_flags={2} link_flags={3}\n",
            quoteShell(Env["PATH"]),
            quoteShell(Request.UseClang ? clangDriver(false) : ""),
            quoteShell(quoteShell(CompileFlags)),
            quoteShell(quoteShell(Request.LinkFlags))) +
        shellMatcher("chosen", Sources) + shellMatcher("unknown", Unknown) +
        WrapperBody.str();
    const std::string Folder = At.In.exchangeDir() + "/compilers";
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

Expected<std::unique_ptr<CommandBuilder>> chooseCommand(const Opening &Open) {
  const Project &Proj = Open.Proj;
  if (!Open.Opts.BuildCmd.empty())
    return std::make_unique<CommandBuilder>(Proj, Proj.Root,
                                            Open.Opts.BuildCmd);
  for (const std::string &Folder : {Proj.BuildDir, Proj.Root})
    for (const auto &[File, Tool] : {std::pair{"GNUmakefile", "make"},
                                     {"Makefile", "make"},
                                     {"makefile", "make"},
                                     {"build.ninja", "ninja"}})
      if (stampOf(joinPath(Folder, File))) {
        Open.Status.note(format("building with '{0}'; if that does not build "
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

Expected<std::unique_ptr<Builder>> openCommandBuilder(const Opening &Open) {
  std::unique_ptr<CommandBuilder> Made = TRY(chooseCommand(Open));
  TRY(Made->refresh(Open));
  return Made;
}

} // namespace repair
