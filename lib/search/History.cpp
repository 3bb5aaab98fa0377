#include "search/History.h"

#include "search/Reverts.h"
#include "search/multi/Minimize.h"
#include "vcs/Git.h"
#include "llvm/Support/xxhash.h"

namespace repair {

/// A change can break a test from a line that no coverage shows.
static constexpr double UnseenSuspicion = 1e-4;
static constexpr size_t MostSmallReverts = 500;
/// Hunks this many lines apart may be one move or one pair of braces.
static constexpr unsigned NeighbourLines = 40;

void History::read() {
  const Options &Opts = Context.Opts;
  const Git Repository(Context.Space.sources().root(), Opts.Env);
  const std::string Revision = Opts.Since.empty() ? "HEAD" : Opts.Since;
  const auto Changes =
      llvm::expectedToOptional(Repository.changesSince(Revision));
  if (!Changes || Changes->empty())
    return;

  const auto Suspects = Context.Space.suspects(Context.Book.whole().Failing);
  double Total = 0;
  for (const Suspect &Each : Suspects)
    Total += Each.Score;
  for (const Suspect &Each : Suspects)
    Suspicion[{Each.Where.File, Each.Where.Line}] = Each.Score / Total;
  for (const std::string &File : Context.Space.editableFiles()) {
    if (!Changes->contains(File) || Context.Until.expired())
      continue;
    // A new file has nothing to go back to.
    if (auto Old = llvm::expectedToOptional(Repository.fileAt(Revision, File)))
      addFile(File, *Old);
    else
      HasOtherChanges = true;
  }
  std::ranges::stable_sort(Small, std::greater<>(), &Part::Weight);
  Small.erase(Small.begin() + std::min(Small.size(), MostSmallReverts),
              Small.end());
}

std::optional<Part> History::partFor(const Candidate &What) const {
  // What is put back stands between lines, and next to braces.
  const unsigned Margin = What.Change.front().Length ? 0 : 2;
  const std::string &File = What.Where.File;
  const Lines &Index = cantFail(Context.Space.sources().get(File))->Index;
  const unsigned First = Index.lineOf(What.Change.front().Offset);
  const unsigned Last =
      std::max(First, Index.lineOf(std::max(What.Change.back().end(), 1U) - 1));
  double Most = Context.Opts.At.empty() ? UnseenSuspicion : 0;
  for (auto It = Suspicion.lower_bound({File, First - std::min(First, Margin)});
       It != Suspicion.end() && It->first <= Location{File, Last + Margin};
       ++It)
    Most = std::max(Most, It->second);
  if (Most == 0 || !Context.Space.mayEdit(What))
    return std::nullopt;
  return Part(What, Most);
}

void History::addFile(const std::string &File, StringRef Old) {
  const auto Now = llvm::expectedToOptional(Context.Space.sources().get(File));
  if (!Now)
    return;
  auto Add = [&](const Candidate &What, Parts &Into) {
    if (std::optional<Part> Made = partFor(What))
      Into.push_back(std::move(*Made));
  };
  const std::vector<HunkReverts> All = revertsOf(File, **Now, Old);
  for (auto [Index, Each] : llvm::enumerate(All)) {
    Parts ByLine;
    for (const Candidate &What : Each.ByLine)
      Add(What, ByLine);
    for (const Candidate &What : Each.Others)
      Add(What, Small);
    // Where one word is all that changed, that says it best.
    if (Each.ByLine.size() > 1 || Each.Others.size() != 1) {
      llvm::append_range(Small, ByLine);
      Add(Each.Whole, Small);
    }
    if (std::optional<Part> Whole = partFor(Each.Whole))
      Hunks.push_back({std::move(*Whole), std::move(ByLine)});
    else
      HasOtherChanges = true;
    if (Index == 0 || Each.Whole.Where.Line >
                          All[Index - 1].Whole.Where.Line + NeighbourLines)
      continue;
    Candidate Both = All[Index - 1].Whole;
    Both.Change.push_back(Each.Whole.Change.front());
    Both.Message = format("revert the changes here and at line {0}",
                          Each.Whole.Where.Line);
    Both.Prior = std::min(Both.Prior, Each.Whole.Prior) / 4;
    Add(Both, Small);
  }
}

/// New tests may need some of the change to build, so less is tried too: the
/// hunks that failing tests run, and the best few files one by one.
std::vector<Parts> History::wideReverts() const {
  constexpr size_t Files = 3;
  Parts All, Reached;
  std::map<StringRef, Parts> ByFile;
  for (const ChangedHunk &Each : Hunks) {
    All.push_back(Each.Whole);
    ByFile[Each.Whole.What.Where.File].push_back(Each.Whole);
    if (Each.Whole.Suspicion > UnseenSuspicion)
      Reached.push_back(Each.Whole);
  }
  std::vector<Parts> Trials;
  llvm::append_range(Trials, llvm::make_second_range(ByFile));
  std::ranges::stable_sort(Trials, std::greater<>(), [](const Parts &Edits) {
    return std::ranges::max(Edits, {}, &Part::Suspicion).Suspicion;
  });
  Trials.resize(std::min(Trials.size(), Files));
  Trials.push_back(std::move(Reached));
  Trials.push_back(std::move(All));
  std::ranges::stable_sort(Trials, {}, &Parts::size);
  return Trials;
}

Error History::shrinkWholeRevert(Findings &Found) {
  if (Hunks.size() < 2)
    return Error::success();
  Goal Aim = Context.Book.whole();
  Aim.Budget = AmpleBudget;
  const std::vector<Parts> Trials = wideReverts();
  const auto Verdicts = TRY(probeAll(Context, Trials, Aim));
  const auto Passing =
      std::ranges::find(Verdicts, Verdict::Passes, &Verdict::Result);
  if (Passing == Verdicts.end())
    return Error::success();

  Combination Revert{Trials[Passing - Verdicts.begin()], *Passing};
  llvm::sort(Revert.Out.Mends);
  TRY(minimize(Context, Revert, Aim));
  Parts ByLine;
  for (const ChangedHunk &Each : Hunks)
    if (llvm::is_contained(Revert.Edits, Each.Whole))
      llvm::append_range(ByLine, Each.ByLine);
  const SourceFiles &Sources = Context.Space.sources();
  if (const std::optional<Patch> Finer = patchOf(ByLine);
      Finer && TRY(applyPatch(*Finer, Sources)) ==
                   TRY(applyPatch(*patchOf(Revert.Edits), Sources)))
    Revert.Edits = std::move(ByLine);
  return Found.offer({Revert}).takeError();
}

void History::labelSurvivors() {
  if (Hunks.empty())
    return;
  auto TextsOf = [&](const Patch &Change) {
    return cantFail(applyPatch(Change, Context.Space.sources()));
  };
  Attempts Survivors = Context.Book.with(Verdict::Passes);
  llvm::append_range(Survivors, Context.Book.with(Verdict::Partial));
  auto IsRevert = [](const Attempt *Each) {
    return Each->What.Patterns == std::vector{RevertPattern.str()};
  };
  std::map<FileTexts, Attempts> Alike;
  for (const Part &Each : Small)
    if (const Attempt *Tried = Context.Book.find(Each.What.Change);
        Tried && Tried->Out.survives())
      Alike.try_emplace(TextsOf(Each.What.Change));
  for (Attempt *Each : Survivors)
    if (IsRevert(Each))
      Alike.try_emplace(TextsOf(Each->What.Change));
  if (Alike.empty())
    return;
  for (Attempt *Each : Survivors)
    if (const auto Found = Alike.find(TextsOf(Each->What.Change));
        Found != Alike.end())
      Found->second.push_back(Each);

  Parts Everything;
  for (const ChangedHunk &Each : Hunks)
    Everything.push_back(Each.Whole);
  const FileTexts Earlier = TextsOf(*patchOf(Everything));
  const std::string &Since = Context.Opts.Since;
  for (const auto &[Texts, Same] : Alike) {
    // They give one text, so they are one fix and no rivals.
    uint64_t Behaviour = 0;
    for (const Attempt *Each : Same)
      Behaviour = std::max(Behaviour, Each->Out.Behaviour);
    for (Attempt *Each : Same) {
      Each->Out.Behaviour =
          Behaviour ? Behaviour : llvm::xxh3_64bits(Texts.begin()->second);
      Each->Notes.push_back(format(
          "this reverts {0} of the {1}",
          Texts == Earlier && !HasOtherChanges ? "all" : "part",
          Since.empty() ? "uncommitted change to the code under test"
                        : "change to the code under test since " + Since));
    }
  }
}

} // namespace repair
