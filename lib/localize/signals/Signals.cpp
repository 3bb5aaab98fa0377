#include "localize/signals/Signals.h"
#include "localize/signals/Words.h"
#include "localize/values/Comparison.h"
#include <cmath>

namespace repair {
namespace {

/// A line is half as recent when this many others have run since.
constexpr double RecentLines = 10;
/// Each frame of a stack counts this much of the one inside it, and the rest of
/// a frame's function this much of its line.
constexpr double OuterFrame = 0.5, BesideFrame = 0.15;
/// A block of a hang is hot if it has run this often, and lately.
constexpr uint64_t HotCount = 1000;
constexpr double CalledByLoop = 0.2;

void raiseTo(double &Value, double Least) { Value = std::max(Value, Least); }

std::string textOf(const Construct &Written) {
  std::string Text;
  for (const Lexeme &Token : Written.Tokens)
    (Text += Token.Text) += ' ';
  return Text;
}

bool isAssertion(const Construct &Written) {
  return Written.Is == Construct::Statement &&
         Written.Tokens.front().Text.contains_insensitive("assert");
}

class SignalGatherer {
public:
  explicit SignalGatherer(const SignalInput &In) : In(In), Code(In.Code) {
    for (const FailingTimeline *Failing : In.Failing) {
      for (auto [Fact, Count] : Failing->Events.Passed)
        Passed[Fact] += Count;
      for (const Failure &Failed : Failing->Events.Failures)
        Failures.emplace_back(Failing->Run, Failed);
    }
  }

  std::map<LineId, Signals> gather() {
    addSpectrum();
    addLinesWithoutCode();
    addNeighbours();
    for (const auto &[Run, Failed] : Failures) {
      add(&Signals::Recent, recency(Failed));
      add(&Signals::Fresh, freshness(Failed));
      add(&Signals::Parts, partings(Failed));
      add(&Signals::Names, sharedNames(*Run, Failed));
      add(&Signals::Release, releases(Failed));
      if (Run->Hangs)
        add(&Signals::Loop, hotLoop(Run->Ran));
      else if (!Failed.Reported.empty())
        add(&Signals::Sanitizer, sanitizerLines(Failed));
      else
        add(&Signals::Stack, stackLines(*Run, Failed));
    }
    addValueFlows();
    for (auto &[Line, OfLine] : Result) {
      OfLine.Flagged = llvm::is_contained(In.Flagged, Line);
      OfLine.Assumed = In.Failing.front()->Assumed;
    }
    return std::move(Result);
  }

private:
  using Weights = std::map<LineId, double>;

  /// Averages a signal over the failures, or over `Of` of them.
  void add(double Signals::*Signal, const Weights &Values, size_t Of = 0) {
    for (auto [Line, Value] : Values)
      if (auto It = Result.find(Line); It != Result.end())
        It->second.*Signal += Value / (Of ? Of : Failures.size());
  }

  Weights byLine(const std::map<ConstructId, double> &Values) const {
    Weights Spread;
    for (auto [Id, Value] : Values) {
      for (unsigned Line : Code[Id].lines())
        raiseTo(Spread[{Id.File, Line}], Value);
      if (auto Jump = Jumps.find(Id); Jump != Jumps.end())
        raiseTo(Spread[{Id.File, Code[Jump->second].Tokens.front().Line}],
                Value / 2);
    }
    return Spread;
  }

  /// Gives a construct's lines at least this spectrum.
  void suspect(ConstructId Id, double Spectrum) {
    const Construct &Written = Code[Id];
    std::vector<unsigned> Lines = Written.lines();
    for (unsigned Line : Lines) {
      auto [It, New] = Result.try_emplace({Id.File, Line});
      raiseTo(It->second.Spectrum, Spectrum);
      if (New || Written.Is < It->second.Is) {
        It->second.Is = Written.Is;
        It->second.Lines = Lines.size();
        It->second.Asserts = isAssertion(Written);
      }
    }
    raiseTo(Best[Id], Spectrum);
  }

