#include "localize/signals/DataFlow.h"
#include "localize/signals/Words.h"
#include <cmath>
#include <queue>
#include <set>

namespace repair {
namespace {

/// What is left of a weight after one link of each kind.
constexpr double ByValue = 0.85, ByControl = 0.7, BySideEffect = 0.5;
constexpr double SmallestFlow = 0.01;

/// A variable or function. A local belongs to its function.
struct Symbol {
  StringRef Name;
  std::optional<ConstructId> Owner;

  bool operator<(const Symbol &Other) const {
    return std::tie(Name, Owner) < std::tie(Other.Name, Other.Owner);
  }
};

StringRef textAt(ArrayRef<Lexeme> Tokens, size_t I) {
  return I < Tokens.size() ? Tokens[I].Text : "";
}

bool isMemberAccess(StringRef Text) { return Text == "." || Text == "->"; }

bool isAssignment(StringRef Text) {
  return Text == "++" || Text == "--" || Text == ">>" || Text == "<<" ||
         (Text.ends_with("=") &&
          !llvm::is_contained<StringRef>({"==", "!=", "<=", ">="}, Text));
}

/// Whether a type comes before the name at `I`.
bool isDeclared(ArrayRef<Lexeme> Tokens, size_t I) {
  size_t Type = I - 1;
  while (textAt(Tokens, Type) == "*" || textAt(Tokens, Type) == "&")
    --Type;
  return Type < I &&
         (Tokens[Type].Is == Lexeme::Name || Tokens[Type].Text == ">") &&
         !llvm::is_contained<StringRef>({"return", "delete", "throw", "case"},
                                        Tokens[Type].Text) &&
         llvm::is_contained<StringRef>({"", "=", ",", ")", "(", "[", "{", ":"},
                                       textAt(Tokens, I + 1));
}

/// Whether a construct may change the variable at `I`: it assigns to it, takes
/// its address, or is just a call on it.
bool isWritten(const Construct &In, size_t I) {
  ArrayRef<Lexeme> Tokens = In.Tokens;
  size_t Next = I + 1;
  if (textAt(Tokens, Next) == "[")
    while (Next < Tokens.size() && Tokens[Next++].Text != "]") {
    }
  StringRef Before = textAt(Tokens, I - 1), After = textAt(Tokens, Next);
  if (isAssignment(After) || Before == "++" || Before == "--" ||
      isDeclared(Tokens, I))
    return true;
  if (Before == "&")
    return textAt(Tokens, I - 2) == "(" || textAt(Tokens, I - 2) == ",";
  if (In.Is == Construct::Function)
    return (Before == ":" || Before == ",") && (After == "(" || After == "{");
  return In.Is == Construct::Statement && isMemberAccess(After) &&
         (I == 0 || isMemberAccess(Before));
}

class BackwardSlicer {
public:
  BackwardSlicer(const Failure &Failed, const SourceOutlines &Code)
      : Code(Code) {
    for (auto [Fact, Weight] : Failed.Involved)
      for (ConstructId Id : Code.at(Fact.Where))
        if (Weight > SmallestFlow)
          Ran[Id] = std::max(Ran[Id], Weight);
    for (const auto &Entry : Ran)
      noteLocals(Entry.first);
    for (const auto &Entry : Ran)
      noteSources(Entry.first);
  }

  void start(LineId Line) {
    for (ConstructId Id : Code.at(Line))
      reach(Id, 1);
  }

  std::map<ConstructId, double> finish() {
    while (!Pending.empty()) {
      auto [Weight, Id] = Pending.top();
      Pending.pop();
      if (Weight >= Reached[Id])
        spread(Id, Weight);
    }
    return std::move(Reached);
  }

private:
  std::optional<ConstructId> functionOf(ConstructId Id) const {
    std::optional<unsigned> Index = Code[Id].Within;
    return Index ? std::optional(ConstructId{Id.File, *Index}) : std::nullopt;
  }

