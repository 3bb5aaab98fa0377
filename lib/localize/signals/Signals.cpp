#include "localize/signals/Signals.h"
#include "localize/signals/DataFlow.h"
#include "localize/signals/Words.h"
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

std::string textOf(const Construct &Each) {
  std::string Text;
  for (const Lexeme &Token : Each.Tokens)
    (Text += Token.Text) += ' ';
  return Text;
}

bool isAssertion(const Construct &Each) {
  return Each.Is == Construct::Statement &&
         Each.Tokens.front().Text.contains_insensitive("assert");
}

class Gatherer {
public:
  explicit Gatherer(const SignalInput &In) : In(In), Code(In.Code) {
    for (const FailingStory *Each : In.Failing) {
      for (auto [Shown, Count] : Each->Story.Passed)
        Passed[Shown] += Count;
      for (const Failure &Failed : Each->Story.Failures)
        Failures.emplace_back(Each->Run, Failed);
    }
  }

  std::map<Spot, Signals> gather() {
    addSpectrum();
    addLinesWithoutCode();
    addNeighbours();
    for (const auto &[Run, Failed] : Failures) {
      add(&Signals::Recent, recency(Failed));
      add(&Signals::Flow, byLine(sliceBack(Failed, Code)));
      add(&Signals::Names, sharedNames(*Run, Failed));
      if (Run->Hangs)
        add(&Signals::Loop, hotLoop(Run->Ran));
      else
        add(&Signals::Stack, stackLines(Failed));
    }
    for (auto &[Line, Own] : Result) {
      auto Change = In.Changed.find(Line);
      Own.Changed = Change == In.Changed.end() ? 0 : Change->second;
      Own.Flagged = llvm::is_contained(In.Flagged, Line);
      Own.Assumed = In.Failing.front()->Assumed;
    }
    return std::move(Result);
  }

private:
  using Weights = std::map<Spot, double>;

  /// Averages a signal over the failures.
  void add(double Signals::*Signal, const Weights &Values) {
    for (auto [Line, Value] : Values)
      if (auto It = Result.find(Line); It != Result.end())
        It->second.*Signal += Value / Failures.size();
  }

  Weights byLine(const std::map<ConstructId, double> &Values) const {
    Weights Spread;
    for (auto [Here, Value] : Values) {
      for (unsigned Line : Code[Here].lines())
        raiseTo(Spread[{Here.File, Line}], Value);
      if (auto Jump = Jumps.find(Here); Jump != Jumps.end())
        raiseTo(Spread[{Here.File, Code[Jump->second].Tokens.front().Line}],
                Value / 2);
    }
    return Spread;
  }

  /// Gives a construct's lines at least this spectrum.
  void suspect(ConstructId Here, double Spectrum) {
    const Construct &Each = Code[Here];
    std::vector<unsigned> Lines = Each.lines();
    for (unsigned Line : Lines) {
      auto [It, New] = Result.try_emplace({Here.File, Line});
      raiseTo(It->second.Spectrum, Spectrum);
      if (New || Each.Is < It->second.Is) {
        It->second.Is = Each.Is;
        It->second.Lines = Lines.size();
        It->second.Asserts = isAssertion(Each);
      }
    }
    raiseTo(Best[Here], Spectrum);
  }

  double ochiai(const Fact &Shown, double Failed) {
    return Failed /
           std::sqrt(Failures.size() * (std::max(Failed, 1.0) + Passed[Shown]));
  }

  void addSpectrum() {
    std::map<Fact, double> Failed;
    for (const auto &Entry : Failures)
      for (auto [Shown, Weight] : Entry.second.Involved)
        if (Code.files().Editable[Shown.At.File])
          Failed[Shown] += Weight;
    for (const Footprint &Run : In.Passing)
      for (auto [Shown, Times] : llvm::zip(Run.Seen, Run.Times))
        Passed[Shown] += Times;

    // A construct of many lines would be visited for each of them.
    std::map<ConstructId, double> Least;
    for (auto [Shown, Count] : Failed)
      for (ConstructId Here : Code.at(Shown.At))
        raiseTo(Least[Here], Shown.Way ? 0 : ochiai(Shown, Count) / 2);
    for (auto [Here, Spectrum] : Least)
      suspect(Here, Spectrum);
    for (auto [Shown, Count] : Failed) {
      const double Ochiai = ochiai(Shown, Count);
      for (ConstructId Here : Code.at(Shown.At))
        raiseTo(Best[Here], Ochiai);
      if (auto It = Result.find(Shown.At); It != Result.end())
        raiseTo(Shown.Way ? It->second.Branch : It->second.Spectrum, Ochiai);
    }
  }

