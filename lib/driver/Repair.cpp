#include "driver/Repair.h"

#include "driver/Audit.h"
#include "driver/Conclude.h"
#include "driver/ProjectSpace.h"
#include "driver/Resume.h"
#include "driver/SlowTestWatch.h"
#include "driver/VariedCases.h"
#include "search/Confirm.h"
#include "search/Feedback.h"
#include "search/SingleEdits.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

/// How many suspects a repair's report lists.
static constexpr size_t ReportedSuspects = 100;

static RepairResult resultOfTests(const Session &Open) {
  const Baseline &Before = Open.Before;
  std::vector<TestId> Failing = Before.Failing;
  llvm::append_range(Failing, llvm::make_first_range(Before.Refused));
  Report Out{.TotalTests =
                 Failing.size() + Before.Passing.size() + Before.Flaky.size(),
             .PassingTests = Before.Passing.size(),
             .Failing = Open.namesOf(Failing),
             .Flaky = Open.namesOf(Before.Flaky),
             .Shard = Open.Opts.Shard,
             .Shards = Open.Opts.Shards};
  if (!Before.Refused.empty()) {
    Out.Diagnosed = {Cause::Environment, Open.describeRefusals()};
    if (Before.Failing.empty())
      Out.Result = Status::Error;
  } else if (!Failing.empty()) {
    Out.Diagnosed = {Cause::Bug, format("'{0}' fails", Out.Failing.front())};
  } else if (!Out.Flaky.empty()) {
    Out.Diagnosed = {
        Cause::Flaky,
        format("'{0}' is flaky: it both passed and failed with the "
               "same code, so no edit can be shown to fix it",
               Out.Flaky.front())};
  } else {
    Out.Result = Status::Passing;
  }
  return {std::move(Out), Open.Sources};
}

/// For a run whose time limit keeps it from telling what the tests do.
static RepairResult resultWithoutTime(std::string Why, const Options &Opts) {
  return {{.Result = Status::Error,
           .TimedOut = true,
           .Diagnosed = Diagnosis{Cause::Environment, std::move(Why)},
           .Shard = Opts.Shard,
           .Shards = Opts.Shards},
          std::make_shared<SourceFiles>(Opts.Directory)};
}

/// The time to keep back for confirming one fix in the best suspects: its build
/// and the two of its audit, the suite as we and the project run it, and the
/// failing tests in the audit.
static Seconds confirmationTime(const Session &Open, const SearchSpace &Space,
                                ArrayRef<Suspect> Suspects) {
  constexpr Seconds PerCompile(0.5), Slack(2);
  unsigned Cost = 0;
  for (const Suspect &Each : Suspects.take_front(30))
    Cost = std::max(Cost, Space.rebuildCost({{Each.Where.File}}));
  Seconds Tests{0};
  for (const TestResult &Ran : Open.Before.Results)
    if (Ran.Result <= Outcome::Crashed)
      Tests += (Ran.passed() ? 2 : 3) * Ran.Wall;
  return Slack + Tests + 3 * PerCompile * Cost / Open.Opts.Jobs;
}

static Fix fixOf(const Session &Open, const Rivals &Group) {
  const Attempt &Best = Group.best();
  return {.Change = Best.What.Change,
          .Where = Best.What.Where,
          .Message = Best.What.Message,
          .Patterns = Best.What.Patterns,
          .Complete =
              Best.Out.Result == Verdict::Passes && Open.Before.Refused.empty(),
          .Validated = true,
          .Notes = Best.Notes,
          .Mends = Open.namesOf(Best.Out.Mends),
          .Score = weightOf(Best),
          .Basis = factorsOf(Best),
          .Alike = Group.Members.size() - 1,
          .Behaviour =
              Best.Out.Behaviour ? llvm::utohexstr(Best.Out.Behaviour) : ""};
}