  double ochiai(const CoverageFact &Fact, double Failed) {
    return Failed /
           std::sqrt(Failures.size() * (std::max(Failed, 1.0) + Passed[Fact]));
  }

  void addSpectrum() {
    std::map<CoverageFact, double> Failed;
    for (const auto &Entry : Failures)
      for (auto [Fact, Weight] : Entry.second.Involved)
        if (Code.files().Editable[Fact.Where.File])
          Failed[Fact] += Weight;
    for (const CoveredCode &Run : In.Passing)
      for (auto [Fact, Times] : llvm::zip(Run.Seen, Run.Times))
        Passed[Fact] += Times;

    // A construct of many lines would be visited for each of them.
    std::map<ConstructId, double> Least;
    for (auto [Fact, Count] : Failed)
      for (ConstructId Id : Code.at(Fact.Where))
        raiseTo(Least[Id], Fact.Way ? 0 : ochiai(Fact, Count) / 2);
    for (auto [Id, Spectrum] : Least)
      suspect(Id, Spectrum);
    for (auto [Fact, Count] : Failed) {
      const double Ochiai = ochiai(Fact, Count);
      for (ConstructId Id : Code.at(Fact.Where))
        raiseTo(Best[Id], Ochiai);
      const auto It = Result.find(Fact.Where);
      if (It == Result.end())
        continue;
      if (Fact.Way && Ochiai > It->second.Branch)
        It->second.Way = Fact;
      raiseTo(Fact.Way ? It->second.Branch : It->second.Spectrum, Ochiai);
    }
  }

  /// Control passes through signatures, labels and plain declarations on its
  /// way to what follows, and reaches a `break` from what comes before.
  void addLinesWithoutCode() {
    std::map<ConstructId, double> Ran = Best;
    for (auto [Id, Spectrum] : Ran) {
      const Construct &Written = Code[Id];
      ConstructId Earlier = Id;
      while (Code[Earlier].Before) {
        bool AtLabel = Code[Earlier].Is == Construct::Label;
        Earlier.Index = *Code[Earlier].Before;
        if (Ran.contains(Earlier) ||
            (AtLabel && Code[Earlier].Is != Construct::Label))
          break;
        suspect(Earlier, Spectrum / 2);
      }
      if (Written.Within && !Ran.contains({Id.File, *Written.Within}))
        suspect({Id.File, *Written.Within}, Spectrum / 2);
      if (auto Later = jumpAfter(Id)) {
        suspect(*Later, Spectrum / 2);
        Jumps[Id] = *Later;
      }
    }
  }

  /// The `break` or `continue` that follows a statement and all within it.
  std::optional<ConstructId> jumpAfter(ConstructId Id) const {
    const size_t Count = Code.of(Id.File).constructs().size();
    for (ConstructId Later{Id.File, Id.Index + 1}; Later.Index < Count;
         ++Later.Index) {
      if (Code[Later].Before == Id.Index)
        return Code[Later].Tokens.size() == 1 ? std::optional(Later)
                                              : std::nullopt;
      if (Code[Later].Parent < Id.Index)
        break;
    }
    return std::nullopt;
  }

  void addNeighbours() {
    std::map<ConstructId, double> Near, Functions;
    for (auto [Id, Value] : Best) {
      const Construct &Written = Code[Id];
      if (Written.Within)
        raiseTo(Functions[{Id.File, *Written.Within}], Value);
      if (Written.Parent)
        raiseTo(Near[{Id.File, *Written.Parent}], Value);
      ConstructId Earlier{
          Id.File, Written.Before.value_or(Written.Parent.value_or(Id.Index))};
      if (auto It = Best.find(Earlier); It != Best.end() && Earlier != Id) {
        raiseTo(Near[Earlier], Value);
        raiseTo(Near[Id], It->second);
      }
    }
    Weights NearLines = byLine(Near);
    for (auto &[Line, OfLine] : Result) {
      OfLine.Neighbour = NearLines[Line];
      std::optional<ConstructId> Function = Code.functionAt(Line);
      OfLine.Function = Function ? Functions[*Function] : OfLine.Spectrum;
    }
  }

