#include "testing/run/Schedule.h"

#include "support/Files.h"
#include "testing/Naming.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"
#include <ranges>

namespace repair::suite {

void noteChanges(TestEntries &Entries, const Project &Proj,
                 const std::set<std::string> &Changed) {
  using enum ChangeDistance;
  std::vector<ChangeDistance> OfUnit, OfProgram;
  for (const Unit &Unit : Proj.Units) {
    const std::string File = relativePath(Proj.Root, Unit.File).value_or("");
    const auto IsChanged = [&](const std::string &Name) {
      return Changed.contains(Name);
    };
    if (IsChanged(File))
      OfUnit.push_back(inTestFolder(File) ||
                               isTestName(llvm::sys::path::filename(File))
                           ? TestChanged
                           : Reached);
    else
      OfUnit.push_back(llvm::any_of(Unit.Reads, IsChanged) ? Reached : Apart);
  }
  // A library comes before the programs that link it.
  for (const Program &Linked : Proj.Programs) {
    ChangeDistance Nearest = Apart;
    for (const size_t Index : Linked.Units)
      Nearest = std::min(Nearest, OfUnit[Index]);
    for (const size_t Index : Linked.Libraries)
      Nearest = std::min(Nearest, OfProgram[Index]);
    OfProgram.push_back(Nearest);
  }
  for (TestEntry &Entry : Entries) {
    Entry.Distance =
        Entry.Programs.empty() && !Changed.empty() ? Reached : Apart;
    for (const size_t Index : Entry.Programs)
      Entry.Distance = std::min(Entry.Distance, OfProgram[Index]);
  }
}

static bool isWaiting(const TestCase &Case) {
  return Case.isDeferred() && !Case.LeftOut;
}

/// Less for an entry that is likelier to show a failure.
static auto promiseOf(const TestEntry &Entry) {
  bool Failed = false, AllPass = true;
  for (const TestCase &Case : Entry.Cases)
    if (isWaiting(Case)) {
      Failed |= Case.Urgent || Case.Last.Result == Outcome::Failed;
      AllPass &= Case.Last.confirmsPass();
    }
  return std::tuple(!Failed, AllPass, Entry.Distance);
}

static Seconds knownTime(const TestEntry &Entry, ArrayRef<unsigned> Cases) {
  Seconds Sum{0};
  for (const unsigned Index : Cases)
    Sum += Entry.Cases[Index].Last.Wall.value_or(Seconds(0));
  return Sum;
}

std::vector<Batch> urgentBatches(const TestEntries &Entries) {
  std::vector<Batch> Batches;
  for (const auto &[Index, Entry] : llvm::enumerate(Entries))
    if (CaseIndices Cases = Entry.casesWhere([](const TestCase &Case) {
          return isWaiting(Case) && Case.Urgent;
        });
        !Cases.empty() && !Entry.Unbuilt)
      Batches.push_back({Index, std::move(Cases)});
  std::ranges::stable_sort(Batches, {}, [&](const Batch &Batch) {
    // Quick tests keep their order, which the noise in their times would not.
    return std::max(knownTime(Entries[Batch.EntryIndex], Batch.Cases),
                    Seconds(0.5));
  });
  return Batches;
}

static CaseIndices casesWithin(const TestEntry &Entry, Seconds Patience) {
  const auto IsDue = [&](const TestCase &Case) {
    return isWaiting(Case) && Case.TriedWith < Patience &&
           Case.Last.Wall.value_or(Seconds(0)) <= Patience;
  };
  CaseIndices Due = Entry.casesWhere(IsDue);
  if (Entry.Unbuilt || Due.empty())
    return {};
  if (!Entry.Framework || Entry.OneProcessPerCase)
    return Due;
  if (knownTime(Entry, Due) > PatiencesPerProcess * Patience &&
      std::get<0>(promiseOf(Entry)) && !Entry.fails())
    return {};
  return Entry.casesWhere([&](const TestCase &Case) {
    return IsDue(Case) || (Case.InSuite && Case.Ran && !Case.hangs());
  });
}

/// Tests that are listed together test like things. `Failing` is sorted. Small
/// distances do not count, so that a short list keeps its order.
static size_t distanceFrom(ArrayRef<size_t> Failing, size_t Index) {
  constexpr size_t Near = 16;
  const auto *Next = llvm::lower_bound(Failing, Index);
  return std::min(Next == Failing.begin() ? SIZE_MAX : Index - Next[-1],
                  Next == Failing.end() ? SIZE_MAX : *Next - Index) /
         Near;
}

std::vector<Batch> batchesWithin(const TestEntries &Entries, Seconds Patience) {
  std::set<size_t> FailingPrograms;
  std::vector<size_t> Failing;
  for (const auto &[Index, Entry] : llvm::enumerate(Entries))
    if (Entry.fails()) {
      Failing.push_back(Index);
      FailingPrograms.insert(Entry.Programs.begin(), Entry.Programs.end());
    }
  const auto KeyOf = [&](size_t Place, ArrayRef<unsigned> Cases) {
    const TestEntry &Entry = Entries[Place];
    const bool IsAkin = llvm::any_of(Entry.Programs, [&](size_t Index) {
      return FailingPrograms.contains(Index);
    });
    auto [Unsuspected, AllPass, Distance] = promiseOf(Entry);
    Seconds TriedWith = Forever;
    for (const unsigned Index : Cases)
      if (isWaiting(Entry.Cases[Index]))
        TriedWith = std::min(TriedWith, Entry.Cases[Index].TriedWith);
    return std::tuple(!Entry.fails(), !IsAkin, Unsuspected, TriedWith,
                      AllPass && Failing.empty(), Distance,
                      distanceFrom(Failing, Place));
  };
  std::multimap<decltype(KeyOf({}, {})), Batch> Ordered;
  for (const auto &[Index, Entry] : llvm::enumerate(Entries))
    if (const CaseIndices Cases = casesWithin(Entry, Patience); !Cases.empty())
      Ordered.emplace(KeyOf(Index, Cases), Batch{Index, Cases});
  const auto Batches = std::views::values(Ordered);
  return {Batches.begin(), Batches.end()};
}

Seconds expectedTime(const TestEntries &Entries, ArrayRef<Batch> Batches,
                     Seconds Unknown) {
  Seconds Sum{0};
  for (const Batch &Batch : Batches) {
    const TestEntry &Entry = Entries[Batch.EntryIndex];
    const bool IsKnown = llvm::all_of(Batch.Cases, [&](unsigned Index) {
      const TestCase &Case = Entry.Cases[Index];
      return Case.Ran || (Case.Last.Wall && Case.TriedWith == Seconds(0));
    });
    Sum +=
        std::max(knownTime(Entry, Batch.Cases), IsKnown ? Seconds(0) : Unknown);
  }
  return Sum;
}

std::vector<size_t> programsToBuild(const TestEntries &Entries,
                                    const Project &Proj,
                                    ArrayRef<size_t> Unbuilt, size_t Count) {
  std::map<size_t, size_t> PlaceOf;
  for (const auto &[Place, Index] : llvm::enumerate(Unbuilt))
    PlaceOf[Index] = Place;
  std::vector<const TestEntry *> Waiting;
  bool SomeAreUnknown = false;
  for (const TestEntry &Entry : Entries)
    if (Entry.Unbuilt && !Entry.casesWhere(isWaiting).empty()) {
      SomeAreUnknown |= Entry.Cmd.Args.empty();
      if (!Entry.Awaits.empty())
        Waiting.push_back(&Entry);
    }
  std::ranges::stable_sort(Waiting, {}, [&](const TestEntry *Entry) {
    size_t Costliest = 0;
    for (const size_t Index : Entry->Awaits)
      Costliest = std::max(Costliest, PlaceOf.at(Index));
    return std::tuple(promiseOf(*Entry), Entry->Awaits.size(), Costliest);
  });
  llvm::SetVector<size_t> Chosen;
  for (const TestEntry *Entry : Waiting)
    if (Chosen.size() < Count)
      Chosen.insert(Entry->Awaits.begin(), Entry->Awaits.end());
  // CTest does not tell the command of a test whose program is missing.
  for (const size_t Index : Unbuilt)
    if (SomeAreUnknown && Chosen.size() < Count &&
        mayBeTestName(llvm::sys::path::filename(Proj.Programs[Index].Path)))
      Chosen.insert(Index);
  return Chosen.empty() ? Unbuilt.vec() : Chosen.getArrayRef().vec();
}

} // namespace repair::suite
