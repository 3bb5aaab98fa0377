#include "localize/coverage/Instrument.h"
#include "RuntimeText.inc"
#include "support/Files.h"
#include "llvm/Support/Path.h"
#include <set>

namespace repair {
namespace {

struct Instrumentation {
  bool UseClang, Unoptimized;
};

/// Some code links only when optimized, and some flags, such as those of a
/// precompiled header, stand in the way of ours.
constexpr Instrumentation Instrumentations[] = {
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

/// Builds it for the machine that `Like` is built for.
Expected<ProcessResult> compileRuntime(const Workspace &Space, const Unit &Like,
                                       const std::string &Object,
                                       const Deadline &Until) {
  std::string Folder = llvm::sys::path::parent_path(Object).str();
  std::string Source = Folder + "/Runtime.c";
  TRY(writeFile(Folder + "/TraceFormat.h", TraceFormatText));
  TRY(writeFile(Source, RuntimeText));
  Command Compile =
      compilerCommand(Space, {Like.Args.front(), "-x", "c", "-std=gnu99", "-O2",
                              "-fPIC", "-w", "-c", Source, "-o", Object});
  for (const std::string &Arg : Like.Args)
    if (Arg == "-m32" || Arg.starts_with("--target=") ||
        Arg.starts_with("--sysroot="))
      Compile.Args.push_back(Arg);
  return runProcess(Compile, Until);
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
           const FileTexts &Patched, const Deadline &Until, Progress &Status) {
  const auto StepAside = [&](StringRef Diagnostics) {
    if (!Until.expired()) {
      Status.note("the project does not build with coverage, so lines are "
                  "ranked without it; --verbose says why");
      Status.detail(Diagnostics.take_front(4000));
    }
    return nullptr;
  };
  const Unit &First = Space.project().Units[Units.front()];
  const std::string Runtime =
      joinPath(Space.scratchDir(), "trace-runtime/Runtime.o");
  if (const ProcessResult Ran =
          TRY(compileRuntime(Space, First, Runtime, Until));
      !Ran.succeeded())
    return StepAside(Ran.Err);
  BuildRequest Request{.Files = Patched,
                       .Units = Units.vec(),
                       .Programs = Programs.vec(),
                       .LinkFlags = {Runtime},
                       .Quick = true};
  bool IsClang = TRY(allUseClang(Space, Units, Until));
  std::string Diagnostics;
  for (Instrumentation Way : Instrumentations) {
    Request.UseClang = Way.UseClang;
    Request.CompileFlags = traceFlags(IsClang || Way.UseClang, Way.Unoptimized);
    BuildResult Result = TRY(Space.build(Request, Until));
    if (Result.Built || Until.expired())
      return Result.Built;
    if (Diagnostics.empty())
      Diagnostics = std::move(Result.Diagnostics);
  }
  return StepAside(Diagnostics);
}

} // namespace repair
