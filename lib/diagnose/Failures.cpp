#include "diagnose/Failures.h"

#include "diagnose/Readers.h"
#include "support/Masking.h"
#include "testing/run/Outcomes.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

using diagnose::Printed;
using diagnose::Reading;

constexpr size_t MostFrames = 16;

std::string Printed::message(StringRef First, size_t Index,
                             llvm::function_ref<bool(StringRef)> Ends) const {
  constexpr size_t MostLines = 40;
  std::string Text = First.str();
  for (size_t Next = Index + 1;
       Next < std::min(Lines.size(), Index + MostLines) && !Ends(Lines[Next]);
       ++Next)
    Text += '\n' + Lines[Next].str();
  return StringRef(Text).trim().str();
}

/// What a terminal is left with of a counter of progress.
static std::string withoutBackspaced(StringRef Text) {
  std::string Shown;
  for (const char Next : Text)
    if (Next == '\b' && !Shown.empty() && llvm::isPrint(Shown.back()))
      Shown.pop_back();
    else
      Shown += Next;
  return Shown;
}

/// Both ends of the output, without the sequences that colour it.
static std::string readablePart(StringRef Output) {
  constexpr size_t EachEnd = 128U << 10;
  const std::string Ends =
      Output.size() <= 2 * EachEnd
          ? Output.str()
          : (Output.take_front(EachEnd) + OutputGap + Output.take_back(EachEnd))
                .str();
  std::string Plain;
  for (StringRef Rest = Ends; !Rest.empty();) {
    const size_t Start = std::min(Rest.find("\033["), Rest.size());
    Plain += Rest.take_front(Start);
    Rest = Rest.substr(Start);
    if (StringRef After = Rest.substr(2).ltrim("0123456789;");
        After.consume_front("m") || After.consume_front("K")) {
      Rest = After;
    } else {
      Plain += Rest.take_front();
      Rest = Rest.substr(1);
    }
  }
  Plain = withoutBackspaced(Plain);
  // A secret is told by its shape, which an excerpt may lack.
  rememberSecretsIn(Plain);
  return Plain;
}

static std::vector<StringRef> linesOfOutput(StringRef Text) {
  std::vector<StringRef> Lines;
  for (const StringRef Line : llvm::split(Text.rtrim(), '\n'))
    Lines.push_back(Line.take_front(LongestFailureText + 1).rtrim());
  return Lines;
}

static std::string lastLinesOf(ArrayRef<StringRef> Lines) {
  constexpr size_t Count = 8;
  return llvm::join(Lines.take_back(Count), "\n");
}

/// Cuts between characters of UTF-8, and marks the cut.
static void clipText(std::string &Text) {
  constexpr StringRef Mark = "[...]";
  if (Text.size() <= LongestFailureText)
    return;
  size_t Size = LongestFailureText - Mark.size();
  for (int Step = 0; Step < 3 && (Text[Size] & 0xC0) == 0x80; ++Step)
    --Size;
  Text.replace(Size, std::string::npos, Mark);
}

static TestFailure fitToKeep(TestFailure Failed, const ProjectPaths &Paths) {
  if (Paths.root().size() > 1)
    Failed.Message = llvm::join(llvm::split(StringRef(Failed.Message).trim(),
                                            StringRef(Paths.root() + '/')),
                                "");
  clipText(Failed.Message);
  for (auto *Value : {&Failed.ExpectedValue, &Failed.ActualValue})
    if (*Value)
      clipText(**Value);
  if (!Failed.Where.Line)
    Failed.Where = {};
  Failed.Frames.resize(std::min(Failed.Frames.size(), MostFrames));
  return Failed;
}

static TestFailure firstDifference(StringRef Wanted, StringRef Stdout) {
  Stdout.consume_front(suite::ByteOrderMark);
  // Of a long output, the line before the gap is not whole.
  const size_t Gap = Stdout.find(OutputGap);
  if (Gap != StringRef::npos)
    Stdout = Stdout.take_front(Stdout.rfind('\n', Gap) + 1);
  Wanted = Wanted.rtrim();
  Stdout = Stdout.rtrim();
  TestFailure Failed{.Kind = FailureKind::Check};
  for (size_t Number = 1;; ++Number) {
    if (Stdout.empty() && (Gap != StringRef::npos || Wanted.empty())) {
      Failed.Message = format("the output differs after line {0}", Number - 1);
      return Failed;
    }
    const auto [WantedLine, WantedRest] = Wanted.split('\n');
    const auto [Line, Rest] = Stdout.split('\n');
    if (Wanted.empty() || Stdout.empty() || WantedLine != Line.rtrim()) {
      Failed.Message =
          format(Stdout.empty()   ? "the output ends before line {0}"
                 : Wanted.empty() ? "the output should end before line {0}"
                                  : "line {0} of the output differs",
                 Number);
      // Long lines are shown from just before they part.
      constexpr size_t Lead = 60;
      const size_t Same =
          std::ranges::mismatch(WantedLine, Line).in2 - Line.begin();
      const size_t Skipped = Same > 2 * Lead ? Same - Lead : 0;
      const std::string Mark = Skipped ? "[...]" : "";
      rememberSecretsIn(WantedLine.take_front(Same + LongestFailureText));
      Failed.ExpectedValue = Mark + WantedLine.substr(Skipped).str();
      Failed.ActualValue = Mark + Line.substr(Skipped).rtrim().str();
      return Failed;
    }
    Wanted = WantedRest;
    Stdout = Rest;
  }
}

