// `clang-repair lint`: static findings, with fix-its that the tests allow.
#include "Subcommand.h"
#include "driver/Session.h"
#include "lint/FixItValidator.h"
#include "lint/Lint.h"
#include "lint/StockChecks.h"
#include "report/Disclosure.h"
#include "report/Outputs.h"
#include "report/Undo.h"
#include "report/Wording.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace repair {

static Expected<ExitStatus> listChecks(const Options &Opts) {
  const ChosenChecks Chosen = TRY(chooseChecks(Opts));
  llvm::outs() << "Enabled checks:\n";
  for (const std::string &Name : Chosen.Names)
    llvm::outs() << "    " << Name << '\n';
  return Done;
}

/// Null, with a note, where the project has no tests or does not build. That is
/// an error only if the user named tests, or stopped the run.
static Expected<std::unique_ptr<RepairSession>>
openIfTestable(const Options &Opts, const Deadline &Until, Progress &Status) {
  Expected<std::unique_ptr<RepairSession>> Opened =
      RepairSession::open(Opts, Until, Status);
  if (Opened || Until.expired() || !Opts.TestCmds.empty() ||
      !Opts.Cases.empty() || !Opts.Tests.empty())
    return Opened;
  Status.note("fix-its are not validated: " + toString(Opened.takeError()));
  return nullptr;
}

static Error validateWithTests(const RepairSession &Tested, Report &Result,
                               const Deadline &Until) {
  Result.TotalTests = Tested.Tests->tests().size();
  Result.PassingTests = Tested.Before.Passing.size();
  Result.Failing = Tested.namesOf(Tested.Before.Failing);
  Result.Flaky = Tested.namesOf(Tested.Before.Flaky);
  if (!Result.Failing.empty())
    Result.Result = Status::Unfixed;
  const std::unique_ptr<Validator> Judge = Tested.plainValidator();
  TRY(validateFixIts(
      Result.Fixes,
      {*Judge, Tested.Before.Passing,
       [&](ArrayRef<TestId> Ids) { return Tested.namesOf(Ids); }},
      Until, Tested.Status));
  Result.TimedOut = Until.expired();
  return Error::success();
}

static Error applyFixIts(const Report &Result, const SourceFiles &Sources,
                         const Invocation &Call) {
  const size_t Applied = chosenFixes(Result).size();
  if (Applied) {
    TRY(applyUndoably(chosenPatch(Result), Sources, Call.Opts));
    Call.Status.note("applied " + counted(Applied, "fix", "fixes"));
  }
  return Error::success();
}

static Expected<ExitStatus> runLint(const Invocation &Call) {
  Options Opts = Call.Opts;
  if (Opts.Lint.ListChecks)
    return listChecks(Opts);
  TRY(checkOutputs(Opts));
  const Stopwatch Clock;
  const Deadline Until = Call.Until.within(Opts.TimeLimit);
  const Project Proj = TRY(loadForLint(Opts));
  const SourceFiles Sources(Proj.Root);
  LintResult Found =
      TRY(lintProject(Proj, Sources, {}, Opts, Until, Call.Status));

  // Clean code needs no build. Code that does not parse may lack only headers
  // that the build generates.
  std::unique_ptr<RepairSession> Tested;
  const bool Fixable = llvm::any_of(Found.Findings, [](const Fix &Finding) {
    return !Finding.Change.empty();
  });
  if (Opts.Lint.ValidateFixes && (Fixable || !Found.Failures.empty()))
    Tested = TRY(openIfTestable(Opts, Until, Call.Status));
  if (Tested && !Found.Failures.empty())
    Found = TRY(lintProject(
        Proj, Sources, [&] { return Tested->Space->fileSystem(); }, Opts, Until,
        Call.Status));

  Report Result{.Result = Status::Passing,
                .Fixes = std::move(Found.Findings),
                .Skipped = std::move(Found.Skipped)};
  if (Tested)
    TRY(validateWithTests(*Tested, Result, Until));
  if (Call.Until.cancelled())
    return fail("interrupted");
  TRY(Sources.checkUnchanged());
  Result = fitToShow(std::move(Result), Sources);
  for (Fix &Finding : Result.Fixes)
    Finding.Complete = !Finding.Change.empty();
  Result.Counts.Seconds = Clock.elapsed().count();

  Call.Status.phase("", 0);
  Call.Reported = Found.Failures.empty() || !Result.Fixes.empty();
  if (Call.Reported)
    TRY(writeOutputs(Result, Sources, Opts, llvm::outs(),
                     ReportKind::Findings));
  if (Opts.ApplyFix)
    TRY(applyFixIts(Result, Sources, Call));
  if (!Found.Failures.empty())
    return fail("{0} could not be checked. {1}",
                counted(Found.Failures.size(), "file"), Found.Failures.front());
  return Opts.Lint.WarningsAsErrors && !Result.Fixes.empty() ? FixOffered
                                                             : Done;
}

static const Subcommand LintSubcommand("lint", runLint);

} // namespace repair
