#include "validate/PlainValidator.h"
#include "llvm/Support/MathExtras.h"

#include "support/Parallel.h"
#include "validate/execute/Gauge.h"

namespace repair {
namespace {

/// One patch on its way to a verdict.
class PlainTrial {
public:
  PlainTrial(const Testbed &Bed, const Goal &Aim, const Deadline &Until,
             FileTexts Files, unsigned TestJobs)
      : Bed(Bed), Aim(Aim), Until(Until), Request{.Files = std::move(Files)},
        TestJobs(TestJobs) {}

  Expected<Verdict> judge() && {
    Out.Rebuilt = true;
    if (!Aim.EveryTest && !Aim.Failing.empty() && !TRY(mendsFirstTest()))
      return Out;
    if (TRY(build({})))
      TRY(runEveryTest());
    return Out;
  }

private:
  Expected<bool> build(std::vector<size_t> Programs) {
    if (Built && Request.Programs == Programs)
      return true;
    Request.Programs = std::move(Programs);
    BuildResult Result = TRY(Bed.Space.build(Request, Until));
    Built = std::move(Result.Built);
    if (!Built && !Until.expired()) {
      Out.Result = Verdict::DoesNotBuild;
      Out.Diagnostics = std::move(Result.Diagnostics);
    }
    return Built != nullptr;
  }

  Expected<bool> mendsFirstTest() {
    const ArrayRef<TestId> First = ArrayRef(Aim.Failing).take_front();
    const bool HasSeveralPrograms =
        Bed.programsOf(First) != Bed.programsOf(Aim.Passing);
    if (!TRY(build(HasSeveralPrograms && !Aim.Patient ? Bed.programsOf(First)
                                                      : std::vector<size_t>())))
      return false;
    const Seconds Allowed =
        (Seconds(0.5) + 10 * Bed.baselineCost(First)) * Aim.Budget;
    bool CutShort = false;
    const std::unique_ptr<Sandbox> Box = TRY(Bed.Space.sandbox(Built));
    const TestResult Ran =
        TRY(Bed.Tests.run(*Box, First, Until, [&](Command &What) {
          CutShort = !Aim.Patient && Allowed < What.Limit.Wall;
          if (CutShort)
            What.Limit.Wall = Allowed;
        }));
    if (CutShort && Ran.Result == Outcome::TimedOut)
      Out.Result = Verdict::Undecided;
    else if (!Ran.passed() && Ran.Result != Outcome::Cancelled)
      Out.Result = Verdict::Fails;
    if (Out.Result == Verdict::Fails)
      Out.Still = Gauge(Bed.Tests.tests()[First.front()].Stdout,
                        Bed.Before.Results[First.front()])
                      .read(Ran);
    return Ran.passed();
  }

  Error runEveryTest() {
    std::vector<TestId> All = Aim.Failing;
    llvm::append_range(All, Aim.Passing);
    // Such a verdict is final.
    const bool Confirms = Aim.EveryTest && Aim.Patient;
    const std::vector<TestResult> Results =
        TRY(Confirms ? Bed.Tests.confirm(Built, All, TestJobs, Until)
                     : Bed.Tests.runEach(Built, All, TestJobs, Until,
                                         Aim.EveryTest ? AtNewHang::GoOn
                                                       : AtNewHang::Stop));
    bool CutShort = false, Hung = false;
    for (auto [Index, Ran] : llvm::enumerate(Results)) {
      Hung |= Ran.Result == Outcome::TimedOut;
      const bool WasFailing = Index < Aim.Failing.size();
      if (Ran.Result == Outcome::Cancelled)
        CutShort = true;
      else if (WasFailing == Ran.passed())
        (WasFailing ? Out.Mends : Out.Breaks).push_back(All[Index]);
    }
    if (!CutShort)
      Out.Result = resultOf(Out, Aim);
    else if (Hung && !Aim.EveryTest)
      Out.Result = Verdict::Fails;
    else
      Out = {};
    return Error::success();
  }

  const Testbed &Bed;
  const Goal &Aim;
  const Deadline &Until;
  BuildRequest Request;
  const unsigned TestJobs;
  std::shared_ptr<const Build> Built;
  Verdict Out;
};

class PlainValidator : public Validator {
public:
  explicit PlainValidator(const Testbed &Bed) : Bed(Bed) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches, const Goal &Aim,
                                       const Deadline &Until) override {
    std::vector<Verdict> Verdicts(Patches.size());
    const unsigned JobsEach =
        llvm::divideCeil(Bed.Jobs, std::max<size_t>(Patches.size(), 1));
    TRY(parallelFor(
        Patches.size(), Bed.Jobs, [&](size_t Index, unsigned) -> Error {
          if (Until.expired())
            return Error::success();
          FileTexts Files = TRY(applyPatch(Patches[Index], Bed.Sources));
          Verdicts[Index] = TRY(
              PlainTrial(Bed, Aim, Until, std::move(Files), JobsEach).judge());
          Bed.Status.advance(1);
          return Error::success();
        }));
    return Verdicts;
  }

private:
  Testbed Bed;
};

} // namespace

std::unique_ptr<Validator> makePlainValidator(const Testbed &Bed) {
  return std::make_unique<PlainValidator>(Bed);
}

} // namespace repair
