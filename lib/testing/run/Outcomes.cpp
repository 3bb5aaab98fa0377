#include "testing/run/Outcomes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::suite {

std::string withoutTrailingSpace(StringRef Text) {
  std::string Trimmed;
  Text = Text.rtrim();
  Trimmed.reserve(Text.size());
  for (const StringRef Line : llvm::split(Text, '\n')) {
    Trimmed += Line.rtrim();
    Trimmed += '\n';
  }
  return Trimmed;
}

std::string outputOf(StringRef Out, StringRef Err) {
  constexpr size_t Kept = 32 << 10;
  std::string Text;
  for (const StringRef Stream : {Out, Err})
    Text += Stream.size() <= 2 * Kept
                ? Stream.str()
                : (Stream.take_front(Kept) + OutputGap + Stream.take_back(Kept))
                      .str();
  return Text;
}

/// The last few lines, where a test's summary stands.
static StringRef tailOf(StringRef Out) {
  constexpr size_t Bytes = 400;
  return Out.rtrim().take_back(Bytes);
}

std::string closingWords(StringRef Out, bool Passed) {
  const StringRef Tail = tailOf(Out);
  const StringRef Line = Tail.substr(Tail.rfind('\n') + 1);
  // Of a run that fails, only a tally of passes says what one that passes
  // prints.
  static const llvm::Regex Tally(
      "[0-9] pass(ed|es)?[,;] .*fail|pass(ed|es)?:? [0-9].*fail|"
      "fail.*[,;] +[0-9]+ pass",
      llvm::Regex::IgnoreCase);
  if (!Passed)
    return Tally.match(Line) ? "pass" : "";
  for (const StringRef Word : {"pass", "success", "ok", "done", "tests"})
    if (const size_t Pos = Line.find_insensitive(Word);
        Pos == 0 || (Pos != StringRef::npos && !llvm::isAlpha(Line[Pos - 1])))
      return Word.str();
  return "";
}

/// What it means for a test if its process ends like this in mid-run.
static Outcome outcomeOf(Ending End) {
  switch (End) {
  case Ending::Exited:
    return Outcome::Failed;
  case Ending::Signalled:
    return Outcome::Crashed;
  case Ending::TimedOut:
    return Outcome::TimedOut;
  case Ending::OutOfMemory:
    return Outcome::OutOfMemory;
  case Ending::TooMuchOutput:
    return Outcome::TooMuchOutput;
  case Ending::Cancelled:
    return Outcome::Cancelled;
  }
  llvm_unreachable("unknown ending");
}

static bool anyFound(ArrayRef<CMakeRegex> Patterns, const ProcessResult &Proc) {
  return llvm::any_of(Patterns, [&](const CMakeRegex &Pattern) {
    return Pattern.foundIn(Proc.Out + Proc.Err);
  });
}

static Outcome judgeTap(StringRef Out) {
  size_t Seen = 0, Skipped = 0;
  std::optional<size_t> Planned;
  for (StringRef Line : llvm::split(Out, '\n')) {
    const StringRef Directive = Line.split('#').second.ltrim();
    const bool Ok = Line.starts_with("ok");
    if (Line.starts_with("Bail out!"))
      return Outcome::Failed;
    if (Line.consume_front("1.."))
      Line.consumeInteger(10, Planned.emplace());
    if (!Ok && !Line.starts_with("not ok"))
      continue;
    ++Seen;
    Skipped += Directive.starts_with_insensitive("skip");
    if (Ok == Directive.starts_with_insensitive("todo"))
      return Outcome::Failed;
  }
  if (Planned && *Planned != Seen)
    return Outcome::Failed;
  return Skipped == Seen ? Outcome::NotRun : Outcome::Passed;
}

static Outcome applyRules(const PassCriteria &Criteria,
                          const ProcessResult &Proc) {
  if (Proc.End == Ending::Signalled && Criteria.MayCrash)
    return Outcome::Passed;
  if (Proc.End != Ending::Exited)
    return outcomeOf(Proc.End);
  if (Criteria.Verdict)
    return Criteria.Verdict(Proc.Out);
  if (Criteria.Stdout) {
    StringRef Out = Proc.Out;
    Out.consume_front(ByteOrderMark);
    return withoutTrailingSpace(Out) == *Criteria.Stdout ? Outcome::Passed
                                                         : Outcome::Failed;
  }
  if (Proc.Code == Criteria.SkipCode || anyFound(Criteria.SkipIf, Proc))
    return Outcome::NotRun;
  if (Proc.Code == Criteria.ErrorCode)
    return Outcome::Failed;
  const Outcome Tap = Criteria.Tap ? judgeTap(Proc.Out) : Outcome::Passed;
  if (Tap == Outcome::NotRun && Proc.Code == 0)
    return Tap;
  const bool Succeeded =
      Tap == Outcome::Passed && !anyFound(Criteria.FailIf, Proc) &&
      (Criteria.PassIf.empty() ? Proc.Code == 0
                               : anyFound(Criteria.PassIf, Proc));
  return Succeeded != Criteria.WillFail ? Outcome::Passed : Outcome::Failed;
}