static Reading readLimit(Outcome Result) {
  switch (Result) {
  case Outcome::TimedOut:
    return TestFailure{.Kind = FailureKind::Hang};
  case Outcome::TooMuchOutput:
    return TestFailure{.Kind = FailureKind::Hang,
                       .Message = "it was stopped for printing too much"};
  case Outcome::OutOfMemory:
    return TestFailure{.Kind = FailureKind::Crash,
                       .Message = "it ran into the memory limit"};
  default:
    return std::nullopt;
  }
}

static TestFailure readOutput(const Test &Failed, const TestResult &Ran,
                              const Printed &Output) {
  using namespace diagnose;
  if (Reading Limit = readLimit(Ran.Result))
    return *Limit;
  if (Reading Report = readFatalReport(Output))
    return *Report;
  const bool Crashed = Ran.Result == Outcome::Crashed;
  if (Failed.Stdout && !Crashed)
    return firstDifference(*Failed.Stdout,
                           StringRef(Ran.Output).take_front(Ran.StdoutBytes));

  // What a framework calls a crash, the runtime may tell the reason for.
  Reading Crash;
  for (const auto Read : {readXmlReport, readFrameworkText}) {
    Reading Found = Read(Output);
    if (Found && Found->Kind != FailureKind::Crash)
      return *Found;
    if (!Crash)
      Crash = std::move(Found);
  }
  if (Reading Thrown = readUncaughtException(Output))
    return *Thrown;
  if (Crash)
    return *Crash;
  // A check that aborts is the last to print; other lines may be only a log.
  const Printed Ending{Output.Text,
                       Crashed ? ArrayRef(Output.Lines).take_back(3).vec()
                               : Output.Lines,
                       Output.Paths, Output.Sources};
  const Reading Side = readSideReport(Output);
  if (Reading Check = readHomeMadeCheck(Ending);
      Check && !(Side && Side->Where == Check->Where))
    return *Check;
  if (Side)
    return *Side;
  if (Crashed)
    return {.Kind = FailureKind::Crash,
            .Message = Failed.IsCase || Failed.Stdout
                           ? ""
                           : lastLinesOf(Output.Lines)};
  for (const auto Read : {readPartingWords, readComplaint})
    if (Reading Found = Read(Output))
      return *Found;
  return {.Message = lastLinesOf(Output.Lines)};
}

TestFailure readFailure(const Test &Failed, const TestResult &Ran,
                        const ProjectPaths &Paths, const SourceFiles &Sources) {
  const std::string Text = readablePart(Ran.Output);
  TestFailure Found =
      readOutput(Failed, Ran, {Text, linesOfOutput(Text), Paths, Sources});
  Found.Test = Failed.Name;
  if (!Found.Where.Line)
    Found.Where = Failed.Where;
  return fitToKeep(std::move(Found), Paths);
}

TestFailure readBuildFailure(StringRef Output, const ProjectPaths &Paths) {
  const std::string Text = readablePart(Output);
  const std::vector<StringRef> Lines = linesOfOutput(Text);
  TestFailure Failed{.Kind = FailureKind::Build};
  const auto First = llvm::find_if(Lines, [](StringRef Line) {
    return Line.contains("error: ") || Line.contains("undefined reference") ||
           Line.contains("multiple definition");
  });
  if (First == Lines.end()) {
    Failed.Message = lastLinesOf(Lines);
    return fitToKeep(std::move(Failed), Paths);
  }
  const PlaceInLine Place = Paths.placeIn(*First);
  Failed.Where = Place.Where;
  Failed.Message = Place.After;
  return fitToKeep(std::move(Failed), Paths);
}

void addTracedStack(TestFailure &Failed, std::vector<Location> Stack) {
  const bool IsCheck = Failed.Kind == FailureKind::Check;
  if (Stack.empty() || !Failed.Frames.empty() ||
      Failed.Kind == FailureKind::Exit ||
      (IsCheck && (Stack.size() == 1 || Stack.front() != Failed.Where)))
    return;
  Stack.erase(llvm::unique(Stack), Stack.end());
  Stack.resize(std::min(Stack.size(), MostFrames));
  Failed.Where = Stack.front();
  Failed.Frames = std::move(Stack);
}

} // namespace repair
