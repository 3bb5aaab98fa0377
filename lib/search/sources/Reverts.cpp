#include "search/sources/Reverts.h"

#include "config/Options.h"
#include "rank/Scorer.h"
#include "support/Diff.h"
#include "vcs/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/edit_distance.h"
#include <cmath>

namespace repair {
namespace {

/// Lines this alike count as one line that was changed.
constexpr double SameLineLikeness = 0.5;
/// In a hunk with more pairs of lines than this, none are matched up.
constexpr size_t MostLinePairs = 4000;

/// Names, numbers, operators and other characters, each with the space before.
std::vector<StringRef> wordsWithSpace(StringRef Text) {
  auto IsName = [](char Next) {
    return llvm::isAlnum(Next) || Next == '_' || !llvm::isASCII(Next);
  };
  auto IsOperator = [](char Next) {
    return StringRef("+-*/%<>=!&|^").contains(Next);
  };
  std::vector<StringRef> Words;
  for (Text = Text.rtrim(); !Text.empty();) {
    const StringRef Rest = Text.ltrim();
    const size_t Length =
        std::max({Rest.take_while(IsName).size(),
                  Rest.take_while(IsOperator).size(), size_t{1}});
    Words.push_back(Text.drop_back(Rest.size() - Length));
    Text = Rest.drop_front(Length);
  }
  return Words;
}

std::string oneWordALine(ArrayRef<StringRef> Words) {
  std::string Text;
  for (StringRef Word : Words)
    (Text += Word.ltrim()) += '\n';
  return Text;
}

std::vector<LineChange> diffWords(ArrayRef<StringRef> Old,
                                  ArrayRef<StringRef> New) {
  return diffLines(oneWordALine(Old), oneWordALine(New));
}

double lineLikeness(StringRef Old, StringRef New) {
  constexpr size_t Longest = 100;
  const auto Was = wordsWithSpace(Old.ltrim()),
             Is = wordsWithSpace(New.ltrim());
  const size_t Size = std::max(Was.size(), Is.size());
  if (Size == 0 || Size > Longest)
    return 0;
  return 1 -
         static_cast<double>(llvm::ComputeEditDistance<StringRef>(Was, Is)) /
             Size;
}

/// For each old line the new line that it became, if any, in rising order.
std::vector<std::optional<size_t>> matchLines(ArrayRef<StringRef> Old,
                                              ArrayRef<StringRef> New) {
  std::vector<std::optional<size_t>> Became(Old.size());
  if (Old.size() == 1 && New.size() == 1)
    return {0};
  if (Old.size() * New.size() > MostLinePairs)
    return Became;
  // The most likeness that the lines from here on can add up to.
  std::vector Best(Old.size() + 1, std::vector<double>(New.size() + 1));
  for (size_t Was = Old.size(); Was-- > 0;)
    for (size_t Is = New.size(); Is-- > 0;) {
      const double Alike = lineLikeness(Old[Was], New[Is]);
      Best[Was][Is] = std::max(
          {Best[Was + 1][Is], Best[Was][Is + 1],
           Alike >= SameLineLikeness ? Alike + Best[Was + 1][Is + 1] : 0});
    }
  for (size_t Was = 0, Is = 0; Was < Old.size() && Is < New.size();) {
    if (Best[Was][Is] == Best[Was + 1][Is])
      ++Was;
    else if (Best[Was][Is] == Best[Was][Is + 1])
      ++Is;
    else
      Became[Was++] = Is++;
  }
  return Became;
}

std::string revertMessage(StringRef Is, StringRef Was) {
  constexpr size_t Longest = 60;
  auto Quoted = [](StringRef Text) {
    const size_t Count = Text.count('\n') + 1;
    if (Count > 1)
      return format("{0} lines", Count);
    return Text.size() > Longest ? "a line" : format("'{0}'", Text);
  };
  if (Is.empty() && Was.empty())
    return "revert a change of white space";
  if (Is.empty())
    return "revert the deletion of " + Quoted(Was);
  if (Was.empty())
    return "revert the addition of " + Quoted(Is);
  return format("revert {0} to {1}", Quoted(Is),
                Was.contains('\n') || Was.size() > Longest ? "the earlier code"
                                                           : Quoted(Was));
}

class HunkReverter {
public:
  HunkReverter(const std::string &File, const SourceFile &Now)
      : File(File), Now(Now) {}

