#include "search/multi/SiblingSearch.h"

#include "change/donors/Reverts.h"
#include "core/Counter.h"
#include "search/Confirm.h"
#include "search/sources/Siblings.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

Counter NumWithSiblings("siblings.tried");
Counter NumPropagated("siblings.propagated");

/// What the copies add to the suspicion; the scorer takes most of it back.
constexpr double PropagationGain = 3;
constexpr size_t FilesToRead = 400, SiblingRebuilds = 4;

/// It shares the origin's weight, and fixes the same mistake.
PatchPart partLike(PatchPart Origin, const SiblingEdit &Sibling) {
  static_cast<Candidate &>(Origin) = Sibling;
  return Origin;
}

/// Such an edit tells of one place, not of a habit.
bool isLocalEdit(const Candidate &Proposed) {
  const Smells &Smell = Proposed.Smell;
  return Smell.Deletes || Smell.DropsExit || Smell.Constant ||
         Smell.TestLiteral ||
         llvm::is_contained(Proposed.Patterns, change::RevertPattern);
}

std::vector<std::string> filesNear(const SearchSpace &Space, StringRef File) {
  std::vector<std::string> Files = Space.request().EditableFiles;
  std::ranges::stable_sort(Files, {}, [&](StringRef Other) {
    return std::pair(Other != File, llvm::sys::path::parent_path(Other) !=
                                        llvm::sys::path::parent_path(File));
  });
  Files.resize(std::min(Files.size(), FilesToRead));
  return Files;
}

/// The siblings of one part that build and break no test. None if one does
/// break a test, as that shows the code itself to be no mistake.
Expected<std::vector<SiblingEdit>> harmlessSiblings(SearchContext &Context,
                                                    const PatchParts &Fix,
                                                    const PatchPart &Origin) {
  std::vector<SiblingEdit> All =
      Context.Space.candidateSources().proposeSiblings(
          Origin, filesNear(Context.Space, Origin.Where.File),
          [](const Location &) { return true; });
  llvm::erase_if(All, [&](const SiblingEdit &Copy) {
    return Copy.Kind == SiblingEdit::Slight ||
           stacked(Fix, partLike(Origin, Copy)).size() <= Fix.size();
  });
  std::vector<PatchParts> Trials;
  Trials.reserve(All.size());
  for (const SiblingEdit &Copy : All)
    Trials.push_back(stacked(Fix, partLike(Origin, Copy)));
  TestGoal Goal = Context.Store.whole();
  Goal.Budget = AmpleBudget;
  Goal.MaxRebuilds = SiblingRebuilds;
  const auto Verdicts = TRY(probeAll(Context, Trials, Goal));
  std::vector<SiblingEdit> Harmless;
  for (auto [Copy, Validation] : llvm::zip(All, Verdicts)) {
    if (Validation.Result == Verdict::Passes)
      Harmless.push_back(Copy);
    else if (Validation.Result != Verdict::DoesNotBuild)
      return std::vector<SiblingEdit>();
  }
  return Harmless;
}

std::string noteOnCopy(const SearchSpace &Space, const Location &Where) {
  const auto Tests = Space.testsAt(Where);
  return format("the same mistake is also fixed at {0}:{1}, {2}", Where.File,
                Where.Line,
                Tests && Tests->empty() ? "which no test reaches"
                                        : "where no test shows it");
}

} // namespace

std::vector<PatchParts> withSiblings(const SearchContext &Context,
                                     const CandidateRecords &Origins) {
  constexpr size_t Most = 1500;
  std::set<Location> Reached;
  std::set<std::string> Names;
  for (const Suspect &Line : Context.Suspects) {
    Reached.insert({Line.Where.File, Line.Where.Line});
    Names.insert(Line.Where.File);
  }
  const std::vector<std::string> Files(Names.begin(), Names.end());
  const auto IsReached = [&](const Location &Where) {
    return Reached.contains({Where.File, Where.Line});
  };
  std::vector<PatchParts> All;
  for (const CandidateRecord *Record : ArrayRef(Origins).take_front(Most)) {
    const PatchPart Origin(*Record);
    PatchParts Family = {Origin};
    for (const SiblingEdit &Sibling :
         Context.Space.candidateSources().proposeSiblings(Origin, Files,
                                                          IsReached))
      Family = stacked(Family, partLike(Origin, Sibling));
    if (Family.size() > 1)
      All.push_back(Family);
    for (const PatchPart &Other : ArrayRef(Family).drop_front())
      All.push_back({Family.front(), Other});
    if (All.size() >= Most)
      break;
  }
  NumWithSiblings += All.size();
  return All;
}

Error propagateBestFix(SearchContext &Context, const CombinedFixes &Found) {
  const auto Ranked =
      TRY(confirmBest(Context.Store, Verdict::Passes, 1, Context.ConfirmUntil));
  if (Ranked.empty() || Ranked.front().best().Base.mayUndo() ||
      Context.Until.expired())
    return Error::success();
  CandidateRecord &Best = Ranked.front().best();
  const PatchParts Fix = Found.partsOf(Best);

  PatchParts Wider = Fix;
  std::vector<std::string> Notes;
  for (const PatchPart &Origin : Fix) {
    if (isLocalEdit(Origin))
      continue;
    for (const SiblingEdit &Copy :
         TRY(harmlessSiblings(Context, Fix, Origin))) {
      const Location &Where = Copy.Where;
      const std::string Remark =
          format("{0}:{1} has the same code, which this fix does not change",
                 Where.File, Where.Line);
      if (Copy.Kind != SiblingEdit::Clone &&
          !llvm::is_contained(Best.Notes, Remark))
        Best.Notes.push_back(Remark);
      if (Copy.Kind == SiblingEdit::Clone &&
          stacked(Wider, partLike(Origin, Copy)).size() > Wider.size()) {
        ++NumPropagated;
        Wider.push_back(partLike(Origin, Copy));
        Notes.push_back(noteOnCopy(Context.Space, Where));
      }
    }
  }
  const std::optional<Patch> Change = patchOf(Wider);
  if (Notes.empty() || !Change)
    return Error::success();

  Candidate Proposed = Best;
  Proposed.Change = *Change;
  Proposed.Message += format(" (and in {0} more place{1})", Notes.size(),
                             Notes.size() == 1 ? "" : "s");
  if (!llvm::is_contained(Proposed.Patterns, SiblingsPattern))
    Proposed.Patterns.push_back(SiblingsPattern.str());
  CandidateRecord &Record =
      Context.Store.add(Proposed, Best.Suspicion * PropagationGain);
  Record.Overfitting.HasUntestedCopies = true;
  Record.Notes = Best.Notes;
  llvm::append_range(Record.Notes, Notes);
  Record.Validation = Best.Validation;
  Record.Validation.Behaviour = 0;
  return Context.Store.confirm({&Record}, Context.ConfirmUntil);
}

} // namespace repair
