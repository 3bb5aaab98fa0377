#include "search/Repair.h"

#include "search/Challenge.h"
#include "search/Conclude.h"
#include "search/Confirm.h"
#include "search/Feedback.h"
#include "search/ProjectSpace.h"
#include "search/Resume.h"
#include "search/SingleEdits.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

/// How many suspects a repair's report lists.
static constexpr size_t ReportedSuspects = 100;

static RepairResult resultOfTests(const Session &Open) {
  const Baseline &Before = Open.Before;
  return {{.Result = Before.Failing.empty() ? Status::Passing : Status::Unfixed,
           .TotalTests = Before.Failing.size() + Before.Passing.size() +
                         Before.Flaky.size(),
           .PassingTests = Before.Passing.size(),
           .Failing = Open.namesOf(Before.Failing),
           .Flaky = Open.namesOf(Before.Flaky),
           .Shard = Open.Opts.Shard,
           .Shards = Open.Opts.Shards},
          Open.Sources};
}

/// The time to keep back for confirming: a build of what the best suspects are
/// in, and a run of the suite.
static Seconds confirmationTime(const Session &Open, const SearchSpace &Space,
                                ArrayRef<Suspect> Suspects) {
  constexpr Seconds PerCompile(0.5), Slack(1);
  unsigned Cost = 0;
  for (const Suspect &Each : Suspects.take_front(30))
    Cost = std::max(Cost, Space.rebuildCost({{Each.Where.File}}));
  Seconds Suite{0};
  for (TestId Id : Open.Before.Passing)
    Suite += Open.Before.Results[Id].Wall;
  return Slack + 2 * Suite + PerCompile * Cost / Open.Opts.Jobs;
}

static Fix fixOf(const Session &Open, const Rivals &Group) {
  const Attempt &Best = Group.best();
  return {.Change = Best.What.Change,
          .Where = Best.What.Where,
          .Message = Best.What.Message,
          .Patterns = Best.What.Patterns,
          .Complete = Best.Out.Result == Verdict::Passes,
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

Expected<RepairResult> runRepair(const Options &Opts, const Deadline &Cancel,
                                 Progress &Status) {
  const Stopwatch Clock;
  const Deadline Until = Cancel.within(Opts.TimeLimit);
  std::vector<std::string> Patterns = TRY(selectPatterns(Opts.Patterns));
  const auto Open = TRY(Session::open(Opts, Until, Status));
  RepairResult Result = resultOfTests(*Open);
  Report &Out = Result.Summary;

  if (!Out.Failing.empty() || (Opts.DryRun && !Opts.At.empty())) {
    const auto Space = TRY(ProjectSpace::create(*Open, Patterns, Until));
    Out.Suspects = Space->suspects(Open->Before.Failing);

    const auto Plain = Open->plainValidator();
    const auto Fast =
        remembering(Open->fastValidator(Space->coverage()), Space->earlier());
    Ledger Book(Opts.Validate == ValidatorKind::Fast ? *Fast : *Plain, *Plain,
                Space->goal(), Status);
    const Seconds Left = std::max(Until.remaining(), Seconds(0));
    const Seconds Reserve = std::clamp(
        confirmationTime(*Open, *Space, Out.Suspects), Left / 8, Left / 3);
    SearchContext Context{
        Opts, *Space, Book, Status, Until.within(Left - Reserve), Until};
    if (Opts.DryRun) {
      for (Attempt *Each : SingleEdits(Context, Book.whole()).everyCandidate())
        Result.Untried.push_back(Each->What);
    } else {
      TRY(search(Context));
      Out.TimedOut = Context.Until.expired();
      TRY(challengeSurvivors(*Open, *Space, Book, Until));
      Out.Fixes = TRY(
          confirmedFixes(*Open, Book, fixesToShow(Opts, *Space, Book), Until));
      TRY(Open->Sources->checkUnchanged());
      TRY(Open->Space->checkUnchanged());
    }
    weighVerdicts(Out.Suspects, Book);
    Out.Suspects.resize(std::min(Out.Suspects.size(), ReportedSuspects));
    llvm::append_range(Out.Skipped, Space->skipped());
    Out.TimedOut |= Until.expired();
    Out.Counts = Book.stats();
    Out.Counts.Lines = Space->linesVisited();
    concludeReport(Out, Opts);
  }
  Out.Counts.Seconds = Clock.elapsed().count();
  return Result;
}

Expected<RepairResult> runLocalize(const Options &Opts, const Deadline &Cancel,
                                   Progress &Status) {
  const Stopwatch Clock;
  const Deadline Until = Cancel.within(Opts.TimeLimit);
  const auto Open = TRY(Session::open(Opts, Until, Status));
  RepairResult Result = resultOfTests(*Open);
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
