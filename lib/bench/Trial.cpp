#include "bench/Trial.h"

#include "bench/Compare.h"
#include "bench/Stage.h"
#include "bench/StageLimits.h"
#include "bench/Subjects.h"
#include "bench/Trees.h"
#include "driver/Session.h"
#include "report/Json.h"
#include "support/Diff.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair::bench {
namespace {

class Trial {
public:
  Trial(const Case &Bug, Stage Ready, const Context &In, CaseResult &Result)
      : Bug(Bug), Ready(std::move(Ready)), In(In), Result(Result) {}

  Error run(StringRef ReportPath);

private:
  Expected<std::unique_ptr<RepairSession>> openSession(const Options &Opts);
  Expected<Verdict> judge(const RepairSession &On, const Patch &Change,
                          const TestGoal &Aim) const;
  Expected<Verdict> judgeOnEveryTest(const RepairSession &On,
                                     const Patch &Change) const;
  Error verify();
  Expected<std::optional<StoredReport>> runTool(StringRef ReportPath);
  Error score(const StoredReport &Stored);
  Error rankTrueLine(const StoredReport &Stored);
  Error runHeldOut(const StoredReport &Stored);
  Error findFeatures();
  void note(StringRef Step, Error Problem);

  const Case &Bug;
  Stage Ready;
  const Context &In;
  CaseResult &Result;
  const SourceFiles Sources{Ready.root()};
  Patch Reference;
  Progress Silent;
};

void Trial::note(StringRef Step, Error Problem) {
  if (Problem)
    Result.Notes.push_back(asUtf8(Step.str() + toString(std::move(Problem))));
}

Expected<std::unique_ptr<RepairSession>>
Trial::openSession(const Options &Opts) {
  return runStage("running the tests", StageLimits(Opts.TimeLimit, In.Opts).Run,
                  In.Until, [&](const Deadline &Until) {
                    return RepairSession::open(Opts, Until, Silent);
                  });
}

Expected<Verdict> Trial::judge(const RepairSession &On, const Patch &Change,
                               const TestGoal &Aim) const {
  const Seconds Limit = StageLimits(On.Opts.TimeLimit, In.Opts).Run;
  return TRY(runStage("testing a patch", Limit, In.Until,
                      [&](const Deadline &Until) {
                        return On.plainValidator()->judge(Change, Aim, Until);
                      }))
      .front();
}

Expected<Verdict> Trial::judgeOnEveryTest(const RepairSession &On,
                                          const Patch &Change) const {
  TestGoal Aim = On.wholeSuite();
  Aim.EveryTest = Aim.Patient = true;
  const Patch Moved = TRY(rebase(Change, Ready.root(), On.Sources->root()));
  return judge(On, Moved, Aim);
}

/// Fails unless the reference mends a test. The tests that it leaves failing
/// are another matter, which the repair is not asked to solve.
Error Trial::verify() {
  const Options Opts = TRY(Ready.options());
  const auto Before = TRY(openSession(Opts));
  if (Before->Before.Failing.empty())
    return fail("no test fails");
  const Verdict Known = TRY(judgeOnEveryTest(*Before, Reference));
  if (Known.Result == Verdict::DoesNotBuild)
    return fail("the reference does not build:\n{0}", Known.Diagnostics);
  if (Known.Fixed.empty())
    return fail("the reference mends no test");

  std::vector<TestId> Unrelated = Known.Broken;
  for (TestId Id : Before->Before.Failing)
    if (!llvm::is_contained(Known.Fixed, Id))
      Unrelated.push_back(Id);
  std::string Excluded = Opts.ExcludeTests;
  for (const std::string &Name : Before->namesOf(Unrelated)) {
    Excluded +=
        (Excluded.empty() ? "^" : "|^") + llvm::Regex::escape(Name) + "$";
    Result.Notes.push_back(asUtf8(Name) +
                           " fails with the reference: left out");
  }
  Ready.addArguments({"--exclude-tests=" + Excluded});
  return Error::success();
}

/// Nothing if it overran.
Expected<std::optional<StoredReport>> Trial::runTool(StringRef ReportPath) {
  TRY(removeTree(ReportPath));
  Command Repair{
      .Args = Ready.arguments({"--report=" + ReportPath.str()}),
      .Directory = Ready.root(),
      .Env = Ready.environment(),
      .Limit = {.Wall =
                    StageLimits(TRY(Ready.options()).TimeLimit, In.Opts).Run}};
  Repair.Args.insert(Repair.Args.begin(), {In.Opts.Tool, "--resume=false"});
  const ProcessResult Ran = TRY(runProcess(Repair, In.Until));
  Result.Seconds = Ran.Wall.count();
  if (Ran.End == Ending::TimedOut)
    return std::nullopt;
  if (Ran.End != Ending::Exited || !llvm::is_contained({0, 1, 3}, Ran.Code))
    return fail("clang-repair ended with {0} {1}:\n{2}",
                Ran.End == Ending::Exited ? "status" : "signal", Ran.Code,
                lastWords(Ran));
  return TRY(readReport(ReportPath));
}

Error Trial::score(const StoredReport &Stored) {
  const Report &Told = Stored.Summary;
  for (const std::string &Name : Told.Failing)
    Result.Failing.push_back(asUtf8(Name));
  Result.HitTimeLimit = Told.TimedOut;
  Result.Candidates = Told.Counts.Candidates;

  const std::string KnownId = TRY(fixId(Reference, Sources));
  constexpr const char *Confidences[] = {"low", "medium", "high"};
  for (const Fix &Offered : Told.Fixes) {
    const Patch Change = TRY(rebase(Offered.Change, Stored.Root, Ready.root()));
    const FileTexts Patched = TRY(applyPatch(Change, Sources));
    std::string Diff;
    for (const auto &[File, Text] : Patched)
      Diff += unifiedDiff(File, TRY(Sources.get(File))->Text, Text);
    const std::string Id = TRY(fixId(Change, Sources));
    Result.Fixes.push_back(
        {.Id = Id,
         .Confidence = Confidences[static_cast<size_t>(Offered.Sure)],
         .Diff = asUtf8(Diff),
         .Patterns = Offered.Patterns,
         .Complete = Offered.Complete,
         .SameTokens = Result.HasReference && Id == KnownId});
  }
  TRY(rankTrueLine(Stored));

  if (Told.Failing.empty())
    Result.How = Ended::NotReproduced;
  else if (llvm::any_of(Told.Fixes, std::mem_fn(&Fix::Complete)))
    Result.How = Ended::Plausible;
  else
    Result.How = Told.Fixes.empty() ? Ended::Unfixed : Ended::Partial;
  return Error::success();
}

Error Trial::rankTrueLine(const StoredReport &Stored) {
  const std::vector<Location> TrueLines = TRY(changedLines(Reference, Sources));
  for (const auto &[Index, Next] : llvm::enumerate(Stored.Summary.Suspects)) {
    const Location Line{
        relativePath(Ready.root(), joinPath(Stored.Root, Next.Where.File))
            .value_or(""),
        Next.Where.Line};
    if (llvm::is_contained(TrueLines, Line))
      Result.TrueLineRanks.push_back(Index + 1);
  }
  if (!Result.TrueLineRanks.empty())
    Result.TrueLineRank = Result.TrueLineRanks.front();
  return Error::success();
}

/// A fix has to pass those held-out tests that the reference passes.
Error Trial::runHeldOut(const StoredReport &Stored) {
  const Options Opts = TRY(Ready.options(Bug.HeldOut));
  const auto Hidden = TRY(openSession(Opts));
  TestGoal Aim = Hidden->wholeSuite();
  Aim.Patient = true;
  if (Result.HasReference) {
    const Verdict Known = TRY(judgeOnEveryTest(*Hidden, Reference));
    if (Known.Result == Verdict::DoesNotBuild)
      return fail("the reference does not build:\n{0}", Known.Diagnostics);
    Aim.Failing = Known.Fixed;
    llvm::erase_if(Aim.Passing, [&](TestId Id) {
      return llvm::is_contained(Known.Broken, Id);
    });
  }
  if (Aim.Failing.empty() && Aim.Passing.empty())
    return fail("the reference passes none of them");

  for (auto [Offered, Scored] : llvm::zip(Stored.Summary.Fixes, Result.Fixes)) {
    if (!Offered.Complete)
      continue;
    const Patch Change =
        TRY(rebase(Offered.Change, Stored.Root, Hidden->Sources->root()));
    // A fix that keeps the tests from ending does not pass them.
    Expected<Verdict> Judged = judge(*Hidden, Change, Aim);
    Scored.PassesHeldOut = Judged && Judged->Result == Verdict::Passes;
    note("held-out tests: ", Judged.takeError());
  }
  return Error::success();
}

Error Trial::findFeatures() {
  const auto Code = TRY(Subjects::open(TRY(Ready.options())));
  auto Record = [&](Expected<FeatureSet> Found,
                    std::vector<std::string> &Names) {
    if (!Found)
      return note("features: ", Found.takeError());
    for (const Feature &Next : *Found)
      Names.push_back(format("{0}/{1}", nameOf(Next.Kind), Next.Name));
  };
  if (Result.HasReference)
    Record(Code->ofFix(
               TRY(rebase(Reference, Ready.root(), Code->sources().root()))),
           Result.FixFeatures);
  // An input/output test has no code.
  if (!Result.Failing.empty() && TRY(Ready.options()).Cases.empty())
    Record(Code->ofTest(Result.Failing.front()), Result.TestFeatures);
  return Error::success();
}

Error Trial::run(StringRef ReportPath) {
  TRY(Ready.options());
  if (Result.HasReference)
    Reference = TRY(Ready.readFix(Bug.path(Bug.Reference)));
  if (Error Problem = Bug.Verify ? verify() : Error::success()) {
    Result.How = Ended::NotReproduced;
    return Problem;
  }

  const std::optional<StoredReport> Stored = TRY(runTool(ReportPath));
  if (Stored)
    TRY(score(*Stored));
  else
    Result.How = Ended::Overran;
  if (Result.How == Ended::Plausible && !Bug.HeldOut.empty())
    note("held-out tests: ", runHeldOut(*Stored));
  if (In.Opts.Features)
    note("features: ", findFeatures());
  return Error::success();
}

} // namespace

CaseResult tryCase(const Case &Bug, StringRef ReportPath, const Context &In) {
  CaseResult Result{.Name = asUtf8(Bug.Name),
                    .HasReference = !Bug.Reference.empty()};
  auto Attempt = [&]() -> Error {
    Stage Ready = TRY(Stage::open(Bug, In));
    Ready.addArguments(In.Opts.RepairArgs);
    return Trial(Bug, std::move(Ready), In, Result).run(ReportPath);
  };
  if (Error Problem = Attempt())
    Result.Notes.push_back(asUtf8(toString(std::move(Problem))));
  return Result;
}

} // namespace repair::bench
