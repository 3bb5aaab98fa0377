#include "validate/execute/AngelicConditions.h"

#include "core/Counter.h"

namespace repair::schemata {
namespace {

Counter NumProbes("angelic.probes");
Counter NumAngelic("angelic.probes-passed");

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

/// It changes one condition and nothing else.
bool editsCondition(const PendingPatch &Pending) {
  if (Pending.Placed.Variants.size() != 1)
    return false;
  const ExprSlot *Shape = Pending.site().Shape;
  return Shape && Shape->Kind == ExprSlot::Condition && !Shape->InConstexpr;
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
  for (const PendingPatch *Pending : Placed) {
    const SchemaSite &Where = Pending->site();
    if (!editsCondition(*Pending) || Known.contains(Where) ||
        !Probed.insert(Where).second)
      continue;
    const StringRef Text = Where.Span.in(TRY(Sources.get(Where.File))->Text);
    for (Flips Flipped : flipsToTry())
      NewProbes.push_back(probeLike(*Pending, Text, Flipped));
  }
  NumProbes += NewProbes.size();
  for (PendingPatch &Probe : NewProbes)
    Placed.push_back(&Probe);
  return Error::success();
}

void AngelicConditions::learn(const Probes &Finished,
                              const PendingPatches &All) {
  for (const PendingPatch &Probe : Finished) {
    const bool Passed = !Probe.Validation.Fixed.empty();
    Known[Probe.site()] |= Passed;
    NumAngelic += Passed;
  }
  for (const PendingPatch &Probe : Finished)
    if (Probe.Validation.Result == Verdict::Untried)
      Known.erase(Probe.site());
  for (PendingPatch *Pending : All)
    if (editsCondition(*Pending) && Known.contains(Pending->site()))
      Pending->Validation.Angelic = Known[Pending->site()];
}

} // namespace repair::schemata
