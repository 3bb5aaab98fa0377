#include "search/multi/CombinedFixes.h"

#include "change/donors/Reverts.h"
#include "search/multi/Minimize.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// How many alternative combinations are stored. They bear on how sure we are.
constexpr size_t OfferedAlternatives = 5;
/// Puts a combination below any single edit.
constexpr double BelowSingleEdits = 1e-12;
/// The prior score of the best combination, against that of its weakest part.
/// Edits that only work together fit the tests by chance far more often.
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

std::string messageForAll(ArrayRef<PatchPart> Edits, bool Independent) {
  std::vector<std::string> Messages;
  for (const PatchPart &Part : Edits)
    Messages.push_back(Part.Message);
  if (llvm::all_of(Edits, [](const PatchPart &Part) {
        return llvm::is_contained(Part.Patterns, change::RevertPattern);
      }))
    return format("revert {0} parts of the change", Edits.size());
  if (llvm::all_of(Edits, [&](const PatchPart &Part) {
        return Part.Mistake == Edits.front().Mistake;
      }))
    return format("{0} (in {1} places)", Messages.front(), Edits.size());
  return format("{0} {1}: {2}", Edits.size(),
                Independent ? "independent fixes" : "edits",
                firstFew(Messages, "; "));
}

Candidate candidateForAll(ArrayRef<PatchPart> Edits, bool Independent) {
  Candidate Joined{.Change = *patchOf(Edits),
                   .Where = Edits.front().Where,
                   .Message = messageForAll(Edits, Independent),
                   .Prior = 1};
  for (const PatchPart &Part : Edits) {
    for (const std::string &Name : Part.Patterns)
      if (!llvm::is_contained(Joined.Patterns, Name))
        Joined.Patterns.push_back(Name);
    for (bool Smells::*Trait :
         {&Smells::Deletes, &Smells::DropsExit, &Smells::Constant,
          &Smells::TestLiteral, &Smells::UndoesChange})
      Joined.Smell.*Trait |= Part.Smell.*Trait;
  }
  return Joined;
}

} // namespace

Error CombinedFixes::judgeAlone(ArrayRef<Combination> Offered) {
  constexpr size_t Rebuilds = 4;
  Combinations Lone;
  for (const Combination &Combined : Offered)
    for (const PatchPart &Part : Combined.Edits)
      if (Combined.Edits.size() > 1 && Alone.try_emplace(Part.Change).second)
        Lone.push_back({{Part}});
  if (Offered.front().Validation.Rebuilt && Lone.size() > Rebuilds)
    Lone.resize(Rebuilds);
  // With one failing test, no part of a minimal combination fixes it.
  if (Offered.front().Validation.Fixed.size() > 1)
    for (const Combination &Combined : TRY(assess(Context, std::move(Lone), 1)))
      Alone[Combined.Edits.front().Change] = Combined.Validation;
  return Error::success();
}

const Verdict &CombinedFixes::aloneOf(const PatchPart &Part) const {
  return Alone.at(Part.Change);
}

std::string CombinedFixes::noteOn(const PatchPart &Part) const {
  std::string Note =
      format("{0}:{1}: {2}", Part.Where.File, Part.Where.Line, Part.Message);
  if (!aloneOf(Part).survives())
    return Note;
  std::vector<std::string> Names;
  for (TestId Id : aloneOf(Part).Fixed)
    Names.push_back(Context.Space.nameOf(Id));
  return format("{0}; on its own this fixes {1}", Note, firstFew(Names, ", "));
}

