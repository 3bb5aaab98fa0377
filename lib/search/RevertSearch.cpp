#include "search/RevertSearch.h"

#include "core/Counter.h"
#include "search/Reverts.h"
#include "search/multi/Minimize.h"
#include "vcs/Git.h"
#include "llvm/Support/xxhash.h"

namespace repair {

static Counter NumWideReverts("reverts.wide");

/// A change can break a test from a line that no coverage shows.
static constexpr double UnseenSuspicion = 1e-4;
static constexpr size_t MostSmallReverts = 500;
/// Hunks this many lines apart may be one move or one pair of braces.
static constexpr unsigned NeighbourLines = 40;

void RevertSearch::read() {
  const Options &Opts = Context.Opts;
  const Git Repository(Context.Space.sources().root(), Opts.Env);
  const std::string Revision = Opts.Since.empty() ? "HEAD" : Opts.Since;
  const auto Changes =
      llvm::expectedToOptional(Repository.changesSince(Revision));
  if (!Changes || Changes->empty())
    return;

  const auto Suspects = Context.Space.suspects(Context.Store.whole().Failing);
  double Total = 0;
  for (const Suspect &Suspected : Suspects)
    Total += Suspected.Score;
  for (const Suspect &Suspected : Suspects)
    Suspicion[{Suspected.Where.File, Suspected.Where.Line}] =
        Suspected.Score / Total;
  for (const std::string &File : Context.Space.editableFiles()) {
    if (!Changes->contains(File) || Context.Until.expired())
      continue;
    // A new file has nothing to go back to.
    if (auto Old = llvm::expectedToOptional(Repository.fileAt(Revision, File)))
      addFile(File, *Old);
    else
      HasOtherChanges = true;
  }
  std::ranges::stable_sort(Small, std::greater<>(), &PatchPart::Weight);
  Small.erase(Small.begin() + std::min(Small.size(), MostSmallReverts),
              Small.end());
}

std::optional<PatchPart>
RevertSearch::partFor(const Candidate &Proposed) const {
  // What is put back stands between lines, and next to braces.
  const unsigned Margin = Proposed.Change.front().Length ? 0 : 2;
  const std::string &File = Proposed.Where.File;
  const Lines &Index = cantFail(Context.Space.sources().get(File))->Index;
  const unsigned First = Index.lineOf(Proposed.Change.front().Offset);
  const unsigned Last = std::max(
      First, Index.lineOf(std::max(Proposed.Change.back().end(), 1U) - 1));
  double Most = Context.Opts.At.empty() ? UnseenSuspicion : 0;
  for (auto It = Suspicion.lower_bound({File, First - std::min(First, Margin)});
       It != Suspicion.end() && It->first <= Location{File, Last + Margin};
       ++It)
    Most = std::max(Most, It->second);
  if (Most == 0 || !Context.Space.mayEdit(Proposed))
    return std::nullopt;
  return PatchPart(Proposed, Most);
}

void RevertSearch::addFile(const std::string &File, StringRef Old) {
  const auto Now = llvm::expectedToOptional(Context.Space.sources().get(File));
  if (!Now)
    return;
  auto Add = [&](const Candidate &Proposed, PatchParts &Into) {
    if (std::optional<PatchPart> Part = partFor(Proposed))
      Into.push_back(std::move(*Part));
  };
  const std::vector<HunkReverts> All = revertsOf(File, **Now, Old);
  for (auto [Index, Hunk] : llvm::enumerate(All)) {
    PatchParts ByLine;
    for (const Candidate &Proposed : Hunk.ByLine)
      Add(Proposed, ByLine);
    for (const Candidate &Proposed : Hunk.Others)
      Add(Proposed, Small);
    // Where one word is all that changed, that says it best.
    if (Hunk.ByLine.size() > 1 || Hunk.Others.size() != 1) {
      llvm::append_range(Small, ByLine);
      Add(Hunk.Whole, Small);
    }
    if (std::optional<PatchPart> Whole = partFor(Hunk.Whole))
      Hunks.push_back({std::move(*Whole), std::move(ByLine)});
    else
      HasOtherChanges = true;
    if (Index == 0 || Hunk.Whole.Where.Line >
                          All[Index - 1].Whole.Where.Line + NeighbourLines)
      continue;
    Candidate Both = All[Index - 1].Whole;
    Both.Change.push_back(Hunk.Whole.Change.front());
    Both.Message = format("revert the changes here and at line {0}",
                          Hunk.Whole.Where.Line);
    Both.Prior = std::min(Both.Prior, Hunk.Whole.Prior) / 4;
    Add(Both, Small);
  }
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
  auto IsRevert = [](const CandidateRecord *Record) {
    return Record->Patterns == std::vector{RevertPattern.str()};
  };
  std::map<FileTexts, CandidateRecords> Alike;
  for (const PatchPart &Part : Small)
    if (const CandidateRecord *Record = Context.Store.find(Part.Change);
        Record && Record->Validation.survives())
      Alike.try_emplace(TextsOf(Part.Change));
  for (CandidateRecord *Record : Survivors)
    if (IsRevert(Record))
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
