#include "localize/FindTestSlice.h"

#include "localize/NamedCase.h"
#include "localize/signals/FailureMessages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <set>

namespace repair {
namespace {

/// In blocks. A shorter test costs little more than the fork that runs it.
constexpr uint64_t LongRun = 500'000;

/// How often each step had run before the epoch that starts at a position.
std::vector<uint64_t> countsBefore(const Trace &Ran, size_t Position) {
  std::vector<uint64_t> Counts;
  for (const BlockStep &Step : Ran.Steps)
    Counts.push_back(Step.Count);
  for (size_t Pos = Ran.Log.size(); Pos-- > Position;)
    Counts[Ran.Log[Pos]] = Ran.Counts[Pos] - 1;
  return Counts;
}

/// Counts the lines in the epochs that hold the log from `Begin` to `End`.
/// Returns their share of all that ran.
double countLines(const Trace &Ran, size_t Begin, size_t End,
                  const FileTable &Files, TestSlice &Into) {
  size_t First = 0, Last = Ran.Log.size();
  for (const Trace::Mark &Mark : Ran.Marks) {
    First = Mark.Position <= Begin ? Mark.Position : First;
    Last = Mark.Position >= End ? std::min(Last, Mark.Position) : Last;
  }
  const auto Before = countsBefore(Ran, First), After = countsBefore(Ran, Last);
  double Inside = 0, All = 1;
  for (auto [Step, From, To] : llvm::zip(Ran.Steps, Before, After)) {
    const uint64_t Count = To - std::min(From, To);
    Inside += Count;
    All += Step.Count;
    for (const CoverageFact &Fact : Step.Covers)
      if (!Fact.Way && Files.Editable[Fact.Where.File]) {
        TestSlice::Runs &Own =
            Into.Lines[{Files.Names[Fact.Where.File], Fact.Where.Line}];
        Own.Inside += Count;
        Own.InAll += Step.Count;
        Own.Traced = std::max<uint64_t>(Own.Traced, Step.Count);
      }
  }
  return Inside / All;
}

/// The word with which the test marks its failures, if it is plain that a run
/// that passes would not print it. Else its only line about one.
std::string failureMark(StringRef Output, const FileTable &Files) {
  const std::vector<FailureMessage> Messages = failureMessagesIn(Output, Files);
  if (Messages.empty())
    return "";
  const StringRef Word = Messages.front().Word;
  const bool StandsOut = Messages.front().Check.Line || Word.starts_with("[") ||
                         llvm::none_of(Word, llvm::isLower);
  size_t InMessages = 0;
  for (const FailureMessage &Message : Messages)
    InMessages += Message.Text.split('\n').first.count(Word);
  if (StandsOut && InMessages == Output.count(Word))
    return Word.str();
  return Messages.size() == 1 ? firstFailureLine(Output, Files).str() : "";
}

/// For a case that is too long itself: its last statement, and what ran shortly
/// before.
size_t startOfLastStatements(const Trace &Ran, const Failure &First) {
  const auto Next = std::ranges::upper_bound(Ran.Marks, First.LastStatement, {},
                                             &Trace::Mark::Position);
  if (Next == Ran.Marks.begin())
    return 0;
  const uint64_t Clock = Next[-1].Clock;
  return std::ranges::lower_bound(Ran.Marks, Clock - std::min(Clock, LongRun),
                                  {}, &Trace::Mark::Clock)
      ->Position;
}

/// For cases that are data, which one function runs: all since the output
/// before the failure's.
size_t startOfLastSilence(const Trace &Ran, const Failure &First) {
  const auto Failed = std::ranges::lower_bound(Ran.Marks, First.End, {},
                                               &Trace::Mark::Position);
  return Failed == Ran.Marks.begin() || First.Message.empty()
             ? 0
             : std::ranges::lower_bound(Ran.Marks, Failed[-1].Printed, {},
                                        &Trace::Mark::Printed)
                   ->Position;
}

std::optional<TestSlice> casesOf(const FailingRun &Run, const Failure &First,
                                 const FileTable &Files) {
  const Trace &Ran = Run.Ran;
  const std::string Mark = failureMark(Ran.Output, Files);
  const bool OnlyCrashes = !First.Stack.empty() && First.End == Ran.Log.size();
  if (Mark.empty() && !OnlyCrashes && !First.EndsEarly)
    return std::nullopt;
  const uint64_t Times = Run.WholeWork / Ran.work() + 1;
  // The start is found by counting back from where the failure is printed.
  const size_t End = First.IsReportedLate ? Ran.Log.size() : First.End;
  for (const size_t Begin : {First.Begin, startOfLastStatements(Ran, First),
                             startOfLastSilence(Ran, First)}) {
    TestSlice Found{
        .IsOfCases = true, .FailureText = Mark, .TimesLonger = Times};
    if (countLines(Ran, Begin, End, Files, Found) * LeastSaving > 1)
      continue;
    for (TestSlice::Runs &Own : llvm::make_second_range(Found.Lines))
      Own.InAll *= Times;
    return Found;
  }
  return std::nullopt;
}

/// What the test printed from the start of a process to that of the next.
StringRef printedAbout(const Trace &Ran, size_t Index) {
  return StringRef(Ran.Output)
      .slice(Ran.Starts[Index].Printed, Index + 1 < Ran.Starts.size()
                                            ? Ran.Starts[Index + 1].Printed
                                            : StringRef::npos);
}

bool isMostlySilent(const Trace &Ran) {
  size_t Silent = 0;
  for (size_t Index = 0; Index < Ran.Starts.size(); ++Index)
    Silent += printedAbout(Ran, Index).empty();
  return 2 * Silent >= Ran.Starts.size();
}

/// The line with which a script says that the process failed. If the script
/// says nothing of most processes, the first line names this one, whatever its
/// fault.
std::string lineAbout(const Trace &Ran, size_t Index, const Failure &First) {
  const StringRef Messages =
      isMostlySilent(Ran) ? printedAbout(Ran, Index) : StringRef(First.Message);
  StringRef Line = Messages.ltrim().split('\n').first;
  // A lone "FAILED" is of this process only with the line before it.
  if (const StringRef Output = Ran.Output; llvm::all_of(Line, llvm::isAlpha)) {
    const size_t Begin = Output.find(Line, Ran.Starts[Index].Printed);
    const size_t Before = Output.take_front(Begin).rtrim().rfind('\n') + 1;
    Line = Line.empty() || Begin == StringRef::npos
               ? ""
               : Output.slice(Before, Begin + Line.size());
  }
  return StringRef(Ran.Output).count(Line) == 1 ? Line.str() : "";
}

bool finalReportQuotes(const Trace &Ran, StringRef Text) {
  return Text.size() > 3 &&
         printedAbout(Ran, Ran.Starts.size() - 1).contains(Text);
}

bool isInFinalReport(const Trace &Ran, const TracedProcess &Given) {
  const StringRef Input = StringRef(Given.Input).ltrim().split('\n').first;
  return finalReportQuotes(Ran, Input.empty() ? StringRef(Given.Args.back())
                                              : Input);
}

/// A script may report all its failures after its last process. Then that one
/// is to blame only if the report quotes what it was given, or all that it
/// prints.
bool causesFailure(const Trace &Ran, size_t Index, const Failure &First,
                   StringRef Printed) {
  return !First.Stack.empty() || Index + 1 < Ran.Starts.size() ||
         isInFinalReport(Ran, *Ran.Starts[Index].Given) ||
         finalReportQuotes(Ran, Printed.trim());
}

/// A process names its program as the script did, or by a path in our copy.
std::optional<TracedProcess> withProgramOf(const Project &Proj,
                                           TracedProcess Given) {
  using llvm::sys::path::filename;
  const auto IsIt = [&](const Program &Linked) {
    return filename(Linked.Path) == filename(Given.Args.front());
  };
  if (llvm::count_if(Proj.Programs, IsIt) != 1)
    return std::nullopt;
  Given.Args.front() = llvm::find_if(Proj.Programs, IsIt)->Path;
  return Given;
}

/// The processes after which the script reports a failure or, if it is mostly
/// silent, prints anything.
std::set<size_t> failingProcesses(const Trace &Ran, const FileTable &Files) {
  std::set<size_t> Failing;
  if (isMostlySilent(Ran)) {
    for (size_t Index = 0; Index < Ran.Starts.size(); ++Index)
      if (!printedAbout(Ran, Index).empty())
        Failing.insert(Index);
    return Failing;
  }
  for (const FailureMessage &Message : failureMessagesIn(Ran, Files))
    if (const auto Next = std::ranges::upper_bound(Ran.Starts, Message.Offset,
                                                   {}, &Trace::Start::Printed);
        Next != Ran.Starts.begin())
      Failing.insert(Next - Ran.Starts.begin() - 1);
  return Failing;
}

void addPassingProcesses(const Trace &Ran, size_t Culprit,
                         const FileTable &Files, const Project &Proj,
                         TestSlice &Into) {
  constexpr size_t Most = 1000;
  const std::set<size_t> Failing = failingProcesses(Ran, Files);
  // A report at the end may be about others too: those that it quotes, and
  // those that crashed.
  const bool ReportsLast = Culprit + 1 == Ran.Starts.size();
  if (!Failing.contains(Culprit) || (ReportsLast && Ran.Stops.size() > 1))
    return;
  for (size_t Index = 0;
       Index + 1 < Ran.Starts.size() && Into.PassingProcesses.size() < Most;
       ++Index) {
    const Trace::Start &Start = Ran.Starts[Index];
    if (!Start.Given || Failing.contains(Index) ||
        (ReportsLast && isInFinalReport(Ran, *Start.Given)))
      continue;
    std::optional<TracedProcess> Given = withProgramOf(Proj, *Start.Given);
    if (!Given)
      continue;
    std::vector<LineId> Lines;
    for (size_t Pos = Start.Position; Pos < Ran.Starts[Index + 1].Position;
         ++Pos)
      for (const CoverageFact &Fact : Ran.Steps[Ran.Log[Pos]].Covers)
        if (Files.Editable[Fact.Where.File])
          Lines.push_back(Fact.Where);
    sortUnique(Lines);
    for (LineId Line : Lines)
      Into.PassingProcessesAt[{Files.Names[Line.File], Line.Line}].push_back(
          Into.PassingProcesses.size());
    Into.PassingProcesses.push_back(std::move(*Given));
  }
}

/// A process that, started alone, does what it did under the script.
struct Replay {
  TracedProcess Process;
  std::string Output;
};

Expected<std::optional<Replay>> replay(const Trace &Ran, size_t Index,
                                       const Project &Proj, TraceAlone Again) {
  // Addresses sway a program a little.
  constexpr double Tolerance = 0.02;
  const Trace::Start &Start = Ran.Starts[Index];
  std::optional<TracedProcess> Given =
      Start.Given ? withProgramOf(Proj, *Start.Given) : std::nullopt;
  if (!Given)
    return std::nullopt;
  const bool IsLast = Index + 1 == Ran.Starts.size();
  const double Blocks =
      (IsLast ? Ran.Clock : Ran.Starts[Index + 1].Clock) - Start.Clock;
  std::optional<Trace> Alone = TRY(Again(*Given));
  if (!Alone || std::abs(Alone->Clock - Blocks) > Tolerance * Blocks)
    return std::nullopt;
  Given->WritesFiles = Alone->WroteFiles;
  return Replay{std::move(*Given), std::move(Alone->Output)};
}

Expected<std::optional<TestSlice>>
blamedProcessOf(const Trace &Ran, const Failure &First, const FileTable &Files,
                const Project &Proj, TraceAlone Again) {
  const auto Next = std::ranges::lower_bound(Ran.Starts, First.End, {},
                                             &Trace::Start::Position);
  if (Next == Ran.Starts.begin())
    return std::nullopt;
  const size_t Index = Next - Ran.Starts.begin() - 1;
  TestSlice Found{.IsOnlyProcess = Ran.Processes == 1,
                  .FailureText = lineAbout(Ran, Index, First),
                  .Output = printedAbout(Ran, Index).str()};
  if (!Found.IsOnlyProcess && Found.FailureText.empty())
    return std::nullopt;
  const std::optional<Replay> Alone = TRY(replay(Ran, Index, Proj, Again));
  if (!Alone || (!Found.IsOnlyProcess &&
                 !causesFailure(Ran, Index, First, Alone->Output)))
    return std::nullopt;
  Found.Process = Alone->Process;
  countLines(Ran, Next[-1].Position,
             Next == Ran.Starts.end() ? Ran.Log.size() : Next->Position, Files,
             Found);
  addPassingProcesses(Ran, Index, Files, Proj, Found);
  return Found;
}

Expected<std::optional<TestSlice>>
processesOf(const Trace &Ran, const Failure &First, const FileTable &Files,
            const Project &Proj, TraceAlone Again) {
  // Each candidate runs them all, so with more the script costs little beside.
  constexpr size_t Few = 8;
  if (Ran.Starts.size() != Ran.Processes)
    return std::nullopt;
  std::optional<TestSlice> Blamed =
      TRY(blamedProcessOf(Ran, First, Files, Proj, Again));
  if (Blamed || Ran.Processes < 2 || Ran.Processes > Few)
    return Blamed;
  TestSlice Found{.IsOnlyProcess = true};
  for (size_t Index = 0; Index < Ran.Starts.size(); ++Index) {
    const std::optional<Replay> Alone = TRY(replay(Ran, Index, Proj, Again));
    if (!Alone)
      return std::nullopt;
    Found.EveryProcess.push_back(Alone->Process);
  }
  countLines(Ran, 0, Ran.Log.size(), Files, Found);
  return Found;
}

/// A run of the test's own program, which its exit status judges.
TestSlice ownRun(TracedProcess Given, const Trace &Ran,
                 const FileTable &Files) {
  TestSlice Found{
      .Process = std::move(Given), .IsOnlyProcess = true, .JudgesItself = true};
  countLines(Ran, 0, Ran.Log.size(), Files, Found);
  return Found;
}

Expected<std::optional<TestSlice>>
namedCaseOf(const Trace &Ran, const Failure &First, const SourceOutlines &Code,
            const Project &Proj, TraceAlone Again) {
  const StringRef Name =
      First.NamesCheck ? caseNamedIn(Ran.Output, First.Check, Code) : "";
  if (Name.empty() || Ran.Starts.empty() || !Ran.Starts.front().Given)
    return std::nullopt;
  const auto Runner = withProgramOf(Proj, *Ran.Starts.front().Given);
  if (!Runner)
    return std::nullopt;
  const auto IsSameCheck = [&](const FailureMessage &Message) {
    return Message.Check == First.Check;
  };
  for (TracedProcess &Case : waysToSelect(*Runner, Name))
    if (const std::optional<Trace> Alone = TRY(Again(Case));
        Alone && Alone->Clock * LeastSaving <= Ran.Clock &&
        llvm::any_of(failureMessagesIn(*Alone, Code.files()), IsSameCheck))
      return ownRun(std::move(Case), *Alone, Code.files());
  return std::nullopt;
}

bool startsOthers(const Test &Case, const Trace &Ran) {
  return !Case.Starts || Ran.Processes > 1;
}

} // namespace

Command TracedProcess::within(Command Test) const {
  // These describe the sandbox that it was seen in.
  const auto IsOurs = [](StringRef Name) {
    return Name.starts_with("LD_") || Name.starts_with("CLANG_REPAIR_") ||
           Name == "TMPDIR";
  };
  for (const auto &[Name, Value] : Env)
    if (!IsOurs(Name))
      Test.Env[Name] = Value;
  Test.Args = Args;
  Test.Directory = Directory;
  Test.Input = Input;
  return Test;
}

bool isWorthSlicing(const Test &Case, const FailingRun &Run) {
  return !Run.Hangs && !Run.PrintsAnswer && !Run.Ran.Cut &&
         !Run.Ran.Log.empty() &&
         (Run.Group || startsOthers(Case, Run.Ran) ||
          (Case.Direct && !Case.IsCase && Run.Ran.Clock >= LongRun));
}

Expected<std::optional<TestSlice>>
sliceOf(const Test &Case, const FailingRun &Run, const Failure &First,
        const SourceOutlines &Code, const Project &Proj, TraceAlone Again) {
  std::optional<TestSlice> Cases;
  if (Run.Ran.Clock >= LongRun && Run.Ran.Processes == 1)
    Cases = casesOf(Run, First, Code.files());
  // A fork can stop at a failure only if that is printed when it happens.
  const bool HasCases = Cases && !First.IsReportedLate;
  if (Run.Group) {
    std::optional<TestSlice> Part =
        TRY(namedCaseOf(Run.Ran, First, Code, Proj, Again));
    if (!Part && !HasCases)
      return ownRun(*Run.Group, Run.Ran, Code.files());
    if (!Part) {
      Part = std::move(Cases);
      Part->Process = Run.Group;
      Part->IsOnlyProcess = true;
    }
    Part->Group = Run.Group;
    return Part;
  }
  if (startsOthers(Case, Run.Ran)) {
    // Else the message may be the script's.
    const bool OnlyStartsIt = HasCases && First.End < Run.Ran.Log.size() &&
                              Run.Ran.Starts.size() == 1 &&
                              Run.Ran.Starts.front().Given;
    if (OnlyStartsIt)
      Cases->Process = withProgramOf(Proj, *Run.Ran.Starts.front().Given);
    if (!OnlyStartsIt || !Cases->Process)
      return processesOf(Run.Ran, First, Code.files(), Proj, Again);
    Cases->IsOnlyProcess = true;
  }
  if (HasCases)
    return Cases;
  const std::optional<TestSlice> Named =
      TRY(namedCaseOf(Run.Ran, First, Code, Proj, Again));
  return Named ? Named : Cases;
}

} // namespace repair
