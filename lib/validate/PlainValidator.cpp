#include "validate/PlainValidator.h"
#include "llvm/Support/MathExtras.h"

#include "support/Parallel.h"
#include "validate/execute/FailureProgress.h"

namespace repair {
namespace {

/// One patch on its way to a verdict.
class PlainValidation {
public:
  PlainValidation(const Testbed &Env, const TestGoal &Goal,
                  const Deadline &Until, FileTexts Files, unsigned TestJobs)
      : Env(Env), Goal(Goal), Until(Until), Request{.Files = std::move(Files)},
        TestJobs(TestJobs) {}

  Expected<Verdict> judge() && {
    Validation.Rebuilt = true;
    if (!Goal.EveryTest && !Goal.Failing.empty() && !TRY(fixesFirstTest()))
      return Validation;
    if (TRY(build({})))
      TRY(runEveryTest());
    return Validation;
  }

private:
  Expected<bool> build(std::vector<size_t> Programs) {
    if (Built && Request.Programs == Programs)
      return true;
    Request.Programs = std::move(Programs);
    BuildResult Result = TRY(Env.Space.build(Request, Until));
    Built = std::move(Result.Built);
    if (!Built && !Until.expired()) {
      Validation.Result = Verdict::DoesNotBuild;
      Validation.Fixed.clear();
      Validation.Diagnostics = std::move(Result.Diagnostics);
    }
    return Built != nullptr;
  }

  Expected<bool> fixesFirstTest() {
    const ArrayRef<TestId> First = ArrayRef(Goal.Failing).take_front();
    const bool HasSeveralPrograms =
        Env.programsOf(First) != Env.programsOf(Goal.Passing);
    if (!TRY(build(HasSeveralPrograms && !Goal.Patient
                       ? Env.programsOf(First)
                       : std::vector<size_t>())))
      return false;
    const Seconds Allowed =
        (Seconds(0.5) + 10 * Env.baselineCost(First)) * Goal.Budget;
    bool CutShort = false;
    const std::unique_ptr<Sandbox> Box = TRY(Env.Space.sandbox(Built));
    const TestResult Ran =
        TRY(Env.Tests.run(*Box, First, Until, [&](Command &Cmd) {
          CutShort = !Goal.Patient && Allowed < Cmd.Limit.Wall;
          if (CutShort)
            Cmd.Limit.Wall = Allowed;
        }));
    if (CutShort && Ran.Result == Outcome::TimedOut)
      Validation.Result = Verdict::Undecided;
    else if (!Ran.passed() && Ran.Result != Outcome::Cancelled)
      Validation.Result = Verdict::Fails;
    if (Validation.Result == Verdict::Fails)
      Validation.Remaining =
          FailureProgress(Env.Tests.tests()[First.front()].Stdout,
                          Env.Before.Results[First.front()])
              .read(Ran);
    if (Ran.passed())
      Validation.Fixed = First;
    return Ran.passed();
  }

  Error runEveryTest() {
    const ArrayRef<TestId> Failing =
        ArrayRef(Goal.Failing).drop_front(Validation.Fixed.size());
    std::vector<TestId> All = Failing;
    llvm::append_range(All, Goal.Passing);
    // Such a verdict is final.
    const bool Confirms = Goal.EveryTest && Goal.Patient;
    const std::vector<TestResult> Results =
        TRY(Confirms ? Env.Tests.confirm(Built, All, TestJobs, Until)
                     : Env.Tests.runEach(Built, All, TestJobs, Until,
                                         Goal.EveryTest ? AtNewHang::GoOn
                                                        : AtNewHang::Stop));
    bool CutShort = false, TimedOut = false;
    for (auto [Index, Ran] : llvm::enumerate(Results)) {
      TimedOut |= Ran.Result == Outcome::TimedOut;
      const bool WasFailing = Index < Failing.size();
      if (Ran.Result == Outcome::Cancelled)
        CutShort = true;
      else if (WasFailing == Ran.passed())
        (WasFailing ? Validation.Fixed : Validation.Broken)
            .push_back(All[Index]);
    }
    if (!CutShort)
      Validation.Result = resultOf(Validation, Goal);
    else if (TimedOut && !Goal.EveryTest)
      Validation.Result = Verdict::Fails;
    else
      Validation = {};
    return Error::success();
  }

  const Testbed &Env;
  const TestGoal &Goal;
  const Deadline &Until;
  BuildRequest Request;
  const unsigned TestJobs;
  std::shared_ptr<const Build> Built;
  Verdict Validation;
};

class PlainValidator : public Validator {
public:
  explicit PlainValidator(const Testbed &Env) : Env(Env) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &Until) override {
    std::vector<Verdict> Verdicts(Patches.size());
    const unsigned JobsEach =
        llvm::divideCeil(Env.Jobs, std::max<size_t>(Patches.size(), 1));
    TRY(parallelFor(
        Patches.size(), Env.Jobs, [&](size_t Index, unsigned) -> Error {
          if (Until.expired())
            return Error::success();
          FileTexts Files = TRY(applyPatch(Patches[Index], Env.Sources));
          Verdicts[Index] =
              TRY(PlainValidation(Env, Goal, Until, std::move(Files), JobsEach)
                      .judge());
          Env.Status.advance(1);
          return Error::success();
        }));
    return Verdicts;
  }

private:
  Testbed Env;
};

} // namespace

std::unique_ptr<Validator> makePlainValidator(const Testbed &Env) {
  return std::make_unique<PlainValidator>(Env);
}

} // namespace repair
