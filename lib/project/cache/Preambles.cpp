// Precompiled preambles, as clangd has them, for the project's own compiler.
//
//   #include <map>     // These two are precompiled once,
//   #include "util.h"
//   #include "fee.h"   // and this one, which is edited, is not.
//
// The preamble is forced in ahead of the unit, whose own includes then meet
// their guards. It is used only if the preprocessor gives the same code with it
// as without it, and if none of its files is edited.
#include "project/cache/Preambles.h"

#include "project/backends/StepBuilder.h"
#include "project/database/Preprocessed.h"
#include "support/Files.h"

namespace repair {
namespace {

/// Making one costs about what three uses save.
constexpr unsigned PrecompileAtUse = 3;
/// Less code than this is parsed as fast as it is loaded.
constexpr size_t LeastPrecompiledCode = 100U << 10;
constexpr uint64_t MostPrecompiledBytes = 512U << 20;

/// Where the command names its C++ source. C's headers are cheap to parse.
std::optional<size_t> indexOfSource(const Arguments &Args) {
  for (size_t ArgIndex = Args.size(); ArgIndex-- > 1;)
    if (!Args[ArgIndex].starts_with("-") && Args[ArgIndex - 1] != "-include" &&
        languageOf(Args[ArgIndex]) == Language::Cxx)
      return ArgIndex;
  return std::nullopt;
}

Expected<std::string> preprocess(const std::string &Directory, Arguments Args,
                                 const BuildContext &Ctx) {
  const std::string Output = Ctx.FS.exchangeDir() + "/listing";
  Args.insert(Args.end(), {"-E", "-dD", "-dI", "-o", Output});
  const ToolResult Result = TRY(Ctx.run(Directory, std::move(Args)));
  return Result.Succeeded ? readFile(Output) : fail("{0}", Result.Output);
}

} // namespace

Arguments withPreamble(Arguments Args, const std::string &Header) {
  Args.insert(Args.begin() + 1, {"-include", Header});
  return Args;
}

std::set<std::string> Preambles::edited(ArrayRef<std::string> Paths,
                                        const BuildContext &Ctx) const {
  std::set<std::string> Found;
  for (const std::string &Path : Paths)
    if (isWithin(Ctx.Tools.Trees, Path) && differs(Path, Baseline, Ctx))
      Found.insert(Path);
  return Found;
}

std::shared_ptr<const Preamble> Preambles::find(const Compilation &Job,
                                                const BuildContext &Ctx) {
  const std::optional<size_t> Source = indexOfSource(Job.Args);
  // Nothing may be included ahead of a module declaration.
  if (!Source || llvm::any_of(Job.Args, [](StringRef Arg) {
        return Arg.starts_with("-fmodule-");
      }))
    return nullptr;
  std::set<std::string> Edited = edited(Job.Known, Ctx);
  Edited.erase(
      Ctx.Tools.Paths.real(Ctx.Files, Job.Directory, Job.Args[*Source]));
  Arguments Key = Job.Args;
  Key.push_back(Job.Directory);

  std::unique_lock Guard(Lock);
  UnitPreamble &Cached = Slots[{std::move(Key), Edited}];
  std::shared_ptr<const Preamble> Found = Cached.Built;
  const bool IsDue = ++Cached.Compiles == PrecompileAtUse;
  Guard.unlock();
  if (IsDue && Bytes < MostPrecompiledBytes) {
    Found =
        expectedToOptional(make(Job, *Source, Edited, Ctx)).value_or(nullptr);
    const std::lock_guard Again(Lock);
    Cached.Built = Found;
  }
  // GCC does not check that a precompiled header's files are as they were.
  return Found && edited(Found->Reads, Ctx).empty() ? Found : nullptr;
}

void Preambles::discard(const Preamble &Refused) {
  const std::lock_guard Guard(Lock);
  for (UnitPreamble &Cached : llvm::make_second_range(Slots))
    if (Cached.Built.get() == &Refused)
      Cached.Built = nullptr;
}

Expected<std::shared_ptr<const Preamble>>
Preambles::make(const Compilation &Job, size_t Source,
                const std::set<std::string> &Edited,
                const BuildContext &Caller) {
  BuildResources &Tools = Caller.Tools;
  const std::unique_ptr<SandboxFS> FS = TRY(Sandboxes.open(Baseline));
  const BuildContext Ctx(Tools, *FS, Caller.Until);
  const std::string Listing = TRY(preprocess(Job.Directory, Job.Args, Ctx));
  const std::string Code = listedCode(Listing);
  if (Code.size() < LeastPrecompiledCode)
    return nullptr;
  const std::string Text = leadingIncludes(Listing, [&](StringRef Name) {
    const std::string Real = Tools.Paths.real(Baseline, Job.Directory, Name);
    return ListedFile{Name.starts_with("/") ? Name.str() : Real,
                      Edited.contains(Real)};
  });

  // The unit includes it all again, which only include guards make harmless.
  Preamble Result{format("{0}/preamble-{1}.h", Tools.Folder, Count++),
                  fileClock()};
  TRY(writeFile(Result.Header, Text));
  if (Code != listedCode(TRY(preprocess(
                  Job.Directory, withPreamble(Job.Args, Result.Header), Ctx))))
    return nullptr;

  Compilation Header{Job.Directory, Job.Args,
                     FS->exchangeDir() + "/preamble.gch"};
  Header.Args[Source] = Result.Header;
  Header.Args.insert(Header.Args.begin() + Source, {"-x", "c++-header"});
  Result.Reads = TRY(Ctx.compile(Header)).Reads;
  const std::string Compiled = Result.Header + ".gch";
  if (Result.Reads.empty() ||
      rename(Header.Object.c_str(), Compiled.c_str()) != 0)
    return nullptr;
  Bytes += stampOf(Compiled).value_or(Stamp{}).Size;
  return std::make_shared<const Preamble>(std::move(Result));
}

} // namespace repair
