#include "driver/Audit.h"

#include "diagnose/Places.h"
#include "driver/CheckCounters.h"
#include "support/Parallel.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Path.h"

namespace repair {

static bool hungAtFirst(const RepairSession &Session, ArrayRef<TestId> Group) {
  return Session.Before.Results[Group.front()].Result > Outcome::Crashed;
}

/// For line 0, any line of the file.
static bool isAmong(ArrayRef<PrintedPlace> Printed, const Location &Place) {
  using llvm::sys::path::filename;
  return llvm::any_of(Printed, [&](const PrintedPlace &Each) {
    return filename(Each.Path) == filename(Place.File) &&
           (Place.Line == 0 || Each.Line == Place.Line);
  });
}

bool Auditor::OriginalRuns::hasReport(const std::string &Key) const {
  return llvm::any_of(
      Runs, [&](const AuditRun &Run) { return Run.Reports.contains(Key); });
}

/// One survivor on its way to a verdict.
class Auditor::Comparison {
public:
  Comparison(const Auditor &Owner, CandidateRecord &Survivor, FileTexts Files,
             const Deadline &Until)
      : Owner(Owner), Survivor(Survivor), Files(std::move(Files)),
        Until(Until) {}

  Error runPatched() {
    Built = TRY(Owner.build(Files, Until));
    for (const std::vector<TestId> &Group : Owner.Plan.Groups)
      Runs.push_back(Built && shouldPass(Group) ? TRY(Built->run(Group, Until))
                                                : AuditRun());
    return Error::success();
  }

  /// No test has failed or drawn a report, which the original might excuse.
  bool isClean() const {
    return llvm::all_of(llvm::seq(Runs.size()), [&](size_t Index) {
      return !shouldPass(Owner.Plan.Groups[Index]) ||
             (Runs[Index].Passed && Runs[Index].Reports.empty());
    });
  }

  bool drawsNewReport(const OriginalRuns &Before) const {
    return Before.Built &&
           llvm::any_of(llvm::seq(Runs.size()), [&](size_t Index) {
             return !newReport(Before, Index).empty();
           });
  }

  Error compare(const OriginalRuns &Before) {
    if (!Built || !Before.Built) {
      Survivor.Notes.emplace_back(
          "it could not be built with sanitizers, so they have not checked it");
      return Error::success();
    }
    std::string Harm = compareWarnings(*Before.Built);
    for (size_t Index = 0; Index < Runs.size() && Harm.empty(); ++Index) {
      if (!shouldPass(Owner.Plan.Groups[Index]))
        continue;
      Harm = newReport(Before, Index);
      if (Harm.empty() && Built->HasCounters && Before.Built->HasCounters)
        Harm = TRY(fewerChecks(Before, Index));
      if (Harm.empty() && TRY(dependsOnFill(Before, Index)))
        Harm = format("'{0}' depends on an uninitialised value", nameOf(Index));
    }
    Survivor.Validation.Harm = std::move(Harm);
    return Error::success();
  }

private:
  bool wasFailing(ArrayRef<TestId> Group) const {
    return !Owner.Session.Before.Results[Group.front()].passed();
  }
  bool shouldPass(ArrayRef<TestId> Group) const {
    return !wasFailing(Group) ||
           llvm::is_contained(Survivor.Validation.Fixed, Group.front());
  }
  const Test &testOf(size_t Index) const {
    return Owner.Session.Tests->tests()[Owner.Plan.Groups[Index].front()];
  }
  StringRef nameOf(size_t Index) const { return testOf(Index).Name; }

  std::string compareWarnings(const AuditBuild &Before) {
    std::vector<std::string> Added;
    std::ranges::set_difference(Built->Warnings, Before.Warnings,
                                std::back_inserter(Added));
    for (const StringRef Warning : Added)
      if (Warning.ends_with("[-Wuninitialized]"))
        return "the compiler warns: " + Warning.str();
    // A warning that is only reworded is not new.
    Survivor.Overfitting.Warns =
        Built->Warnings.size() > Before.Warnings.size();
    if (Survivor.Overfitting.Warns)
      Survivor.Notes.push_back("it adds a warning: " + Added.front());
    return "";
  }

