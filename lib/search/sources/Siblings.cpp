#include "search/sources/Siblings.h"

#include "localize/Tokens.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/edit_distance.h"

namespace repair {
namespace {

constexpr size_t MostSiblings = 8;
/// How many tokens on each side count as the code around a place.
constexpr size_t ContextTokens = 20;
/// Shorter code is the same by chance.
constexpr size_t DistinctTokens = 6;
/// How alike the code around two places has to be for them to be clones. In
/// other company, even the same statement is often right as it stands.
constexpr double CloneLikeness = 0.7;

using Renaming = llvm::StringMap<StringRef>;

std::string renamed(StringRef Text, const Renaming &Names) {
  std::string Result;
  const char *Done = Text.begin();
  for (const RawToken &Word : rawTokensOf(Text))
    if (Word.Kind == clang::tok::raw_identifier && Names.contains(Word.Text)) {
      Result.append(Done, Word.Text.begin());
      Result += Names.lookup(Word.Text);
      Done = Word.Text.end();
    }
  return Result.append(Done, Text.end());
}

/// A message quotes its code, which would read as a character constant.
std::string renamedInMessage(StringRef Message, const Renaming &Names) {
  std::vector<std::string> Parts;
  for (const StringRef Part : llvm::split(Message, '\''))
    Parts.push_back(Parts.size() % 2 ? renamed(Part, Names) : Part.str());
  return llvm::join(Parts, "'");
}

std::string withoutSpace(StringRef Text) {
  std::string Result;
  llvm::copy_if(Text, std::back_inserter(Result),
                [](char Next) { return !llvm::isSpace(Next); });
  return Result;
}

/// A variable of its function that an edit's new text names.
struct NamedLocal {
  StringRef Name, Type;
  bool GivesMember;
};

/// An edit with the whole statements that it touches.
struct EditedCode {
  const Candidate &Origin;
  const CodeText &Code;
  /// Without the `#include`s, which stay where they are.
  ArrayRef<Edit> Edits;
  const CodeText::Statement *Lead = nullptr;
  TokenRange Window;
  std::vector<NamedLocal> Named;

  void findLocals() {
    for (const Edit &Replacement : Edits) {
      const std::vector<RawToken> Words = rawTokensOf(Replacement.Text);
      const auto IsAccess = [&](size_t Pos) {
        return Pos < Words.size() &&
               (Words[Pos].Text == "." || Words[Pos].Text == "->");
      };
      for (const auto [Pos, Word] : llvm::enumerate(Words))
        if (const auto Type =
                Code.typeOf(Word.Text, {Lead->Within.First, Window.End});
            Type && !Type->empty() && !(Pos > 0 && IsAccess(Pos - 1)))
          Named.push_back({Word.Text, *Type, IsAccess(Pos + 1)});
    }
  }

  /// It adds an `else` to an `if` that stands before its statements.
  bool needsIfBefore() const {
    return StringRef(Edits.front().Text).ltrim().starts_with("else") &&
           Edits.front().Offset <= Code.beginOf(Window.First);
  }

  bool findWindow() {
    const unsigned Begin = Edits.front().Offset, End = Edits.back().end();
    Window = {Code.tokenAfter(Begin), Code.tokenAfter(End)};
    auto Include = [&](auto Holds) {
      for (const CodeText::Statement &Stmt : Code.Statements)
        if (Holds(Stmt.Range)) {
          Lead = Lead ? Lead : &Stmt;
          Window = {std::min(Window.First, Stmt.Range.First),
                    std::max(Window.End, Stmt.Range.End)};
        }
    };
    Include([&](TokenRange Range) {
      return Code.beginOf(Range.First) < End &&
             Begin < Code.endOf(Range.End - 1);
    });
    if (!Lead)
      Include([&](TokenRange Range) {
        return Code.Tokens[Range.First].Line == Origin.Where.Line;
      });
    return Lead && Lead->Is != Construct::Function;
  }

  bool onlyInserts() const {
    return llvm::all_of(
        Edits, [](const Edit &Replacement) { return !Replacement.Length; });
  }
};

/// Another place that may hold the same code.
class Counterpart {
public:
  Counterpart(const EditedCode &From, const CodeText &Code,
              const CodeText::Statement &Lead)
      : From(From), Code(Code), Lead(Lead) {}

  bool matches() {
    const size_t Ahead = From.Lead->Range.First - From.Window.First;
    if (Lead.Is != From.Lead->Is ||
        Lead.Range.size() != From.Lead->Range.size() ||
        Lead.Range.First < Ahead)
      return false;
    Window = {Lead.Range.First - Ahead,
              Lead.Range.First - Ahead + From.Window.size()};
    if (Window.End > Code.Tokens.size())
      return false;
    Renaming Back;
    for (size_t Pos = From.Window.First; Pos < From.Window.End; ++Pos) {
      const StringRef Old = From.Code.Tokens[Pos].Text;
      const StringRef New = Code.Tokens[across(Pos)].Text;
      if (Old != New && !(From.Code.isVariable(Pos) &&
                          Code.isVariable(across(Pos)) && !isTheMistake(Pos)))
        return false;
      if (Names.try_emplace(Old, New).first->second != New ||
          Back.try_emplace(New, Old).first->second != Old)
        return false;
    }
    return true;
  }

