#include "search/multi/Findings.h"

#include "search/Reverts.h"
#include "search/multi/Minimize.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// How many rival combinations are entered. They bear on how sure we are.
constexpr size_t OfferedRivals = 5;
/// Puts a combination below any single edit.
constexpr double BelowSingleEdits = 1e-12;
/// The promise of the best combination, against that of its weakest part. Edits
/// that only work together fit the tests by chance far more often.
constexpr double IndependentShare = 0.5, EntangledShare = 0.05;

/// The first few, and how many more there are.
std::string firstFew(ArrayRef<std::string> Items, StringRef Separator) {
  constexpr size_t Shown = 3;
  if (Items.size() <= Shown + 1)
    return llvm::join(Items, Separator);
  return format("{0}{1}and {2} more",
                llvm::join(Items.take_front(Shown), Separator), Separator,
                Items.size() - Shown);
}

std::string messageForAll(ArrayRef<Part> Edits, bool Independent) {
  std::vector<std::string> Messages;
  for (const Part &Each : Edits)
    Messages.push_back(Each.What.Message);
  if (llvm::all_of(Edits, [](const Part &Each) {
        return llvm::is_contained(Each.What.Patterns, RevertPattern);
      }))
    return format("revert {0} parts of the recent change", Edits.size());
  if (llvm::all_of(Edits, [&](const Part &Each) {
        return Each.Mistake == Edits.front().Mistake;
      }))
    return format("{0} (in {1} places)", Messages.front(), Edits.size());
  return format("{0} {1}: {2}", Edits.size(),
                Independent ? "independent fixes" : "edits",
                firstFew(Messages, "; "));
}

Candidate candidateForAll(ArrayRef<Part> Edits, bool Independent) {
  Candidate Joined{.Change = *patchOf(Edits),
                   .Where = Edits.front().What.Where,
                   .Message = messageForAll(Edits, Independent),
                   .Prior = 1};
  for (const Part &Each : Edits) {
    for (const std::string &Name : Each.What.Patterns)
      if (!llvm::is_contained(Joined.Patterns, Name))
        Joined.Patterns.push_back(Name);
    for (bool Smells::*Trait : {&Smells::Deletes, &Smells::DropsExit,
                                &Smells::Constant, &Smells::TestLiteral})
      Joined.Smell.*Trait |= Each.What.Smell.*Trait;
  }
  return Joined;
}

} // namespace

Error Findings::judgeAlone(ArrayRef<Combination> Made) {
  constexpr size_t Rebuilds = 4;
  Combinations Lone;
  for (const Combination &Each : Made)
    for (const Part &One : Each.Edits)
      if (Each.Edits.size() > 1 && Alone.try_emplace(One.What.Change).second)
        Lone.push_back({{One}});
  if (Made.front().Out.Rebuilt && Lone.size() > Rebuilds)
    Lone.resize(Rebuilds);
  // With one failing test, no part of a minimal combination mends it.
  if (Made.front().Out.Mends.size() > 1)
    for (const Combination &Each : TRY(assess(Context, std::move(Lone), 1)))
      Alone[Each.Edits.front().What.Change] = Each.Out;
  return Error::success();
}

const Verdict &Findings::aloneOf(const Part &One) const {
  return Alone.at(One.What.Change);
}

std::string Findings::noteOn(const Part &One) const {
  std::string Said = format("{0}:{1}: {2}", One.What.Where.File,
                            One.What.Where.Line, One.What.Message);
  if (!aloneOf(One).survives())
    return Said;
  std::vector<std::string> Names;
  for (TestId Id : aloneOf(One).Mends)
    Names.push_back(Context.Space.nameOf(Id));
  return format("{0}; on its own this mends {1}", Said, firstFew(Names, ", "));
}

