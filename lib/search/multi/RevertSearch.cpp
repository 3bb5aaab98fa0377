#include "search/multi/RevertSearch.h"

#include "core/Counter.h"
#include "search/Seeds.h"
#include "search/multi/Minimize.h"
#include "search/sources/Reverts.h"
#include "llvm/Support/xxhash.h"

namespace repair {

static Counter NumWideReverts("reverts.wide");

static bool isRevert(const Candidate &Proposed) {
  return Proposed.Patterns == std::vector{RevertPattern.str()};
}

RevertSearch::RevertSearch(SearchContext &Context, ArrayRef<PatchPart> Seeds)
    : Context(Context) {
  llvm::copy_if(Seeds, std::back_inserter(Small), isRevert);
  if (Small.empty())
    return;
  const SuspicionByLine Suspicion(Context);
  const auto PartFor = [&](const Candidate &Revert) {
    return Context.Space.mayEdit(Revert) ? Suspicion.partFor(Revert)
                                         : std::nullopt;
  };
  const RecentChange Change =
      readRecentChange(Context.Space.request(), Context.Until);
  for (const HunkReverts &Hunk : Change.Hunks)
    if (std::optional<PatchPart> Whole = PartFor(Hunk.Whole)) {
      Hunks.push_back({std::move(*Whole)});
      for (const Candidate &Line : Hunk.ByLine)
        if (std::optional<PatchPart> Part = PartFor(Line))
          Hunks.back().ByLine.push_back(std::move(*Part));
    }
  HasOtherChanges = Change.HasNewFiles || Hunks.size() < Change.Hunks.size();
}

/// New tests may need some of the change to build, so less is tried too: the
/// hunks that failing tests run, and the best few files one by one.
std::vector<PatchParts> RevertSearch::wideReverts() const {
  constexpr size_t Files = 3;
  PatchParts All, Reached;
  std::map<StringRef, PatchParts> ByFile;
  for (const ChangedHunk &Hunk : Hunks) {
    All.push_back(Hunk.Whole);
    ByFile[Hunk.Whole.Where.File].push_back(Hunk.Whole);
    if (Hunk.Whole.Suspicion > UnseenSuspicion)
      Reached.push_back(Hunk.Whole);
  }
  std::vector<PatchParts> Trials;
  llvm::append_range(Trials, llvm::make_second_range(ByFile));
  std::ranges::stable_sort(
      Trials, std::greater<>(), [](const PatchParts &Edits) {
        return std::ranges::max(Edits, {}, &PatchPart::Suspicion).Suspicion;
      });
  Trials.resize(std::min(Trials.size(), Files));
  Trials.push_back(std::move(Reached));
  Trials.push_back(std::move(All));
  std::ranges::stable_sort(Trials, {}, &PatchParts::size);
  return Trials;
}

Error RevertSearch::shrinkWholeRevert(CombinedFixes &Found) {
  if (Hunks.size() < 2)
    return Error::success();
  TestGoal Goal = Context.Store.whole();
  Goal.Budget = AmpleBudget;
  const std::vector<PatchParts> Trials = wideReverts();
  NumWideReverts += Trials.size();
  const auto Verdicts = TRY(probeAll(Context, Trials, Goal));
  const auto Passing =
      std::ranges::find(Verdicts, Verdict::Passes, &Verdict::Result);
  if (Passing == Verdicts.end())
    return Error::success();

  Combination Revert{Trials[Passing - Verdicts.begin()], *Passing};
  llvm::sort(Revert.Validation.Fixed);
  TRY(minimize(Context, Revert, Goal));
  PatchParts ByLine;
  for (const ChangedHunk &Hunk : Hunks)
    if (llvm::is_contained(Revert.Edits, Hunk.Whole))
      llvm::append_range(ByLine, Hunk.ByLine);
  const SourceFiles &Sources = Context.Space.sources();
  if (const std::optional<Patch> Finer = patchOf(ByLine);
      Finer && TRY(applyPatch(*Finer, Sources)) ==
                   TRY(applyPatch(*patchOf(Revert.Edits), Sources)))
    Revert.Edits = std::move(ByLine);
  return Found.offer({Revert}).takeError();
}

void RevertSearch::labelSurvivors() {
  if (Hunks.empty())
    return;
  auto TextsOf = [&](const Patch &Change) {
    return cantFail(applyPatch(Change, Context.Space.sources()));
  };
  CandidateRecords Survivors = Context.Store.with(Verdict::Passes);
  llvm::append_range(Survivors, Context.Store.with(Verdict::Partial));
  std::map<FileTexts, CandidateRecords> Alike;
  for (const PatchPart &Part : Small)
    if (const CandidateRecord *Record = Context.Store.find(Part.Change);
        Record && Record->Validation.survives())
      Alike.try_emplace(TextsOf(Part.Change));
  for (CandidateRecord *Record : Survivors)
    if (isRevert(*Record))
      Alike.try_emplace(TextsOf(Record->Change));
  if (Alike.empty())
    return;
  for (CandidateRecord *Record : Survivors)
    if (const auto Found = Alike.find(TextsOf(Record->Change));
        Found != Alike.end())
      Found->second.push_back(Record);

  PatchParts Everything;
  for (const ChangedHunk &Hunk : Hunks)
    Everything.push_back(Hunk.Whole);
  const FileTexts Earlier = TextsOf(*patchOf(Everything));
  const std::string &Since = Context.Opts.Since;
  for (const auto &[Texts, Same] : Alike) {
    // They give one text, so they are one fix, not alternatives.
    uint64_t Behaviour = 0;
    for (const CandidateRecord *Record : Same)
      Behaviour = std::max(Behaviour, Record->Validation.Behaviour);
    for (CandidateRecord *Record : Same) {
      Record->Validation.Behaviour =
          Behaviour ? Behaviour : llvm::xxh3_64bits(Texts.begin()->second);
      Record->Notes.push_back(format(
          "this reverts {0} of the {1}",
          Texts == Earlier && !HasOtherChanges ? "all" : "part",
          Since.empty() ? "uncommitted change to the code under test"
                        : "change to the code under test since " + Since));
    }
  }
}

} // namespace repair
