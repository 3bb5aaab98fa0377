#include "validate/execute/TestEquivalence.h"

#include "core/Counter.h"

namespace repair::schemata {
namespace {

Counter NumShared("equivalence.shared-verdicts");

/// Patches that have not been told apart. The first leads.
using Class = std::vector<size_t>;
/// The one with the earliest leader runs next, as it is the most promising.
using Classes = std::set<Class>;

Classes splitByFamily(ArrayRef<SchemaPatch> Patches, ArrayRef<size_t> Members) {
  std::vector<Class> Split;
  std::map<uint64_t, size_t> Growing;
  for (size_t Member : Members) {
    const uint64_t Family = Patches[Member].Family;
    const auto Found = Growing.find(Family);
    if (Family && Found != Growing.end() &&
        Split[Found->second].size() < control::MaxShadows) {
      Split[Found->second].push_back(Member);
      continue;
    }
    Growing[Family] = Split.size();
    Split.push_back({Member});
  }
  return {Split.begin(), Split.end()};
}

struct ClassRun {
  VariantResult Ran;
  Footprint Acts;
};

Observation observationOf(const ClassRun &Run) {
  const VariantResult &Ran = Run.Ran;
  return {Ran.overBudget()    ? Observation::OverBudget
          : Ran.Test.passed() ? Observation::Passed
                              : Observation::Failed,
          Ran.Test.Culprit, Ran.Seen.Trace, Ran.Remaining, Run.Acts};
}

/// A guard is taken to act on its rarer outcome. With no value to compare, each
/// visit counts as a departure.
Footprint footprintOf(const SchemaPatch &Active, const control::RunState &Seen,
                      bool FollowedOriginal) {
  Footprint Acts{.Visits = Seen.Visits, .Departures = Seen.Visits};
  if (Active.Switches.size() > 1)
    return {.Visits = Seen.Steps, .Departures = Seen.Steps};
  if (Active.ComparesGuard) {
    Acts.Held = Seen.NonZero;
    Acts.Failed = Seen.Evaluations - Seen.NonZero;
  }
  if (FollowedOriginal && !Seen.Abandoned)
    Acts.Departures = Seen.Departures;
  else if (Active.ComparesGuard && !Active.OriginalVariant)
    Acts.Departures = std::min(Acts.Held, Acts.Failed);
  return Acts;
}

/// The original follows too, to tell how often the active variant departs from
/// it.
Expected<ClassRun> runClass(ArrayRef<SchemaPatch> Patches, const Class &Members,
                            const RunBudget &Budget, RunVariant Run) {
  const SchemaPatch &Active = Patches[Members.front()];
  VariantRun Request{Active.Switches, {}, Budget};
  for (size_t Member : llvm::drop_begin(Members))
    Request.Shadows.push_back(Patches[Member].Switches.front().Variant);
  if (Active.OriginalVariant && Active.Switches.size() == 1) {
    VariantRun Followed = Request;
    Followed.Shadows.push_back(Active.OriginalVariant);
    Followed.FollowsOriginal = true;
    VariantResult Ran = TRY(Run(Followed));
    Ran.Diverged.pop_back();
    const Footprint Acts = footprintOf(Active, Ran.Seen, true);
    // Else the original threw or hung, as it may where the patch is needed.
    if (static_cast<size_t>(Ran.Seen.Evaluating) != Ran.Diverged.size())
      return ClassRun{std::move(Ran), Acts};
  }
  VariantResult Ran = TRY(Run(Request));
  const Footprint Acts = footprintOf(Active, Ran.Seen, false);
  return ClassRun{std::move(Ran), Acts};
}

/// Records what one run settles, and queues the rest of its class.
void settle(const Class &Members, const VariantResult &Ran,
            const Observation &Observed, Classes &Queue,
            ObservationMap &Results) {
  using control::Shadow;
  const control::RunState &Seen = Ran.Seen;
  // The run ended, or went astray, in this shadow's expression.
  const bool Spoiled =
      Seen.Evaluating >= 0 &&
      static_cast<size_t>(Seen.Evaluating) < Ran.Diverged.size();
  const bool KeptUp = Seen.Evaluating == control::Idle && !Seen.Abandoned;

  std::map<uint64_t, Class> Diverged;
  if (Spoiled)
    Diverged[Shadow::Equivalent] = {Members.front()};
  else
    Results[Members.front()] = Observed;
  for (auto [Index, How] : llvm::enumerate(Ran.Diverged)) {
    const size_t Member = Members[Index + 1];
    if (How == Shadow::Trapped)
      Results[Member] = {};
    else if (Spoiled ? static_cast<size_t>(Seen.Evaluating) == Index
                     : How == Shadow::Equivalent && Seen.Abandoned)
      Queue.insert({Member});
    else if (How == Shadow::Equivalent && KeptUp)
      Results[Member] = Observed;
    else
      Diverged[How].push_back(Member);
  }
  for (Class &Apart : llvm::make_second_range(Diverged))
    Queue.insert(std::move(Apart));
}

} // namespace

Expected<ObservationMap>
runByEquivalence(ArrayRef<SchemaPatch> Patches, ArrayRef<size_t> Members,
                 const RunBudget &Budget, RunVariant Run,
                 llvm::function_ref<bool(const Observation &)> StopAfter) {
  ObservationMap Results;
  for (Classes Queue = splitByFamily(Patches, Members); !Queue.empty();) {
    const Class Next = std::move(Queue.extract(Queue.begin()).value());
    const ClassRun Finished = TRY(runClass(Patches, Next, Budget, Run));
    if (Finished.Ran.Test.Result == Outcome::Cancelled)
      break;
    const size_t Before = Results.size();
    settle(Next, Finished.Ran, observationOf(Finished), Queue, Results);
    if (Results.size() > Before)
      NumShared += Results.size() - Before - 1;
    if (StopAfter && Results.contains(Next.front()) &&
        StopAfter(Results[Next.front()]))
      break;
  }
  return Results;
}

} // namespace repair::schemata
