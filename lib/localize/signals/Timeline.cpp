#include "localize/signals/Timeline.h"
#include "localize/signals/FailureMessages.h"
#include "localize/signals/Words.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// More failures of one test add little, and often follow from the first.
constexpr size_t MaxFailures = 8;
/// The chance that a fault shows only in the next segment: after some output,
/// and in another test function or process.
constexpr double CarryPastOutput = 0.3, CarryPastCase = 0.03;
/// The involvement of anything else that ran before the failure, and after it.
constexpr double RanEarlier = 0.01, RanLater = 0.002;

/// Part of the log that holds some editable code.
struct Segment {
  size_t Begin = 0, End = 0;
  /// A new process or test function starts here.
  bool StartsCase = false;
};

struct Moment {
  size_t Position = 0;
  Failure Found;
};

class TimelineReader {
public:
  TimelineReader(const FailingRun &Run, const SourceOutlines &Code)
      : Run(Run), Ran(Run.Ran), Code(Code) {
    if (!Run.PrintsAnswer)
      Messages = failureMessagesIn(Ran, Code.files());
    dropMereWords();
    for (const BlockStep &Step : Ran.Steps)
      if (Step.Enters && !isEditable(Step))
        Calls[Step.Covers.front().Where] += Step.Count;
    cut();
  }

  Timeline read() const {
    Timeline Result;
    std::map<size_t, Moment> Failed = firstFailureOfEachSegment();
    for (auto &[Index, When] : Failed)
      if (Result.Failures.size() < MaxFailures)
        Result.Failures.push_back(describe(std::move(When), Index));
    addSanitizerStacks(Result.Failures.back());
    std::vector<CoverageFacts> Own;
    for (const Failure &Found : Result.Failures)
      Own.push_back(Found.facts());
    std::vector<double> Best(Own.size());
    for (auto [Index, Part] : llvm::enumerate(Segments)) {
      if (Failed.contains(Index))
        continue;
      const CoverageFacts Facts = factsIn(Part.Begin, Part.End);
      for (const CoverageFact &Fact : Facts)
        ++Result.Passed[Fact];
      for (auto [Found, Its, Most] : llvm::zip(Result.Failures, Own, Best))
        if (const double Likeness = similarity(Its, Facts); Likeness > Most) {
          Most = Likeness;
          Found.Nearest = Facts;
        }
    }
    return Result;
  }

private:
  /// A test that names the check that fails may also print "fail" in a title,
  /// as in "a bad index should fail". Its reports have the word in capitals, or
  /// name a line.
  void dropMereWords() {
    if (Run.Check.Line &&
        llvm::is_contained(
            llvm::map_range(Messages, std::mem_fn(&FailureMessage::Check)),
            Run.Check))
      std::erase_if(Messages, [&](const FailureMessage &Message) {
        return mentionsIn(Message.Text.split('\n').first, Code.files())
                   .empty() &&
               Message.Word.contains("fail") && !Message.Word.starts_with("<");
      });
  }

  const BlockStep &stepAt(size_t Position) const {
    return Ran.Steps[Ran.Log[Position]];
  }
  bool isEditable(const BlockStep &Step) const {
    return Code.files().Editable[Step.Covers.back().Where.File];
  }

  /// A function of the test code that is called only once is a case, unless a
  /// framework has already picked one.
  bool startsCase(const BlockStep &Step) const {
    return Step.Enters && !isEditable(Step) && !Run.IsCase &&
           Calls.at(Step.Covers.front().Where) == 1;
  }

  /// Between "parsing ... " and "FAILED", all is one case.
  bool isInFailedLine(size_t Position) const {
    return llvm::any_of(Messages, [&](const FailureMessage &Message) {
      return whenPrinted(Message.Text.data() - Ran.Output.data()) < Position &&
             Position < whenPrinted(Message.Offset);
    });
  }

