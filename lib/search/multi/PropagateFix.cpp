#include "search/multi/PropagateFix.h"

#include "core/Counter.h"
#include "search/Confirm.h"
#include "search/Reverts.h"
#include "search/Siblings.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

Counter NumPropagated("siblings.propagated");

/// Shorter code is the same by chance.
constexpr size_t DistinctTokens = 6;
/// The likeness from which a place counts as a copy.
constexpr double RenamedCopy = 0.7, VerbatimCopy = 0.5;
/// How much likelier the fix is with its siblings than without.
constexpr double PropagationGain = 3;
constexpr size_t FilesToRead = 400, SiblingRebuilds = 4;

bool isCopy(const Sibling &Other) {
  return Other.Likeness >= (Other.Verbatim ? VerbatimCopy : RenamedCopy);
}

/// Such an edit tells of one place, not of a habit.
bool isLocalEdit(const Candidate &Proposed) {
  const Smells &Smell = Proposed.Smell;
  return Smell.Deletes || Smell.DropsExit || Smell.Constant ||
         Smell.TestLiteral ||
         llvm::is_contained(Proposed.Patterns, RevertPattern);
}

std::vector<std::string> filesNear(const SearchSpace &Space, StringRef File) {
  std::vector<std::string> Files = Space.editableFiles();
  std::ranges::stable_sort(Files, {}, [&](StringRef Other) {
    return std::pair(Other != File, llvm::sys::path::parent_path(Other) !=
                                        llvm::sys::path::parent_path(File));
  });
  Files.resize(std::min(Files.size(), FilesToRead));
  return Files;
}

/// The siblings of one part that build and break no test. None if one does
/// break a test, as that shows the code itself to be no mistake.
Expected<std::vector<Sibling>> harmlessSiblings(SearchContext &Context,
                                                CodeIndex &Index,
                                                const PatchParts &Fix,
                                                const PatchPart &Origin) {
  std::vector<Sibling> All =
      siblingsOf(Origin, Index, filesNear(Context.Space, Origin.Where.File),
                 [](const Location &) { return true; });
  llvm::erase_if(All, [&](const Sibling &Copy) {
    return Copy.Tokens < DistinctTokens || !(Copy.Verbatim || isCopy(Copy)) ||
           !Context.Space.mayEdit(Copy.Same) ||
           stacked(Fix, Copy.Same).size() <= Fix.size();
  });
  std::vector<PatchParts> Trials;
  Trials.reserve(All.size());
  for (const Sibling &Copy : All)
    Trials.push_back(stacked(Fix, Copy.Same));
  TestGoal Goal = Context.Store.whole();
  Goal.Budget = AmpleBudget;
  Goal.MaxRebuilds = SiblingRebuilds;
  const auto Verdicts = TRY(probeAll(Context, Trials, Goal));
  std::vector<Sibling> Harmless;
  for (auto [Copy, Validation] : llvm::zip(All, Verdicts)) {
    if (Validation.Result == Verdict::Passes)
      Harmless.push_back(Copy);
    else if (Validation.Result != Verdict::DoesNotBuild)
      return std::vector<Sibling>();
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

Error propagateBestFix(SearchContext &Context, const CombinedFixes &Found,
                       CodeIndex &Index) {
  const auto Ranked =
      TRY(confirmBest(Context.Store, Verdict::Passes, 1, Context.ConfirmUntil));
  if (Ranked.empty() || Context.Until.expired())
    return Error::success();
  CandidateRecord &Best = Ranked.front().best();
  const PatchParts Fix = Found.partsOf(Best);

  PatchParts Wider = Fix;
  std::vector<std::string> Notes;
  for (const PatchPart &Origin : Fix) {
    if (isLocalEdit(Origin))
      continue;
    for (const Sibling &Copy :
         TRY(harmlessSiblings(Context, Index, Fix, Origin))) {
      const Location &Where = Copy.Same.Where;
      const std::string Remark =
          format("the same code stands at {0}:{1}, and is left as it is",
                 Where.File, Where.Line);
      if (!isCopy(Copy) && !llvm::is_contained(Best.Notes, Remark))
        Best.Notes.push_back(Remark);
      if (isCopy(Copy) && stacked(Wider, Copy.Same).size() > Wider.size()) {
        ++NumPropagated;
        Wider.push_back(Copy.Same);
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
  Record.Notes = Best.Notes;
  llvm::append_range(Record.Notes, Notes);
  Record.Validation = Best.Validation;
  Record.Validation.Behaviour = 0;
  return Context.Store.confirm({&Record}, Context.ConfirmUntil);
}

} // namespace repair