Attempt &Findings::enter(const Combination &Made, bool Minimal) {
  Parts Edits = Made.Edits;
  const bool Several = Edits.size() > 1;
  const bool Independent = Several && llvm::all_of(Edits, [&](const Part &One) {
                             return aloneOf(One).survives();
                           });
  const bool IsNew = !Context.Book.find(*patchOf(Edits));
  Attempt &Entered =
      Several ? Context.Book.enter(candidateForAll(Edits, Independent),
                                   jointWeight(Edits) * BelowSingleEdits)
              : Context.Book.enter(Edits.front().What, Edits.front().Suspicion);
  if (!Entered.Confirmed && Entered.Out.Result != Verdict::Passes) {
    const uint64_t Behaviour = Entered.Out.Behaviour;
    Entered.Out = Made.Out;
    Entered.Out.Behaviour = Behaviour;
  }
  if (Several && IsNew) {
    std::ranges::stable_sort(Edits, {},
                             [](const Part &Each) { return Each.What.Where; });
    for (const Part &One : Edits)
      Entered.Notes.push_back(noteOn(One));
    if (!Minimal)
      Entered.Notes.emplace_back(
          "time ran out before each of these edits was shown to be needed");
  }
  if (IsNew || !Several)
    All.push_back({&Entered, Made, Independent});
  return Entered;
}

Expected<std::optional<Combination>> Findings::offer(Combinations Ranked) {
  const std::vector<TestId> Mends = Ranked.front().Out.Mends;
  const bool IsComplete = Ranked.front().Out.Result == Verdict::Passes;
  llvm::erase_if(Ranked, [&](const Combination &Each) {
    return !Each.Out.survives() || Each.Out.Mends != Mends;
  });
  const bool HasRivals = IsComplete && !Ranked.front().Out.Rebuilt;
  Ranked.resize(std::min(Ranked.size(), HasRivals ? OfferedRivals : 1));

  const bool Minimal = TRY(minimize(
      Context, Ranked,
      {Mends, Context.Book.whole().Passing, false, false, AmpleBudget}));
  std::ranges::stable_sort(
      Ranked, std::greater<>(),
      [](const Combination &Each) { return jointWeight(Each.Edits); });
  TRY(judgeAlone(Ranked));
  Attempts Entered;
  for (const Combination &Each : Ranked)
    Entered.push_back(&enter(Each, Minimal));

  for (auto [Each, Made] : llvm::zip(Entered, Ranked)) {
    if (IsComplete && !Each->Confirmed)
      TRY(Context.Book.confirm({Each}, Context.ConfirmUntil));
    Complete |= Each->Confirmed && Each->Out.Result == Verdict::Passes;
    if (Each->Out.Result >= Made.Out.Result)
      return Made;
  }
  return std::nullopt;
}

Parts Findings::partsOf(const Attempt &Entered) const {
  for (const Finding &Each : All)
    if (Each.Entered == &Entered)
      return Each.Made.Edits;
  return {Part(Entered)};
}

void Findings::settle() {
  const bool HasSingle = llvm::any_of(
      Context.Book.with(Verdict::Passes),
      [&](const Attempt *Each) { return partsOf(*Each).size() == 1; });
  std::ranges::stable_sort(All, std::greater<>(), [](const Finding &Each) {
    return std::pair(Each.Entered->Out.survives(),
                     jointWeight(Each.Made.Edits));
  });
  // Rivals, which mend as many tests, keep their proportions.
  std::map<size_t, double> Scales;
  for (const auto &[Entered, Made, Independent] : All) {
    // The search for a complete edit has since failed it on another test.
    if (!Entered->Confirmed && Entered->Out.Result < Made.Out.Result)
      Entered->Out = Made.Out;
    const double Weight = jointWeight(Made.Edits);
    if (HasSingle || Made.Edits.size() == 1 || Weight <= 0)
      continue;
    const double Weakest =
        std::ranges::min(Made.Edits, {}, &Part::Weight).Weight;
    const double Share = Independent ? IndependentShare : EntangledShare;
    Entered->Suspicion =
        Weight *
        Scales.try_emplace(Made.Out.Mends.size(), Weakest * Share / Weight)
            .first->second;
  }
}

} // namespace repair
