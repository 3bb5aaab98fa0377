// Myers's O(ND) difference algorithm, in its linear-space form.
//
// An edit script is a path through the grid of old lines by new lines: a step
// right deletes a line, a step down inserts one, and a diagonal step keeps an
// equal line for free. From ABC to ACD the cheapest path keeps A, deletes B,
// keeps C and inserts D.
//
// For each cost in turn, the search notes how far each diagonal gets, from the
// start and from the end. The two first overlap on a cheapest path, since a
// cheaper one would have made them overlap sooner. That point splits the
// problem into two of half the cost.
#include "support/Diff.h"

#include "llvm/ADT/STLExtras.h"

namespace repair {
namespace {

using LineSpan = ArrayRef<StringRef>;

/// A point halfway along a shortest edit script, by Myers's search from both
/// ends. The spans are not empty, and differ in their first and last lines.
std::pair<int, int> middleOfEditScript(LineSpan Old, LineSpan New) {
  const int N = Old.size(), M = New.size(), Limit = (N + M) / 2 + 2;
  // How far along `Old` each diagonal has got, from the start and from the end.
  std::vector<int> FromStart(2 * Limit + 1), FromEnd(2 * Limit + 1);
  for (int Step = 0;; ++Step) {
    const bool Forward = Step % 2 == 0;
    const int Cost = Step / 2;
    int *Ours = (Forward ? FromStart : FromEnd).data() + Limit;
    const int *Theirs = (Forward ? FromEnd : FromStart).data() + Limit;
    const bool MayMeet = Forward == ((N - M) % 2 != 0);
    for (int K = 2 * std::max(0, Cost - M) - Cost;
         K <= Cost - 2 * std::max(0, Cost - N); K += 2) {
      const bool Down = K == -Cost || (K != Cost && Ours[K - 1] < Ours[K + 1]);
      int X = Down ? Ours[K + 1] : Ours[K - 1] + 1;
      while (X < N && X - K < M &&
             (Forward ? Old[X] == New[X - K]
                      : Old[N - 1 - X] == New[M - 1 - X + K]))
        ++X;
      Ours[K] = X;
      const int Opposite = N - M - K;
      if (MayMeet && std::abs(Opposite) <= Cost - (Forward ? 1 : 0) &&
          X + Theirs[Opposite] >= N)
        return Forward ? std::pair(X, X - K) : std::pair(N - X, M - X + K);
    }
  }
}

void appendLineChanges(LineSpan Old, LineSpan New, unsigned OldStart,
                       unsigned NewStart, std::vector<LineChange> &Changes) {
  for (; !Old.empty() && !New.empty() && Old.front() == New.front();
       ++OldStart, ++NewStart) {
    Old = Old.drop_front();
    New = New.drop_front();
  }
  while (!Old.empty() && !New.empty() && Old.back() == New.back()) {
    Old = Old.drop_back();
    New = New.drop_back();
  }
  if (Old.empty() && New.empty())
    return;
  if (!Old.empty() && !New.empty()) {
    const auto [X, Y] = middleOfEditScript(Old, New);
    appendLineChanges(Old.take_front(X), New.take_front(Y), OldStart, NewStart,
                      Changes);
    appendLineChanges(Old.drop_front(X), New.drop_front(Y), OldStart + X,
                      NewStart + Y, Changes);
    return;
  }
  if (Changes.empty() ||
      Changes.back().OldStart + Changes.back().OldCount != OldStart)
    Changes.push_back({OldStart, 0, NewStart, 0});
  Changes.back().OldCount += Old.size();
  Changes.back().NewCount += New.size();
}

Hunk hunkAround(ArrayRef<LineChange> Changes, LineSpan Old, LineSpan New,
                unsigned Context) {
  const unsigned Lead = std::min(Context, Changes.front().OldStart - 1);
  Hunk Result{
      {Changes.front().OldStart - Lead, 0, Changes.front().NewStart - Lead, 0}};
  auto Add = [&](char Kind, LineSpan Added) {
    for (StringRef Line : Added)
      Result.Body.push_back({Kind, Line.str()});
    Result.Range.OldCount += Kind == '+' ? 0 : Added.size();
    Result.Range.NewCount += Kind == '-' ? 0 : Added.size();
  };
  unsigned Next = Result.Range.OldStart;
  for (const LineChange &Change : Changes) {
    Add(' ', Old.slice(Next - 1, Change.OldStart - Next));
    Add('-', Old.slice(Change.OldStart - 1, Change.OldCount));
    Add('+', New.slice(Change.NewStart - 1, Change.NewCount));
    Next = Change.OldStart + Change.OldCount;
  }
  Add(' ', Old.drop_front(Next - 1).take_front(Context));
  return Result;
}

/// A path as git writes it after `---`.
std::string diffHeaderPath(StringRef Side, StringRef Path) {
  std::string Escaped = Side.str();
  for (const unsigned char Byte : Path)
    if (Byte < ' ')
      Escaped += format("\\0{0}{1}", Byte / 8, Byte % 8);
    else if (Byte == '"' || Byte == '\\')
      Escaped += {'\\', static_cast<char>(Byte)};
    else
      Escaped += static_cast<char>(Byte);
  if (Escaped.size() != Side.size() + Path.size())
    return '"' + Escaped + '"';
  return Path.contains(' ') ? Escaped + '\t' : Escaped;
}

std::string hunkSide(unsigned Start, unsigned Count) {
  if (Count == 1)
    return std::to_string(Start);
  return format("{0},{1}", Count ? Start : Start - 1, Count);
}

} // namespace

std::vector<StringRef> linesWithEnds(StringRef Text) {
  std::vector<StringRef> Split;
  for (; !Text.empty(); Text = Text.drop_front(Split.back().size()))
    Split.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size()) + 1));
  return Split;
}