/// An alternative that is far behind the best is shown only if its build is
/// cheap.
static size_t fixesToShow(const Options &Opts, const SearchSpace &Space,
                          Ledger &Book) {
  constexpr unsigned CheapBuild = 16;
  constexpr double FarBehind = 8;
  const std::vector<Rivals> Ranked = rankSurvivors(Book.with(Verdict::Passes));
  if (Opts.Exhaustive || Opts.Shards > 1)
    return Opts.MaxFixes;
  for (size_t Count = 1; Count < std::min<size_t>(Opts.MaxFixes, Ranked.size());
       ++Count)
    if (const Attempt &Next = Ranked[Count].best();
        weightOf(Next) * FarBehind < weightOf(Ranked.front().best()) &&
        Space.rebuildCost(Next.What.Change) > CheapBuild)
      return Count;
  return Opts.MaxFixes;
}

/// Confirms the best complete fixes, or failing that the best partial ones.
static Expected<std::vector<Fix>> confirmedFixes(const Session &Open,
                                                 Ledger &Book, size_t Count,
                                                 const Deadline &Until) {
  auto Ranked = TRY(confirmBest(Book, Verdict::Passes, Count, Until));
  if (Ranked.empty()) {
    Ranked = TRY(confirmBest(Book, Verdict::Partial, Count, Until));
    // Running every test can show that a partial fix is complete.
    llvm::append_range(Ranked, rankSurvivors(Book.with(Verdict::Passes)));
  }
  std::vector<Fix> Fixes;
  for (const Rivals &Group : Ranked)
    if (Group.best().Confirmed)
      Fixes.push_back(fixOf(Open, Group));
  return Fixes;
}

/// Says what became of the candidates that passed the tests and are not shown.
static void noteWithheld(Ledger &Book, Report &Out) {
  constexpr size_t MostNamed = 3;
  std::set<std::string> Named;
  for (const Attempt *Fallen : Book.with(Verdict::Fails))
    if (const std::string &Harm = Fallen->Out.Harm;
        !Harm.empty() && Named.size() < MostNamed && Named.insert(Harm).second)
      Out.Skipped.push_back(
          format("an edit at {0}:{1} passes the tests, but with it {2}",
                 Fallen->What.Where.File, Fallen->What.Where.Line, Harm));
  if (Out.Fixes.empty() && !Book.with(Verdict::Passes).empty())
    Out.Skipped.emplace_back("an edit passed the first tests, but there was no "
                             "time to confirm it; raise --time-limit");
}

static Error searchForFixes(Session &Open,
                            const std::vector<std::string> &Patterns,
                            const Deadline &Until, RepairResult &Result) {
  const Options &Opts = Open.Opts;
  Report &Out = Result.Summary;
  const auto Space = TRY(ProjectSpace::create(Open, Patterns, Until));
  Out.Suspects = Space->suspects(Open.Before.Failing);

  const auto Plain = Open.plainValidator();
  const auto Fast =
      remembering(Open.fastValidator(Space->coverage()), Space->earlier());
  Ledger Book(Opts.Validate == ValidatorKind::Fast ? *Fast : *Plain, *Plain,
              Space->goal(), Open.Status);
  Auditor Audits(Open);
  Book.auditWith(std::bind_front(&Auditor::audit, &Audits));
  const Seconds Left = std::max(Until.remaining(), Seconds(0));
  const Seconds Reserve = std::clamp(
      confirmationTime(Open, *Space, Out.Suspects), Left / 8, Left * 0.6);
  SearchContext Context{
      Opts, *Space, Book, Open.Status, Until.within(Left - Reserve), Until};
  if (Opts.DryRun) {
    for (Attempt *Each : SingleEdits(Context, Book.whole()).everyCandidate())
      Result.Untried.push_back(Each->What);
  } else {
    TRY(search(Context));
    Out.TimedOut = Context.Until.expired();
    // One fix has to be confirmed before any time goes to ordering them.
    TRY(confirmBest(Book, Verdict::Passes, 1, Until));
    TRY(compareOnVariedInputs(Open, Book.with(Verdict::Passes),
                              Until.within(Until.remaining() / 2)));
    Out.Fixes =
        TRY(confirmedFixes(Open, Book, fixesToShow(Opts, *Space, Book), Until));
    noteWithheld(Book, Out);
    TRY(Open.Sources->checkUnchanged());
    TRY(Open.Space->checkUnchanged());
  }
  weighVerdicts(Out.Suspects, Book);
  Out.Suspects.resize(std::min(Out.Suspects.size(), ReportedSuspects));
  llvm::append_range(Out.Skipped, Space->skipped());
  Out.TimedOut |= Until.expired();
  Out.Counts = Book.stats();
  Out.Counts.Lines = Space->linesVisited();
  concludeReport(Out, Opts);
  return Error::success();
}