  /// Control passes through signatures, labels and plain declarations on its
  /// way to what follows, and reaches a `break` from what comes before.
  void addLinesWithoutCode() {
    std::map<ConstructId, double> Ran = Best;
    for (auto [Here, Spectrum] : Ran) {
      const Construct &Each = Code[Here];
      ConstructId Earlier = Here;
      while (Code[Earlier].Before) {
        bool AtLabel = Code[Earlier].Is == Construct::Label;
        Earlier.Index = *Code[Earlier].Before;
        if (Ran.contains(Earlier) ||
            (AtLabel && Code[Earlier].Is != Construct::Label))
          break;
        suspect(Earlier, Spectrum / 2);
      }
      if (Each.Within && !Ran.contains({Here.File, *Each.Within}))
        suspect({Here.File, *Each.Within}, Spectrum / 2);
      if (auto Later = jumpAfter(Here); Later && !Ran.contains(*Later)) {
        suspect(*Later, Spectrum / 2);
        Jumps[Here] = *Later;
      }
    }
  }

  /// The `break` or `continue` that follows a statement and all within it.
  std::optional<ConstructId> jumpAfter(ConstructId Here) const {
    const size_t Count = Code.of(Here.File).constructs().size();
    for (ConstructId Later{Here.File, Here.Index + 1}; Later.Index < Count;
         ++Later.Index) {
      if (Code[Later].Before == Here.Index)
        return Code[Later].Tokens.size() == 1 ? std::optional(Later)
                                              : std::nullopt;
      if (Code[Later].Parent < Here.Index)
        break;
    }
    return std::nullopt;
  }

  void addNeighbours() {
    std::map<ConstructId, double> Near, Functions;
    for (auto [Here, Value] : Best) {
      const Construct &Each = Code[Here];
      if (Each.Within)
        raiseTo(Functions[{Here.File, *Each.Within}], Value);
      if (Each.Parent)
        raiseTo(Near[{Here.File, *Each.Parent}], Value);
      ConstructId Earlier{
          Here.File, Each.Before.value_or(Each.Parent.value_or(Here.Index))};
      if (auto It = Best.find(Earlier); It != Best.end() && Earlier != Here) {
        raiseTo(Near[Earlier], Value);
        raiseTo(Near[Here], It->second);
      }
    }
    Weights NearLines = byLine(Near);
    for (auto &[Line, Own] : Result) {
      Own.Neighbour = NearLines[Line];
      std::optional<ConstructId> Function = Code.functionAt(Line);
      Own.Function = Function ? Functions[*Function] : Own.Spectrum;
    }
  }

  Weights recency(const Failure &Failed) const {
    std::map<ConstructId, double> Values;
    for (auto [Line, Age] : Failed.Age)
      for (ConstructId Here : Code.at(Line))
        raiseTo(Values[Here], RecentLines / (RecentLines + Age));
    return byLine(Values);
  }

  /// Where the test complains of an exception: the condition of the last
  /// `throw` that ran, and that statement.
  std::vector<Spot> lastThrow(const Failure &Failed) const {
    std::optional<std::pair<unsigned, ConstructId>> Last;
    if (StringRef(Failed.Message).contains_insensitive("exception"))
      for (auto [Line, Age] : Failed.Age)
        for (ConstructId Here : Code.at(Line))
          if (Code[Here].Is == Construct::Statement &&
              Code[Here].Tokens.front().Text.starts_with("throw") &&
              (!Last || Age < Last->first))
            Last = {Age, Here};
    if (!Last)
      return {};
    const auto [File, Index] = Last->second;
    const Construct &Throw = Code[Last->second];
    std::vector<Spot> Lines;
    for (unsigned Each : {Throw.Parent.value_or(Index), Index})
      Lines.push_back({File, Code[{File, Each}].Tokens.front().Line});
    return Lines;
  }

