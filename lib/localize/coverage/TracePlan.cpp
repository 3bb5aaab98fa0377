#include "localize/coverage/TracePlan.h"
#include "core/Cost.h"
#include "core/Counter.h"
#include "localize/coverage/IdleUnits.h"
#include "localize/coverage/Reach.h"
#include "localize/signals/Words.h"
#include "support/Files.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include <numeric>

namespace repair {
namespace {

Counter NumIdleUnits("coverage.idle-units");

/// Passing tests that get a process each, and processes for all the others.
constexpr size_t MaxLoneTraces = 128, MaxSharedTraces = 128;
/// What they may take in all without a trace, which slows them several times.
constexpr Seconds PassingTime{3};
/// Programs that are linked again only for their passing tests.
constexpr size_t MaxExtraPrograms = 24;
/// Units that are compiled again only for the failing tests in them, and for
/// their checks.
constexpr size_t MaxTestUnits = 6, MaxHelperUnits = 2;
/// A larger build is worth a run of the tests that may show it to be needless.
constexpr unsigned SmallBuild = 3 * cost::CxxCompile;

class TracePlanner {
public:
  TracePlanner(const LocalizeInput &In, const FileTable &Files,
               ArrayRef<FailingRun> Failing)
      : In(In), Proj(In.Space.project()), Tests(In.Tests.tests()), Files(Files),
        Failing(Failing) {}

  Expected<TracePlan> plan(const Deadline &Until) {
    for (const FailingRun &Run : Failing)
      addCodeOf(Run.Id);
    // With no failure to explain, the question is what the tests run at all.
    if (Failing.empty())
      for (TestId Id : evenSample(In.Before.Passing, MaxFailingTraces))
        addCodeOf(Id);
    TRY(dropIdleUnits(Until));
    Plan.Units.assign(Units.begin(), Units.end());
    addPassing();
    if (!AllPrograms)
      Plan.Programs.assign(Programs.begin(), Programs.end());
    return std::move(Plan);
  }

private:
  bool isTestUnit(size_t Index) const {
    auto Name = relativePath(Proj.Root, Proj.Units[Index].File);
    return Name && In.Roles.roleOf(*Name) == FileRole::Test;
  }

  bool readsEditable(size_t Index) const {
    return llvm::any_of(Proj.Units[Index].Reads, [&](const std::string &File) {
      return In.Roles.editable(File);
    });
  }

  /// The test units that hold a failing test: by what its framework says, else
  /// by what it printed or by its name, else all of them.
  std::vector<size_t> holdersOf(TestId Id, ArrayRef<size_t> TestUnits) const {
    std::vector<std::string> Clues = {Tests[Id].Where.File};
    constexpr size_t EndBytes = 256U << 10;
    const StringRef Output = In.Before.Results[Id].Output;
    for (StringRef End : {Output.take_front(EndBytes),
                          Output.substr(EndBytes).take_back(EndBytes)})
      for (LineId Named : mentionsIn(End, Files))
        if (!Files.Editable[Named.File] &&
            !llvm::is_contained(Clues, Files.Names[Named.File]))
          Clues.push_back(Files.Names[Named.File]);
    std::vector<size_t> Best = TestUnits.vec();
    const auto Narrow = [&](auto Holds) {
      std::vector<size_t> Holders;
      llvm::copy_if(TestUnits, std::back_inserter(Holders), Holds);
      if (!Holders.empty() && Holders.size() < Best.size())
        Best = std::move(Holders);
    };
    for (const std::string &Clue : Clues)
      Narrow([&](size_t Index) {
        return llvm::is_contained(Proj.Units[Index].Reads, Clue);
      });
    if (Best.size() > 1)
      Narrow([&](size_t Index) { return spells(Index, Tests[Id].Name); });
    return Best;
  }

  /// Whether the unit's own file has each part of a name like "Suite.Case/0".
  bool spells(size_t Index, StringRef Name) const {
    const auto File = llvm::expectedToOptional(
        In.Sources.get(*relativePath(Proj.Root, Proj.Units[Index].File)));
    llvm::SmallVector<StringRef> Parts;
    llvm::SplitString(Name, Parts, "./:");
    return File && llvm::all_of(Parts, [&](StringRef Part) {
             return llvm::all_of(Part, llvm::isDigit) ||
                    StringRef((*File)->Text).contains(Part);
           });
  }

  void addCodeOf(TestId Id) {
    const std::vector<size_t> Linked = unitsRunBy(Tests[Id], Proj);
    std::vector<size_t> Library, TestUnits, Headerless;
    for (size_t Index : Linked)
      if (readsEditable(Index))
        (isTestUnit(Index) ? TestUnits : Library).push_back(Index);
      else if (isTestUnit(Index))
        Headerless.push_back(Index);
    // Beside the others, these are a framework's `main`, and slow to compile.
    std::vector<size_t> Holders =
        holdersOf(Id, TestUnits.empty() ? Headerless : TestUnits);
    if (TestUnitCount < MaxTestUnits)
      for (size_t Index : Holders)
        TestUnitCount += Units.insert(Index).second;
    // One in C is quick, and looks at the strings that a check is handed.
    for (size_t Index : Linked)
      if (!readsEditable(Index) &&
          StringRef(Proj.Units[Index].File).ends_with(".c") &&
          HelperCount < MaxHelperUnits)
        HelperCount += Units.insert(Index).second;
    if (!Tests[Id].IsCase || Holders.size() == TestUnits.size()) {
      Holders = TestUnits;
      llvm::append_range(Holders, Headerless);
    }
    if (!llvm::set_is_subset(Library, Units) &&
        Followed.insert({Tests[Id].Programs, Holders}).second)
      for (size_t Index : unitsReachedFrom(Holders, Library, Linked, In.Space))
        if (llvm::binary_search(Library, Index))
          Units.insert(Index);
    Programs.insert(Tests[Id].Programs.begin(), Tests[Id].Programs.end());
    AllPrograms |= Tests[Id].Programs.empty();
  }