  void cut() {
    Segments.emplace_back();
    bool HasCode = false;
    size_t Printed = 0;
    // Output tells of the checks so far only if we can tell where it failed. A
    // framework's XML marks sections, which pass nothing by starting or ending.
    const bool PrintsProgress =
        !Run.PrintsAnswer && !(Messages.empty() && Ran.Stops.empty()) && !IsXml;
    auto Split = [&](size_t Position, bool StartsCase) {
      if (std::exchange(HasCode, false))
        Segments.push_back({Position, Position});
      Segments.back().StartsCase |= StartsCase;
    };
    auto Mark = Ran.Marks.begin();
    for (size_t Position = 0; Position < Ran.Log.size(); ++Position) {
      for (; Mark != Ran.Marks.end() && Mark->Position <= Position; ++Mark)
        if (Mark->NewProcess ||
            (std::exchange(Printed, Mark->Printed) != Mark->Printed &&
             PrintsProgress))
          Split(Position, Mark->NewProcess);
      if (startsCase(stepAt(Position)) && !isInFailedLine(Position))
        Split(Position, true);
      HasCode |= isEditable(stepAt(Position));
      Segments.back().End = Position + 1;
    }
  }

  size_t lastCodeBefore(size_t Position) const {
    while (Position && !isEditable(stepAt(--Position))) {
    }
    return Position;
  }

  /// The segment of the last editable code that ran before a position.
  size_t segmentBefore(size_t Position) const {
    return std::ranges::upper_bound(Segments, lastCodeBefore(Position), {},
                                    &Segment::Begin) -
           Segments.begin() - 1;
  }

  size_t whenPrinted(size_t Offset) const {
    auto Mark =
        std::ranges::upper_bound(Ran.Marks, Offset, {}, &Trace::Mark::Printed);
    return Mark == Ran.Marks.end() ? Ran.Log.size() : Mark->Position;
  }

  /// Just after a line's statement last ran before a position.
  std::optional<size_t> whenReached(LineId Line, size_t Before) const {
    auto Sites = Code.at(Line);
    auto IsThere = [&](const CoverageFact &Fact) {
      return Fact.Where.File == Line.File && Code.at(Fact.Where) == Sites;
    };
    for (; Before && !Sites.empty(); --Before)
      if (llvm::any_of(stepAt(Before - 1).Covers, IsThere))
        return Before;
    return std::nullopt;
  }

  /// Some frameworks report only when later cases have run.
  size_t whenFailed(const FailureMessage &Message) const {
    size_t Printed = whenPrinted(Message.Offset);
    std::optional<size_t> Reached = whenReached(Message.Check, Printed);
    for (size_t I = Reached ? segmentBefore(*Reached) + 1 : SIZE_MAX,
                Last = segmentBefore(Printed);
         I <= Last; ++I)
      if (Segments[I].StartsCase && Segments[I].Begin >= *Reached)
        return *Reached;
    return Printed;
  }

  /// It names no check, and comes when all is over.
  bool isSummary(const FailureMessage &Message) const {
    return !Message.Check.Line && segmentBefore(whenPrinted(Message.Offset)) ==
                                      segmentBefore(Ran.Log.size());
  }

  std::vector<Moment> moments() const {
    std::vector<Moment> All;
    for (const Trace::Stop &Stop : Ran.Stops)
      All.push_back({Stop.Position, {.Stack = Stop.Stack}});
    for (const FailureMessage &Message : Messages) {
      if (!All.empty() && isSummary(Message))
        continue;
      const size_t When = whenFailed(Message);
      All.push_back({When,
                     {.Check = Message.Check,
                      .Message = Message.Text.str(),
                      .Word = Message.Word.drop_until(llvm::isAlpha)
                                  .take_while(llvm::isAlpha)
                                  .str(),
                      .IsReportedLate = When != whenPrinted(Message.Offset)}});
    }
    if (All.empty() || (Run.Hangs && Ran.Stops.empty()))
      All.push_back({Ran.Log.size()});
    return All;
  }

  std::map<size_t, Moment> firstFailureOfEachSegment() const {
    std::map<size_t, Moment> First;
    for (Moment &When : moments()) {
      auto [It, New] = First.try_emplace(segmentBefore(When.Position), When);
      Failure &Kept = It->second.Found;
      if (!New && !Kept.Check.Line && Kept.Message.size() < 1000) {
        Kept.Check = When.Found.Check;
        Kept.Message += "\n" + When.Found.Message;
      }
    }
    return First;
  }

