#include "localize/coverage/IdleUnits.h"

#include "runtime/Images.h"
#include "runtime/breakpoints/Table.h"
#include "runtime/redirect/Linkage.h"
#include "sandbox/Spawner.h"
#include "support/Files.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <unordered_map>

namespace repair {
namespace {

using breakpoints::Breakpoint;

/// Names are kept as hashes.
struct FunctionSymbol {
  uint64_t Name, Address;
  /// For a local symbol, its name with that of its source.
  std::optional<uint64_t> LocalName;
};

std::vector<FunctionSymbol> functionsIn(const std::string &Path) {
  using namespace llvm::object;
  const auto Object = expectedToOptional(ObjectFile::createObjectFile(Path));
  const auto *Elf =
      Object ? llvm::dyn_cast<ELFObjectFileBase>(Object->getBinary()) : nullptr;
  std::vector<FunctionSymbol> Found;
  if (!Elf)
    return Found;
  uint64_t Source = 0;
  for (const ELFSymbolRef &Symbol : Elf->symbols()) {
    const uint64_t Name =
        llvm::xxh3_64bits(expectedToOptional(Symbol.getName()).value_or(""));
    if (Symbol.getELFType() == llvm::ELF::STT_FILE)
      Source = Name;
    if (Symbol.getELFType() != llvm::ELF::STT_FUNC || Symbol.getSize() == 0)
      continue;
    Found.push_back({Name, expectedToOptional(Symbol.getValue()).value_or(0)});
    if (Symbol.getBinding() == llvm::ELF::STB_LOCAL)
      Found.back().LocalName = llvm::stable_hash_combine(Source, Name);
  }
  return Found;
}

/// By address, the units that each function of a program may be from. An inline
/// function that several units have is left out: whoever calls it has a copy.
std::map<uint64_t, std::vector<size_t>> ownersIn(const Program &Linked,
                                                 const Workspace &Space) {
  std::unordered_map<uint64_t, std::vector<size_t>> Locals, Globals;
  for (const size_t Index : Linked.Units)
    for (const FunctionSymbol &Defined : functionsIn(
             Space.baseline()->locate(Space.project().Units[Index].Object)))
      (Defined.LocalName ? Locals[*Defined.LocalName] : Globals[Defined.Name])
          .push_back(Index);
  std::map<uint64_t, std::vector<size_t>> Owners;
  // The linker makes hidden symbols local.
  for (const auto &[Name, Address, LocalName] :
       functionsIn(Space.baseline()->locate(Linked.Path)))
    if (const auto Local = Locals.find(LocalName.value_or(0));
        Local != Locals.end())
      llvm::append_range(Owners[Address], Local->second);
    else if (const auto Global = Globals.find(Name);
             Global != Globals.end() && Global->second.size() == 1)
      Owners[Address].push_back(Global->second.front());
  return Owners;
}

class BreakpointRun {
public:
  explicit BreakpointRun(const LocalizeInput &In) : In(In) {}

  void add(const Program &Linked) {
    const std::string Path = In.Space.baseline()->locate(Linked.Path);
    breakpoints::Module &Added = Header.Modules[Header.ModuleCount++];
    llvm::copy(
        llvm::sys::path::filename(Path).take_front(sizeof Added.Name - 1),
        Added.Name);
    Added.Begin = Points.size();
    if (!llvm::sys::fs::file_size(Path, Added.Size))
      for (auto &[Address, Units] : ownersIn(Linked, In.Space)) {
        Points.push_back({Address, false});
        Owners.push_back(std::move(Units));
      }
    Added.End = Points.size();
    Libraries.push_back(Linked.IsLibrary);
  }

