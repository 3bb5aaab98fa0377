#include "localize/Instrument.h"
#include "RuntimeText.inc"
#include "support/Files.h"
#include <set>

namespace repair {
namespace {

struct Instrumentation {
  bool UseClang, Unoptimized;
};

/// Some code links only when optimized, and some flags, such as those of a
/// precompiled header, stand in the way of ours.
constexpr Instrumentation Attempts[] = {
    {.UseClang = false, .Unoptimized = true},
    {.UseClang = false, .Unoptimized = false},
    {.UseClang = true, .Unoptimized = true},
};

Command compilerCommand(const Workspace &Space, std::vector<std::string> Args) {
  return {.Args = std::move(Args),
          .Directory = Space.scratchDir(),
          .Env = Space.environment()};
}

Expected<bool> allUseClang(const Workspace &Space, ArrayRef<size_t> Units,
                           const Deadline &Until) {
  std::set<std::string> Compilers;
  for (size_t Index : Units)
    Compilers.insert(Space.project().Units[Index].Args.front());
  for (const std::string &Compiler : Compilers) {
    Command Ask = compilerCommand(Space, {Compiler, "--version"});
    if (!StringRef(TRY(runProcess(Ask, Until)).Out).contains("clang"))
      return false;
  }
  return true;
}

/// Returns the object, built for the machine that `Like` is built for.
Expected<std::string> compileRuntime(const Workspace &Space, const Unit &Like,
                                     const Deadline &Until) {
  std::string Folder = joinPath(Space.scratchDir(), "trace-runtime");
  std::string Source = Folder + "/Runtime.c", Object = Folder + "/Runtime.o";
  TRY(writeFile(Folder + "/Layout.h", LayoutText));
  TRY(writeFile(Source, RuntimeText));
  Command Compile =
      compilerCommand(Space, {Like.Args.front(), "-x", "c", "-std=gnu99", "-O2",
                              "-fPIC", "-w", "-c", Source, "-o", Object});
  for (const std::string &Arg : Like.Args)
    if (Arg == "-m32" || Arg.starts_with("--target=") ||
        Arg.starts_with("--sysroot="))
      Compile.Args.push_back(Arg);
  ProcessResult Ran = TRY(runProcess(Compile, Until));
  if (!Ran.succeeded() && !Until.expired())
    return fail("'{0}' cannot compile the coverage runtime; name the place to "
                "repair with --at=FILE:LINE\n{1}",
                Like.Args.front(), Ran.Err);
  return Object;
}

std::vector<std::string> traceFlags(bool IsClang, bool Unoptimized) {
  std::vector<std::string> Flags = {
      IsClang ? "-fsanitize-coverage=bb,no-prune,trace-pc"
              : "-fsanitize-coverage=trace-pc",
      "-g1",
      "-gno-split-dwarf",
      "-fno-lto",
      "-fplt",
      "-w"};
  if (Unoptimized)
    Flags.emplace_back("-O0");
  return Flags;
}

} // namespace

Expected<std::shared_ptr<const Build>>
instrument(Workspace &Space, ArrayRef<size_t> Units, ArrayRef<size_t> Programs,
           const FileTexts &Patched, const Deadline &Until) {
  const Unit &First = Space.project().Units[Units.front()];
  BuildRequest Request{.Files = Patched,
                       .Units = Units.vec(),
                       .Programs = Programs.vec(),
                       .LinkFlags = {TRY(compileRuntime(Space, First, Until))},
                       .Quick = true};
  bool IsClang = TRY(allUseClang(Space, Units, Until));
  std::string Complaint;
  for (Instrumentation Way : Attempts) {
    Request.UseClang = Way.UseClang;
    Request.CompileFlags = traceFlags(IsClang || Way.UseClang, Way.Unoptimized);
    BuildResult Result = TRY(Space.build(Request, Until));
    if (Result.Built || Until.expired())
      return Result.Built;
    if (Complaint.empty())
      Complaint = std::move(Result.Diagnostics);
  }
  return fail("the project does not build with coverage; name the place to "
              "repair with --at=FILE:LINE\n{0}",
              StringRef(Complaint).take_front(4000));
}

} // namespace repair