  /// The editable frames of the crash, and the places that the message names,
  /// as an assertion or a sanitizer does.
  Weights stackLines(const Failure &Failed) const {
    std::vector<Spot> Named;
    for (const Mention &M : mentionsIn(Failed.Message, Code.files()))
      Named.push_back(M.At);
    std::map<ConstructId, double> Frames, Functions;
    const std::vector<Spot> Thrown = lastThrow(Failed);
    for (ArrayRef<Spot> Stack :
         {ArrayRef(Failed.Stack), ArrayRef(Named), ArrayRef(Thrown)}) {
      double Weight = 1;
      for (Spot Frame : Stack) {
        if (!Code.files().Editable[Frame.File])
          continue;
        bool Asserts = false;
        for (ConstructId Here : Code.at(Frame)) {
          raiseTo(Frames[Here], Weight);
          Asserts |= isAssertion(Code[Here]);
        }
        if (std::optional<ConstructId> Function = Code.functionAt(Frame))
          raiseTo(Functions[*Function], Weight * BesideFrame);
        Weight *= Asserts ? 1 : OuterFrame;
      }
    }
    Weights Values = byLine(Frames);
    for (const auto &Entry : Result)
      if (std::optional<ConstructId> Function = Code.functionAt(Entry.first))
        raiseTo(Values[Entry.first], Functions[*Function]);
    return Values;
  }

  /// The loop is in a function that keeps running without being called again.
  Weights hotLoop(const Trace &Ran) const {
    std::map<ConstructId, double> Hot;
    std::set<std::optional<ConstructId>> Called;
    for (const BlockStep &S : Ran.Steps) {
      if (S.Count < HotCount || S.Last < Ran.Clock - Ran.Clock / 16)
        continue;
      for (const Fact &Shown : S.Shows) {
        for (ConstructId Here : Code.at(Shown.At))
          Hot[Here] = 1;
        if (S.Enters)
          Called.insert(Code.functionAt(Shown.At));
      }
    }
    Weights Values = byLine(Hot);
    for (auto &[Line, Value] : Values)
      if (Called.contains(Code.functionAt(Line)))
        Value = CalledByLoop;
    return Values;
  }

  Words wordsOfFailure(const FailingRun &Run, const Failure &Failed) const {
    std::string Text = Run.Name + " " + Failed.Message;
    for (ConstructId Here : Code.at(Failed.Check))
      Text += " " + textOf(Code[Here]);
    if (std::optional<ConstructId> Case = Code.functionAt(Failed.Check))
      Text += " " + textOf(Code[*Case]);
    return wordsOf(Text);
  }

  /// A word counts for more the fewer suspect functions use it.
  Weights sharedNames(const FailingRun &Run, const Failure &Failed) const {
    Words Said = wordsOfFailure(Run, Failed);
    std::map<ConstructId, Words> Shared;
    std::map<std::string, std::set<std::optional<ConstructId>>> Users;
    for (const auto &Entry : Best) {
      ConstructId Here = Entry.first;
      std::string Text = textOf(Code[Here]);
      std::optional<ConstructId> Function;
      if (Code[Here].Within) {
        Function = ConstructId{Here.File, *Code[Here].Within};
        Text += Code[*Function].Declares.front();
      }
      for (const std::string &Word : wordsOf(Text))
        if (Said.contains(Word)) {
          Shared[Here].insert(Word);
          Users[Word].insert(Function);
        }
    }
    std::map<ConstructId, double> Values;
    for (const auto &[Here, Common] : Shared) {
      double Sum = 0;
      for (const std::string &Word : Common)
        Sum += 1 / std::sqrt(Users[Word].size());
      Values[Here] = Sum / (Sum + 1);
    }
    return byLine(Values);
  }

  const SignalInput &In;
  const Outlines &Code;
  std::vector<std::pair<const FailingRun *, const Failure &>> Failures;
  std::map<Fact, double> Passed;
  /// The best measure of each suspect construct's lines and branches.
  std::map<ConstructId, double> Best;
  /// Jumps that have no code, by the statement whose signals they share.
  std::map<ConstructId, ConstructId> Jumps;
  std::map<Spot, Signals> Result;
};

} // namespace

std::map<Spot, Signals> gatherSignals(const SignalInput &In) {
  return Gatherer(In).gather();
}

} // namespace repair
