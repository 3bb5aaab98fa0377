#include "project/Site.h"

#include "project/backends/Rule.h"
#include "project/cache/Preambles.h"
#include "support/ErrorKind.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <sys/statvfs.h>
#include <unistd.h>

namespace repair {

static bool diskIsFull(const std::string &Folder, StringRef Said) {
  // A diagnostic quotes source lines, which may hold these words too.
  for (const StringRef Line : llvm::split(Said, '\n'))
    if (!Line.starts_with(" ") && (Line.contains(": No space left on device") ||
                                   Line.contains(": Disk quota exceeded")))
      return true;
  struct statvfs Disk{};
  return statvfs(Folder.c_str(), &Disk) == 0 && Disk.f_blocks > 0 &&
         Disk.f_bavail * Disk.f_frsize < (64U << 10);
}

Command Site::command(const std::string &Directory, Arguments Args) const {
  Command What{
      .Args = std::move(Args), .Directory = Directory, .Env = Tools.Env};
  What.Env["LC_ALL"] = "C";
  What.Limit.OutputBytes = 512U << 20;
  What.Limit.MemoryBytes =
      uint64_t(sysconf(_SC_PHYS_PAGES)) * getpagesize() / 4 * 3;
  return What;
}

Expected<ToolResult> Site::run(const Command &What) const {
  const std::lock_guard Core(Tools.Cores);
  if (Until.expired())
    return ToolResult{.Succeeded = false};
  ProcessResult Ran = TRY(In.run(What, Until));
  ToolResult Result{Ran.succeeded(), std::move(Ran.Out) + Ran.Err};
  if (Result.Succeeded || Ran.End == Ending::Cancelled)
    return Result;
  if (diskIsFull(Tools.Folder, Result.Said))
    return fail("cannot build in '{0}': No space left on device; free some, or "
                "name another disk with --work-dir",
                Tools.Folder);
  if (Ran.End == Ending::OutOfMemory)
    Result.Said += format("'{0}' ran out of memory\n", What.Args[0]);
  else if (Result.Said.empty())
    Result.Said = format("'{0}' failed with status {1}\n",
                         llvm::join(What.Args, " "), Ran.Code);
  return Result;
}

Error Site::makeFoldersFor(ArrayRef<std::string> Paths) const {
  Arguments Args = {"mkdir", "-p"};
  for (const std::string &Path : Paths)
    if (const StringRef Folder = llvm::sys::path::parent_path(Path);
        !Files.stamp(Folder))
      Args.push_back(Folder.str());
  return Args.size() == 2 ? Error::success() : run("/", Args).takeError();
}

/// The project's files are told by their bytes, and the system's by their time.
std::string Site::digest(const std::string &Path) const {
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
    Digest = digestOf(expectedToOptional(readFile(Actual)).value_or(""));
  return Digest;
}

std::string Site::keyOf(const Compilation &What) const {
  Arguments Parts = What.Args;
  Parts.insert(Parts.end(),
               {What.Directory, What.Object,
                digest(findCompiler(What.Args[0], What.Directory, Tools.Env))});
  for (const char *Name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH",
        "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"})
    Parts.push_back(Tools.Env.contains(Name) ? Tools.Env.at(Name) : "");
  // So that the variants of one unit do not displace one another.
  for (const std::string &Path : What.Known)
    if (isWithin(Tools.Trees, Path))
      Parts.push_back(digest(Path));
  // A list of functions or a profile is read, but is in no dependency file.
  for (const StringRef Arg : What.Args)
    if (const StringRef Value = Arg.split('=').second;
        Value.starts_with("/") &&
        stampOf(Value.str()).value_or(Stamp{}).isFile())
      Parts.push_back(digest(Value.str()));
  return digestOf(llvm::join(Parts, StringRef("\0", 1)));
}

