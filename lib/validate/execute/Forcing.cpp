#include "validate/execute/Forcing.h"

namespace repair::woven {
namespace {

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
const Arm *conditionArmOf(const Entry &Each) {
  if (Each.Placed.Arms.size() != 1)
    return nullptr;
  const Arm &Only = Each.Placed.Arms.front();
  const Slot *Shape = Only.Where.Shape;
  return Shape && Shape->Kind == Slot::Condition && !Shape->InConstexpr
             ? &Only
             : nullptr;
}

Entry probeLike(const Entry &Model, StringRef Condition, Flips Which) {
  Arm Made{Model.site(), format("(({0}\n) ? 0 : 1) == __cr()->flip({1}u, {2}u)",
                                Condition, Which.FromFirst, Which.FromLast)};
  // They then run beside the candidates, at next to no cost.
  if (Model.site().Shape->IsPure)
    Made.Hole = {0, static_cast<unsigned>(Made.Text.size())};
  return {.Rank = Model.Rank, .Placed = {{std::move(Made)}}};
}

} // namespace

Error Forcing::prepare(Entries &Placed, const SourceFiles &Sources,
                       Probes &Made) {
  std::set<Site> Probed;
  for (Entry *Each : Placed) {
    const Arm *Only = conditionArmOf(*Each);
    if (!Only)
      continue;
    const Site &Where = Only->Where;
    if (const auto Found = Known.find(Where); Found != Known.end()) {
      if (Found->second.Hopeless && Only->rivalsOriginal())
        Each->Out = {.Result = Verdict::Fails,
                     .Presumed = Found->second.Presumed};
    } else if (Probed.insert(Where).second) {
      const StringRef Text = Where.Span.in(TRY(Sources.get(Where.File))->Text);
      for (Flips Which : flipsToTry())
        Made.push_back(probeLike(*Each, Text, Which));
    }
  }
  llvm::erase_if(Placed, [](const Entry *Each) {
    return Each->Out.Result != Verdict::Untried;
  });
  for (Entry &Probe : Made)
    Placed.push_back(&Probe);
  return Error::success();
}

void Forcing::learn(const Probes &Tried, const Entries &All) {
  for (const Entry &Probe : Tried) {
    const Verdict &Out = Probe.Out;
    if (Out.Result == Verdict::Untried)
      continue;
    Finding &Found = Known[Probe.site()];
    Found.Pivotal |= !Out.Mends.empty();
    Found.Presumed |= Out.Presumed;
    // An edit that takes the test further may be a part of its fix.
    Found.Hopeless &= Out.Result == Verdict::Fails && Out.Mends.empty() &&
                      Out.Still.Headway <= 0 && Out.Visits <= AllOutcomesUpTo;
  }
  for (const Entry &Probe : Tried)
    if (Probe.Out.Result == Verdict::Untried)
      Known.erase(Probe.site());
  for (Entry *Each : All)
    if (conditionArmOf(*Each))
      if (const auto Found = Known.find(Each->site()); Found != Known.end())
        Each->Out.Pivotal = Found->second.Pivotal;
}

} // namespace repair::woven