  CoverageFacts factsIn(size_t Begin, size_t End) const {
    llvm::BitVector Steps(Ran.Steps.size());
    for (unsigned Index : ArrayRef(Ran.Log).slice(Begin, End - Begin))
      Steps.set(Index);
    CoverageFacts All;
    for (unsigned Index : Steps.set_bits())
      llvm::append_range(All, Ran.Steps[Index].Covers);
    sortUnique(All);
    return All;
  }

  void involve(Failure &Found, size_t Begin, size_t End, double Weight) const {
    for (const CoverageFact &Fact : factsIn(Begin, End))
      Found.Involved[Fact] = std::max(Found.Involved[Fact], Weight);
  }

  /// The last line before a position in a test function that is called once,
  /// and its own position.
  std::pair<LineId, size_t> lastCaseLine(size_t Position) const {
    std::map<ConstructId, uint64_t> CallsOf;
    for (auto [Line, Count] : Calls)
      if (std::optional<ConstructId> Function = Code.functionAt(Line))
        CallsOf[*Function] += Count;
    while (Position--)
      for (const CoverageFact &Fact : llvm::reverse(stepAt(Position).Covers))
        if (auto Function = Code.functionAt(Fact.Where))
          if (CallsOf.contains(*Function) && CallsOf[*Function] == 1)
            return {Fact.Where, Position};
    return {};
  }

  /// Whether the function of a line at a position never comes near its end.
  bool leavesStatements(LineId Line, size_t Position) const {
    constexpr std::ptrdiff_t CleaningUp = 3;
    const std::optional<ConstructId> Function = Code.functionAt(Line);
    if (!Line.Line || !Function)
      return false;
    for (; Position < Ran.Log.size(); ++Position)
      for (const CoverageFact &Fact : stepAt(Position).Covers)
        if (Code.functionAt(Fact.Where) == Function)
          Line = std::max(Line, Fact.Where);
    return llvm::count_if(Code.of(Line.File).constructs(),
                          [&](const Construct &Later) {
                            return Later.Within == Function->Index &&
                                   Later.Tokens.front().Line > Line.Line;
                          }) > CleaningUp;
  }

  /// The test's line that has just run, if the message has its number, as in
  /// "failed on line 12".
  LineId lineQuotedIn(StringRef Message, size_t Position) const {
    std::set<unsigned> Numbers;
    while (!(Message = Message.drop_until(llvm::isDigit)).empty()) {
      if (unsigned Number = 0;
          llvm::to_integer(Message.take_while(llvm::isDigit), Number, 10))
        Numbers.insert(Number);
      Message = Message.drop_while(llvm::isDigit);
    }
    while (Position-- && !isEditable(stepAt(Position)))
      for (const CoverageFact &Fact : llvm::reverse(stepAt(Position).Covers))
        if (const auto Written = Code.at(Fact.Where);
            Numbers.contains(Fact.Where.Line) && !Written.empty() &&
            Code[Written.back()].looksLikeCheck())
          return Fact.Where;
    return {};
  }

  /// A check has held once the test goes on to another, or to a later statement
  /// of its function. Checks with no code under test between them count as one.
  std::map<CoverageFact, unsigned> checksSince(size_t Begin, size_t End) const {
    std::map<CoverageFact, unsigned> Since;
    llvm::BitVector Seen(Ran.Steps.size());
    std::optional<ConstructId> Open;
    unsigned Held = 0;
    bool HasCode = false;
    const auto Reach = [&](ConstructId Id) {
      const bool IsCheck = Code[Id].looksLikeCheck();
      if (Open && Id != *Open &&
          (IsCheck || (Id > *Open && Code[Id].Within == Code[*Open].Within))) {
        Held += std::exchange(HasCode, false);
        Open.reset();
      }
      if (IsCheck)
        Open = Id;
    };
    for (const unsigned Index : ArrayRef(Ran.Log).slice(Begin, End - Begin)) {
      const BlockStep &Step = Ran.Steps[Index];
      if (!isEditable(Step)) {
        for (const CoverageFact &Fact : Step.Covers)
          if (const auto Written = Code.at(Fact.Where); !Written.empty())
            Reach(Written.back());
        continue;
      }
      HasCode = true;
      if (!Seen[Index])
        for (const CoverageFact &Fact : Step.Covers)
          Since.try_emplace(Fact, Held);
      Seen.set(Index);
    }
    for (unsigned &Before : llvm::make_second_range(Since))
      Before = Held - Before;
    return Since;
  }

