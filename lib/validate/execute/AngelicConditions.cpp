#include "validate/execute/AngelicConditions.h"

#include "core/Counter.h"

namespace repair::schemata {
namespace {

Counter NumProbes("angelic.probes");
Counter NumPruned("angelic.pruned");
Counter NumAngelic("angelic.candidates-at-angelic");

/// Up to this many visits, every sequence of outcomes is tried.
constexpr unsigned AllOutcomesUpTo = 3;
/// Beyond that, each of the last few is flipped alone, and then all are.
constexpr unsigned LastVisits = 6;

/// The visits to flip, a bit each: counted from the first and from the last.
struct Flips {
  uint32_t FromFirst = 0, FromLast = 0;
};

std::vector<Flips> flipsToTry() {
  std::vector<Flips> All;
  for (uint32_t Bits = 0; Bits < 1U << AllOutcomesUpTo; ++Bits)
    All.push_back({Bits});
  for (unsigned Back = 0; Back < LastVisits; ++Back)
    All.push_back({0, 1U << Back});
  All.push_back({UINT32_MAX});
  return All;
}

/// Null unless the entry changes one condition and nothing else.
const Variant *conditionVariantOf(const PendingPatch &Pending) {
  if (Pending.Placed.Variants.size() != 1)
    return nullptr;
  const Variant &Only = Pending.Placed.Variants.front();
  const ExprSlot *Shape = Only.Where.Shape;
  return Shape && Shape->Kind == ExprSlot::Condition && !Shape->InConstexpr
             ? &Only
             : nullptr;
}

PendingPatch probeLike(const PendingPatch &Model, StringRef Condition,
                       Flips Flipped) {
  Variant Alternative{Model.site(),
                      format("(({0}\n) ? 0 : 1) == __cr()->flip({1}u, {2}u)",
                             Condition, Flipped.FromFirst, Flipped.FromLast)};
  // They then run beside the candidates, at next to no cost.
  if (Model.site().Shape->IsPure)
    Alternative.Compared = {0, static_cast<unsigned>(Alternative.Text.size())};
  return {.Rank = Model.Rank, .Placed = {{std::move(Alternative)}}};
}

} // namespace

Error AngelicConditions::prepare(PendingPatches &Placed,
                                 const SourceFiles &Sources,
                                 Probes &NewProbes) {
  std::set<SchemaSite> Probed;
  for (PendingPatch *Pending : Placed) {
    const Variant *Only = conditionVariantOf(*Pending);
    if (!Only)
      continue;
    const SchemaSite &Where = Only->Where;
    if (const auto Found = Known.find(Where); Found != Known.end()) {
      if (Found->second.Hopeless && Only->isComparableToOriginal())
        Pending->Validation = {.Result = Verdict::Fails,
                               .FromSlice = Found->second.FromSlice};
    } else if (Probed.insert(Where).second) {
      const StringRef Text = Where.Span.in(TRY(Sources.get(Where.File))->Text);
      for (Flips Flipped : flipsToTry())
        NewProbes.push_back(probeLike(*Pending, Text, Flipped));
    }
  }
  NumProbes += NewProbes.size();
  NumPruned += std::erase_if(Placed, [](const PendingPatch *Pending) {
    return Pending->Validation.Result != Verdict::Untried;
  });
  for (PendingPatch &Probe : NewProbes)
    Placed.push_back(&Probe);
  return Error::success();
}

void AngelicConditions::learn(const Probes &Finished,
                              const PendingPatches &All) {
  for (const PendingPatch &Probe : Finished) {
    const Verdict &Validation = Probe.Validation;
    if (Validation.Result == Verdict::Untried)
      continue;
    Outcomes &Found = Known[Probe.site()];
    Found.Angelic |= !Validation.Fixed.empty();
    Found.FromSlice |= Validation.FromSlice;
    // An edit that takes the test further may be a part of its fix.
    Found.Hopeless &= Validation.Result == Verdict::Fails &&
                      Validation.Fixed.empty() &&
                      Validation.Remaining.Progress <= 0 &&
                      Validation.Visits <= AllOutcomesUpTo;
  }
  for (const PendingPatch &Probe : Finished)
    if (Probe.Validation.Result == Verdict::Untried)
      Known.erase(Probe.site());
  for (PendingPatch *Pending : All)
    if (conditionVariantOf(*Pending))
      if (const auto Found = Known.find(Pending->site());
          Found != Known.end()) {
        Pending->Validation.Angelic = Found->second.Angelic;
        NumAngelic += Found->second.Angelic;
      }
}

} // namespace repair::schemata
