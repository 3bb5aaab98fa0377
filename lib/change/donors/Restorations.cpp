#include "change/donors/Restorations.h"

#include "change/donors/Reverts.h"
#include "rank/Scorer.h"
#include "support/Diff.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace repair::change {
namespace {

constexpr size_t MostDonors = 400;

using Renames = std::map<StringRef, StringRef>;

/// The names that the change has replaced and that `Around` no longer has.
Renames renamesFor(const CodeChange &Code, Words Around, Words Old, Words New) {
  Renames Found;
  const auto Learn = [&](Words Was, Words Is) {
    for (const Replacement &Run : differences(Was, Is))
      if (Run.Old.size() == Run.New.size())
        for (const auto [From, To] : llvm::zip(Run.Old.in(Was), Run.New.in(Is)))
          if (isName(From) && isName(To) && !llvm::is_contained(Around, From))
            Found.emplace(From, To);
  };
  // The arguments of a new function's call became its parameters.
  for (const Part &Callee : Code.parts())
    if (Callee.Old.empty() && Callee.isDeclaration() &&
        Callee.newTokens().begin() == Around.begin()) {
      const auto ListIn = [&](Words Tokens) {
        const unsigned Open =
            llvm::find(Tokens, Callee.function()) - Tokens.begin() + 1;
        std::vector<StringRef> Lasts;
        for (unsigned Index = Open + 1, End = closerOf(Tokens, Open);
             Index <= End && End < Tokens.size(); ++Index)
          if (Tokens[Index] == "," || Index == End)
            Lasts.push_back(Tokens[Index - 1]);
        return Lasts;
      };
      for (const Part &Caller : Code.parts())
        for (const auto [From, To] :
             llvm::zip(ListIn(Caller.newTokens()), ListIn(Around)))
          if (isName(From) && !llvm::is_contained(Around, From))
            Found.emplace(From, To);
    }
  for (const Part &Each : Code.parts())
    if (Each.Old.size() == 1 && Each.New.size() == 1 &&
        Each.newTokens().begin() != New.begin())
      Learn(Each.oldTokens(), Each.newTokens());
  Learn(Old, New);
  return Found;
}

std::string renamed(Words Tokens, const Renames &Names) {
  std::string Text;
  const char *Copied = Tokens.empty() ? nullptr : Tokens.front().begin();
  for (const StringRef Token : Tokens) {
    const auto Found = Names.find(Token);
    Text.append(Copied, Token.begin());
    Text += Found == Names.end() ? Token : Found->second;
    Copied = Token.end();
  }
  return Text;
}

/// Puts the old tokens of a run in place of its new ones, with the space that
/// they had around them.
Edit restoring(const ChangedFile &File, Words Old, Words New,
               const Replacement &Run, const Renames &Names) {
  const bool HasLeft = Run.Old.Begin > 0 && Run.New.Begin > 0,
             HasRight = Run.Old.End < Old.size() && Run.New.End < New.size();
  const auto Edges = [&](Words All, Span Own) {
    return std::pair(HasLeft ? All[Own.Begin - 1].end() : All.front().begin(),
                     HasRight ? All[Own.End].begin() : All.back().end());
  };
  const auto [From, To] = Edges(New, Run.New);
  const auto [Begin, End] = Edges(Old, Run.Old);
  const Words Own = Run.Old.in(Old);
  const std::string Whole = Own.empty()
                                ? std::string(Begin, End)
                                : std::string(Begin, Own.front().begin()) +
                                      renamed(Own, Names) +
                                      std::string(Own.back().end(), End);
  StringRef Was = Whole, Is(From, To - From);
  while (Was.starts_with(" ") && Is.consume_front(" "))
    Was = Was.drop_front();
  while (Was.ends_with(" ") && Is.consume_back(" "))
    Was = Was.drop_back();
  return {File.Name, static_cast<unsigned>(Is.data() - File.New.text().data()),
          static_cast<unsigned>(Is.size()), Was.str()};
}

/// Single tokens of a run that stand for each other: all in turn where it kept
/// its length, or else the only operator of a kind on both sides.
std::vector<Replacement> piecesOf(const Replacement &Run, Words Old,
                                  Words New) {
  std::vector<Replacement> Pieces;
  const auto Add = [&](unsigned Was, unsigned Is) {
    Pieces.push_back({{Run.Old.Begin + Was, Run.Old.Begin + Was + 1},
                      {Run.New.Begin + Is, Run.New.Begin + Is + 1}});
  };
  if (Run.Old.size() == Run.New.size()) {
    for (unsigned Step = 0; Run.Old.size() > 1 && Step < Run.Old.size(); ++Step)
      Add(Step, Step);
    return Pieces;
  }
  static const std::vector<StringRef> Kinds[] = {
      {"<", "<=", ">", ">=", "==", "!="},
      {"&&", "||"},
      {"+", "-", "*", "/", "%"},
      {"=", "+=", "-=", "|=", "&="}};
  const Words Was = Run.Old.in(Old), Is = Run.New.in(New);
  for (const std::vector<StringRef> &Kind : Kinds) {
    const auto IsOfKind = [&](StringRef Token) {
      return llvm::is_contained(Kind, Token);
    };
    if (llvm::count_if(Was, IsOfKind) == 1 && llvm::count_if(Is, IsOfKind) == 1)
      Add(llvm::find_if(Was, IsOfKind) - Was.begin(),
          llvm::find_if(Is, IsOfKind) - Is.begin());
  }
  return Pieces;
}

class Donations {
public:
  explicit Donations(const Blame &Known) : Known(Known), Code(Known.code()) {
    for (const Part &Each : Code.parts()) {
      for (unsigned Index = Each.Old.Begin; Index < Each.Old.End; ++Index)
        if (Deleted.size() < MostDonors || isNearCulprit(Each))
          Deleted.push_back({&Each, Index});
      Written += " " + joined(Each.newTokens());
    }
    for (const OldStatement &Old : Deleted) {
      const Words Condition = conditionOf(Old.get());
      const std::vector<Words> Clauses = clausesOf(Condition);
      if (isNearCulprit(*Old.From) && !isReworded(*Old.From) &&
          (Clauses.size() > 1 || Old.get().isHead()))
        for (const Words Clause : Clauses)
          if (!livesOn(Clause))
            LostClauses.emplace_back(Clause,
                                     Clause.begin() == Condition.begin());
    }
  }