Expected<std::optional<ToolResult>> Site::reuse(const Compilation &What,
                                                const std::string &Key) const {
  std::optional<CachedObject> Entry = Tools.Cache.find(Key);
  if (!Entry)
    return std::nullopt;
  ToolResult Result{.Said = std::move(Entry->Diagnostics)};
  for (auto &[Path, Digest] : Entry->Reads) {
    if (digest(Path) != Digest)
      return std::nullopt;
    Result.Reads.push_back(std::move(Path));
  }
  if (What.Object.empty())
    return Result;
  Command Put = command(
      "/", {"/bin/sh", "-c", R"(rm -f "$0" && exec cat >"$0")", What.Object});
  Put.Input = std::move(Entry->Bytes);
  if (!TRY(run(Put)).Succeeded)
    return std::nullopt;
  return Result;
}

void Site::remember(const Compilation &What, const std::string &Key,
                    const ToolResult &Made, int64_t Started) const {
  CachedObject Entry{.Diagnostics = Made.Said};
  for (const std::string &Path : Made.Reads) {
    // The user may have saved the file while the compiler ran.
    const std::optional<Stamp> Now = stampOf(Path);
    if (Now && Now->Changed >= Started)
      return;
    Entry.Reads.emplace_back(Path, digest(Path));
  }
  if (!What.Object.empty()) {
    auto Bytes =
        expectedToOptional(readFile(Files.entry(What.Object), 32U << 20));
    if (!Bytes)
      return;
    Entry.Bytes = std::move(*Bytes);
  }
  Tools.Cache.store(Key, Entry);
}

Expected<ToolResult> Site::runCompiler(const Compilation &What,
                                       const Preamble *Using) const {
  const std::string DepFile = format("{0}/{1}.d", In.exchangeDir(), DepFiles++);
  Arguments Args = Using ? withPreamble(What.Args, Using->Header) : What.Args;
  if (What.Object.empty())
    Args.insert(Args.end(), {"-M", "-w", "-MF", DepFile});
  else
    Args.insert(Args.end(), {"-MD", "-MF", DepFile, "-o", What.Object});
  ToolResult Made = TRY(run(What.Directory, std::move(Args)));
  if (!Made.Succeeded)
    return Made;
  std::set<std::string> Reads(What.Hidden.begin(), What.Hidden.end());
  for (const std::string &Path :
       readDepFile(expectedToOptional(readFile(DepFile)).value_or("")))
    Reads.insert(Tools.Known.real(Files, What.Directory, Path));
  if (Using) {
    // The object will serve later runs, which have no such preamble.
    Reads.insert(Using->Reads.begin(), Using->Reads.end());
    Reads.erase(Using->Header);
    Reads.erase(Using->Header + ".gch");
  }
  Made.Reads.assign(Reads.begin(), Reads.end());
  return Made;
}

Expected<ToolResult> Site::compile(const Compilation &What) const {
  // A precompiled header holds the times of its files, so it cannot be reused.
  const bool Cacheable = !StringRef(What.Object).ends_with("ch");
  const std::string Key = keyOf(What);
  if (Cacheable)
    if (std::optional<ToolResult> Reused = TRY(reuse(What, Key)))
      return std::move(*Reused);

  const int64_t Now = fileClock();
  const auto Using = Ahead ? Ahead->find(What, *this) : nullptr;
  ToolResult Made = TRY(runCompiler(What, Using.get()));
  if (Using && !Made.Succeeded &&
      StringRef(Made.Said).contains(Using->Header + ".gch")) {
    Ahead->discard(*Using);
    Made = TRY(runCompiler(What, nullptr));
  }
  if (Cacheable && Made.Reads.size() > What.Hidden.size())
    remember(What, Key, Made, Using ? std::min(Using->Started, Now) : Now);
  return Made;
}

Error doesNotBuild(StringRef Said) {
  constexpr size_t MostLines = 30;
  llvm::SmallVector<StringRef> Lines;
  Said.trim().split(Lines, '\n');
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