  Location where(const std::string &File) const {
    const size_t Token =
        across(std::clamp(From.Code.tokenAfter(From.Edits.front().Offset),
                          From.Window.First, From.Window.End - 1));
    return {File, Code.Tokens[Token].Line,
            Code.Source.Index.columnOf(Code.beginOf(Token))};
  }

  std::optional<SiblingEdit> carryOver(const std::string &File) const {
    std::vector<Edit> Edits;
    for (const Edit &Replacement : From.Origin.Change) {
      if (&Replacement < From.Edits.begin()) {
        if (Replacement.File == File)
          Edits.push_back(Replacement);
        continue;
      }
      const auto Begin = offsetFor(Replacement.Offset, /*IsEnd=*/false);
      const auto End =
          Replacement.Length ? offsetFor(Replacement.end(), true) : Begin;
      if (!Begin || !End || *End < *Begin)
        return std::nullopt;
      Edits.push_back({File, *Begin, *End - *Begin, textFor(Replacement)});
    }
    const std::optional<Patch> Change = makePatch(Edits);
    if (!Change || alreadyHas(Edits.back()) || !hasVariablesOfEdit())
      return std::nullopt;
    SiblingEdit Same{From.Origin, resemblance()};
    Same.Change = *Change;
    Same.Where = where(File);
    Same.Message = renamedInMessage(Same.Message, Names);
    if (!llvm::is_contained(Same.Patterns, SiblingsPattern))
      Same.Patterns.push_back(SiblingsPattern.str());
    return Same;
  }

private:
  SiblingEdit::Resemblance resemblance() const {
    if (Window.size() < DistinctTokens)
      return SiblingEdit::Slight;
    if (llvm::all_of(Names, [](const auto &Name) {
          return Name.first() == Name.second;
        }))
      return likeness() >= CloneLikeness ? SiblingEdit::Clone
                                         : SiblingEdit::SameStatement;
    return !isNeighbour() && likeness() >= CloneLikeness ? SiblingEdit::Clone
                                                         : SiblingEdit::Slight;
  }

  size_t across(size_t Token) const {
    return Token - From.Window.First + Window.First;
  }

  /// Each local variable that the new text names is known here too, and with
  /// the same type if the text takes a member of it.
  bool hasVariablesOfEdit() const {
    return llvm::all_of(From.Named, [&](const NamedLocal &Local) {
      const StringRef Name =
          Names.contains(Local.Name) ? Names.lookup(Local.Name) : Local.Name;
      const auto Type = Code.typeOf(Name, {Lead.Within.First, Window.End});
      return Type &&
             (!Local.GivesMember || Type->empty() || *Type == Local.Type);
    });
  }

  /// The edit does away with this name, so another name is another matter.
  bool isTheMistake(size_t Token) const {
    const unsigned Offset = From.Code.beginOf(Token);
    const Renaming Gone = {{From.Code.Tokens[Token].Text, ""}};
    return llvm::any_of(From.Edits, [&](const Edit &Replacement) {
      return Replacement.Offset <= Offset && Offset < Replacement.end() &&
             !Replacement.Text.empty() &&
             renamed(Replacement.Text, Gone) == Replacement.Text;
    });
  }

  /// The offset that stands to these tokens as `Offset` does to the original's.
  std::optional<unsigned> offsetFor(unsigned Offset, bool IsEnd) const {
    const CodeText &Old = From.Code;
    const size_t Next = Old.tokenAfter(Offset), Here = across(Next);
    const bool HasBefore = Next > 0 && Here > 0;
    const bool HasAfter = Next < Old.Tokens.size() && Here < Code.Tokens.size();
    const bool EndsToken = HasBefore && Old.endOf(Next - 1) == Offset;
    if (HasAfter && Offset >= Old.beginOf(Next) && !(IsEnd && EndsToken))
      return Code.beginOf(Here) + Offset - Old.beginOf(Next);
    if (EndsToken)
      return Code.endOf(Here - 1);
    const Lines &Index = Old.Source.Index;
    if (!HasBefore || !HasAfter || Index.columnOf(Offset) != 1 ||
        Code.Tokens[Here - 1].Line == Code.Tokens[Here].Line)
      return std::nullopt;
    const bool Follows =
        Index.lineOf(Offset) == Old.Tokens[Next - 1].Line + 1 &&
        Next != From.Window.First;
    return Code.Source.Index.startOf(Follows ? Code.Tokens[Here - 1].Line + 1
                                             : Code.Tokens[Here].Line);
  }