  std::string newReport(const OriginalRuns &Before, size_t Index) const {
    for (const auto &[Key, Words] : Runs[Index].Reports) {
      // A test that fails may never come to a leak of its own. One that only a
      // sanitizer would stop does.
      const AuditRun &Then = Before.Runs[Index];
      if (Key == LeakReport && !Then.Passed &&
          (Then.Reports.empty() || Then.Reports.contains("SEGV")))
        continue;
      // The change may have mended a fault of the base, which must stay mended.
      const bool WasThere = Owner.AtBase && Owner.AtBase->hasReport(Key) &&
                            wasFailing(Owner.Plan.Groups[Index]) &&
                            !Survivor.Base.mayUndo();
      if (!Before.hasReport(Key) && !WasThere)
        return Words;
    }
    return "";
  }

  Expected<std::string> fewerChecks(const OriginalRuns &Before,
                                    size_t Index) const {
    const ArrayRef<TestId> Group = Owner.Plan.Groups[Index];
    const AuditRun &Now = Runs[Index];
    std::vector<uint64_t> Then = Before.Runs[Index].Counts;
    if (!testOf(Index).IsCase && Now.Counts[ExitCounter] > 0 &&
        (wasFailing(Group) || Then[ExitCounter] == 0))
      return format("the code under test exits in the middle of '{0}'",
                    nameOf(Index));
    if (!Now.Passed)
      return "";
    // The fault may have made a loop too long or endless, and an `if` may only
    // report the failure. So where a test says where it failed, other calls
    // only have to go on running at all, and other `if`s not even that.
    const StringRef Said =
        wasFailing(Group)
            ? StringRef(Owner.Session.Before.Results[Group.front()].Output)
                  .take_back(64 << 10)
            : "";
    const std::vector<PrintedPlace> Named = placesIn(Said);
    const bool SaysWhere =
        llvm::any_of(Owner.Plan.Tests, [&](const auto &Source) {
          return isAmong(Named, {Source.first});
        });
    const auto IsLost = [&](const CountedCheck &Check, uint64_t Count) {
      if (SaysWhere && !isAmong(Named, Check))
        return Check.IsCall && Count == 0;
      return Count == 0 || !hungAtFirst(Owner.Session, Group);
    };
    const auto FirstLost = [&]() -> const Location * {
      for (const auto &[Number, Check] : llvm::enumerate(Owner.Plan.Checks))
        if (const uint64_t Count = Now.Counts[Number + 1];
            Count < Then[Number + 1] && IsLost(Check, Count))
          return &Check;
      return nullptr;
    };
    // A test may loop by chance or by the clock.
    if (FirstLost() && !hungAtFirst(Owner.Session, Group))
      for (const auto [Count, Again] :
           llvm::zip(Then, TRY(Before.Built->run(Group, Until)).Counts))
        if (Count != Again)
          Count = std::min<uint64_t>({Count, Again, 1});
    const Location *Lost = FirstLost();
    return Lost ? format("the check at {0}:{1} runs less often", Lost->File,
                         Lost->Line)
                : "";
  }

  /// Whether the test's result changes with what memory holds at first. The
  /// second build is made if the first hints at that, or if it costs little.
  Expected<bool> dependsOnFill(const OriginalRuns &Before, size_t Index) {
    const ArrayRef<TestId> Group = Owner.Plan.Groups[Index];
    const bool Passed = Runs[Index].Passed;
    const bool IsCheap =
        Owner.Plan.IsCheap && wasFailing(Group) &&
        (hungAtFirst(Owner.Session, Group) ||
         repeatsInAMoment(Owner.Session.Before.Results[Group.front()].Wall, 1));
    if (Passed ? !IsCheap : !wasFailing(Group) && !Before.Runs[Index].Passed)
      return false;
    // A failure may be the sanitizers' doing, so only then are they needed.
    std::optional<AuditBuild> &Zeroed = Passed ? ZeroedPlain : ZeroedSanitized;
    if (!Zeroed)
      Zeroed = TRY(AuditBuild::make(Owner.Session, Owner.Plan, Files,
                                    Fill::Zero, Until,
                                    /*Sanitize=*/!Passed));
    return Zeroed && TRY(Zeroed->run(Group, Until)).Passed != Passed;
  }

