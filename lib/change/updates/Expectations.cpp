#include "change/updates/Expectations.h"

#include "localize/coverage/TracePlan.h"
#include "support/Diff.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace repair::change {
namespace {

constexpr size_t MostPlaces = 64;

/// How much of the start of a literal's body is one character.
size_t characterSize(StringRef Body) {
  size_t Size = Body.front() == '\\' ? std::min<size_t>(Body.size(), 4) : 1;
  while (Size > 2 && unescaped(Body.take_front(Size)).size() > 1)
    --Size;
  return Size;
}

/// Strings that follow each other, as one value.
class StringLiteral {
public:
  StringLiteral(const Version &Code, Words Pieces) {
    for (const StringRef Piece : Pieces) {
      const auto [Prefix, Quoted] = Piece.split('"');
      IsRaw = Prefix.ends_with("R");
      const size_t Fence = IsRaw ? Quoted.find('(') + 1 : 0;
      StringRef Body = Quoted.substr(Fence).drop_back(
          std::min(Fence + 1, Quoted.size() - Fence));
      while (!Body.empty()) {
        const size_t Size = IsRaw ? 1 : characterSize(Body);
        const unsigned Offset = Body.begin() - Code.text().data();
        for (const char Next : IsRaw ? Body.take_front().str()
                                     : unescaped(Body.take_front(Size))) {
          Value += Next;
          Bytes.push_back({Offset, unsigned(Offset + Size)});
        }
        Body = Body.drop_front(Size);
      }
      End = Body.begin() - Code.text().data();
    }
  }

  /// Edits only the words that differ, so that the layout stays.
  Patch rewrite(const std::string &File, StringRef New) const {
    std::vector<Edit> Edits;
    for (const auto &[From, To] : wordEdits(Value, New)) {
      const size_t First = From.begin() - Value.data();
      const unsigned Begin = First < Bytes.size() ? Bytes[First].Begin : End;
      Edits.push_back(
          {File, Begin,
           From.empty() ? 0 : Bytes[First + From.size() - 1].End - Begin,
           IsRaw ? To.str() : escaped(To)});
    }
    return makePatch(std::move(Edits)).value_or(Patch());
  }

  static std::string escaped(StringRef Text) {
    std::string Body;
    for (const unsigned char Next : Text)
      if (const size_t Known = StringRef("\n\r\t\\\"").find(Next);
          Known != StringRef::npos)
        Body += {'\\', "nrt\\\""[Known]};
      else if (Next < ' ')
        Body += format("\\0{0}{1}", Next / 8, Next % 8);
      else
        Body += static_cast<char>(Next);
    return Body;
  }