  /// False if a test has minded the breakpoints.
  Expected<bool> run(ArrayRef<FailingRun> Runs, const Deadline &Until) {
    Header.ThroughExit = llvm::any_of(Runs, [&](const FailingRun &Run) {
      return In.Before.Results[Run.Id].Result == Outcome::Crashed;
    });
    const auto Box = TRY(In.Space.sandbox(In.Space.baseline()));
    const std::string Path = joinPath(Box->exchangeDir(), "breakpoints");
    const llvm::MutableArrayRef<char> HeaderBytes(
        reinterpret_cast<char *>(&Header), sizeof Header),
        PointBytes(reinterpret_cast<char *>(Points.data()),
                   Points.size() * sizeof(Breakpoint));
    TRY(writeFile(Path + ".so", breakpointsImage()));
    TRY(writeFile(Path, std::string(HeaderBytes.begin(), HeaderBytes.end())
                            .append(PointBytes.begin(), PointBytes.end())));
    for (const FailingRun &Run : Runs)
      if (!endsAsAtFirst(
              Run, TRY(In.Tests.run(*Box, Run.Id, Until, [&](Command &Cmd) {
                if (Run.Group)
                  Cmd = Run.Group->within(std::move(Cmd));
                Cmd.Env[breakpoints::TableVariable] = Path;
                addToList(Cmd.Env, "LD_PRELOAD", Path + ".so");
                addToList(Cmd.Env, "ASAN_OPTIONS", redirect::AnyLinkOrder);
              }))))
        return false;
    const std::string Written = TRY(readFile(Path));
    if (Written.size() != HeaderBytes.size() + PointBytes.size())
      return false;
    breakpoints::Table After;
    Written.copy(reinterpret_cast<char *>(&After), sizeof After);
    Written.copy(PointBytes.data(), PointBytes.size(), sizeof After);
    for (auto [Ours, Theirs] : llvm::zip(Header.Modules, After.Modules))
      Ours.Armed = Theirs.Armed;
    return true;
  }

  std::set<size_t> idle() const {
    std::set<size_t> Idle, MayRun;
    for (const auto [Listed, IsLibrary] : llvm::zip(Header.Modules, Libraries))
      // A library that is loaded late, or never, says nothing either way.
      if (Listed.Armed || !IsLibrary)
        for (size_t Index = Listed.Begin; Index < Listed.End; ++Index)
          (Listed.Armed && !Points[Index].Hit ? Idle : MayRun)
              .insert(Owners[Index].begin(), Owners[Index].end());
    std::erase_if(Idle, [&](size_t Unit) { return MayRun.contains(Unit); });
    return Idle;
  }

private:
  /// A process that blocks or handles the signal dies early. A script may then
  /// fail all the same, but says something else.
  bool endsAsAtFirst(const FailingRun &Run, const TestResult &Now) const {
    const TestResult &Then = In.Before.Results[Run.Id];
    return Now.Result == Then.Result &&
           (Run.IsCase || Run.Group ||
            llvm::count(Now.Output, '\n') == llvm::count(Then.Output, '\n'));
  }

  const LocalizeInput &In;
  breakpoints::Table Header{};
  /// For each module, whether it is one.
  llvm::SmallVector<bool> Libraries;
  std::vector<Breakpoint> Points;
  /// For each of those, the units that it speaks for.
  std::vector<std::vector<size_t>> Owners;
};

} // namespace

Expected<std::set<size_t>> idleUnits(const LocalizeInput &In,
                                     ArrayRef<FailingRun> Runs,
                                     const Deadline &Until) {
  const std::vector<Program> &All = In.Space.project().Programs;
  llvm::SetVector<size_t> Programs;
  for (const FailingRun &Failed : Runs) {
    const std::vector<size_t> &Own = In.Tests.tests()[Failed.Id].Programs;
    if (Own.empty() || In.Before.Results[Failed.Id].Result > Outcome::Crashed)
      return std::set<size_t>();
    Programs.insert(Own.begin(), Own.end());
  }
  for (size_t Next = 0; Next < Programs.size(); ++Next)
    for (const size_t Library : All[Programs[Next]].Libraries)
      Programs.insert(Library);
  if (Programs.size() > breakpoints::MaxModules)
    return std::set<size_t>();
  BreakpointRun Run(In);
  for (const size_t Index : Programs)
    Run.add(All[Index]);
  return TRY(Run.run(Runs, Until)) ? Run.idle() : std::set<size_t>();
}

} // namespace repair