  std::vector<Candidate> collect() && {
    size_t Count = 0;
    for (const auto [Index, Each] : llvm::enumerate(Code.parts())) {
      if (!isNearCulprit(Each) || ++Count > MostParts)
        continue;
      const PartSet Closed = Known.Needs.closureOf({unsigned(Index)});
      if (Closed != Known.Culprit)
        All.push_back(revertOf(Code, Closed, Code.revertOf(Closed)));
      for (unsigned Own = Each.New.Begin; Own < Each.New.End; ++Own) {
        restoreTokens(Each, Own);
        restoreClauses(Each, Own);
      }
    }
    restoreStatements();
    return std::move(All);
  }

private:
  struct OldStatement {
    const Part *From;
    unsigned Index;

    const Statement &get() const { return From->File->Old[Index]; }
  };

  bool isNearCulprit(const Part &Each) const {
    return !Known.isGuilty() || llvm::any_of(Known.Involved, [&](unsigned Own) {
      return Code[Own].Hunk == Each.Hunk ||
             (Code[Own].File == Each.File && !Each.function().empty() &&
              Code[Own].function() == Each.function());
    });
  }

  /// A head of the same sort stands in its place, with as many clauses.
  static bool isReworded(const Part &Each) {
    if (Each.Old.size() != 1 || Each.New.size() != 1)
      return false;
    const Statement &Was = Each.File->Old[Each.Old.Begin],
                    &Is = Each.File->New[Each.New.Begin];
    return Was.isHead() && Was.Tokens.front() == Is.Tokens.front() &&
           clausesOf(Was.condition()).size() ==
               clausesOf(Is.condition()).size();
  }

  static Words functionAround(const ChangedFile &File, unsigned Index) {
    const Version &Now = File.New;
    return Now.tokensOf(Now.extentOf(Now[Index].Function.value_or(Index)));
  }

  void add(const ChangedFile &File, std::vector<Edit> Edits, double Prior,
           std::string Message) {
    std::optional<Patch> Change = makePatch(std::move(Edits));
    if (!Change)
      return;
    const Edit &First = Change->front();
    const StringRef Text = File.New.text();
    const unsigned Shown =
        Text.size() - Text.substr(First.Offset).ltrim().size();
    All.push_back({.Change = *Change,
                   .Where = placeOf(File, First.Length ? Shown : First.Offset),
                   .Patterns = {RestorePattern.str()},
                   .Message = std::move(Message),
                   .Prior = Prior});
  }