  void noteLocals(ConstructId Id) {
    std::optional<ConstructId> Function = functionOf(Id);
    if (!Function || !Scanned.insert(*Function).second)
      return;
    ArrayRef<Construct> All = Code.of(Id.File).constructs();
    for (const Construct &Written : All.drop_front(Function->Index)) {
      if (Written.Within != Function->Index)
        break;
      for (size_t I = 0; I < Written.Tokens.size(); ++I)
        if (Written.Tokens[I].Is == Lexeme::Name &&
            isDeclared(Written.Tokens, I))
          Locals.insert({Written.Tokens[I].Text, Function});
    }
  }

  Symbol symbolAt(ConstructId Id, size_t I) const {
    ArrayRef<Lexeme> Tokens = Code[Id].Tokens;
    Symbol Local{Tokens[I].Text, functionOf(Id)};
    if (!isMemberAccess(textAt(Tokens, I - 1)) && Locals.contains(Local) &&
        Tokens[I].Text != Code[*Local.Owner].Declares.front())
      return Local;
    return {Tokens[I].Text};
  }

  void noteSources(ConstructId Id) {
    const Construct &Written = Code[Id];
    for (size_t I = 0; I < Written.Tokens.size(); ++I)
      if (Written.Tokens[I].Is == Lexeme::Name && isWritten(Written, I))
        Writers[symbolAt(Id, I)].insert(Id);
    if (std::optional<ConstructId> Function = functionOf(Id))
      Bodies[Code[*Function].Declares.front()][*Function].push_back(Id);
  }

  void reach(ConstructId Id, double Weight) {
    if (Weight > SmallestFlow && Weight > Reached[Id]) {
      Reached[Id] = Weight;
      Pending.emplace(Weight, Id);
    }
  }

  void spreadToCallee(StringRef Name, double Weight) {
    auto Overloads = Bodies.find(Name);
    if (Overloads == Bodies.end())
      return;
    Weight /= std::sqrt(Overloads->second.size());
    for (const auto &[Function, Body] : Overloads->second)
      for (ConstructId Inner : Body)
        reach(Inner,
              Weight * Ran.at(Inner) *
                  (Code[Inner].Tokens[0].Text == "return" ? ByValue
                                                          : BySideEffect));
  }

  void spread(ConstructId Id, double Weight) {
    const Construct &Written = Code[Id];
    if (Written.Parent && Written.Parent != Written.Within)
      reach({Id.File, *Written.Parent}, Weight * ByControl);
    for (size_t I = 0; I < Written.Tokens.size(); ++I) {
      if (Written.Tokens[I].Is != Lexeme::Name)
        continue;
      // The heaviest comes first, so a later use of a name would add nothing.
      const Symbol Used = symbolAt(Id, I);
      if (!Followed.insert(Used).second)
        continue;
      spreadToCallee(Used.Name, Weight);
      const std::set<ConstructId> &Sources = Writers[Used];
      for (ConstructId Source : Sources)
        reach(Source,
              Weight * ByValue * Ran.at(Source) / std::sqrt(Sources.size()));
    }
  }

  const SourceOutlines &Code;
  /// How far each construct that ran is involved in the failure.
  std::map<ConstructId, double> Ran;
  std::set<ConstructId> Scanned;
  std::set<Symbol> Locals, Followed;
  std::map<Symbol, std::set<ConstructId>> Writers;
  /// What ran of each function, by its name.
  std::map<StringRef, std::map<ConstructId, std::vector<ConstructId>>> Bodies;
  std::map<ConstructId, double> Reached;
  std::priority_queue<std::pair<double, ConstructId>> Pending;
};

} // namespace

std::map<ConstructId, double> sliceBack(const Failure &Failed,
                                        const SourceOutlines &Code) {
  BackwardSlicer Slice(Failed, Code);
  Slice.start(Failed.Stack.empty() ? Failed.Check : Failed.Stack.front());
  const auto Inner = llvm::find_if(Failed.Stack, [&](LineId Frame) {
    return Code.files().Editable[Frame.File] && !Code.at(Frame).empty();
  });
  if (Inner != Failed.Stack.end())
    Slice.start(*Inner);
  // An assertion in the code under test.
  for (LineId Named : mentionsIn(Failed.Message, Code.files()))
    if (Code.files().Editable[Named.File])
      Slice.start(Named);
  return Slice.finish();
}

} // namespace repair