  void addSanitizerStacks(Failure &Last) const {
    for (const SanitizerStack &Stack : sanitizerStacksIn(Ran.Output)) {
      std::vector<LineId> Lines;
      for (const PrintedPlace &Frame : Stack.Frames)
        if (const std::optional<unsigned> File = Code.files().guess(Frame.Path))
          Lines.push_back({*File, Frame.Line});
      Last.Reported.emplace_back(Stack.Of, std::move(Lines));
    }
  }

  size_t startOfLeadUp(size_t Index) const {
    for (unsigned Cases = 3; Index; --Index)
      if (Segments[Index].StartsCase && --Cases == 0)
        break;
    return Segments[Index].Begin;
  }

  Failure describe(Moment When, size_t Index) const {
    Failure &Found = When.Found;
    Found.Begin = startOfLeadUp(Index);
    Found.End = When.Position;
    size_t Begin = std::min(Segments[Index].Begin, When.Position);
    for (const BlockStep &Step : Ran.Steps)
      for (const CoverageFact &Fact : Step.Covers)
        Found.Involved[Fact] = RanLater;
    involve(Found, 0, Begin, RanEarlier);
    involve(Found, Begin, When.Position, 1);
    for (double Weight = 1; Index && Weight > RanEarlier; --Index) {
      Weight *= Segments[Index].StartsCase ? CarryPastCase : CarryPastOutput;
      involve(Found, Segments[Index - 1].Begin, Segments[Index - 1].End,
              Weight);
    }

    for (size_t Position = When.Position; Position-- > Begin;)
      if (isEditable(stepAt(Position)))
        for (const CoverageFact &Fact : llvm::reverse(stepAt(Position).Covers))
          Found.Age.try_emplace(Fact.Where, Found.Age.size());
    for (LineId Frame : Found.Stack)
      if (!Found.Check.Line && !Code.files().Editable[Frame.File])
        Found.Check = Frame;
    if (!Found.Check.Line)
      Found.Check = lineQuotedIn(Found.Message, When.Position);
    Found.ChecksSince = checksSince(Begin, When.Position);
    Found.NamesCheck = Found.Check.Line;
    Found.Throws = Run.Throws;
    if (!Found.Check.Line)
      Found.Check = lastCaseLine(When.Position).first;
    if (!Run.IsCase) {
      const auto [Line, Position] = lastCaseLine(lastCodeBefore(When.Position));
      Found.LastStatement = Position;
      Found.EndsEarly = lastCodeBefore(Ran.Log.size()) < When.Position &&
                        leavesStatements(Line, Position);
    }
    return std::move(Found);
  }

  const FailingRun &Run;
  const Trace &Ran;
  const SourceOutlines &Code;
  const bool IsXml = StringRef(Ran.Output).contains("<TestCase ");

  /// How often each function of the test code was called, by its first line.
  std::map<LineId, uint64_t> Calls;
  std::vector<FailureMessage> Messages;
  std::vector<Segment> Segments;
};

} // namespace

CoverageFacts Failure::facts() const {
  CoverageFacts Facts;
  for (const auto &[Fact, Weight] : Involved)
    if (Weight >= CarryPastOutput)
      Facts.push_back(Fact);
  return Facts;
}

double similarity(const CoverageFacts &Left, const CoverageFacts &Right) {
  CoverageFacts Common;
  std::ranges::set_intersection(Left, Right, std::back_inserter(Common));
  return Common.size() / (Left.size() + Right.size() - Common.size() + 1.0);
}

Timeline timelineOf(const FailingRun &Run, const SourceOutlines &Code) {
  return TimelineReader(Run, Code).read();
}

} // namespace repair