  /// A patch may lead the tests elsewhere, but it is in a unit that they enter.
  Error dropIdleUnits(const Deadline &Until) {
    unsigned Cost = 0;
    for (size_t Index : Units)
      Cost += cost::ofCompile(Proj.Units[Index].IsCxx);
    if (Cost <= SmallBuild || Failing.empty())
      return Error::success();
    const std::set<size_t> Idle = TRY(idleUnits(In, Failing, Until));
    const auto IsIdle = [&](size_t Index) { return Idle.contains(Index); };
    // Else what goes wrong is outside `main`.
    if (llvm::any_of(Units, [&](size_t Index) {
          return !IsIdle(Index) && readsEditable(Index);
        }))
      NumIdleUnits += std::erase_if(Units, IsIdle);
    return Error::success();
  }

  /// Tests like the failing ones tell most: they run much the same code.
  std::vector<TestId> passingByLikeness() const {
    WordSet FailingWords;
    std::set<std::string> FailingFiles;
    for (const FailingRun &Run : Failing) {
      FailingWords.merge(wordsOf(Run.Name));
      FailingFiles.insert(Tests[Run.Id].Where.File);
    }
    std::vector<double> Likeness(Tests.size());
    for (TestId Id : In.Before.Passing) {
      WordSet Own = wordsOf(Tests[Id].Name);
      Likeness[Id] = FailingFiles.contains(Tests[Id].Where.File) +
                     llvm::set_is_subset(Tests[Id].Programs, Programs) +
                     2.0 * llvm::set_intersection(Own, FailingWords).size() /
                         (Own.size() + 1);
    }
    std::vector<TestId> Order = In.Before.Passing;
    llvm::stable_sort(
        Order, [&](TestId A, TestId B) { return Likeness[A] > Likeness[B]; });
    return Order;
  }

  /// Whether a test runs instrumented code, at a cost in links that is allowed.
  bool admit(const Test &Case, size_t MaxPrograms) {
    if (llvm::set_is_subset(Case.Programs, Programs))
      return true;
    if (!AllPrograms && Programs.size() >= MaxPrograms)
      return false;
    if (llvm::none_of(unitsRunBy(Case, Proj),
                      [&](size_t Index) { return Units.contains(Index); }))
      return false;
    Programs.insert(Case.Programs.begin(), Case.Programs.end());
    return true;
  }

  void addPassing() {
    size_t MaxPrograms = Programs.size() + MaxExtraPrograms;
    std::vector<TestId> Rest;
    Seconds Left = PassingTime;
    for (TestId Id : passingByLikeness()) {
      const Seconds Cost = In.Before.Results[Id].Cpu;
      if ((Cost > Left && !Plan.Passing.empty()) ||
          !admit(Tests[Id], MaxPrograms))
        continue;
      Left -= Cost;
      AllPrograms |= Tests[Id].Programs.empty();
      if (Plan.Passing.size() < MaxLoneTraces)
        Plan.Passing.push_back({Id});
      else
        Rest.push_back(Id);
    }
    llvm::sort(Rest);
    size_t Share = Rest.size() / (MaxSharedTraces - MaxExtraPrograms) + 1;
    for (const std::vector<TestId> &Group : In.Tests.groups(Rest))
      for (size_t I = 0; I < Group.size(); I += Share)
        Plan.Passing.push_back(ArrayRef(Group).slice(I).take_front(Share));
    if (Plan.Passing.size() > MaxLoneTraces + MaxSharedTraces)
      Plan.Passing.resize(MaxLoneTraces + MaxSharedTraces);
  }

  const LocalizeInput &In;
  const Project &Proj;
  ArrayRef<Test> Tests;
  const FileTable &Files;
  ArrayRef<FailingRun> Failing;
  TracePlan Plan;
  std::set<size_t> Units, Programs;
  /// The programs and test units whose reach has been added.
  std::set<std::pair<std::vector<size_t>, std::vector<size_t>>> Followed;
  size_t TestUnitCount = 0, HelperCount = 0;
  bool AllPrograms = false;
};

} // namespace

std::vector<size_t> unitsLinkedInto(std::vector<size_t> Programs,
                                    const Project &Proj) {
  std::vector<size_t> Units;
  for (size_t I = 0; I < Programs.size(); ++I) {
    const Program &Linked = Proj.Programs[Programs[I]];
    llvm::append_range(Units, Linked.Units);
    for (size_t Library : Linked.Libraries)
      if (!llvm::is_contained(Programs, Library))
        Programs.push_back(Library);
  }
  if (Units.empty()) {
    Units.resize(Proj.Units.size());
    std::iota(Units.begin(), Units.end(), 0);
  }
  return Units;
}

std::vector<size_t> unitsRunBy(const Test &Case, const Project &Proj) {
  std::vector<size_t> Units = unitsLinkedInto(Case.Programs, Proj);
  sortUnique(Units);
  return Units;
}

std::vector<TestId> evenSample(ArrayRef<TestId> All, size_t Count) {
  std::vector<TestId> Some;
  Count = std::min(Count, All.size());
  Some.reserve(Count);
  for (size_t I = 0; I < Count; ++I)
    Some.push_back(All[I * All.size() / Count]);
  return Some;
}

Expected<TracePlan> planTraces(const LocalizeInput &In, const FileTable &Files,
                               ArrayRef<FailingRun> Failing,
                               const Deadline &Until) {
  return TracePlanner(In, Files, Failing).plan(Until);
}

} // namespace repair
