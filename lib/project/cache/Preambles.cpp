#include "project/cache/Preambles.h"

#include "project/backends/Replay.h"
#include "project/database/Listing.h"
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
  for (size_t At = Args.size(); At-- > 1;)
    if (!Args[At].starts_with("-") && Args[At - 1] != "-include" &&
        languageOf(Args[At]) == Language::Cxx)
      return At;
  return std::nullopt;
}

Expected<std::string> preprocess(const std::string &Directory, Arguments Args,
                                 const Site &At) {
  const std::string Output = At.In.exchangeDir() + "/listing";
  Args.insert(Args.end(), {"-E", "-dD", "-dI", "-o", Output});
  const ToolResult Ran = TRY(At.run(Directory, std::move(Args)));
  return Ran.Succeeded ? readFile(Output) : fail("{0}", Ran.Said);
}

} // namespace

Arguments withPreamble(Arguments Args, const std::string &Header) {
  Args.insert(Args.begin() + 1, {"-include", Header});
  return Args;
}

std::set<std::string> Preambles::edited(ArrayRef<std::string> Paths,
                                        const Site &At) const {
  std::set<std::string> Found;
  for (const std::string &Path : Paths)
    if (isWithin(At.Tools.Trees, Path) && differs(Path, Baseline, At))
      Found.insert(Path);
  return Found;
}

std::shared_ptr<const Preamble> Preambles::find(const Compilation &What,
                                                const Site &At) {
  const std::optional<size_t> Source = indexOfSource(What.Args);
  if (!Source)
    return nullptr;
  std::set<std::string> Edited = edited(What.Known, At);
  Edited.erase(
      At.Tools.Known.real(At.Files, What.Directory, What.Args[*Source]));
  Arguments Key = What.Args;
  Key.push_back(What.Directory);

  std::unique_lock Guard(Lock);
  Slot &Own = Slots[{std::move(Key), Edited}];
  std::shared_ptr<const Preamble> Found = Own.Made;
  const bool IsDue = ++Own.Compiles == PrecompileAtUse;
  Guard.unlock();
  if (IsDue && Bytes < MostPrecompiledBytes) {
    Found =
        expectedToOptional(make(What, *Source, Edited, At)).value_or(nullptr);
    const std::lock_guard Again(Lock);
    Own.Made = Found;
  }
  // GCC does not check that a precompiled header's files are as they were.
  return Found && edited(Found->Reads, At).empty() ? Found : nullptr;
}

void Preambles::discard(const Preamble &Refused) {
  const std::lock_guard Guard(Lock);
  for (Slot &Each : llvm::make_second_range(Slots))
    if (Each.Made.get() == &Refused)
      Each.Made = nullptr;
}

Expected<std::shared_ptr<const Preamble>>
Preambles::make(const Compilation &What, size_t Source,
                const std::set<std::string> &Edited, const Site &For) {
  Toolbox &Tools = For.Tools;
  const std::unique_ptr<View> In = TRY(Views.open(Baseline));
  const Site At(Tools, *In, For.Until);
  const std::string Listing = TRY(preprocess(What.Directory, What.Args, At));
  const std::string Code = listedCode(Listing);
  if (Code.size() < LeastPrecompiledCode)
    return nullptr;
  const std::string Text = leadingIncludes(Listing, [&](StringRef Name) {
    const std::string Real = Tools.Known.real(Baseline, What.Directory, Name);
    return ListedFile{Name.starts_with("/") ? Name.str() : Real,
                      Edited.contains(Real)};
  });

  // The unit includes it all again, which only include guards make harmless.
  Preamble Made{format("{0}/preamble-{1}.h", Tools.Folder, Count++),
                fileClock()};
  TRY(writeFile(Made.Header, Text));
  if (Code != listedCode(TRY(preprocess(
                  What.Directory, withPreamble(What.Args, Made.Header), At))))
    return nullptr;

  Compilation Header{What.Directory, What.Args,
                     In->exchangeDir() + "/preamble.gch"};
  Header.Args[Source] = Made.Header;
  Header.Args.insert(Header.Args.begin() + Source, {"-x", "c++-header"});
  Made.Reads = TRY(At.compile(Header)).Reads;
  const std::string Compiled = Made.Header + ".gch";
  if (Made.Reads.empty() ||
      rename(Header.Object.c_str(), Compiled.c_str()) != 0)
    return nullptr;
  Bytes += stampOf(Compiled).value_or(Stamp{}).Size;
  return std::make_shared<const Preamble>(std::move(Made));
}

} // namespace repair