  void addValueFlows() {
    std::vector<const ValueFlow *> Flows;
    for (const FailingTimeline *Failing : In.Failing)
      if (Failing->Run->Values)
        Flows.push_back(&*Failing->Run->Values);
    for (const ValueFlow *Flow : Flows) {
      const std::map<ConstructId, double> Slice = Flow->slice();
      std::map<ConstructId, double> Equal;
      for (const auto &[Id, Weight] : Slice)
        if (const OccurrenceId Once = Flow->strongestRunOf(Id);
            const auto Compared = comparisonIn(Code[Id], (*Flow)[Once]))
          Equal[Id] = Compared->IsAtBoundary ? Weight : 0;
      add(&Signals::Flow, byLine(Slice), Flows.size());
      add(&Signals::Boundary, byLine(Equal), Flows.size());
    }
    if (!Flows.empty())
      addSkipped(*Flows.front());
  }

  /// The statements whose absence the failure depends on most. Each shares the
  /// signals of the condition that went round it.
  void addSkipped(const ValueFlow &Flow) {
    constexpr size_t Most = 3;
    std::set<std::tuple<double, ConstructId, unsigned>, std::greater<>> Skips;
    for (const auto &[Id, Weight] : Flow.slice())
      if (const Dependence &By = Flow.linkOf(Flow.strongestRunOf(Id)).By;
          By.Is == Dependence::Skip)
        Skips.emplace(Weight, Id, By.Skipped);
    for (size_t Count = 0; const auto &[Weight, Id, Index] : Skips) {
      const auto Condition =
          Result.find({Id.File, Code[Id].Tokens.front().Line});
      const LineId Line{Id.File, Code[{Id.File, Index}].Tokens.front().Line};
      if (Condition == Result.end() || Condition->first == Line ||
          Count++ >= Most || Result[Line].Flow >= Weight)
        continue;
      Signals &Skipped = Result[Line] = Condition->second;
      Skipped.Is = Construct::Statement;
      Skipped.Parts = Skipped.Boundary = 0;
      Skipped.IsSkipped = true;
    }
  }

  /// Nearest neighbour (Renieris and Reiss, 2003). A missing case runs no code
  /// of its own, so it shows only as a branch that goes another way.
  Weights partings(const Failure &Failed) const {
    const CoverageFacts Own = Failed.facts();
    const CoverageFacts *Nearest = &Failed.Nearest;
    double Most = similarity(Own, *Nearest);
    for (const CoveredCode &Run : In.Passing)
      if (const double Likeness = similarity(Own, Run.Seen); Likeness > Most) {
        Most = Likeness;
        Nearest = &Run.Seen;
      }
    std::map<ConstructId, double> Values;
    const auto AddWaysOnlyOf = [&](const CoverageFacts &One,
                                   const CoverageFacts &Other, double Weight) {
      for (const CoverageFact &Fact : One)
        if (Fact.Way && Code.files().Editable[Fact.Where.File] &&
            !llvm::binary_search(Other, Fact) &&
            llvm::binary_search(Other, CoverageFact{Fact.Where}))
          for (const ConstructId Id : Code.at(Fact.Where))
            raiseTo(Values[Id], Weight);
    };
    AddWaysOnlyOf(Own, *Nearest, 1);
    AddWaysOnlyOf(*Nearest, Own, 0.5);
    for (double &Value : llvm::make_second_range(Values))
      Value /= std::sqrt(Values.size());
    return byLine(Values);
  }

