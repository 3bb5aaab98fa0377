#include "change/Blame.h"

#include "change/Culprit.h"
#include "change/Trials.h"
#include "diagnose/Failures.h"
#include "testing/run/SteadyOutput.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::change {

TestFailure Lab::failureOf(TestId Id, const TestResult &Ran) const {
  return readFailure(Env.Tests.tests()[Id], Ran, Paths, Env.Sources);
}

bool Lab::mayRun(ArrayRef<TestId> Tests, const LineRange &Lines) const {
  bool Measured = false;
  for (unsigned Line = Lines.First; Covered && Line <= Lines.Last; ++Line)
    if (const auto Running = Covered->testsAt(Lines.File, Line)) {
      Measured = true;
      if (llvm::any_of(Tests, [&](TestId Id) {
            return llvm::binary_search(*Running, Id);
          }))
        return true;
    }
  return !Measured;
}

FileTexts Blame::oldCode() const {
  return overlaid(Tree.Deleted, code().oldTexts());
}

/// Lines move when a test is edited, and so do the numbers of its checks.
static std::string withoutNumbers(StringRef Text) {
  std::string Steady = steadyOutput(Text);
  std::erase_if(Steady, [](char Next) {
    return llvm::isDigit(Next) || llvm::isSpace(Next);
  });
  return Steady;
}

/// Whether the earlier form of a test fails on today's code as today's does.
static bool failsAlike(const Lab &With, TestId Id, const TestResult &Earlier) {
  const TestResult &Today = With.Env.Before.Results[Id];
  const TestFailure Then = With.failureOf(Id, Earlier),
                    Now = With.failureOf(Id, Today);
  return isFailure(Earlier.Result) && Earlier.Result == Today.Result &&
         Then.Kind == Now.Kind &&
         ((Then.Kind > FailureKind::Exception &&
           Then.Kind != FailureKind::Exit) ||
          StringRef(withoutNumbers(Today.Output))
              .contains(
                  withoutNumbers(StringRef(Then.Message).split('\n').first)));
}

static std::vector<TestId> thatPass(ArrayRef<TestId> Tests,
                                    ArrayRef<TestResult> Results) {
  std::vector<TestId> Passing;
  for (const auto [Id, Ran] : llvm::zip(Tests, Results))
    if (Ran.passed())
      Passing.push_back(Id);
  return Passing;
}

/// For tests that the change has edited. One program may hold many checks, of
/// which the new ones fail at the base, so the tests' earlier forms are asked.
static Error blameByOldTests(const Lab &With, ArrayRef<TestId> Failing,
                             const FileTexts &OldCode, Blame &Result,
                             const Deadline &Until) {
  const FileTexts &OldTests = Result.Tree.Others;
  const std::vector<TestResult> AtBase =
      TRY(runWith(With.Env, Failing, overlaid(OldCode, OldTests), Until));
  if (AtBase.empty())
    return Error::success();
  const std::vector<TestId> Passed = thatPass(Failing, AtBase);
  if (Passed.empty()) {
    const bool IsNew = llvm::any_of(llvm::zip(Failing, AtBase), [&](auto Pair) {
      return !failsAlike(With, std::get<0>(Pair), std::get<1>(Pair));
    });
    Result.Found = IsNew ? Blame::NewTest : Blame::Innocent;
    return Error::success();
  }
  Result.Found = Blame::NewTest;
  const auto Today = TRY(runWith(With.Env, Passed, OldTests, Until));
  for (const auto [Id, Ran] : llvm::zip(Passed, Today))
    if (failsAlike(With, Id, Ran))
      Result.Tests.push_back(Id);
  if (!Result.Tests.empty())
    Result.OldTests = OldTests;
  return Error::success();
}

Expected<std::unique_ptr<Blame>> blame(const Lab &With, TreeChange Tree,
                                       const Deadline &Until) {
  auto Result = std::make_unique<Blame>(std::move(Tree));
  const ArrayRef<TestId> Failing = With.Whole.Failing;
  const FileTexts OldCode = Result->oldCode();
  With.Env.Status.phase("running the failing tests at the base", 0);
  if (const auto Built = TRY(buildFor(With.Env, Failing, OldCode, Until))) {
    Result->Found = Blame::Innocent;
    Result->Tests = thatPass(
        Failing, TRY(With.Env.Tests.runEach(Built, Failing, With.Env.Jobs,
                                            Until, AtNewHang::GoOn)));
  }
  if (Result->Tests.empty() && !Result->Tree.Others.empty())
    TRY(blameByOldTests(With, Failing, OldCode, *Result, Until));
  if (Until.expired()) {
    Result->Found = Blame::Unknown;
  } else if (!Result->Tests.empty()) {
    Result->Found = Blame::Guilty;
    TRY(findCulprit(With, *Result, Until));
  }
  return Result;
}

} // namespace repair::change
