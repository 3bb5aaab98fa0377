// Compilation with a cache in the manner of ccache's direct mode.
//
// The key is a digest of the command, the compiler and the files that the unit
// is known to read. An entry lists every file that the compiler did read, with
// its digest, and is used only if all still match. So an edit to a header
// misses the cache even where the key knew nothing of that header.
#include "project/BuildContext.h"

#include "project/backends/Rule.h"
#include "project/cache/Preambles.h"
#include "support/ErrorKind.h"
#include "support/Files.h"
#include "support/SortUnique.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <sys/statvfs.h>
#include <unistd.h>

namespace repair {

static bool diskIsFull(const std::string &Folder, StringRef Output) {
  // A diagnostic quotes source lines, which may hold these words too.
  for (const StringRef Line : llvm::split(Output, '\n'))
    if (!Line.starts_with(" ") && (Line.contains(": No space left on device") ||
                                   Line.contains(": Disk quota exceeded")))
      return true;
  struct statvfs Disk{};
  return statvfs(Folder.c_str(), &Disk) == 0 && Disk.f_blocks > 0 &&
         Disk.f_bavail * Disk.f_frsize < (64U << 10);
}

Command BuildContext::command(const std::string &Directory,
                              Arguments Args) const {
  Command Cmd{
      .Args = std::move(Args), .Directory = Directory, .Env = Tools.Env};
  Cmd.Env["LC_ALL"] = "C";
  Cmd.Limit.OutputBytes = 512U << 20;
  Cmd.Limit.MemoryBytes =
      uint64_t(sysconf(_SC_PHYS_PAGES)) * getpagesize() / 4 * 3;
  return Cmd;
}

Expected<ToolResult> BuildContext::run(const Command &Cmd) const {
  const std::lock_guard Core(Tools.Cores);
  if (Until.expired())
    return ToolResult{.Succeeded = false};
  ProcessResult Proc = TRY(FS.run(Cmd, Until));
  ToolResult Result{Proc.succeeded(), std::move(Proc.Out) + Proc.Err};
  if (Result.Succeeded || Proc.End == Ending::Cancelled)
    return Result;
  if (diskIsFull(Tools.Folder, Result.Output))
    return fail("cannot build in '{0}': No space left on device; free some, or "
                "name another disk with --work-dir",
                Tools.Folder);
  if (Proc.End == Ending::OutOfMemory)
    Result.Output += format("'{0}' ran out of memory\n", Cmd.Args[0]);
  else if (Result.Output.empty())
    Result.Output = format("'{0}' failed with status {1}\n",
                           llvm::join(Cmd.Args, " "), Proc.Code);
  return Result;
}

Error BuildContext::makeFoldersFor(ArrayRef<std::string> Paths) const {
  Arguments Args = {"mkdir", "-p"};
  for (const std::string &Path : Paths)
    if (const StringRef Folder = llvm::sys::path::parent_path(Path);
        !Files.stamp(Folder))
      Args.push_back(Folder.str());
  return Args.size() == 2 ? Error::success() : run("/", Args).takeError();
}

/// The project's files are told by their bytes, and the system's by their time.
std::string BuildContext::digest(const std::string &Path) const {
  const bool IsOurs =
      isWithin(Tools.Trees, Path) || isWithin(Tools.Folder, Path);
  const std::string Actual = IsOurs ? Files.entry(Path) : Path;
  const std::optional<Stamp> Now = stampOf(Actual);
  if (!Now)
    return "";
  if (!IsOurs)
    return std::to_string(Now->Size) + "@" + std::to_string(Now->Changed);
  const std::lock_guard Guard(Lock);
  auto &[Then, Digest] = Digests[Actual];
  if (std::exchange(Then, *Now) != *Now)
    Digest = digestOf(readFileOrEmpty(Actual));
  return Digest;
}

std::string BuildContext::keyOf(const Compilation &Job) const {
  Arguments Parts = Job.Args;
  Parts.insert(Parts.end(),
               {Job.Directory, Job.Object,
                digest(findCompiler(Job.Args[0], Job.Directory, Tools.Env))});
  for (const char *Name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH",
        "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"})
    Parts.push_back(Tools.Env.contains(Name) ? Tools.Env.at(Name) : "");
  // So that the variants of one unit do not displace one another.
  for (const std::string &Path : Job.Known)
    if (isWithin(Tools.Trees, Path))
      Parts.push_back(digest(Path));
  // A list of functions or a profile is read, but is in no dependency file.
  for (const StringRef Arg : Job.Args)
    if (const StringRef Value = Arg.split('=').second;
        Value.starts_with("/") &&
        stampOf(Value.str()).value_or(Stamp{}).isFile())
      Parts.push_back(digest(Value.str()));
  return digestOf(llvm::join(Parts, StringRef("\0", 1)));
}

Expected<std::optional<ToolResult>>
BuildContext::reuse(const Compilation &Job, const std::string &Key) const {
  std::optional<CachedObject> Entry = Tools.Cache.find(Key);
  if (!Entry)
    return std::nullopt;
  ToolResult Result{.Output = std::move(Entry->Diagnostics)};
  for (const auto &[Path, Digest] : Entry->Reads) {
    if (digest(Path) != Digest)
      return std::nullopt;
    Result.Reads.push_back(Path);
  }
  if (Job.Object.empty())
    return Result;
  Command Put = command(
      "/", {"/bin/sh", "-c", R"(rm -f "$0" && exec cat >"$0")", Job.Object});
  Put.Input = std::move(Entry->Bytes);
  if (!TRY(run(Put)).Succeeded)
    return std::nullopt;
  return Result;
}