  Weights recency(const Failure &Failed) const {
    std::map<ConstructId, double> Values;
    for (auto [Line, Age] : Failed.Age)
      for (ConstructId Id : Code.at(Line))
        raiseTo(Values[Id], RecentLines / (RecentLines + Age));
    return byLine(Values);
  }

  /// In a test of many checks, those that held vouch for what ran before them.
  Weights freshness(const Failure &Failed) {
    std::map<ConstructId, double> Values;
    if (llvm::none_of(llvm::make_second_range(Failed.ChecksSince),
                      [](unsigned Checks) { return Checks > 0; }))
      return {};
    for (const auto &[Fact, Checks] : Failed.ChecksSince)
      if (Passed[Fact] == 0)
        for (ConstructId Id : Code.at(Fact.Where))
          raiseTo(Values[Id], 1.0 / (1 + Checks));
    return byLine(Values);
  }

  /// The editable frames of stacks, each with the weight of its innermost.
  Weights framesOf(ArrayRef<std::pair<ArrayRef<LineId>, double>> Stacks) const {
    std::map<ConstructId, double> Frames, Functions;
    for (auto [Stack, Weight] : Stacks)
      for (LineId Frame : Stack) {
        if (!Code.files().Editable[Frame.File])
          continue;
        bool Asserts = false;
        for (ConstructId Id : Code.at(Frame)) {
          raiseTo(Frames[Id], Weight);
          Asserts |= isAssertion(Code[Id]);
        }
        if (std::optional<ConstructId> Function = Code.functionAt(Frame))
          raiseTo(Functions[*Function], Weight * BesideFrame);
        Weight *= Asserts ? 1 : OuterFrame;
      }
    Weights Values = byLine(Frames);
    for (const auto &Entry : Result)
      if (std::optional<ConstructId> Function = Code.functionAt(Entry.first))
        raiseTo(Values[Entry.first], Functions[*Function]);
    return Values;
  }

  /// Those of the crash or of the last `throw`, and the places that the message
  /// names, as an assertion does.
  Weights stackLines(const FailingRun &Run, const Failure &Failed) const {
    std::vector<LineId> Thrown =
        Run.Values ? Run.Values->stackOfThrow(Code) : std::vector<LineId>();
    // A function that only throws is not at fault, and a `throw` less often
    // than its condition.
    while (Thrown.size() > 1 && Code[Code.at(Thrown[1]).front()].throws())
      Thrown.erase(Thrown.begin());
    std::vector<LineId> Condition;
    if (!Thrown.empty())
      if (const ConstructId Throw = Code.at(Thrown[0]).back();
          Code[Throw].Parent != Code[Throw].Within)
        Condition = {
            {Throw.File,
             Code[{Throw.File, *Code[Throw].Parent}].Tokens.front().Line}};
    Weights Values = framesOf({{Failed.Stack, 1},
                               {mentionsIn(Failed.Message, Code.files()), 1},
                               {Condition, 1},
                               {Thrown, OuterFrame}});
    // A check that throws is often right about a value that is wrong.
    constexpr double Rejecting = 0.35;
    if (!Condition.empty())
      for (const LineId Line : std::set{Condition.front(), Thrown.front()})
        Values[Line] *= Rejecting;
    return Values;
  }

  Weights sanitizerLines(const Failure &Failed) const {
    std::vector<std::pair<ArrayRef<LineId>, double>> Stacks;
    for (const auto &[Of, Frames] : Failed.Reported)
      Stacks.emplace_back(Frames,
                          Of == MemoryEvent::Allocated ? OuterFrame : 1);
    return framesOf(Stacks);
  }

