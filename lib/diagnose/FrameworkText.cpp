// Each dialect looks at one line, and reads the failure that starts there.
#include "diagnose/Readers.h"
#include "diagnose/Values.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::diagnose {
namespace {

struct Cursor {
  const Printed &Output;
  size_t Index;
  StringRef Line;

  Location place() const { return Output.Paths.placeIn(Line).Where; }
  StringRef ahead(size_t Count) const { return Output.line(Index + Count); }
  /// The rest of the line after the first `Mark`.
  std::optional<StringRef> after(StringRef Mark) const {
    const size_t Pos = Line.find(Mark);
    if (Pos == StringRef::npos)
      return std::nullopt;
    return Line.substr(Pos + Mark.size());
  }
};

bool isBlankLine(StringRef Line) { return Line.trim().empty(); }

void compareIfEquality(TestFailure &Failed, StringRef Code, StringRef Values,
                       StringRef CodeSeparator, StringRef ValueSeparator) {
  const auto Written = splitOperands(Code, CodeSeparator),
             Seen = splitOperands(Values, ValueSeparator);
  if (Written && Seen)
    setCompared(Failed, *Written, *Seen, Custom::ExpectedLast);
}

///   t.cc:3: Failure
///   Expected equality of these values:
///     calc(1)
///       Which is: 0
///     1
Reading googleTest(const Cursor &At) {
  if (!At.Line.ends_with(": Failure"))
    return std::nullopt;
  const StringRef First = At.ahead(1);
  TestFailure Failed{
      .Kind = First.contains("C++ exception") && First.contains(" thrown in ")
                  ? FailureKind::Exception
                  : FailureKind::Check,
      .Where = At.place(),
      .Message = At.Output.message(First, At.Index + 1, [](StringRef Line) {
        return Line.starts_with("[  ") || Line.ends_with(": Failure");
      })};
  if (First != "Expected equality of these values:") {
    // "Expected: (a) < (b), actual: 3 vs 2" has no value that was expected.
    if (!First.contains(", actual: "))
      setLabelled(Failed);
    return Failed;
  }
  size_t Next = 2;
  const auto Operand = [&] {
    const StringRef Code = At.ahead(Next++).trim();
    StringRef Value = At.ahead(Next).trim();
    if (!Value.consume_front("Which is: "))
      return Operands{Code, Code};
    ++Next;
    return Operands{Code, Value};
  };
  const Operands Left = Operand(), Right = Operand();
  setCompared(Failed, {Left.first, Right.first}, {Left.second, Right.second},
              Custom::None);
  return Failed;
}

///   t.cc:3: FAILED:
///     CHECK( calc(1) == 1 )
///   with expansion:
///     0 == 1
Reading catchConsole(const Cursor &At) {
  if (!At.Line.ends_with(": FAILED:"))
    return std::nullopt;
  TestFailure Failed{.Kind = FailureKind::Check,
                     .Where = At.place(),
                     .Message = At.Output.message("", At.Index, isBlankLine)};
  const StringRef Text = Failed.Message;
  const auto [Check, Values] = Text.split("\nwith expansion:\n");
  if (Text.contains("due to a fatal error condition"))
    Failed.Kind = FailureKind::Crash;
  else if (Text.contains("due to unexpected exception"))
    Failed.Kind = FailureKind::Exception;
  else if (!Check.contains("_FALSE("))
    compareIfEquality(Failed, argumentsIn(Check),
                      Values.split("\nwith message").first, " == ", "==");
  return Failed;
}

///   t.cc:3: ERROR: CHECK( calc(1) == 1 ) is NOT correct!
///     values: CHECK( 0 == 1 )
Reading doctestConsole(const Cursor &At) {
  const std::optional<StringRef> Text = At.after(" ERROR: ");
  if (!Text)
    return std::nullopt;
  TestFailure Failed{.Kind = FailureKind::Check};
  if (Text->starts_with("test case CRASHED"))
    Failed.Kind = FailureKind::Crash;
  else if (Text->contains(" THREW exception: "))
    Failed.Kind = FailureKind::Exception;
  else if (!Text->ends_with(" is NOT correct!"))
    return std::nullopt;
  Failed.Where = At.place();
  Failed.Message = At.Output.message(*Text, At.Index, isBlankLine);
  const StringRef Macro = Text->split('(').first;
  const StringRef Separator = Macro.ends_with("_EQ") ? ", " : " == ";
  if (Failed.Kind == FailureKind::Check && !Macro.ends_with("_FALSE"))
    compareIfEquality(Failed, argumentsIn(*Text), argumentsIn(At.ahead(1)),
                      Separator, Separator);
  return Failed;
}

///   t.cc(3): error: in "s/wrong": check calc(1) == 1 has failed [0 != 1]
Reading boostTest(const Cursor &At) {
  const std::optional<StringRef> Named = At.after("error: in \"");
  if (!Named)
    return std::nullopt;
  StringRef Text = Named->split("\": ").second;
  TestFailure Failed{
      .Kind = FailureKind::Check, .Where = At.place(), .Message = Text.str()};
  if (At.Line.contains("unknown location(0)")) {
    Failed.Kind = Text.starts_with("memory access") ||
                          Text.starts_with("signal: ") ||
                          Text.contains(" at address")
                      ? FailureKind::Crash
                      : FailureKind::Exception;
    if (const PlaceInLine Last = At.Output.Paths.placeIn(At.ahead(1));
        Last.After.starts_with("last checkpoint"))
      Failed.Where = Last.Where;
    return Failed;
  }
  Text.consume_front("critical ");
  if (Text.consume_front("check ")) {
    const auto [Code, Values] = Text.split(" has failed [");
    compareIfEquality(Failed, Code, Values.rsplit(']').first, " == ", " != ");
  }
  return Failed;
}

///   t.c:3:test_wrong:FAIL: Expected 1 Was 0. The user's message
Reading unityRunner(const Cursor &At) {
  const std::optional<StringRef> Text = At.after(":FAIL");
  if (!Text || (!Text->empty() && !Text->starts_with(':')))
    return std::nullopt;
  TestFailure Failed{.Kind = FailureKind::Check,
                     .Where = At.place(),
                     .Message = At.Output.Paths.placeIn(At.Line).After.str()};
  if (const auto Sides =
          splitOperands(Text->split("Expected ").second, " Was ")) {
    const auto Message = splitOperands(Sides->second, ". ");
    Failed.ExpectedValue = Sides->first;
    Failed.ActualValue = Message ? Message->first : Sides->second;
  }
  return Failed;
}

///   [  ERROR   ] --- 0 != 0x1
///   [   LINE   ] --- t.c:3: error: Failure!
Reading cmocka(const Cursor &At) {
  constexpr StringRef PlaceMark = "[   LINE   ] --- ";
  constexpr size_t MostLines = 40;
  const std::optional<StringRef> Text = At.after("[  ERROR   ] --- ");
  if (!Text)
    return std::nullopt;
  if (Text->starts_with("Test failed with exception"))
    return TestFailure{.Kind = FailureKind::Crash, .Message = Text->str()};
  const auto Ends = [&](StringRef Line) { return Line.starts_with("[  "); };
  TestFailure Failed{.Kind = FailureKind::Check,
                     .Message = At.Output.message(*Text, At.Index, Ends)};
  for (size_t Next = 0; Next < MostLines && !Failed.Where.Line; ++Next)
    if (const StringRef Line = At.ahead(Next); Line.contains(PlaceMark))
      Failed.Where = At.Output.Paths.placeIn(Line).Where;
  // It prints no code, so the source has to tell which value is which.
  const auto Values = splitOperands(*Text, " != ");
  if (!Values || !Failed.Where.Line)
    return Failed;
  if (const auto Source =
          llvm::expectedToOptional(At.Output.Sources.get(Failed.Where.File))) {
    const StringRef Call =
        (*Source)->Index.text(Failed.Where.Line).split("_equal").second;
    if (const auto Code = splitOperands(argumentsIn(Call), ","))
      setCompared(Failed, *Code, *Values, Custom::None);
  }
  return Failed;
}

///   t.c:3:F:Core:wrong:0: Assertion 'f() == 1' failed: f() == 0, 1 == 1
Reading libcheck(const Cursor &At) {
  if (!At.Line.contains(":F:") && !At.Line.contains(":E:"))
    return std::nullopt;
  const PlaceInLine Place = At.Output.Paths.placeIn(At.Line);
  const bool IsError = Place.After.starts_with("E:");
  if (!Place || (!IsError && !Place.After.starts_with("F:")))
    return std::nullopt;
  const StringRef Text = Place.After.split(": ").second;
  TestFailure Failed{.Kind = !IsError ? FailureKind::Check
                             : Text.contains("Received signal")
                                 ? FailureKind::Crash
                             : Text.contains("timeout") ? FailureKind::Hang
                                                        : FailureKind::Exit,
                     .Where = Place.Where,
                     .Message = Text.str()};
  auto [Check, Values] = Text.split("' failed: ");
  Check.consume_front("Assertion '");
  if (const auto Code = splitOperands(Check, " == ");
      Code && Values.consume_front(Code->first.str() + " == ")) {
    const Operands Seen = Values.split(", " + Code->second.str() + " == ");
    if (!Seen.second.empty())
      setCompared(Failed, *Code, Seen, Custom::ExpectedLast);
  }
  return Failed;
}

///   t: t.c:3: main: Assertion `calc(1) == 1' failed.
///   Assertion failed: calc(1) == 1 (t.c: main: 3)
Reading plainAssert(const Cursor &At) {
  if (At.Line.contains(": Assertion `") && At.Line.ends_with("' failed."))
    return TestFailure{.Kind = FailureKind::Check,
                       .Where = At.place(),
                       .Message =
                           At.Line.substr(At.Line.find("Assertion `")).str()};
  if (!At.Line.starts_with("Assertion failed: ") || !At.Line.ends_with(')'))
    return std::nullopt;
  const auto [Text, Place] = At.Line.drop_back().rsplit(" (");
  Location Where{At.Output.Paths.resolve(Place.split(": ").first)};
  if (Where.File.empty() ||
      Place.rsplit(": ").second.getAsInteger(10, Where.Line))
    return std::nullopt;
  return TestFailure{
      .Kind = FailureKind::Check, .Where = Where, .Message = Text.str()};
}

} // namespace

Reading readFrameworkText(const Printed &Output) {
  Reading Death;
  for (const auto &[Index, Line] : llvm::enumerate(Output.Lines))
    for (const auto Dialect :
         {googleTest, catchConsole, doctestConsole, boostTest, unityRunner,
          cmocka, libcheck, plainAssert}) {
      Reading Found = Dialect({Output, Index, Line});
      // A framework reports a failed `assert` as a crash, and stdout is first.
      if (Found && Death && Dialect == plainAssert)
        return Found;
      if (!Found || Death)
        continue;
      if (Found->Kind != FailureKind::Crash)
        return Found;
      Death = std::move(Found);
    }
  return Death;
}

} // namespace repair::diagnose
