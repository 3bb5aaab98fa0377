#include "driver/Judge.h"

namespace repair {

Expected<std::vector<Verdict>> judgePatches(const Session &Open,
                                            ArrayRef<Patch> Patches,
                                            const Deadline &Until) {
  // Screening runs each test in a process of its own, which pays only where it
  // saves several builds.
  constexpr size_t FewPatches = 3, TestsPerBuild = 50;
  Goal Aim = Open.wholeSuite();
  Aim.EveryTest = Aim.Patient = true;
  Aim.MaxRebuilds = 0;
  std::vector<Verdict> Verdicts(Patches.size());
  if (Open.Opts.Validate == ValidatorKind::Fast &&
      Patches.size() > FewPatches &&
      Open.Tests->tests().size() <= TestsPerBuild * Patches.size()) {
    Open.Status.phase("screening patches", Patches.size());
    Verdicts = TRY(Open.fastValidator(nullptr)->judge(Patches, Aim, Until));
  }

  std::vector<Verdict *> Unsettled;
  std::vector<Patch> ToBuild;
  for (auto [Out, Change] : llvm::zip(Verdicts, Patches))
    if (Out.Result != Verdict::Fails) {
      Unsettled.push_back(&Out);
      ToBuild.push_back(Change);
    }
  Open.Status.phase("building patches", ToBuild.size());
  std::vector<Verdict> Built =
      TRY(Open.plainValidator()->judge(ToBuild, Aim, Until));
  for (auto [Out, Plain] : llvm::zip(Unsettled, Built))
    *Out = std::move(Plain);
  TRY(Open.Sources->checkUnchanged());
  TRY(Open.Space->checkUnchanged());
  return Verdicts;
}

} // namespace repair