  std::string textFor(const Edit &Original) const {
    const CodeText &Old = From.Code;
    const StringRef Was = Old.indentOf(Old.Tokens[From.Lead->Range.First].Line);
    const StringRef Is = Code.indentOf(Code.Tokens[Lead.Range.First].Line);
    const std::string Text = renamed(Original.Text, Names);
    const unsigned Column = Old.Source.Index.columnOf(Original.end());
    std::string Result;
    llvm::SmallVector<StringRef> Rows;
    StringRef(Text).split(Rows, '\n');
    for (auto [Index, Row] : llvm::enumerate(Rows)) {
      const bool IsLast = Index + 1 == Rows.size();
      const bool StartsLine =
          Index > 0 || Old.Source.Index.columnOf(Original.Offset) == 1;
      const bool HasCode = !Row.trim().empty() || (IsLast && Column > 1);
      if (StartsLine && HasCode && Row.consume_front(Was))
        Result += Is;
      Result += IsLast ? Row : Row.rtrim('\r');
      Result += IsLast ? "" : lineEndOf(Code.Source.Text);
    }
    return Result;
  }

  static TokenRange around(TokenRange Middle, TokenRange Within) {
    return {
        std::min(Middle.First,
                 std::max(Within.First + ContextTokens, Middle.First) -
                     ContextTokens),
        std::max(Middle.End, std::min(Within.End, Middle.End + ContextTokens))};
  }

  /// Whether the statement that the original lacks stands here.
  bool alreadyHas(const Edit &Added) const {
    if (!From.onlyInserts() || !StringRef(Added.Text).contains(';'))
      return false;
    const TokenRange Near = around(Window, Lead.Within);
    return StringRef(withoutSpace(StringRef(Code.Source.Text)
                                      .slice(Code.beginOf(Near.First),
                                             Code.endOf(Near.End - 1))))
        .contains(withoutSpace(Added.Text));
  }

  double likenessOf(TokenRange Old, TokenRange New) const {
    std::vector<StringRef> Theirs, Ours;
    for (size_t Pos = Old.First; Pos < Old.End; ++Pos) {
      const StringRef Text = From.Code.Tokens[Pos].Text;
      Theirs.push_back(Names.contains(Text) ? Names.lookup(Text) : Text);
    }
    for (size_t Pos = New.First; Pos < New.End; ++Pos)
      Ours.push_back(Code.Tokens[Pos].Text);
    return 1 - static_cast<double>(
                   llvm::ComputeEditDistance<StringRef>(Theirs, Ours)) /
                   std::max(Theirs.size(), Ours.size());
  }

  /// In a row of declarations or assignments, all look like copies of each
  /// other.
  bool isNeighbour() const {
    const TokenRange Near = around(From.Window, From.Lead->Within);
    return &Code == &From.Code && Window.First < Near.End &&
           Near.First < Window.End;
  }

  /// What is missing is told by its neighbours, so both sides have to agree.
  double likeness() const {
    const TokenRange Old = around(From.Window, From.Lead->Within);
    const TokenRange New = around(Window, Lead.Within);
    if (!From.onlyInserts())
      return likenessOf(Old, New);
    return std::min(
        likenessOf({Old.First, From.Window.End}, {New.First, Window.End}),
        likenessOf({From.Window.First, Old.End}, {Window.First, New.End}));
  }

  const EditedCode &From;
  const CodeText &Code;
  const CodeText::Statement &Lead;
  TokenRange Window;
  Renaming Names;
};

} // namespace

std::vector<SiblingEdit> SiblingSource::proposeSiblings(
    const Candidate &Origin, ArrayRef<std::string> Files,
    llvm::function_ref<bool(const Location &)> Wanted) {
  if (!llvm::is_contained(Request.Patterns, SiblingsPattern))
    return {};
  const ArrayRef<Edit> Edits =
      ArrayRef(Origin.Change).drop_while([](const Edit &Replacement) {
        return StringRef(Replacement.Text).ltrim().starts_with("#include");
      });
  if (Edits.empty() || Edits.front().File != Edits.back().File)
    return {};
  const CodeText *Home = Index.of(Edits.front().File);
  if (!Home)
    return {};
  EditedCode From{Origin, *Home, Edits};
  if (!From.findWindow() || From.needsIfBefore())
    return {};
  From.findLocals();

  std::vector<SiblingEdit> Found;
  size_t Matches = 0;
  for (const std::string &File : Files) {
    const CodeText *Code = Index.of(File);
    for (const CodeText::Statement &Lead :
         Code ? ArrayRef(Code->Statements) : ArrayRef<CodeText::Statement>()) {
      Counterpart Other(From, *Code, Lead);
      if (&Lead == From.Lead || !Other.matches() || !Wanted(Other.where(File)))
        continue;
      if (++Matches > MostSiblings)
        return {};
      std::optional<SiblingEdit> Copy = Other.carryOver(File);
      if (Copy && combine(Copy->Change, Origin.Change) &&
          Copy->Change != Origin.Change)
        Found.push_back(std::move(*Copy));
    }
  }
  return Found;
}

} // namespace repair