  /// The old statements that a new one may have been made from.
  std::vector<const Statement *> originsOf(const Part &Own, Words Today) const {
    constexpr double Alike = 0.4;
    constexpr size_t Most = 2;
    if (Own.Old.size() == 1 && Own.New.size() == 1)
      return {&Own.File->Old[Own.Old.Begin]};
    std::vector<std::pair<double, const Statement *>> Ranked;
    for (const OldStatement &Old : Deleted)
      if (const double Share = likeness(Old.get().Tokens, Today);
          Share >= Alike)
        Ranked.emplace_back(-Share, &Old.get());
    llvm::stable_sort(Ranked, llvm::less_first());
    Ranked.resize(std::min(Ranked.size(), Most));
    const auto Origins = llvm::make_second_range(Ranked);
    return {Origins.begin(), Origins.end()};
  }

  void restoreTokens(const Part &Own, unsigned Index) {
    const ChangedFile &File = *Own.File;
    const Words Today = File.New[Index].Tokens;
    constexpr double LeastLikeness = 0.5;
    for (const Statement *Origin : originsOf(Own, Today)) {
      // A condition may become another or a result, but no other statement.
      if (Origin->Opens != File.New[Index].Opens && !File.New[Index].isHead() &&
          Today.front() != "return")
        continue;
      const Words Old = Origin->Tokens;
      const Renames Names =
          renamesFor(Code, functionAround(File, Index), Old, Today);
      std::vector<StringRef> Mapped = Old;
      for (StringRef &Token : Mapped)
        if (const auto Found = Names.find(Token); Found != Names.end())
          Token = Found->second;
      const std::vector<Replacement> Runs = differences(Mapped, Today);
      std::vector<Edit> Together;
      for (const Replacement &Whole : Runs) {
        Together.push_back(restoring(File, Old, Today, Whole, Names));
        std::vector<Replacement> Pieces = piecesOf(Whole, Old, Today);
        Pieces.insert(Pieces.begin(), Whole);
        for (const Replacement &Run : Pieces)
          addRun(File, restoring(File, Old, Today, Run, Names),
                 renamed(Run.Old.in(Old), Names), Run.New.in(Today),
                 std::max(likeness(Mapped, Today), LeastLikeness));
      }
      if (Runs.size() > 1)
        add(File, Together, weigh("source.restore-a-statement"),
            "the earlier code had " + inQuotes(renamed(Old, Names)));
    }
  }

  void addRun(const ChangedFile &File, Edit Change, StringRef Was, Words Is,
              double Alike) {
    const double Prior = weigh("source.restore-tokens") * Alike /
                         std::pow((1 + std::max<double>(Is.size(), 1)) / 2, 2) /
                         (Was.empty() ? 2 : 1);
    add(File, {std::move(Change)}, Prior,
        Was.empty()
            ? format("the earlier code had no {0}", inQuotes(spelling(Is)))
        : Is.empty() ? format("the change has lost {0}", inQuotes(Was))
                     : format("{0} should be {1}", inQuotes(spelling(Is)),
                              inQuotes(Was)));
  }

  /// Of an `if` or a loop, or what is returned.
  static Words conditionOf(const Statement &Each) {
    return Each.isSimple() && Each.Tokens.front() == "return"
               ? Each.Tokens.drop_front().drop_back()
               : Each.condition();
  }

  /// The change has as many clauses like it as it has deleted, if not the same.
  bool livesOn(Words Clause) const {
    const auto CountIn = [&](const Version &Code, Span Statements) {
      size_t Count = 0;
      for (const Statement &Each : Statements.in(Code.statements()))
        Count += llvm::count_if(clausesOf(conditionOf(Each)), [&](Words Other) {
          return likeness(Clause, Other) > 0.3;
        });
      return Count;
    };
    size_t Then = 0, Now = 0;
    for (const Part &Each : Code.parts())
      if (isNearCulprit(Each)) {
        Then += CountIn(Each.File->Old, Each.Old);
        Now += CountIn(Each.File->New, Each.New);
      }
    return Now >= Then;
  }

