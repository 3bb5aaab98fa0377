#include "bench/Speed.h"

#include "bench/StageLimits.h"
#include "driver/ProjectSpace.h"
#include "generate/Generator.h"
#include "report/Wording.h"
#include "search/single/SingleEdits.h"
#include <random>

namespace repair::bench {
namespace {

class ValidatorBenchmark {
public:
  ValidatorBenchmark(RepairSession &Failing, ProjectSpace &Space,
                     const BenchContext &Ctx)
      : Failing(Failing), Space(Space), Ctx(Ctx), Goal(Space.goal()) {}

  Expected<SpeedResult> run() {
    Result.Tests = Failing.Tests->tests().size();
    Result.Failing = Goal.Failing.size();
    Result.Jobs = Failing.Opts.Jobs;
    Ctx.Status.phase("making candidates", 0);
    if (Ctx.Opts.Evenly)
      drawEvenly();
    else
      takeMostPromising();
    Result.Candidates = Candidates.size();
    Result.Lines = Space.candidateSources().linesVisited();
    TRY(runFast());
    TRY(runPlain());
    return Result;
  }

private:
  void takeMostPromising();
  void drawEvenly();
  Error runFast();
  Error runPlain();
  Expected<size_t> countAgreeing(ArrayRef<size_t> Chosen);