std::vector<LineChange> diffLines(StringRef Old, StringRef New) {
  std::vector<LineChange> Changes;
  appendLineChanges(linesWithEnds(Old), linesWithEnds(New), 1, 1, Changes);
  return Changes;
}

std::vector<Hunk> diffHunks(StringRef Old, StringRef New, unsigned Context) {
  const std::vector<StringRef> OldLines = linesWithEnds(Old);
  const std::vector<StringRef> NewLines = linesWithEnds(New);
  std::vector<LineChange> Changes;
  appendLineChanges(OldLines, NewLines, 1, 1, Changes);

  std::vector<Hunk> Hunks;
  for (ArrayRef<LineChange> Rest = Changes; !Rest.empty();) {
    size_t Count = 1;
    while (Count < Rest.size() &&
           Rest[Count].OldStart <= Rest[Count - 1].OldStart +
                                       Rest[Count - 1].OldCount + 2 * Context)
      ++Count;
    Hunks.push_back(
        hunkAround(Rest.take_front(Count), OldLines, NewLines, Context));
    Rest = Rest.drop_front(Count);
  }
  return Hunks;
}

std::string unifiedDiff(StringRef Path, StringRef Old, StringRef New,
                        unsigned Context) {
  return unifiedDiff(Path, diffHunks(Old, New, Context));
}

std::string unifiedDiff(StringRef Path, ArrayRef<Hunk> Hunks) {
  if (Hunks.empty())
    return "";
  std::string Text = format("--- {0}\n+++ {1}\n", diffHeaderPath("a/", Path),
                            diffHeaderPath("b/", Path));
  for (const auto &[Range, Body] : Hunks) {
    Text +=
        format("@@ -{0} +{1} @@\n", hunkSide(Range.OldStart, Range.OldCount),
               hunkSide(Range.NewStart, Range.NewCount));
    for (const DiffLine &Line : Body) {
      Text += Line.Kind + Line.Text;
      if (!Line.Text.ends_with('\n'))
        Text += "\n\\ No newline at end of file\n";
    }
  }
  return Text;
}

} // namespace repair