  /// `New` are lines of the file, or else `Offset` is where the old ones stood.
  HunkReverts revert(ArrayRef<StringRef> Old, ArrayRef<StringRef> New,
                     unsigned Offset) && {
    const unsigned End = New.empty() ? Offset : offsetOf(New.back().end());
    Result.Whole = candidate(Offset, End, llvm::join(Old, ""));
    const auto Became = matchLines(Old, New);
    size_t Next = 0;
    std::vector<StringRef> Deleted;
    for (auto [Line, Match] : llvm::zip(Old, Became)) {
      if (!Match) {
        Deleted.push_back(Line);
        continue;
      }
      revertGap(std::exchange(Deleted, {}), New.slice(Next, *Match - Next),
                offsetOf(New[*Match].begin()));
      revertLine(Line, New[*Match]);
      Next = *Match + 1;
    }
    revertGap(Deleted, New.drop_front(Next), End);
    // In code that was rewritten, few of the pieces mean anything alone.
    for (std::vector<Candidate> *Pieces : {&Result.ByLine, &Result.Others})
      for (Candidate &Proposed : *Pieces)
        Proposed.Prior /= std::sqrt(Pieces->size());
    return std::move(Result);
  }

private:
  unsigned offsetOf(const char *Pos) const { return Pos - Now.Text.data(); }

  Candidate candidate(unsigned Begin, unsigned End, StringRef Text) const {
    const StringRef Is = StringRef(Now.Text).slice(Begin, End);
    double Lost = 0, Restored = 0;
    for (const LineChange &Hunk :
         diffWords(wordsWithSpace(Text), wordsWithSpace(Is))) {
      Lost += Hunk.NewCount;
      Restored += Hunk.OldCount;
    }
    const double Prior = weigh("source.revert-of-a-word") /
                         std::pow((1 + std::max(Lost, 1.0)) / 2, 3) /
                         std::sqrt(1 + Restored / 10);
    const unsigned Shown =
        Is.trim().empty() ? Begin : offsetOf(Is.ltrim().data());
    const unsigned Line = std::min(Now.Index.lineOf(Shown), Now.Index.count());
    return {.Change = {{File, Begin, End - Begin, Text.str()}},
            .Where = {File, std::max(Line, 1U),
                      Shown < Now.Text.size() ? Now.Index.columnOf(Shown) : 0},
            .Patterns = {RevertPattern.str()},
            .Message = revertMessage(Is.trim(), Text.trim()),
            .Prior = std::max(Prior, weigh("source.least-revert"))};
  }

  /// Lines that are not changed forms of each other, and end at `End`.
  void revertGap(ArrayRef<StringRef> Deleted, ArrayRef<StringRef> Added,
                 unsigned End) {
    const unsigned Begin = Added.empty() ? End : offsetOf(Added[0].begin());
    for (StringRef Line : Deleted)
      Result.ByLine.push_back(candidate(Begin, Begin, Line));
    for (StringRef Line : Added)
      Result.ByLine.push_back(
          candidate(offsetOf(Line.begin()), offsetOf(Line.end()), ""));
    if (Deleted.size() > 1)
      Result.Others.push_back(candidate(Begin, Begin, llvm::join(Deleted, "")));
    if (!Deleted.empty() && !Added.empty())
      Result.Others.push_back(candidate(End, End, llvm::join(Deleted, "")));
  }

