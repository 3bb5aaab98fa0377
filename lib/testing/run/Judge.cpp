#include "testing/run/Judge.h"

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
    Text +=
        Stream.size() <= 2 * Kept
            ? Stream.str()
            : (Stream.take_front(Kept) + "\n[...]\n" + Stream.take_back(Kept))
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
    if (const size_t At = Line.find_insensitive(Word);
        At == 0 || (At != StringRef::npos && !llvm::isAlpha(Line[At - 1])))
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

static bool anyFound(ArrayRef<CMakeRegex> Patterns, const ProcessResult &Ran) {
  return llvm::any_of(Patterns, [&](const CMakeRegex &Pattern) {
    return Pattern.foundIn(Ran.Out + Ran.Err);
  });
}

static Outcome judgeTap(StringRef Out) {
  size_t Ran = 0, Skipped = 0;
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
    ++Ran;
    Skipped += Directive.starts_with_insensitive("skip");
    if (Ok == Directive.starts_with_insensitive("todo"))
      return Outcome::Failed;
  }
  if (Planned && *Planned != Ran)
    return Outcome::Failed;
  return Skipped == Ran ? Outcome::NotRun : Outcome::Passed;
}

static Outcome applyRules(const Rules &Judged, const ProcessResult &Ran) {
  if (Ran.End == Ending::Signalled && Judged.MayCrash)
    return Outcome::Passed;
  if (Ran.End != Ending::Exited)
    return outcomeOf(Ran.End);
  if (Judged.Verdict)
    return Judged.Verdict(Ran.Out);
  if (Judged.Stdout) {
    StringRef Out = Ran.Out;
    Out.consume_front(ByteOrderMark);
    return withoutTrailingSpace(Out) == *Judged.Stdout ? Outcome::Passed
                                                       : Outcome::Failed;
  }
  if (Ran.Code == Judged.SkipCode || anyFound(Judged.SkipIf, Ran))
    return Outcome::NotRun;
  if (Ran.Code == Judged.ErrorCode)
    return Outcome::Failed;
  const Outcome Tap = Judged.Tap ? judgeTap(Ran.Out) : Outcome::Passed;
  if (Tap == Outcome::NotRun && Ran.Code == 0)
    return Tap;
  const bool Succeeded =
      Tap == Outcome::Passed && !anyFound(Judged.FailIf, Ran) &&
      (Judged.PassIf.empty() ? Ran.Code == 0 : anyFound(Judged.PassIf, Ran));
  return Succeeded != Judged.WillFail ? Outcome::Passed : Outcome::Failed;
}

static bool endsWithWords(StringRef Out, StringRef Words) {
  return Words.empty() || tailOf(Out).contains_insensitive(Words);
}

TestResult judgeWhole(const Rules &Judged, const ProcessResult &Ran) {
  TestResult Made{.Result = applyRules(Judged, Ran),
                  .Output = outputOf(Ran.Out, Ran.Err),
                  .Wall = Ran.Wall,
                  .Cpu = Ran.Cpu};
  if (Made.passed() && !endsWithWords(Ran.Out, Judged.Closing)) {
    Made.Result = Outcome::Failed;
    Made.Output += "\nThe test ended before its summary.\n";
  }
  return Made;
}

/// Adds the report of one more copy of a case to its result.
static void addReport(std::optional<TestResult> &Sum, const CaseReport &Report,
                      Outcome Result, const ProcessResult &Ran) {
  if (!Sum)
    Sum = {.Result = Outcome::Passed};
  Sum->Wall += Report.Wall;
  if (Result == Outcome::Passed || isFailure(Sum->Result))
    return;
  Sum->Result = Result;
  Sum->Output = outputOf(Report.Output, Ran.Err);
}

Reading readCases(const Entry &Of, ArrayRef<unsigned> Wanted,
                  const ProcessResult &Ran) {
  Transcript Said = Of.Dialect->read(Ran);
  Reading Seen{.Cases = std::vector<std::optional<TestResult>>(Wanted.size()),
               .Reported = Said.Reports.size()};
  llvm::SmallDenseMap<unsigned, size_t> PlaceOf;
  for (const auto &[Place, Index] : llvm::enumerate(Wanted))
    PlaceOf[Index] = Place;
  std::vector<unsigned> Copies(Wanted.size());

  const bool Skips =
      Ran.End == Ending::Exited && Ran.Code == Of.Judged.SkipCode;
  bool EndIsExplained = false;
  for (CaseReport &Report : Said.Reports) {
    if (!Report.Result)
      Report.Wall = std::max(Seconds(0), Ran.Wall - Seen.InCases);
    Seen.InCases += Report.Wall;
    const Outcome Result =
        Report.Result.value_or(Skips ? Outcome::NotRun : outcomeOf(Ran.End));
    if (isFailure(Result) && !Seen.FirstFailure)
      Seen.FirstFailure = Result;
    const auto Known = Of.CaseById.find(Report.Id);
    const auto Place = Known == Of.CaseById.end() ? PlaceOf.end()
                                                  : PlaceOf.find(Known->second);
    if (Place == PlaceOf.end())
      continue;
    addReport(Seen.Cases[Place->second], Report, Result, Ran);
    ++Copies[Place->second];
    EndIsExplained |= !Report.Result || isFailure(Result);
  }
  for (const auto [Index, Result, Count] :
       llvm::zip(Wanted, Seen.Cases, Copies))
    if (Result && Result->passed() && Count < Of.Cases[Index].Copies)
      Result.reset();

  // A case that is not wanted may account for the status, but for no more.
  const bool EndedWell =
      Ran.End == Ending::Exited && Said.Finished &&
      (Seen.FirstFailure ||
       (Said.CleanStatus && !anyFound(Of.Judged.FailIf, Ran)));
  if (Ran.End == Ending::Cancelled || (!EndedWell && !EndIsExplained))
    Seen.Unexplained =
        Skips && Wanted.size() == 1 ? Outcome::NotRun : outcomeOf(Ran.End);
  return Seen;
}

TestResult judgeCases(const Entry &Of, ArrayRef<unsigned> Wanted,
                      const ProcessResult &Ran) {
  Reading Seen = readCases(Of, Wanted, Ran);
  TestResult Made{.Result = Outcome::Passed};
  for (const auto &[Place, Result] : llvm::enumerate(Seen.Cases)) {
    if (Result && isFailure(Result->Result)) {
      Made = std::move(*Result);
      Made.Culprit = Place;
      break;
    }
    if (Made.passed() && !Result)
      Made = {.Result = Seen.FirstFailure.value_or(Outcome::NotRun)};
    if (Made.passed() && !Result->passed() && !Of.Cases[Wanted[Place]].Assumed)
      Made = {.Result = Outcome::NotRun, .Culprit = Place};
  }
  if (Seen.Unexplained)
    Made = {.Result = *Seen.Unexplained};
  if (Made.Output.empty())
    Made.Output = outputOf(Ran.Out, Ran.Err);
  Made.Wall = Ran.Wall;
  Made.Cpu = Ran.Cpu;
  return Made;
}

} // namespace repair::suite
