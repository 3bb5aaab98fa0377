#include "localize/signals/Scoring.h"
#include "localize/signals/Sightings.h"
#include "localize/values/Names.h"
#include <cmath>

namespace repair {
namespace {

/// A signal at full strength multiplies the likelihood by one more than `Gain`.
struct Factor {
  const char *Name;
  double Signals::*Signal;
  double Gain;
  /// From this strength on, the reader is told.
  double Noted;
  const char *Reason;
};

constexpr Factor Gains[] = {
    {"stack", &Signals::Stack, 30, 0.2, "it is on the stack of the crash"},
    {"sanitizer", &Signals::Sanitizer, 30, 0.2,
     "it is on a stack of the sanitizer's report"},
    {"release", &Signals::Release, 20, 0.2,
     "it frees memory, or leaves a function that allocated the leak"},
    {"loop", &Signals::Loop, 30, 0.5, "it is in the loop that does not end"},
    {"flagged", &Signals::Flagged, 5, 1, "a static check flags it"},
    {"flow", &Signals::Flow, 4, 0.3, "the failing check depends on its value"},
    {"boundary", &Signals::Boundary, 2, 0.5, "it compares two equal numbers"},
    {"parts", &Signals::Parts, 2, 0.4,
     "the most similar passing run goes another way here"},
    {"names", &Signals::Names, 4, 0.45,
     "it shares names with the failing test"},
    {"fresh", &Signals::Fresh, 4, 0.9,
     "no check that holds has taken it this way"},
    {"recent", &Signals::Recent, 2, 0.6, "it ran just before the failure"},
};

/// How often such a line holds a fault, against a statement.
double shareOf(Construct::Kind Is) {
  switch (Is) {
  case Construct::Condition:
  case Construct::Loop:
    return 1.5;
  case Construct::Statement:
    return 1;
  case Construct::Label:
  case Construct::Function:
  case Construct::Declaration:
    return 0.2;
  }
  return 1;
}

double spectrumOf(const Signals &Line) {
  return std::max(Line.Spectrum, Line.Branch);
}

std::vector<std::string> reasonsFor(const Signals &Line) {
  constexpr size_t MostSignals = 2;
  if (Line.IsSkipped)
    return {"it is skipped, and would set what the failure depends on"};
  std::vector<std::string> Reasons;
  for (const Factor &Gain : Gains)
    if (Line.*Gain.Signal >= Gain.Noted && Reasons.size() < MostSignals)
      Reasons.emplace_back(Gain.Reason);
  if (Line.Assumed)
    Reasons.emplace_back("a failing test that left no trace may run it");
  else if (Line.Spectrum >= 1)
    Reasons.emplace_back("it runs only where the tests fail");
  else if (Line.Branch >= 1)
    Reasons.emplace_back("it branches this way only where the tests fail");
  else if (spectrumOf(Line) >= 0.5)
    Reasons.emplace_back("mostly failing tests run it or take this branch");
  else if (Line.Neighbour >= 0.5)
    Reasons.emplace_back("it is next to code that few passing tests run");
  if (Reasons.empty())
    Reasons.emplace_back("a failing test runs it");
  return Reasons;
}

/// A declaration with a value is this likely against its likeliest reader; one
/// without can only have the wrong type.
constexpr double ReadValue = 0.5, ReadType = 0.05;

bool hasValue(const Construct &Declared) {
  return !Declared.startsWith("using") &&
         llvm::any_of(ArrayRef(Declared.Tokens).drop_front(), [](auto &Token) {
           return Token.Is == Lexeme::String || Token.Is == Lexeme::Constant ||
                  Token.Text == "=";
         });
}

using Ranking = std::map<LineId, Suspect>;

/// The likeliest suspect that uses each name.
std::map<StringRef, const Suspect *> readersOf(const Ranking &Lines,
                                               const SourceOutlines &Code) {
  std::map<StringRef, const Suspect *> Readers;
  NameUses Names(Code);
  const auto IsLocal = [&](ConstructId Id, StringRef Name) {
    return Code[Id].Within &&
           llvm::all_of(Names.of(Id), [&](const NameUse &Use) {
             return Use.Name != Name || Use.IsLocal;
           });
  };
  for (const auto &[Line, OfLine] : Lines)
    for (ConstructId Id : Code.at(Line))
      for (const Lexeme &Token : std::ranges::equal_range(
               Code[Id].Tokens, Line.Line, {}, &Lexeme::Line)) {
        if (Token.Is != Lexeme::Name || IsLocal(Id, Token.Text) ||
            Token.Text.contains_insensitive("assert") ||
            llvm::binary_search(Code[Id].Declares, Token.Text))
          continue;
        const Suspect *&Best = Readers[Token.Text];
        if (!Best || OfLine.Score > Best->Score)
          Best = &OfLine;
      }
  return Readers;
}

/// In a table or a pattern, the fault is seldom on a line with no literal.
double shareOfLine(const Construct &Declared, unsigned Line) {
  constexpr double WithoutLiteral = 0.3;
  const auto IsLiteral = [](const Lexeme &Token) {
    return Token.Is == Lexeme::String || Token.Is == Lexeme::Constant;
  };
  return llvm::none_of(Declared.Tokens, IsLiteral) ||
                 llvm::any_of(std::ranges::equal_range(Declared.Tokens, Line,
                                                       {}, &Lexeme::Line),
                              IsLiteral)
             ? 1
             : WithoutLiteral;
}

/// The reader means only one of the `Namesakes` declarations of that name.
void addDeclaration(Ranking &Into, unsigned File, const Construct &Declared,
                    const Suspect &Reader, unsigned Namesakes,
                    const SignalInput &In) {
  std::vector<unsigned> Lines = Declared.lines();
  const double Share = (hasValue(Declared) ? ReadValue : ReadType) /
                       std::sqrt(Lines.size()) / Namesakes;
  for (unsigned Line : Lines) {
    Suspect Found{
        {In.Code.files().Names[File], Line}, Reader.Score, {}, Reader.Basis};
    Found.scale("declaration", Share * shareOfLine(Declared, Line));
    Found.Reasons.push_back(format("the failing code reads it at {0}:{1}",
                                   Reader.Where.File, Reader.Where.Line));
    if (Found.Score > Into[{File, Line}].Score)
      Into[{File, Line}] = std::move(Found);
  }
}

const Suspect *
bestReaderOf(const Construct &Declared,
             const std::map<StringRef, const Suspect *> &Readers) {
  const Suspect *Best = nullptr;
  for (StringRef Name : Declared.Declares)
    if (const auto Reader = Readers.find(Name); Reader != Readers.end())
      if (!Best || Reader->second->Score > Best->Score)
        Best = Reader->second;
  return Best;
}

Ranking withDeclarations(const Ranking &Lines, const SignalInput &In) {
  std::map<StringRef, const Suspect *> Readers = readersOf(Lines, In.Code);
  std::vector<std::pair<unsigned, const Construct *>> Declarations;
  std::map<StringRef, unsigned> Namesakes;
  for (auto [File, Editable] : llvm::enumerate(In.Code.files().Editable))
    for (const Construct &Written : In.Code.of(File).constructs())
      if (Editable && Written.Is == Construct::Declaration &&
          !Written.Declares.empty()) {
        Declarations.emplace_back(File, &Written);
        Namesakes[Written.Declares.front()] += hasValue(Written);
      }
  Ranking All = Lines;
  for (const auto &[File, Written] : Declarations)
    if (const Suspect *Reader = bestReaderOf(*Written, Readers))
      addDeclaration(All, File, *Written, *Reader,
                     std::max(Namesakes[Written->Declares.front()], 1U), In);
  return All;
}

/// Its score says how likely the fault is there, against other lines.
Suspect suspectAt(Location Where, const Signals &Line) {
  double Spectrum =
      0.6 * spectrumOf(Line) + 0.25 * Line.Neighbour + 0.15 * Line.Function;
  // However many passing tests run them, these lines were there when it failed.
  Spectrum =
      std::max(Spectrum, 0.7 * std::sqrt(std::max({Line.Stack, Line.Sanitizer,
                                                   Line.Release, Line.Loop})));
  Suspect Found{std::move(Where), 1, reasonsFor(Line)};
  Found.scale("spectrum", Spectrum * Spectrum);
  Found.scale("kind", shareOf(Line.Is) * (Line.Asserts ? 0.03 : 1) /
                          std::sqrt(Line.Lines));
  for (const Factor &Gain : Gains)
    Found.scale(Gain.Name, 1 + Gain.Gain * Line.*Gain.Signal);
  return Found;
}

} // namespace

std::vector<Suspect> rankSuspects(const std::map<LineId, Signals> &Lines,
                                  const SignalInput &In) {
  Ranking All;
  for (const auto &[Line, OfLine] : Lines)
    All[Line] =
        suspectAt({In.Code.files().Names[Line.File], Line.Line}, OfLine);
  // Twice, for a table that a macro reads.
  All = withDeclarations(withDeclarations(All, In), In);

  std::vector<Suspect> Ranked;
  for (auto &Entry : All)
    if (Entry.second.Score > 0)
      Ranked.push_back(std::move(Entry.second));
  putBestFirst(Ranked);
  addEvidence(Ranked, Lines, In);
  return Ranked;
}

/// Maximal marginal relevance (Carbonell and Goldstein, 1998).
std::vector<Suspect> spreadOut(std::vector<Suspect> Suspects,
                               const SourceOutlines &Code) {
  constexpr double SameStatement = 0.1;
  std::set<ConstructId> Listed;
  for (Suspect &Suspected : Suspects) {
    const std::optional<unsigned> File =
        Code.files().find(Suspected.Where.File);
    const LineId Line{File.value_or(0), Suspected.Where.Line};
    if (File && !Code.at(Line).empty() &&
        !Listed.insert(Code.at(Line).front()).second)
      Suspected.scale("listed", SameStatement);
  }
  putBestFirst(Suspects);
  return Suspects;
}

void putBestFirst(std::vector<Suspect> &Suspects) {
  std::ranges::stable_sort(Suspects, std::greater(), &Suspect::Score);
  for (Suspect &Suspected : llvm::reverse(Suspects))
    Suspected.Score /= Suspects.front().Score;
}

} // namespace repair