  void revertLine(StringRef Old, StringRef New) {
    Result.ByLine.push_back(
        candidate(offsetOf(New.begin()), offsetOf(New.end()), Old));
    const StringRef Code = New.ltrim(" \t");
    const auto Was = wordsWithSpace(Old.ltrim()), Is = wordsWithSpace(Code);
    for (const LineChange &Hunk : diffWords(Was, Is)) {
      // A word goes with the space before it, but the first with that after.
      auto Bound = [&](ArrayRef<StringRef> Words, StringRef Line, size_t Next) {
        if (Hunk.NewStart == 1 && Next < Words.size())
          return Words[Next].ltrim().begin();
        return Next == 0 ? Line.begin() : Words[Next - 1].end();
      };
      auto Slice = [&](ArrayRef<StringRef> Words, StringRef Line, size_t Start,
                       size_t Count) {
        const char *Begin = Bound(Words, Line, Start - 1);
        return StringRef(Begin, Bound(Words, Line, Start - 1 + Count) - Begin);
      };
      StringRef From = Slice(Is, Code, Hunk.NewStart, Hunk.NewCount);
      StringRef To = Slice(Was, Old.ltrim(), Hunk.OldStart, Hunk.OldCount);
      while (From.starts_with(" ") && To.consume_front(" "))
        From = From.drop_front();
      Result.Others.push_back(
          candidate(offsetOf(From.begin()), offsetOf(From.end()), To));
    }
  }

  const std::string &File;
  const SourceFile &Now;
  HunkReverts Result;
};

std::vector<HunkReverts> revertsOf(const std::string &File,
                                   const SourceFile &Now, StringRef Old) {
  // Git may keep other line ends than the work tree has.
  std::string Converted;
  if (lineEndOf(Now.Text) != lineEndOf(Old)) {
    for (StringRef Line : linesWithEnds(Old))
      Converted += Line.ends_with("\n")
                       ? (Line.rtrim("\r\n") + lineEndOf(Now.Text)).str()
                       : Line.str();
    Old = Converted;
  }
  const auto OldLines = linesWithEnds(Old), NewLines = linesWithEnds(Now.Text);
  std::vector<HunkReverts> All;
  for (const LineChange &Hunk : diffLines(Old, Now.Text))
    All.push_back(HunkReverter(File, Now).revert(
        ArrayRef(OldLines).slice(Hunk.OldStart - 1, Hunk.OldCount),
        ArrayRef(NewLines).slice(Hunk.NewStart - 1, Hunk.NewCount),
        Now.Index.startOf(Hunk.NewStart)));
  return All;
}

} // namespace

RecentChange readRecentChange(const CandidateRequest &Request,
                              const Deadline &Until) {
  const Git Repository(Request.Sources.root(), Request.Opts.Env);
  const std::string Revision =
      Request.Opts.Since.empty() ? "HEAD" : Request.Opts.Since;
  const auto Changes =
      llvm::expectedToOptional(Repository.changesSince(Revision));
  RecentChange Change;
  for (const std::string &File : Request.EditableFiles) {
    if (!Changes || !Changes->contains(File) || Until.expired())
      continue;
    const auto Old =
        llvm::expectedToOptional(Repository.fileAt(Revision, File));
    const auto Now = llvm::expectedToOptional(Request.Sources.get(File));
    if (Old && Now)
      llvm::append_range(Change.Hunks, revertsOf(File, **Now, *Old));
    else
      Change.HasNewFiles = true;
  }
  return Change;
}

Expected<std::vector<Candidate>> RevertSource::propose(ArrayRef<Suspect>,
                                                       const Deadline &Until) {
  // Hunks this many lines apart may be one move or one pair of braces.
  constexpr unsigned NeighbourLines = 40;
  std::vector<Candidate> All;
  if (!llvm::is_contained(Request.Patterns, RevertPattern))
    return All;
  const RecentChange Change = readRecentChange(Request, Until);
  const Candidate *Previous = nullptr;
  for (const auto &[Whole, ByLine, Others] : Change.Hunks) {
    llvm::append_range(All, Others);
    // Where one word is all that changed, that says it best.
    if (ByLine.size() > 1 || Others.size() != 1) {
      llvm::append_range(All, ByLine);
      All.push_back(Whole);
    }
    if (Previous && Previous->Where.File == Whole.Where.File &&
        Whole.Where.Line <= Previous->Where.Line + NeighbourLines) {
      Candidate &Both = All.emplace_back(*Previous);
      Both.Change.push_back(Whole.Change.front());
      Both.Message =
          format("revert the changes here and at line {0}", Whole.Where.Line);
      Both.Prior = std::min(Both.Prior, Whole.Prior) / 4;
    }
    Previous = &Whole;
  }
  return All;
}

} // namespace repair