  void restoreClauses(const Part &Own, unsigned Index) {
    const ChangedFile &File = *Own.File;
    const Words Condition = conditionOf(File.New[Index]);
    if (Condition.empty())
      return;
    const Span Bytes = File.New.bytesOf(Condition);
    const Renames Names = renamesFor(Code, functionAround(File, Index), {}, {});
    const bool HasOr = llvm::is_contained(Condition, "||");
    for (const auto &[Clause, WasFirst] : LostClauses) {
      const std::string Text = renamed(Clause, Names);
      const std::string Rest = spelling(Condition).str();
      for (const bool Both : {true, false}) {
        const char *Operator = Both ? "&&" : "||";
        const std::string Other = Both && HasOr ? "(" + Rest + ")" : Rest;
        for (const bool First : {true, false})
          add(File,
              {{File.Name, Bytes.Begin, Bytes.size(),
                format("{0} {1} {2}", First ? Text : Other, Operator,
                       First ? Other : Text)}},
              weigh("source.restore-a-clause") * (First == WasFirst ? 1 : 0.5),
              "the change has lost the condition " + inQuotes(Text));
      }
    }
  }

  /// The statements of today that may be in the place of a deleted one.
  void restoreStatements() {
    for (const OldStatement &Old : Deleted) {
      const Version &Was = Old.From->File->Old;
      const Statement &Lost = Old.get();
      if (!isNearCulprit(*Old.From) || isReworded(*Old.From) ||
          (Old.From->Old.size() == 1 && Old.From->New.size() == 1 &&
           likeness(Lost.Tokens, Old.From->newTokens()) >= 0.5) ||
          !(Lost.isSimple() ||
            (Lost.isHead() && Lost.Tokens.front() == "if")) ||
          StringRef(Written).contains(Lost.Key))
        continue;
      const Span Extent = Was.extentOf(Old.Index);
      constexpr unsigned Longest = 8;
      if (Extent.size() <= Longest)
        for (const Part &Each : Code.parts())
          if (isNearCulprit(Each))
            for (unsigned Gap = Each.New.Begin; Gap <= Each.New.End; ++Gap)
              insertAt(*Each.File, Gap, Was, Extent);
    }
  }

  void insertAt(const ChangedFile &File, unsigned Gap, const Version &Was,
                Span Extent) {
    const Version &Now = File.New;
    if (Gap == 0 || Gap >= Now.size() || !Now[Gap].Runs ||
        Now[Gap].Tokens.front() == "else" ||
        (Now[Gap - 1].isHead() && Now[Gap - 1].Opens == 0))
      return;
    const auto IndentOf = [](const Version &Code, unsigned Index) {
      const StringRef Before =
          StringRef(Code.text())
              .take_front(Code.bytesOf(Code[Index].Tokens).Begin);
      return Before.substr(Before.rfind('\n') + 1).take_while([](char Next) {
        return Next == ' ' || Next == '\t';
      });
    };
    const StringRef Indent = IndentOf(Now, Now[Gap].Opens < 0 ? Gap - 1 : Gap);
    const std::string Restored =
        renamed(Was.tokensOf(Extent),
                renamesFor(Code, functionAround(File, Gap), {}, {}));
    std::string Text;
    for (StringRef Line : linesWithEnds(Restored)) {
      Line.consume_front(IndentOf(Was, Extent.Begin));
      Text += (Indent + Line).str();
    }
    // It belongs beside what it stood beside.
    double Fit = 0;
    if (Extent.Begin > 0)
      Fit += likeness(Was[Extent.Begin - 1].Tokens, Now[Gap - 1].Tokens);
    if (Extent.End < Was.size())
      Fit += likeness(Was[Extent.End].Tokens, Now[Gap].Tokens);
    add(File,
        {{File.Name, Now.gapBefore(Gap), 0,
          lineEndOf(Now.text()).str() + Text}},
        weigh("source.restore-a-statement") * (0.05 + Fit * Fit),
        "the change has lost " + inQuotes(Restored));
  }

  const Blame &Known;
  const CodeChange &Code;
  std::vector<OldStatement> Deleted;
  /// And whether each was the first of its condition.
  std::vector<std::pair<Words, bool>> LostClauses;
  /// All the tokens that the change wrote.
  std::string Written;
  std::vector<Candidate> All;
};

} // namespace

std::vector<Candidate> donationsOf(const Blame &Known) {
  return Donations(Known).collect();
}

} // namespace repair::change
