#include "search/multi/Spread.h"

#include "search/Confirm.h"
#include "search/Reverts.h"
#include "search/Siblings.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

/// Shorter code is the same by chance.
constexpr size_t DistinctTokens = 6;
/// The likeness from which a place counts as a copy.
constexpr double RenamedCopy = 0.7, VerbatimCopy = 0.5;
/// How much likelier the fix is with its siblings than without.
constexpr double SpreadGain = 3;
constexpr size_t FilesToRead = 400, SiblingRebuilds = 4;

bool isCopy(const Sibling &Other) {
  return Other.Likeness >= (Other.Verbatim ? VerbatimCopy : RenamedCopy);
}

/// Such an edit tells of one place, not of a habit.
bool isLocalEdit(const Candidate &What) {
  const Smells &Smell = What.Smell;
  return Smell.Deletes || Smell.DropsExit || Smell.Constant ||
         Smell.TestLiteral || llvm::is_contained(What.Patterns, RevertPattern);
}

std::vector<std::string> filesNear(const SearchSpace &Space, StringRef File) {
  std::vector<std::string> Files = Space.editableFiles();
  std::ranges::stable_sort(Files, {}, [&](StringRef Each) {
    return std::pair(Each != File, llvm::sys::path::parent_path(Each) !=
                                       llvm::sys::path::parent_path(File));
  });
  Files.resize(std::min(Files.size(), FilesToRead));
  return Files;
}

/// The siblings of one part that build and break no test. None if one does
/// break a test, as that shows the code itself to be no mistake.
Expected<std::vector<Sibling>> harmlessSiblings(SearchContext &Context,
                                                CodeIndex &Index,
                                                const Parts &Fix,
                                                const Part &Origin) {
  std::vector<Sibling> All = siblingsOf(
      Origin, Index, filesNear(Context.Space, Origin.What.Where.File),
      [](const Location &) { return true; });
  llvm::erase_if(All, [&](const Sibling &Each) {
    return Each.Tokens < DistinctTokens || !(Each.Verbatim || isCopy(Each)) ||
           !Context.Space.mayEdit(Each.Same.What) ||
           stacked(Fix, Each.Same).size() <= Fix.size();
  });
  std::vector<Parts> Trials;
  Trials.reserve(All.size());
  for (const Sibling &Each : All)
    Trials.push_back(stacked(Fix, Each.Same));
  Goal Aim = Context.Book.whole();
  Aim.Budget = AmpleBudget;
  Aim.MaxRebuilds = SiblingRebuilds;
  const auto Verdicts = TRY(probeAll(Context, Trials, Aim));
  std::vector<Sibling> Harmless;
  for (auto [Each, Out] : llvm::zip(All, Verdicts)) {
    if (Out.Result == Verdict::Passes)
      Harmless.push_back(Each);
    else if (Out.Result != Verdict::DoesNotBuild)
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

Error spreadBestFix(SearchContext &Context, const Findings &Found,
                    CodeIndex &Index) {
  const auto Ranked =
      TRY(confirmBest(Context.Book, Verdict::Passes, 1, Context.ConfirmUntil));
  if (Ranked.empty() || Context.Until.expired())
    return Error::success();
  Attempt &Best = Ranked.front().best();
  const Parts Fix = Found.partsOf(Best);

  Parts Wider = Fix;
  std::vector<std::string> Notes;
  for (const Part &Origin : Fix) {
    if (isLocalEdit(Origin.What))
      continue;
    for (const Sibling &Each :
         TRY(harmlessSiblings(Context, Index, Fix, Origin))) {
      const Location &Where = Each.Same.What.Where;
      const std::string Remark =
          format("the same code stands at {0}:{1}, and is left as it is",
                 Where.File, Where.Line);
      if (!isCopy(Each) && !llvm::is_contained(Best.Notes, Remark))
        Best.Notes.push_back(Remark);
      if (isCopy(Each) && stacked(Wider, Each.Same).size() > Wider.size()) {
        Wider.push_back(Each.Same);
        Notes.push_back(noteOnCopy(Context.Space, Where));
      }
    }
  }
  const std::optional<Patch> Change = patchOf(Wider);
  if (Notes.empty() || !Change)
    return Error::success();

  Candidate What = Best.What;
  What.Change = *Change;
  What.Message += format(" (and in {0} more place{1})", Notes.size(),
                         Notes.size() == 1 ? "" : "s");
  if (!llvm::is_contained(What.Patterns, SiblingsPattern))
    What.Patterns.push_back(SiblingsPattern.str());
  Attempt &Entered = Context.Book.enter(What, Best.Suspicion * SpreadGain);
  Entered.Notes = Best.Notes;
  llvm::append_range(Entered.Notes, Notes);
  Entered.Out = Best.Out;
  Entered.Out.Behaviour = 0;
  return Context.Book.confirm({&Entered}, Context.ConfirmUntil);
}

} // namespace repair