/// Only looks up: a miss fails where ccache would start the compiler.
Expected<std::optional<ToolResult>>
BuildContext::askCcache(const Compilation &Job) const {
  const StringRef DepFile = valueOfFlag(Job.ViaCcache, "-MF");
  if (DepFile.empty() || Job.Object.empty())
    return std::nullopt;
  Command Ask = command(Job.Directory, Job.ViaCcache);
  // The user's locale is a part of ccache's key.
  Ask.Env = Tools.Env;
  Ask.Env.erase("CCACHE_DISABLE");
  Ask.Env["CCACHE_READONLY_DIRECT"] = Ask.Env["CCACHE_NOSTATS"] = "1";
  Ask.Env["CCACHE_PREFIX"] = "false";
  ToolResult Result = TRY(run(Ask));
  if (!Result.Succeeded)
    return std::nullopt;
  const std::string Listed =
      readFileOrEmpty(Files.entry(joinPath(Job.Directory, DepFile)));
  Result.Reads = readsOf(Job, Listed);
  return Result;
}

void BuildContext::remember(const Compilation &Job, const std::string &Key,
                            const ToolResult &Result, int64_t Started) const {
  CachedObject Entry{.Diagnostics = Result.Output};
  for (const std::string &Path : Result.Reads) {
    // The user may have saved the file while the compiler ran.
    const std::optional<Stamp> Now = stampOf(Path);
    if (Now && Now->Changed >= Started)
      return;
    Entry.Reads[Path] = digest(Path);
  }
  if (!Job.Object.empty()) {
    auto Bytes =
        expectedToOptional(readFile(Files.entry(Job.Object), 32U << 20));
    if (!Bytes)
      return;
    Entry.Bytes = std::move(*Bytes);
  }
  Tools.Cache.store(Key, Entry);
}

std::vector<std::string> BuildContext::readsOf(const Compilation &Job,
                                               StringRef DepFileText) const {
  std::vector<std::string> Reads = Job.Hidden;
  for (const std::string &Path : readDepFile(DepFileText))
    Reads.push_back(Tools.Paths.real(Files, Job.Directory, Path));
  sortUnique(Reads);
  return Reads;
}

Expected<ToolResult> BuildContext::runCompiler(const Compilation &Job,
                                               const Preamble *Prefix) const {
  const std::string DepFile = format("{0}/{1}.d", FS.exchangeDir(), DepFiles++);
  Arguments Args = Prefix ? withPreamble(Job.Args, Prefix->Header) : Job.Args;
  if (Job.Object.empty())
    Args.insert(Args.end(), {"-M", "-w", "-MF", DepFile});
  else
    Args.insert(Args.end(), {"-MD", "-MF", DepFile, "-o", Job.Object});
  ToolResult Result = TRY(run(Job.Directory, std::move(Args)));
  if (!Result.Succeeded)
    return Result;
  Result.Reads = readsOf(Job, readFileOrEmpty(DepFile));
  if (Prefix) {
    // The object will serve later runs, which have no such preamble.
    llvm::append_range(Result.Reads, Prefix->Reads);
    sortUnique(Result.Reads);
    std::erase(Result.Reads, Prefix->Header);
    std::erase(Result.Reads, Prefix->Header + ".gch");
  }
  return Result;
}

Expected<ToolResult> BuildContext::compile(const Compilation &Job) const {
  // A precompiled header holds the times of its files, so it cannot be reused.
  const bool Cacheable =
      !StringRef(Job.Object).ends_with("ch") && !Job.WritesModule;
  const std::string Key = keyOf(Job);
  if (Cacheable) {
    if (std::optional<ToolResult> Reused = TRY(reuse(Job, Key)))
      return std::move(*Reused);
    if (std::optional<ToolResult> Found = TRY(askCcache(Job)))
      return std::move(*Found);
  }

  const int64_t Now = fileClock();
  const auto Prefix = Pch ? Pch->find(Job, *this) : nullptr;
  ToolResult Result = TRY(runCompiler(Job, Prefix.get()));
  if (Prefix && !Result.Succeeded &&
      StringRef(Result.Output).contains(Prefix->Header + ".gch")) {
    Pch->discard(*Prefix);
    Result = TRY(runCompiler(Job, nullptr));
  }
  if (Cacheable && Result.Reads.size() > Job.Hidden.size())
    remember(Job, Key, Result, Prefix ? std::min(Prefix->Started, Now) : Now);
  return Result;
}

Error doesNotBuild(StringRef Output) {
  constexpr size_t MostLines = 30;
  llvm::SmallVector<StringRef> Lines;
  Output.trim().split(Lines, '\n');
  const size_t FirstError =
      llvm::find_if(Lines,
                    [](StringRef Line) { return Line.contains("error:"); }) -
      Lines.begin();
  // Show the first error, or else the end.
  const size_t Start = FirstError < Lines.size()
                           ? FirstError - std::min<size_t>(FirstError, 5)
                           : Lines.size() - std::min(Lines.size(), MostLines);
  std::string Excerpt;
  for (const StringRef Line :
       ArrayRef(Lines).drop_front(Start).take_front(MostLines))
    Excerpt += "\n" + Line.take_front(1000).str();
  return llvm::make_error<BuildFailure>(
      "the project does not build; make it compile and link first:" + Excerpt);
}

} // namespace repair