  const Auditor &Owner;
  CandidateRecord &Survivor;
  const FileTexts Files;
  const Deadline &Until;
  std::optional<AuditBuild> Built, ZeroedPlain, ZeroedSanitized;
  std::vector<AuditRun> Runs;
};

Expected<FileTexts> Auditor::unpatched(FileTexts Files) const {
  for (auto &[File, Text] : Files)
    Text = TRY(Session.Sources->get(File))->Text;
  return Files;
}

Expected<std::optional<AuditBuild>>
Auditor::build(const FileTexts &Files, const Deadline &Until) const {
  if (const auto Found = BuiltAhead.find(Files);
      Found != BuiltAhead.end() && Found->second)
    return Found->second;
  return AuditBuild::make(Session, Plan, Files, Fill::Pattern, Until);
}

Error Auditor::buildAhead(const CandidateRecords &Likely,
                          const Deadline &Until) {
  BuiltAhead.clear();
  for (const CandidateRecord *Record : Likely) {
    const FileTexts Files = TRY(applyPatch(Record->Change, *Session.Sources));
    BuiltAhead.try_emplace(Files);
    if (FileTexts Before = TRY(unpatched(Files)); !Originals.contains(Before))
      BuiltAhead.try_emplace(std::move(Before));
  }
  return parallelFor(BuiltAhead.size(), Session.Opts.Jobs,
                     [&](size_t Index, unsigned) -> Error {
                       auto &[Files, Built] =
                           *std::next(BuiltAhead.begin(), Index);
                       Built = TRY(build(Files, Until));
                       return Error::success();
                     });
}

Error Auditor::run(OriginalRuns &Original, const Deadline &Until) const {
  constexpr Seconds OfAHang{1};
  if (Original.Built && Original.Runs.empty())
    for (const std::vector<TestId> &Group : Plan.Groups)
      Original.Runs.push_back(TRY(Original.Built->run(
          Group, hungAtFirst(Session, Group) ? Until.within(OfAHang) : Until)));
  return Error::success();
}

Error Auditor::audit(const CandidateRecords &Survivors, const Deadline &Until) {
  std::vector<Comparison> Comparisons;
  std::vector<OriginalRuns *> Befores;
  std::vector<decltype(Originals)::value_type *> Due;
  for (CandidateRecord *Survivor : Survivors) {
    FileTexts Files = TRY(applyPatch(Survivor->Change, *Session.Sources));
    Comparisons.emplace_back(*this, *Survivor, Files, Until);
    const auto [Known, IsNew] =
        Originals.try_emplace(TRY(unpatched(std::move(Files))));
    if (IsNew)
      Due.push_back(&*Known);
    Befores.push_back(&Known->second);
  }

  TRY(parallelFor(Due.size() + Comparisons.size(), Session.Opts.Jobs,
                  [&](size_t Index, unsigned) -> Error {
                    if (Index >= Due.size())
                      return Comparisons[Index - Due.size()].runPatched();
                    auto &[Files, Original] = *Due[Index];
                    Original.Built = TRY(build(Files, Until));
                    // Its counts are needed in any case.
                    return Plan.Tests.empty() ? Error::success()
                                              : run(Original, Until);
                  }));
  for (const auto [Patched, Before] : llvm::zip(Comparisons, Befores)) {
    if (Patched.isClean())
      continue;
    TRY(run(*Before, Until));
    if (!Base.empty() && !AtBase && Patched.drawsNewReport(*Before)) {
      AtBase = {TRY(build(Base, Until))};
      TRY(run(*AtBase, Until));
    }
  }
  if (Until.expired()) {
    Originals.clear();
    AtBase.reset();
    return Error::success();
  }
  return parallelFor(Comparisons.size(), Session.Opts.Jobs,
                     [&](size_t Index, unsigned) {
                       return Comparisons[Index].compare(*Befores[Index]);
                     });
}

} // namespace repair
