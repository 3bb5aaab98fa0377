#include "driver/ValidatePatches.h"

namespace repair {

Expected<std::vector<Verdict>> validatePatches(const RepairSession &Session,
                                               ArrayRef<Patch> Patches,
                                               const Deadline &Until) {
  // Screening runs each test in a process of its own, which pays only where it
  // saves several builds.
  constexpr size_t FewPatches = 3, TestsPerBuild = 50;
  TestGoal Goal = Session.wholeSuite();
  Goal.EveryTest = Goal.Patient = true;
  Goal.MaxRebuilds = 0;
  std::vector<Verdict> Verdicts(Patches.size());
  if (Session.Opts.Validate == ValidatorKind::Fast &&
      Patches.size() > FewPatches &&
      Session.Tests->tests().size() <= TestsPerBuild * Patches.size()) {
    Session.Status.phase("screening patches", Patches.size());
    Verdicts = TRY(Session.fastValidator(nullptr)->judge(Patches, Goal, Until));
  }

  std::vector<Verdict *> Unsettled;
  std::vector<Patch> ToBuild;
  for (auto [Validation, Change] : llvm::zip(Verdicts, Patches))
    if (Validation.Result != Verdict::Fails) {
      Unsettled.push_back(&Validation);
      ToBuild.push_back(Change);
    }
  Session.Status.phase("building patches", ToBuild.size());
  std::vector<Verdict> Built =
      TRY(Session.plainValidator()->judge(ToBuild, Goal, Until));
  for (auto [Validation, Plain] : llvm::zip(Unsettled, Built))
    *Validation = std::move(Plain);
  TRY(Session.Sources->checkUnchanged());
  TRY(Session.Space->checkUnchanged());
  return Verdicts;
}

} // namespace repair