  std::string Value;

private:
  std::vector<Span> Bytes;
  unsigned End = 0;
  bool IsRaw = false;
};

std::optional<long double> numberIn(StringRef Text) {
  if (Text == "true" || Text == "false")
    return Text == "true";
  const bool IsHex = Text.contains_insensitive("0x");
  std::string Digits = Text.rtrim(IsHex ? "uUlL" : "uUlLfF").str();
  std::erase(Digits, '\'');
  if (int64_t Whole = 0; llvm::to_integer(Digits, Whole))
    return Whole;
  double Real = 0;
  return llvm::any_of(Digits, llvm::isDigit) && llvm::to_float(Digits, Real)
             ? std::optional<long double>(Real)
             : std::nullopt;
}

/// What to write for a value that is no string; empty if it is not the old one.
std::string replacementOf(StringRef Written, const Mismatch &Found) {
  if (Written.starts_with("'"))
    return unescaped(Written.trim('\'')) == Found.Old && Found.New.size() == 1
               ? "'" +
                     (Found.New == "'" ? "\\'"
                                       : StringLiteral::escaped(Found.New)) +
                     "'"
               : "";
  const auto Own = numberIn(Written), Old = numberIn(Found.Old),
             New = numberIn(Found.New);
  if (!Own || !Old || !New)
    return Written == Found.Old && wordsOf(Found.New).size() == 1 ? Found.New
                                                                  : "";
  if (*Own != *Old)
    return "";
  if (isName(Written))
    return *New != 0 ? "true" : "false";
  const bool IsHex = Written.starts_with_insensitive("0x"),
             IsWhole = !StringRef(Found.New).contains('.');
  const StringRef Bare = Written.rtrim(IsHex ? "uUlL" : "uUlLfF");
  const std::string Digits =
      IsHex && IsWhole && *New >= 0
          ? "0x" + llvm::utohexstr(static_cast<uint64_t>(*New),
                                   Bare.lower() == Bare)
          : Found.New + (Bare.contains('.') && IsWhole ? ".0" : "");
  return Digits + Written.drop_front(Bare.size()).str();
}

/// How much a value's place in its statement says that it is an expected one.
/// Below 0 for what is an input or a bound.
double standingOf(Words Tokens, Span Own) {
  static const llvm::Regex Compares("cmp|eq|same|match|approx|expect|assert|"
                                    "check|require|test|verify|^is|^str",
                                    llvm::Regex::IgnoreCase);
  static const llvm::Regex Bounds("_(LT|LE|GT|GE)$|LESS|GREATER");
  const StringRef Before = Own.Begin ? Tokens[Own.Begin - 1] : "",
                  After = Own.End < Tokens.size() ? Tokens[Own.End] : "";
  if (Before == "[" || Before == "<" || After == "<" || Before == ">" ||
      After == ">" || Before == "<=" || After == "<=" || Before == ">=" ||
      After == ">=")
    return -1;
  if (Before == "==" || After == "==" || Before == "!=" || After == "!=")
    return Own.Begin > 1 && Tokens[Own.Begin - 2] == ")" &&
                   Tokens[Own.Begin] == "0"
               ? 1
               : 3;
  for (unsigned Open = Own.Begin; Open-- > 1;)
    if (Tokens[Open] == "(" && closerOf(Tokens, Open) >= Own.End &&
        isName(Tokens[Open - 1]))
      return Bounds.match(Tokens[Open - 1])             ? -1
             : Compares.match(Tokens[Open - 1])         ? 2
             : isString(Tokens[Own.Begin]) || Open == 1 ? 0.5
                                                        : -1;
  return 1;
}

/// How much the failure points at a statement.
double nearnessOf(const Version &Code, unsigned Index, const std::string &File,
                  const Mismatch &Found) {
  const Words Tokens = Code[Index].Tokens;
  const int First = Code.lineOf(Tokens.front()),
            Last = Code.lineOf(Tokens.back()), Line = Found.Where.Line;
  double Score = 0;
  if (File == Found.Where.File)
    Score += Line < First  ? 20.0 / (1 + First - Line)
             : Line > Last ? 50.0 / (1 + Line - Last)
                           : 100;
  // Many checks print their names.
  for (const StringRef Token : Tokens)
    if (const StringRef Name = Token.trim('"');
        isString(Token) && Name.size() > 3 && Name != Found.Old &&
        StringRef(Found.Context).contains(Name))
      return Score + 30;
  return Score;
}

std::string replacedIn(StringRef Text, StringRef Old, StringRef New) {
  return llvm::join(llvm::split(Text, Old), New);
}

/// The macros that stand for a string, with its pieces.
using StringMacros = std::map<StringRef, Words>;

StringMacros stringMacrosOf(const Version &Code) {
  StringMacros All;
  for (const Statement &Each : Code.statements())
    if (Each.Key.starts_with("# define") && Each.Tokens.size() > 3 &&
        llvm::all_of(Each.Tokens.drop_front(3), isString))
      All[Each.Tokens[2]] = Each.Tokens.drop_front(3);
  return All;
}

/// Rewrites a string that has such macros among its pieces as one literal.
Patch rewriteSpliced(const std::string &File, const Version &Code, Words Pieces,
                     const StringMacros &Macros, const Mismatch &Found) {
  std::string Value;
  for (const StringRef &Piece : Pieces)
    Value +=
        StringLiteral(Code, isString(Piece) ? Words(Piece) : Macros.at(Piece))
            .Value;
  const Span Bytes = Code.bytesOf(Pieces);
  if (Value != Found.Old)
    return {};
  return {{File, Bytes.Begin, Bytes.size(),
           '"' + StringLiteral::escaped(Found.New) + '"'}};
}

void findInSource(const std::string &File, const Version &Code,
                  const Mismatch &Found, std::vector<NewExpectation> &All) {
  const StringRef Old = Found.Old;
  const StringMacros Macros = stringMacrosOf(Code);
  const auto IsPiece = [&](StringRef Token) {
    return isString(Token) || Macros.contains(Token);
  };
  for (const auto [Index, Each] : llvm::enumerate(Code.statements())) {
    const Words Tokens = Each.Tokens;
    if (Each.Key.starts_with("# include"))
      continue;
    for (Span Own; Own.End < Tokens.size();) {
      Own = {Own.End, Own.End + 1};
      if (!isValue(Tokens[Own.Begin]))
        continue;
      NewExpectation Edited{.Old = Found.Old, .New = Found.New};
      double Whole = 1;
      const Words Pieces = Tokens.drop_front(Own.Begin).take_while(IsPiece);
      if (Pieces.size() > 1 && !llvm::all_of(Pieces, isString) &&
          !Each.isDirective()) {
        Own.End = Own.Begin + Pieces.size();
        Edited.Change = rewriteSpliced(File, Code, Pieces, Macros, Found);
      } else if (isString(Tokens[Own.Begin])) {
        Own.End = Own.Begin + Pieces.take_while(isString).size();
        const StringLiteral Literal(Code, Own.in(Tokens));
        const StringRef Value = Literal.Value;
        Whole = Value == Old || (Value.trim() == Old && !Old.empty());
        if (!Whole && ((Old.size() < 3 && !Found.Guessed) || Old.empty() ||
                       !Value.contains(Old)))
          continue;
        Edited.Change = Literal.rewrite(
            File, Old.empty() ? Found.New : replacedIn(Value, Old, Found.New));
      } else {
        if (Own.Begin > 1 && Tokens[Own.Begin - 1] == "-" &&
            !isName(Tokens[Own.Begin - 2]) && !isValue(Tokens[Own.Begin - 2]) &&
            Tokens[Own.Begin - 2] != ")")
          --Own.Begin;
        const Span Bytes = Code.bytesOf(Own.in(Tokens));
        if (std::string Text = replacementOf(spelling(Own.in(Tokens)), Found);
            !Text.empty())
          Edited.Change = {{File, Bytes.Begin, Bytes.size(), std::move(Text)}};
      }
      const double Standing =
          Edited.Change.empty() ? -1 : standingOf(Tokens, Own);
      if (Standing < 0)
        continue;
      Edited.Where = {File, Code.lineOf(Tokens[Own.Begin])};
      Edited.Score =
          nearnessOf(Code, Index, File, Found) + 3 * Standing + 10 * Whole;
      All.push_back(std::move(Edited));
    }
  }
}

/// How much of the lines around a place the test has printed.
double echoOf(const SourceFile &Data, unsigned Line, StringRef Printed) {
  constexpr unsigned Reach = 10;
  double Score = 0;
  for (unsigned Near = std::max(Line, Reach + 1) - Reach;
       Near <= std::min(Line + Reach, Data.Index.count()); ++Near)
    if (const StringRef Text = Data.Index.text(Near).trim();
        !Text.empty() && Printed.contains(Text))
      Score += 4.0 / (1 + std::abs(int(Near) - int(Line)));
  return Score;
}

/// Edits only the lines that differ.
Patch rewriteLines(const std::string &File, unsigned Offset, StringRef Old,
                   StringRef New) {
  const Lines Was(Old), Is(New);
  Patch Change;
  for (const LineChange &Hunk : diffLines(Old, New)) {
    const unsigned Begin = Was.startOf(Hunk.OldStart);
    Change.push_back(
        {File, Offset + Begin,
         unsigned(Was.startOf(Hunk.OldStart + Hunk.OldCount) - Begin),
         New.slice(Is.startOf(Hunk.NewStart),
                   Is.startOf(Hunk.NewStart + Hunk.NewCount))
             .str()});
  }
  return Change;
}

void findInData(const std::string &File, const SourceFile &Data,
                double Affinity, const Mismatch &Found,
                std::vector<NewExpectation> &All) {
  const StringRef Text = Data.Text;
  const auto Spelt = [&](StringRef Value) {
    return Value.contains('\r') ? Value.str()
                                : replacedIn(Value, "\n", lineEndOf(Text));
  };
  const std::string Old = Spelt(Found.Old), New = Spelt(Found.New);
  const auto Add = [&](size_t Offset, double Score) {
    const unsigned Line = Data.Index.lineOf(Offset);
    All.push_back({rewriteLines(File, Offset, Old, New),
                   {File, std::min(Line, std::max(Data.Index.count(), 1U))},
                   Found.Old,
                   Found.New,
                   Score + Affinity + echoOf(Data, Line, Found.Context) +
                       (Found.AfterLine == Line - 1 ? 40 : 0)});
  };
  if (Old.empty()) {
    if (Found.AfterLine && *Found.AfterLine <= Data.Index.count() &&
        Affinity > 0)
      Add(Data.Index.startOf(*Found.AfterLine + 1), 0);
    return;
  }
  size_t Count = 0;
  for (size_t Offset = Text.find(Old);
       Offset != StringRef::npos && Count < MostPlaces;
       Offset = Text.find(Old, Offset + Old.size())) {
    const StringRef Before = Text.take_front(Offset),
                    After = Text.substr(Offset + Old.size());
    const bool IsWholeLines = (Before.empty() || Before.ends_with("\n")) &&
                              (Old.back() == '\n' || After.empty() ||
                               After.ltrim('\r').starts_with("\n"));
    const bool CutsAWord = (!Before.empty() && llvm::isAlnum(Before.back()) &&
                            llvm::isAlnum(Old.front())) ||
                           (!After.empty() && llvm::isAlnum(After.front()) &&
                            llvm::isAlnum(Old.back()));
    if (IsWholeLines ||
        (!Found.AfterLine && !CutsAWord && (Affinity > 0 || Old.size() > 3))) {
      ++Count;
      Add(Offset, IsWholeLines ? 10 : 0);
    }
  }
}

} // namespace

