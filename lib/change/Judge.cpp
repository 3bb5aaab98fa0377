#include "change/Judge.h"

#include "llvm/ADT/STLExtras.h"

namespace repair::change {

static Intent unproven(Relation Related) {
  return Related == Relation::Outside ? Intent::UnprovenElsewhere
                                      : Intent::Unproven;
}

/// A further condition can spare the failing input and keep the witness's.
static bool narrows(const Candidate &Fix) {
  return llvm::any_of(Fix.Patterns, [](StringRef Name) {
    return llvm::is_contained({"add-clause", "copy-clause", "wrap-in-if"},
                              Name);
  });
}

std::optional<Intent> Judge::byText(const CandidateRecord &Survivor,
                                    Relation Related) const {
  const Smells &Smell = Survivor.Smell;
  const bool InChange =
      Related != Relation::Outside && Related != Relation::Completes;
  if (Related == Relation::Reverts || Smell.UndoesChange ||
      (InChange && Smell.Constant) || Evidence.Weight == IntentEvidence::Strong)
    return Intent::Undone;
  if (!Known.isGuilty())
    return Intent::NotInQuestion;
  if (!Known.Witnessed)
    return Related == Relation::Overwrites ? std::optional(Intent::Undone)
                                           : std::nullopt;

  // It passes the tests that ask for the culprit. That may be overfitting.
  const bool IsFromChange =
      Related == Relation::Restores || Related == Relation::Completes;
  const bool IsDoubtful =
      Smell.TestLiteral || Smell.Constant || Evidence.FromOtherTests ||
      (InChange && !Fatal && narrows(Survivor)) ||
      (!InChange && (Smell.Deletes || Smell.DropsExit ||
                     Evidence.Weight != IntentEvidence::None));
  return IsFromChange || !IsDoubtful ? Intent::Kept : unproven(Related);
}

bool Judge::undoesByText(const CandidateRecord &Record) const {
  return byText(Record, relationOf(Record.Change, Known, With.Env.Sources)) ==
         Intent::Undone;
}

Intent Judge::byLife(Relation Related, Life State) const {
  if (State == Life::Dead)
    return Intent::Undone;
  if (Evidence.Weight != IntentEvidence::None || Related == Relation::Outside)
    return unproven(Related);
  if (Related == Relation::Restores || Related == Relation::Completes)
    return Intent::Kept;
  if (State != Life::Alive)
    return Intent::Unproven;
  if (Fatal)
    return Intent::Kept;
  // An addition can be edited to run only where it does no harm. A rewrite has
  // the old code's work to do.
  return Related == Relation::InRewrite ? Intent::LikelyKept : Intent::Unproven;
}

Error Judge::judge(ArrayRef<CandidateRecord *> Survivors,
                   const Deadline &Until) {
  constexpr size_t MostTrapped = 24;
  std::vector<std::pair<CandidateRecord *, Relation>> Open;
  for (CandidateRecord *Survivor : Survivors) {
    if (const auto Found = Settled.find(Survivor->Change);
        Found != Settled.end()) {
      Survivor->Base.Intended = Found->second;
      continue;
    }
    const Relation Related =
        relationOf(Survivor->Change, Known, With.Env.Sources);
    const std::optional<Intent> Plain = byText(*Survivor, Related);
    Survivor->Base.Intended = Plain.value_or(unproven(Related));
    Survivor->Base.Restores = Related == Relation::Restores;
    if (Plain)
      Settled[Survivor->Change] = *Plain;
    else if (llvm::all_of(Known.Tests, [&](TestId Id) {
               return Survivor->Validation.Result == Verdict::Passes ||
                      llvm::is_contained(Survivor->Validation.Fixed, Id);
             }))
      Open.emplace_back(Survivor, Related);
    else if (Related == Relation::Restores || Related == Relation::Completes)
      Survivor->Base.Intended = byLife(Related, Life::Unknown);
  }
  std::ranges::stable_sort(Open, std::greater<>(), [](const auto &Entry) {
    return weightOf(*Entry.first);
  });
  Open.resize(std::min(Open.size(), MostTrapped));
  if (Open.empty())
    return Error::success();

  std::vector<Patch> Patches;
  for (const CandidateRecord *Survivor : llvm::make_first_range(Open))
    Patches.push_back(Survivor->Change);
  const std::vector<Life> States = TRY(Lives.under(Patches, Until));
  for (const auto [Entry, State] : llvm::zip(Open, States))
    Settled[Entry.first->Change] = Entry.first->Base.Intended =
        byLife(Entry.second, State);
  return Error::success();
}

} // namespace repair::change