CandidateRecord &CombinedFixes::add(const Combination &Combined, bool Minimal) {
  PatchParts Edits = Combined.Edits;
  const bool Several = Edits.size() > 1;
  const bool Independent =
      Several && llvm::all_of(Edits, [&](const PatchPart &Part) {
        return aloneOf(Part).survives();
      });
  const bool IsNew = !Context.Store.find(*patchOf(Edits));
  CandidateRecord &Record =
      Several ? Context.Store.add(candidateForAll(Edits, Independent),
                                  jointWeight(Edits) * BelowSingleEdits)
              : Context.Store.add(Edits.front(), Edits.front().Suspicion);
  if (!Record.Confirmed && Record.Validation.Result != Verdict::Passes) {
    const uint64_t Behaviour = Record.Validation.Behaviour;
    Record.Validation = Combined.Validation;
    Record.Validation.Behaviour = Behaviour;
  }
  if (Several && IsNew) {
    std::ranges::stable_sort(Edits, {},
                             [](const PatchPart &Part) { return Part.Where; });
    for (const PatchPart &Part : Edits)
      Record.Notes.push_back(noteOn(Part));
    if (!Minimal)
      Record.Notes.emplace_back(
          "time ran out before each of these edits was shown to be needed");
  }
  if (IsNew || !Several)
    All.push_back({&Record, Combined, Independent});
  return Record;
}

Expected<std::optional<Combination>> CombinedFixes::offer(Combinations Ranked) {
  const std::vector<TestId> Fixed = Ranked.front().Validation.Fixed;
  const bool IsComplete = Ranked.front().Validation.Result == Verdict::Passes;
  llvm::erase_if(Ranked, [&](const Combination &Combined) {
    return !Combined.Validation.survives() ||
           Combined.Validation.Fixed != Fixed;
  });
  const bool HasAlternatives = IsComplete && !Ranked.front().Validation.Rebuilt;
  Ranked.resize(
      std::min(Ranked.size(), HasAlternatives ? OfferedAlternatives : 1));

  const bool Minimal = TRY(minimize(Context, Ranked,
                                    {.Failing = Fixed,
                                     .Passing = Context.Store.whole().Passing,
                                     .Budget = AmpleBudget}));
  std::ranges::stable_sort(
      Ranked, std::greater<>(),
      [](const Combination &Combined) { return jointWeight(Combined.Edits); });
  TRY(judgeAlone(Ranked));
  CandidateRecords Records;
  for (const Combination &Combined : Ranked)
    Records.push_back(&add(Combined, Minimal));

  for (auto [Added, Combined] : llvm::zip(Records, Ranked)) {
    if (IsComplete && !Added->Confirmed)
      TRY(Context.Store.confirm({Added}, Context.ConfirmUntil));
    Complete |= Added->Confirmed && !Added->Base.mayUndo() &&
                Added->Validation.Result == Verdict::Passes;
    if (Added->Validation.Result >= Combined.Validation.Result)
      return Combined;
  }
  return std::nullopt;
}

PatchParts CombinedFixes::partsOf(const CandidateRecord &Record) const {
  for (const CombinedFix &Fix : All)
    if (Fix.Record == &Record)
      return Fix.Combined.Edits;
  return {PatchPart(Record)};
}

void CombinedFixes::settle() {
  const bool HasSingle = llvm::any_of(
      Context.Store.with(Verdict::Passes), [&](const CandidateRecord *Record) {
        return partsOf(*Record).size() == 1 && !Record->Base.mayUndo();
      });
  std::ranges::stable_sort(All, std::greater<>(), [](const CombinedFix &Fix) {
    return std::pair(Fix.Record->Validation.survives(),
                     jointWeight(Fix.Combined.Edits));
  });
  // Alternatives, which fix as many tests, keep their proportions.
  std::map<size_t, double> Scales;
  for (const auto &[Record, Combined, Independent] : All) {
    // The search for a complete edit has since failed it on another test.
    if (!Record->Confirmed &&
        Record->Validation.Result < Combined.Validation.Result)
      Record->Validation = Combined.Validation;
    const double Weight = jointWeight(Combined.Edits);
    if (HasSingle || Combined.Edits.size() == 1 || Weight <= 0)
      continue;
    const double Weakest =
        std::ranges::min(Combined.Edits, {}, &PatchPart::Weight).Weight;
    const double Share = Independent ? IndependentShare : EntangledShare;
    Record->Suspicion =
        Weight * Scales
                     .try_emplace(Combined.Validation.Fixed.size(),
                                  Weakest * Share / Weight)
                     .first->second;
  }
}

} // namespace repair
