#include "validate/execute/Sharing.h"

namespace repair::woven {
namespace {

/// Patches that have not been told apart. The first leads.
using Class = std::vector<size_t>;
/// The one with the earliest leader runs next, as it is the most promising.
using Classes = std::set<Class>;

Classes splitByFamily(ArrayRef<WovenPatch> Patches, ArrayRef<size_t> Members) {
  std::vector<Class> Split;
  std::map<uint64_t, size_t> Open;
  for (size_t Member : Members) {
    const uint64_t Family = Patches[Member].Family;
    const auto Found = Open.find(Family);
    if (Family && Found != Open.end() &&
        Split[Found->second].size() < switches::MaxFollowers) {
      Split[Found->second].push_back(Member);
      continue;
    }
    Open[Family] = Split.size();
    Split.push_back({Member});
  }
  return {Split.begin(), Split.end()};
}

struct ClassRun {
  TrialResult Ran;
  bool Acts;
};

ConditionTally tallyOf(const switches::Run &Seen) {
  if (!Seen.Trace || !Seen.Visits)
    return {};
  return {Seen.Visits, Seen.Varied || Seen.FirstValue,
          Seen.Varied || !Seen.FirstValue};
}

Observation observationOf(const ClassRun &Made, const WovenPatch &Leader) {
  const TrialResult &Ran = Made.Ran;
  return {Ran.overBudget()    ? Observation::OverBudget
          : Ran.Test.passed() ? Observation::Passed
                              : Observation::Failed,
          Ran.Test.Culprit,
          Ran.Seen.Trace,
          Ran.Still,
          Ran.Seen.Visits,
          Made.Acts,
          Leader.HoleDecides ? tallyOf(Ran.Seen) : ConditionTally()};
}

/// The original follows too, to tell whether the leader ever departs from it.
Expected<ClassRun> runClass(ArrayRef<WovenPatch> Patches, const Class &Members,
                            const RunBudget &Budget, RunTrial Run) {
  const WovenPatch &Leader = Patches[Members.front()];
  Trial What{Leader.Switches, {}, Budget};
  for (size_t Member : llvm::drop_begin(Members))
    What.Followers.push_back(Patches[Member].Switches.front().Arm);
  const bool IsOneEdit = Leader.Switches.size() == 1;
  if (Leader.OriginalArm && IsOneEdit) {
    What.Followers.push_back(Leader.OriginalArm);
    TrialResult Ran = TRY(Run(What));
    const bool Acts = Ran.Parted.back() != switches::Follower::Together;
    Ran.Parted.pop_back();
    What.Followers.pop_back();
    // Else the original threw or hung, as it may where the patch is needed.
    if (static_cast<size_t>(Ran.Seen.InHole) != Ran.Parted.size())
      return ClassRun{std::move(Ran), Acts};
  }
  TrialResult Ran = TRY(Run(What));
  const bool Acts = Leader.HoleDecides && !Leader.OriginalArm && IsOneEdit
                        ? Ran.Seen.Varied
                        : Ran.Seen.Steps > 0;
  return ClassRun{std::move(Ran), Acts};
}

/// Records what one run settles, and queues the rest of its class.
void settle(const Class &Members, const TrialResult &Ran,
            const Observation &Saw, Classes &Queue,
            std::map<size_t, Observation> &Out) {
  using switches::Follower;
  const switches::Run &Seen = Ran.Seen;
  // The run ended, or went astray, in this follower's expression.
  const bool Spoiled =
      Seen.InHole >= 0 && static_cast<size_t>(Seen.InHole) < Ran.Parted.size();
  const bool KeptUp = Seen.InHole == switches::Idle && !Seen.Abandoned;

  std::map<uint64_t, Class> Parted;
  if (Spoiled)
    Parted[Follower::Together] = {Members.front()};
  else
    Out[Members.front()] = Saw;
  for (auto [Index, How] : llvm::enumerate(Ran.Parted)) {
    const size_t Member = Members[Index + 1];
    if (How == Follower::Trapped)
      Out[Member] = {};
    else if (Spoiled ? static_cast<size_t>(Seen.InHole) == Index
                     : How == Follower::Together && Seen.Abandoned)
      Queue.insert({Member});
    else if (How == Follower::Together && KeptUp)
      Out[Member] = Saw;
    else
      Parted[How].push_back(Member);
  }
  for (Class &Apart : llvm::make_second_range(Parted))
    Queue.insert(std::move(Apart));
}

} // namespace

Expected<std::map<size_t, Observation>>
observe(ArrayRef<WovenPatch> Patches, ArrayRef<size_t> Members,
        const RunBudget &Budget, RunTrial Run,
        llvm::function_ref<bool(const Observation &)> StopAfter) {
  std::map<size_t, Observation> Out;
  for (Classes Queue = splitByFamily(Patches, Members); !Queue.empty();) {
    const Class Next = std::move(Queue.extract(Queue.begin()).value());
    const ClassRun Made = TRY(runClass(Patches, Next, Budget, Run));
    if (Made.Ran.Test.Result == Outcome::Cancelled)
      break;
    settle(Next, Made.Ran, observationOf(Made, Patches[Next.front()]), Queue,
           Out);
    if (StopAfter && Out.contains(Next.front()) && StopAfter(Out[Next.front()]))
      break;
  }
  return Out;
}

} // namespace repair::woven