static bool endsWithWords(StringRef Out, StringRef Words) {
  return Words.empty() || tailOf(Out).contains_insensitive(Words);
}

TestResult judgeWhole(const PassCriteria &Criteria, const ProcessResult &Proc) {
  TestResult Result{.Result = applyRules(Criteria, Proc),
                    .Output = outputOf(Proc.Out, Proc.Err),
                    .Wall = Proc.Wall,
                    .Cpu = Proc.Cpu};
  if (Criteria.Stdout)
    Result.StdoutBytes = Result.Output.size() - outputOf("", Proc.Err).size();
  if (Result.passed() && !endsWithWords(Proc.Out, Criteria.Closing)) {
    Result.Result = Outcome::Failed;
    Result.Output += "\nThe test ended before its summary.\n";
  }
  return Result;
}

/// Adds the report of one more copy of a case to its result.
static void addReport(std::optional<TestResult> &Sum, const CaseReport &Report,
                      Outcome Result, const ProcessResult &Proc) {
  if (!Sum)
    Sum = {.Result = Outcome::Passed};
  Sum->Wall += Report.Wall;
  if (Result == Outcome::Passed || isFailure(Sum->Result))
    return;
  Sum->Result = Result;
  Sum->Output = outputOf(Report.Output, Proc.Err);
}

CaseResults readCases(const TestEntry &Entry, ArrayRef<unsigned> Wanted,
                      const ProcessResult &Proc) {
  FrameworkReport Parsed = Entry.Framework->read(Proc);
  CaseResults Observed{
      .Cases = std::vector<std::optional<TestResult>>(Wanted.size()),
      .Reported = Parsed.Reports.size()};
  llvm::SmallDenseMap<unsigned, size_t> PlaceOf;
  for (const auto &[Place, Index] : llvm::enumerate(Wanted))
    PlaceOf[Index] = Place;
  std::vector<unsigned> Copies(Wanted.size());

  const bool Skips =
      Proc.End == Ending::Exited && Proc.Code == Entry.Criteria.SkipCode;
  bool EndIsExplained = false;
  for (CaseReport &Report : Parsed.Reports) {
    if (!Report.Result)
      Report.Wall = std::max(Seconds(0), Proc.Wall - Observed.InCases);
    Observed.InCases += Report.Wall;
    const Outcome Result =
        Report.Result.value_or(Skips ? Outcome::NotRun : outcomeOf(Proc.End));
    if (isFailure(Result) && !Observed.FirstFailure)
      Observed.FirstFailure = Result;
    const auto Known = Entry.CaseById.find(Report.Id);
    const auto Place = Known == Entry.CaseById.end()
                           ? PlaceOf.end()
                           : PlaceOf.find(Known->second);
    if (Place == PlaceOf.end())
      continue;
    addReport(Observed.Cases[Place->second], Report, Result, Proc);
    ++Copies[Place->second];
    EndIsExplained |= !Report.Result || isFailure(Result);
  }
  for (const auto [Index, Result, Count] :
       llvm::zip(Wanted, Observed.Cases, Copies))
    if (Result && Result->passed() && Count < Entry.Cases[Index].Copies)
      Result.reset();

  // A case that is not wanted may account for the status, but for no more.
  const bool EndedWell =
      Proc.End == Ending::Exited && Parsed.Finished &&
      (Observed.FirstFailure ||
       (Parsed.CleanStatus && !anyFound(Entry.Criteria.FailIf, Proc)));
  if (Proc.End == Ending::Cancelled || (!EndedWell && !EndIsExplained))
    Observed.Unexplained =
        Skips && Wanted.size() == 1 ? Outcome::NotRun : outcomeOf(Proc.End);
  return Observed;
}

TestResult judgeCases(const TestEntry &Entry, ArrayRef<unsigned> Wanted,
                      const ProcessResult &Proc) {
  CaseResults Observed = readCases(Entry, Wanted, Proc);
  TestResult Total{.Result = Outcome::Passed};
  for (const auto &[Place, Result] : llvm::enumerate(Observed.Cases)) {
    if (Result && isFailure(Result->Result)) {
      Total = std::move(*Result);
      Total.Culprit = Place;
      break;
    }
    if (Total.passed() && !Result)
      Total = {.Result = Observed.FirstFailure.value_or(Outcome::NotRun)};
    if (Total.passed() && !Result->passed() &&
        !Entry.Cases[Wanted[Place]].Assumed)
      Total = {.Result = Outcome::NotRun, .Culprit = Place};
  }
  if (Observed.Unexplained)
    Total = {.Result = *Observed.Unexplained};
  if (Total.Output.empty())
    Total.Output = outputOf(Proc.Out, Proc.Err);
  Total.Wall = Proc.Wall;
  Total.Cpu = Proc.Cpu;
  return Total;
}

} // namespace repair::suite