const Version *Expectations::sourceOf(const std::string &File) {
  const auto [Known, IsNew] = Sources.try_emplace(File);
  if (IsNew && With.Roles.roleOf(File) == FileRole::Test)
    if (const auto Read = llvm::expectedToOptional(With.Env.Sources.get(File)))
      Known->second = std::make_unique<Version>((*Read)->Text);
  return Known->second.get();
}

std::vector<std::string> Expectations::sourcesOf(TestId Id) const {
  const Project &Proj = With.Env.Space.project();
  std::set<std::string> Files;
  for (const size_t Unit : unitsRunBy(With.Env.Tests.tests()[Id], Proj))
    Files.insert(Proj.Units[Unit].Reads.begin(), Proj.Units[Unit].Reads.end());
  return {Files.begin(), Files.end()};
}

std::vector<NewExpectation> Expectations::editsFor(TestId Id,
                                                   const Mismatch &Found) {
  std::vector<NewExpectation> All;
  for (const std::string &File : sourcesOf(Id))
    if (const Version *Code = sourceOf(File))
      findInSource(File, *Code, Found, All);
  const Command Cmd = With.Env.Tests.command(Id);
  const std::string Naming =
      format("{0} {1} {2}", With.Env.Tests.tests()[Id].Name,
             llvm::join(Cmd.Args, " "), Found.Context);
  for (const std::string &File : DataFiles) {
    namespace path = llvm::sys::path;
    const auto Names = [&](StringRef Word) {
      return Word.size() > 2 && StringRef(Naming).contains(Word);
    };
    const StringRef Folder = path::parent_path(File);
    const double Affinity =
        Names(path::filename(File)) && path::has_extension(File) ? 30
        : Names(path::stem(File)) && path::has_extension(File)   ? 20
        : Folder.contains('/') && Names(path::filename(Folder))  ? 15
                                                                 : 0;
    if (const auto Data = llvm::expectedToOptional(With.Env.Sources.get(File));
        Data && !StringRef((*Data)->Text).contains('\0'))
      findInData(File, **Data, Affinity, Found, All);
  }
  std::ranges::stable_sort(All, std::greater<>(), &NewExpectation::Score);
  All.resize(std::min(All.size(), MostPlaces));
  return All;
}

std::optional<NewExpectation>
Expectations::editOfStdout(TestId Id, StringRef Printed) const {
  const Test &Case = With.Env.Tests.tests()[Id];
  for (const std::string &File : DataFiles) {
    if (llvm::sys::path::stem(File) != llvm::sys::path::filename(Case.Name) ||
        File.ends_with(".in"))
      continue;
    const auto Data = llvm::expectedToOptional(With.Env.Sources.get(File));
    const auto IsSame = [](StringRef A, StringRef B) {
      llvm::SmallVector<StringRef> First, Second;
      llvm::SplitString(A, First);
      llvm::SplitString(B, Second);
      return First == Second;
    };
    if (!Data || !Case.Stdout || !IsSame((*Data)->Text, *Case.Stdout))
      continue;
    const Patch Change = rewriteLines(File, 0, (*Data)->Text, Printed);
    if (!Change.empty())
      return NewExpectation{Change,
                            {File, (*Data)->Index.lineOf(Change[0].Offset)},
                            StringRef((*Data)->Text).rtrim().str(),
                            Printed.rtrim().str()};
  }
  return std::nullopt;
}

} // namespace repair::change