  RepairSession &Failing;
  ProjectSpace &Space;
  const BenchContext &Ctx;
  const TestGoal Goal;
  std::vector<Candidate> Candidates;
  std::vector<Verdict> Fast;
  std::vector<size_t> Judged;
  SpeedResult Result;
};

void ValidatorBenchmark::takeMostPromising() {
  // As many as a search has looked at by its second round.
  constexpr size_t Lines = 64;
  const auto Unused = Failing.plainValidator();
  CandidateStore Store(*Unused, *Unused, Goal, Ctx.Status);
  SearchContext Search{Failing.Opts,
                       Space,
                       Store,
                       Ctx.Status,
                       Ctx.Until,
                       Ctx.Until,
                       Space.suspects(Goal.Failing)};
  const CandidateRecords All = SingleEdits(Search).everyCandidate(Lines);
  Result.Generated = All.size();
  for (const CandidateRecord *Attempt :
       ArrayRef(All).take_front(Ctx.Opts.Candidates))
    Candidates.push_back(*Attempt);
}

void ValidatorBenchmark::drawEvenly() {
  constexpr size_t LinesAtOnce = 128;
  std::vector<Location> Lines;
  for (const Suspect &Suspect : Space.suspects(Goal.Failing))
    Lines.push_back(Suspect.Where);
  llvm::sort(Lines);
  std::mt19937_64 Random(Ctx.Opts.Seed);
  for (size_t First = 0; First < Lines.size(); First += LinesAtOnce)
    for (std::vector<Candidate> &Here : Space.candidateSources().proposeAt(
             ArrayRef(Lines).slice(First).take_front(LinesAtOnce), Ctx.Until))
      for (Candidate &Candidate : Here) {
        const size_t Place = Random() % ++Result.Generated;
        if (Candidates.size() < Ctx.Opts.Candidates)
          Candidates.push_back(std::move(Candidate));
        else if (Place < Candidates.size())
          Candidates[Place] = std::move(Candidate);
      }
}

Error ValidatorBenchmark::runFast() {
  Ctx.Status.phase("timing the fast validator", Candidates.size());
  std::vector<Patch> Patches;
  Patches.reserve(Candidates.size());
  for (const Candidate &Candidate : Candidates)
    Patches.push_back(Candidate.Change);
  TestGoal WovenOnly = Goal;
  WovenOnly.MaxRebuilds = 0;
  WovenOnly.MaySkipRuns = true;
  const Stopwatch Clock;
  Fast = TRY(Failing.fastValidator(Space.coverage())
                 ->judge(Patches, WovenOnly, Ctx.Until));
  Result.FastSeconds = Clock.elapsed().count();

  for (const auto &[Index, Judgement] : llvm::enumerate(Fast)) {
    Result.DidNotBuild += Judgement.Result == Verdict::DoesNotBuild;
    Result.NeedBuild += Judgement.Result == Verdict::NeedsBuild;
    Result.Undecided += Judgement.Result == Verdict::Undecided;
    Result.Survivors += Judgement.survives();
    if (Judgement.Result >= Verdict::Fails)
      Judged.push_back(Index);
  }
  for (const auto &[Tried, Judgement] : llvm::zip(Candidates, Fast))
    if (Judgement.Result == Verdict::NeedsBuild)
      Ctx.Status.detail(format("{0}:{1}: needs a build: {2}", Tried.Where.File,
                               Tried.Where.Line, Tried.Message));
  Result.Judged = Judged.size();
  if (Judged.empty())
    return fail(
        "the fast validator judged none of {0} candidates; --verbose says why",
        Candidates.size());
  return Error::success();
}

Expected<size_t> ValidatorBenchmark::countAgreeing(ArrayRef<size_t> Chosen) {
  constexpr const char *Words[] = {
      "untried", "needs a build", "does not build", "undecided",
      "fails",   "partial",       "passes"};
  std::vector<Patch> Patches;
  for (size_t Index : Chosen)
    Patches.push_back(Candidates[Index].Change);
  const std::vector<Verdict> Plain =
      TRY(Failing.plainValidator()->judge(Patches, Goal, Ctx.Until));
  size_t Agreed = 0;
  for (const auto &[Index, Judgement] : llvm::zip(Chosen, Plain)) {
    const Candidate &Tried = Candidates[Index];
    Result.Lost += Judgement.Result == Verdict::Passes &&
                   Fast[Index].Result != Verdict::Passes;
    // Short of a fix, either may stop at the first test that still fails.
    const auto IsNoFix = [](const Verdict &Out) {
      return Out.Result == Verdict::Fails || Out.Result == Verdict::Partial;
    };
    if (Judgement.Result == Fast[Index].Result ||
        (IsNoFix(Judgement) && IsNoFix(Fast[Index])))
      ++Agreed;
    else
      Result.Disagreements.push_back(
          asUtf8(format("{0}:{1}: {2}: fast: {3}; plain: {4}", Tried.Where.File,
                        Tried.Where.Line, Tried.Message,
                        Words[Fast[Index].Result], Words[Judgement.Result])));
  }
  return Agreed;
}

Error ValidatorBenchmark::runPlain() {
  llvm::shuffle(Judged.begin(), Judged.end(), std::mt19937_64(Ctx.Opts.Seed));
  const ArrayRef<size_t> Sample = ArrayRef(Judged).take_front(Ctx.Opts.Sample);
  Ctx.Status.phase("timing the plain validator", Sample.size());
  const Stopwatch Clock;
  Result.SampleAgreed = TRY(countAgreeing(Sample));
  Result.PlainSeconds = Clock.elapsed().count();
  Result.Sampled = Sample.size();

  // Nearly all of a random sample fails, which says little of the survivors.
  std::vector<size_t> Survivors;
  for (size_t Index : Judged)
    if (Fast[Index].survives() && Survivors.size() < Ctx.Opts.Sample)
      Survivors.push_back(Index);
  Ctx.Status.phase("checking the survivors", Survivors.size());
  Result.SurvivorsChecked = Survivors.size();
  Result.SurvivorsAgreed = TRY(countAgreeing(Survivors));
  return Error::success();
}

Expected<SpeedResult> compareValidators(const Options &Project,
                                        const BenchContext &Ctx) {
  const auto Failing = TRY(RepairSession::open(Project, Ctx.Until, Ctx.Status));
  if (Failing->Before.Failing.empty())
    return fail("no test fails, so there is nothing to judge; 'break' makes a "
                "case to measure on");
  const auto Space =
      TRY(ProjectSpace::create(*Failing, TRY(selectPatterns(Project.Patterns)),
                               TRY(registeredCandidateSources()), Ctx.Until));
  return ValidatorBenchmark(*Failing, *Space, Ctx).run();
}

} // namespace

Expected<SpeedResult> measureSpeed(const Options &Project,
                                   const BenchContext &Ctx) {
  return runStage(
      "the measurement", StageLimits(Project.TimeLimit, Ctx.Opts).Setup,
      Ctx.Until, [&](const Deadline &Until) {
        return compareValidators(Project, {Ctx.Opts, Until, Ctx.Status});
      });
}

llvm::json::Object speedJson(const SpeedResult &Result) {
  using llvm::json::Object;
  return Object{{"tests", Result.Tests},
                {"failing", Result.Failing},
                {"lines", Result.Lines},
                {"jobs", Result.Jobs},
                {"generated", Result.Generated},
                {"candidates", Result.Candidates},
                {"did_not_build", Result.DidNotBuild},
                {"need_a_build", Result.NeedBuild},
                {"undecided", Result.Undecided},
                {"fast", Object{{"judged", Result.Judged},
                                {"seconds", Result.FastSeconds},
                                {"per_second", Result.fastRate()}}},
                {"plain", Object{{"judged", Result.Sampled},
                                 {"seconds", Result.PlainSeconds},
                                 {"per_second", Result.plainRate()},
                                 {"agreed", Result.SampleAgreed}}},
                {"survivors", Object{{"count", Result.Survivors},
                                     {"checked", Result.SurvivorsChecked},
                                     {"agreed", Result.SurvivorsAgreed}}},
                {"ratio", Result.fastRate() / Result.plainRate()},
                {"mixed_ratio", Result.mixedRatio()},
                {"lost_fixes", Result.Lost},
                {"disagreements", Result.Disagreements}};
}

std::string speedTable(const SpeedResult &Result) {
  constexpr const char *Rate =
      "{0,-6}{1,7} judged in {2,6:f1} s: {3:f2} a second\n";
  std::string Text =
      format("{0} tests, {1} failing; {2} of the {3} candidates at {4} lines; "
             "{5} workers\n",
             Result.Tests, Result.Failing, Result.Candidates, Result.Generated,
             Result.Lines, Result.Jobs) +
      format("not counted: {0} do not compile, {1} need a build of "
             "their own, {2} undecided\n",
             Result.DidNotBuild, Result.NeedBuild, Result.Undecided) +
      format(Rate, "fast", Result.Judged, Result.FastSeconds,
             Result.fastRate()) +
      format(Rate, "plain", Result.Sampled, Result.PlainSeconds,
             Result.plainRate()) +
      format("ratio {0:f1}, or {1:f1} with those that need a build\n",
             Result.fastRate() / Result.plainRate(), Result.mixedRatio()) +
      format("verdicts agree on {0} of {1} sampled, and on {2} of {3} "
             "survivors checked ({4} in all); {5} fixes lost\n",
             Result.SampleAgreed, Result.Sampled, Result.SurvivorsAgreed,
             Result.SurvivorsChecked, Result.Survivors, Result.Lost);
  for (const std::string &Line : Result.Disagreements)
    Text += Line + "\n";
  return Text;
}

} // namespace repair::bench