static Expected<RepairResult>
repairUntil(const Options &Opts, const Deadline &Until, Progress &Status) {
  const std::vector<std::string> Patterns = TRY(selectPatterns(Opts.Patterns));
  auto Opened = Session::open(Opts, Until, Status);
  if (Opened.errorIsA<OutOfTime>())
    return resultWithoutTime(toString(Opened.takeError()), Opts);
  const auto Open = TRY(std::move(Opened));
  RepairResult Result = resultOfTests(*Open);
  if (Open->Before.Failing.empty() && !(Opts.DryRun && !Opts.At.empty()))
    return Result;

  SlowTestWatch Watch(*Open, Until);
  Error Failed = searchForFixes(*Open, Patterns, Watch.deadline(), Result);
  std::vector<Fix> &Fixes = Result.Summary.Fixes;
  auto Watched = Watch.finish(/*Wait=*/!Failed && !Fixes.empty());
  if (!Watched)
    return llvm::joinErrors(std::move(Failed), Watched.takeError());
  if (Watched->Took) {
    llvm::consumeError(std::move(Failed));
    Status.note(
        format("a test that seemed to hang ended after {0:f0} s, so the "
               "run starts again and waits for it",
               Watched->Took->count()));
    Options Patient = Opts;
    Patient.TestTimeout = 3 * *Watched->Took;
    return repairUntil(Patient, Until, Status);
  }
  TRY(std::move(Failed));
  if (Watched->TooEarly && !Fixes.empty())
    return resultWithoutTime(Watched->Doubt, Opts);
  if (!Watched->Doubt.empty())
    for (Fix &Offered : Fixes) {
      Offered.Sure = Confidence::Low;
      Offered.Reason = Watched->Doubt;
    }
  return Result;
}

Expected<RepairResult> runRepair(const Options &Opts, const Deadline &Cancel,
                                 Progress &Status) {
  const Stopwatch Clock;
  RepairResult Result =
      TRY(repairUntil(Opts, Cancel.within(Opts.TimeLimit), Status));
  Result.Summary.Counts.Seconds = Clock.elapsed().count();
  return Result;
}

Expected<RepairResult> runLocalize(const Options &Opts, const Deadline &Cancel,
                                   Progress &Status) {
  const Stopwatch Clock;
  const Deadline Until = Cancel.within(Opts.TimeLimit);
  const auto Open = TRY(Session::open(Opts, Until, Status));
  RepairResult Result = resultOfTests(*Open);
  if (Open->Before.Failing.empty())
    return Result;
  const auto Space = TRY(
      ProjectSpace::create(*Open, TRY(selectPatterns(ForcingPatterns)), Until));
  std::vector<Suspect> &Suspects = Result.Summary.Suspects;
  Suspects = Space->suspects(Open->Before.Failing);
  const auto Fast =
      remembering(Open->fastValidator(Space->coverage()), Space->earlier());
  Ledger Book(*Fast, *Fast, Space->goal(), Status);
  SearchContext Context{Opts, *Space, Book, Status, Until, Until};
  TRY(forceConditions(Context, Suspects));
  weighVerdicts(Suspects, Book);
  Result.Summary.TimedOut = Until.expired();
  Result.Summary.Counts.Seconds = Clock.elapsed().count();
  return Result;
}

} // namespace repair
