#include "search/evolution/GiEdits.h"

#include "rank/Scorer.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

namespace repair {
namespace {

/// An operator gives way to another of its row.
constexpr StringRef OperatorRows[] = {
    "+ - * / %", "< <= > >= == !=", "= += -= *= /= %=",
    "&& ||",     "& | ^ << >>",     "&= |= ^= <<= >>=",
    "++ --",     "true false"};

bool endsOperand(const CodeText &Code, size_t Token) {
  const Lexeme &Last = Code.Tokens[Token];
  return Last.Is == Lexeme::Name
             ? Code.isVariable(Token) || Last.Text == Last.Text.upper()
             : Last.Is != Lexeme::Punctuation ||
                   llvm::is_contained({")", "]", "++", "--"}, Last.Text);
}

/// What may stand in place of an operator or a decimal number.
std::vector<std::string> alternativesTo(const CodeText &Code, size_t Token) {
  const StringRef Text = Code.Tokens[Token].Text;
  std::vector<std::string> All;
  StringRef Suffix = Text;
  if (uint32_t Value = 0;
      !Suffix.consumeInteger(10, Value) && (Value == 0 || Text[0] != '0') &&
      Suffix.find_first_not_of("uUlL.0f") == StringRef::npos) {
    All.push_back(format("{0}{1}", uint64_t{Value} + 1, Suffix));
    if (Value > 0)
      All.push_back(format("{0}{1}", Value - 1, Suffix));
    return All;
  }
  const bool MayBeUnary = llvm::is_contained({"*", "&", "+", "-"}, Text);
  if (MayBeUnary && (Token == 0 || !endsOperand(Code, Token - 1)))
    return All;
  for (StringRef Row : OperatorRows)
    if (llvm::is_contained(llvm::split(Row, ' '), Text))
      for (StringRef Other : llvm::split(Row, ' '))
        if (Other != Text)
          All.push_back(Other.str());
  return All;
}

/// Lines of one kind can stand in for each other: they begin with the same
/// keyword or with none, open as many brackets, and end alike.
std::string kindOfLine(const CodeText &Code, unsigned Line) {
  const TokenRange Range = Code.onLine(Line);
  if (Range.size() == 0)
    return "";
  int Depth = 0;
  bool Assigns = false;
  for (const Lexeme &Token :
       ArrayRef(Code.Tokens).slice(Range.First, Range.size())) {
    Depth += llvm::is_contained({"(", "{"}, Token.Text) -
             llvm::is_contained({")", "}"}, Token.Text);
    Assigns |= Depth == 0 && Token.Text.ends_with("=");
  }
  const StringRef First = Code.Tokens[Range.First].Text;
  const bool IsKeyword = llvm::is_contained(
      {"if", "else", "for", "while", "switch", "case", "return", "}"}, First);
  return format("{0} {1} {2}",
                IsKeyword ? First
                : Assigns ? "="
                          : "",
                Depth, Code.Tokens[Range.End - 1].Text == ";");
}

} // namespace

GiEdits::GiEdits(SearchContext &Context, CodeIndex &Index, Random &Rng)
    : Context(Context), Rng(Rng) {
  const bool ByKind = Context.Opts.Grain == Granularity::LikeForLike;
  std::set<const CodeText *> Read;
  for (const Suspect &Suspected : suspectsToEvolve(Context)) {
    const CodeText *Code = Index.of(Suspected.Where.File);
    if (!Code)
      continue;
    addTargets(Suspected, *Code);
    if (!Read.insert(Code).second)
      continue;
    for (const CodeText::Statement &Stmt : Code->Statements)
      if (Stmt.Is != Construct::Function && Stmt.Is != Construct::Declaration) {
        const unsigned Line = Code->Tokens[Stmt.Range.First].Line;
        Donors[{Code, ByKind ? kindOfLine(*Code, Line) : ""}].push_back(Line);
      }
  }
}

void GiEdits::addTargets(const Suspect &Line, const CodeText &Code) {
  const TokenRange Range = Code.onLine(Line.Where.Line);
  const bool ByToken = Context.Opts.Grain == Granularity::Operator;
  for (size_t Token = Range.First; Token < Range.End; ++Token)
    if (ByToken ? !alternativesTo(Code, Token).empty() : Token == Range.First)
      Targets.push_back({{Line.Where.File, Line.Where.Line,
                          Code.Source.Index.columnOf(Code.beginOf(Token))},
                         &Code,
                         Token,
                         Line.Score});
}

Candidate GiEdits::tokenEdit(const Target &Place) {
  const StringRef Old = Place.Code->Tokens[Place.Token].Text;
  const std::vector<std::string> All = alternativesTo(*Place.Code, Place.Token);
  std::string New = Rng.among(All);
  Candidate Proposed{.Message = format("'{0}' should be '{1}'", Old, New),
                     .Prior = weigh("source.gi-token")};
  // `a*-b` must not become `a--b`.
  const unsigned End = Place.Code->endOf(Place.Token);
  if (StringRef("+-*/&").contains(Place.Code->Source.Text[End]) &&
      std::ispunct(static_cast<unsigned char>(New.back())))
    New += ' ';
  Proposed.Change = {{Place.Where.File, Place.Code->beginOf(Place.Token),
                      static_cast<unsigned>(Old.size()), New}};
  return Proposed;
}

/// With no edits where the chosen one does not suit the line.
Candidate GiEdits::lineEdit(const Target &Place) {
  enum Operator { Delete, Insert, Replace, Operators };
  const CodeText &Code = *Place.Code;
  const Lines &Index = Code.Source.Index;
  const unsigned Line = Place.Where.Line, Begin = Index.startOf(Line);
  const bool ByKind = Context.Opts.Grain == Granularity::LikeForLike;
  const std::string Kind = ByKind ? kindOfLine(Code, Line) : "";
  const std::vector<unsigned> &Fitting = Donors[{&Code, Kind}];
  const StringRef Old = Index.text(Line).trim();
  const StringRef New =
      Fitting.empty() ? Old : Index.text(Rng.among(Fitting)).trim();
  const std::string Text =
      (Code.indentOf(Line) + New + lineEndOf(Code.Source.Text)).str();
  const unsigned Length = Index.startOf(Line + 1) - Begin;

  // Like for like, only a whole statement can come or go.
  const bool IsWhole = !ByKind || StringRef(Kind).ends_with(" 0 true");
  const size_t Chosen = IsWhole ? Rng.below(Operators) : size_t{Replace};
  Candidate Proposed{.Prior = weigh("source.gi-line")};
  if (Chosen == Delete) {
    Proposed.Change = {{Place.Where.File, Begin, Length, ""}};
    Proposed.Message = "delete " + quotedCode(Old);
    Proposed.Smell.Deletes = true;
  } else if (Chosen == Insert) {
    Proposed.Change = {{Place.Where.File, Begin, 0, Text}};
    Proposed.Message = "insert " + quotedCode(New);
  } else if (New != Old) {
    Proposed.Change = {{Place.Where.File, Begin, Length, Text}};
    Proposed.Message =
        format("{0} should be {1}", quotedCode(Old), quotedCode(New));
  }
  return Proposed;
}

std::optional<PatchPart> GiEdits::editOf(const Target &Place) {
  Candidate Proposed = Context.Opts.Grain == Granularity::Operator
                           ? tokenEdit(Place)
                           : lineEdit(Place);
  Proposed.Where = Place.Where;
  Proposed.Patterns = {"gi"};
  if (Proposed.Change.empty() || !Context.Space.mayEdit(Proposed))
    return std::nullopt;
  return PatchPart(std::move(Proposed), Place.Suspicion);
}

std::optional<PatchPart> GiEdits::draw() {
  constexpr unsigned Tries = 20;
  // With several faults no line stands out, so the ranking is flattened.
  auto Weight = [](const Target &Place) { return std::sqrt(Place.Suspicion); };
  for (unsigned Try = 0; Try < Tries && !Targets.empty(); ++Try)
    if (std::optional<PatchPart> Part = editOf(Rng.weighted(Targets, Weight)))
      return Part;
  return std::nullopt;
}

std::optional<PatchPart> GiEdits::redraw(const PatchPart &Earlier) {
  return editOf(*std::ranges::find(Targets, Earlier.Where, &Target::Where));
}

} // namespace repair