  /// What leaks was not freed, and no stack shows where that should have been.
  Weights releases(const Failure &Failed) const {
    std::set<std::optional<ConstructId>> Allocating;
    for (const auto &[Of, Frames] : Failed.Reported)
      if (Of == MemoryEvent::Leaked)
        for (const LineId Frame : Frames)
          Allocating.insert(Code.functionAt(Frame));
    std::map<ConstructId, double> Values;
    for (const ConstructId Id : llvm::make_first_range(Best)) {
      if (Allocating.empty() || !Code[Id].Within)
        continue;
      const Construct &Function = Code[{Id.File, *Code[Id].Within}];
      const StringRef Start = Code[Id].Tokens.front().Text;
      if (Code[Id].leaves() &&
          Allocating.contains(ConstructId{Id.File, *Code[Id].Within}))
        Values[Id] = 1;
      else if (Start.contains_insensitive("free") ||
               Start.contains_insensitive("delete") ||
               llvm::is_contained(
                   llvm::map_range(Function.Tokens, std::mem_fn(&Lexeme::Text)),
                   "~"))
        Values[Id] = OuterFrame;
    }
    return byLine(Values);
  }

  /// The loop is in a function that keeps running without being called again.
  Weights hotLoop(const Trace &Ran) const {
    std::map<ConstructId, double> Hot;
    std::set<std::optional<ConstructId>> Called;
    for (const BlockStep &Step : Ran.Steps) {
      if (Step.Count < HotCount || Step.Last < Ran.Clock - Ran.Clock / 16)
        continue;
      for (const CoverageFact &Fact : Step.Covers) {
        for (ConstructId Id : Code.at(Fact.Where))
          Hot[Id] = 1;
        if (Step.Enters)
          Called.insert(Code.functionAt(Fact.Where));
      }
    }
    Weights Values = byLine(Hot);
    for (auto &[Line, Value] : Values)
      if (Called.contains(Code.functionAt(Line)))
        Value = CalledByLoop;
    return Values;
  }

  WordSet wordsOfFailure(const FailingRun &Run, const Failure &Failed) const {
    std::string Text = Run.Name + " " + Failed.Message;
    for (ConstructId Id : Code.at(Failed.Check))
      Text += " " + textOf(Code[Id]);
    if (std::optional<ConstructId> Case = Code.functionAt(Failed.Check))
      Text += " " + textOf(Code[*Case]);
    return wordsOf(Text);
  }

  /// A word counts for more the fewer suspect functions use it.
  Weights sharedNames(const FailingRun &Run, const Failure &Failed) const {
    WordSet Messages = wordsOfFailure(Run, Failed);
    std::map<ConstructId, WordSet> Shared;
    std::map<std::string, std::set<std::optional<ConstructId>>> Users;
    for (const auto &Entry : Best) {
      ConstructId Id = Entry.first;
      std::string Text = textOf(Code[Id]);
      std::optional<ConstructId> Function;
      if (Code[Id].Within) {
        Function = ConstructId{Id.File, *Code[Id].Within};
        Text += Code[*Function].Declares.front();
      }
      for (const std::string &Word : wordsOf(Text))
        if (Messages.contains(Word)) {
          Shared[Id].insert(Word);
          Users[Word].insert(Function);
        }
    }
    std::map<ConstructId, double> Values;
    for (const auto &[Id, Common] : Shared) {
      double Sum = 0;
      for (const std::string &Word : Common)
        Sum += 1 / std::sqrt(Users[Word].size());
      Values[Id] = Sum / (Sum + 1);
    }
    return byLine(Values);
  }

  const SignalInput &In;
  const SourceOutlines &Code;
  std::vector<std::pair<const FailingRun *, const Failure &>> Failures;
  std::map<CoverageFact, double> Passed;
  /// The best measure of each suspect construct's lines and branches.
  std::map<ConstructId, double> Best;
  /// Jumps that have no code, by the statement whose signals they share.
  std::map<ConstructId, ConstructId> Jumps;
  std::map<LineId, Signals> Result;
};

} // namespace

std::map<LineId, Signals> gatherSignals(const SignalInput &In) {
  return SignalGatherer(In).gather();
}

} // namespace repair
