#include "validate/slices/QuotedDiff.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair::schemata {
namespace {

using LineBag = std::multiset<std::string>;

void addLetters(StringRef Line, LineBag &To) {
  std::string Letters;
  llvm::copy_if(Line, std::back_inserter(Letters), llvm::isAlnum);
  if (!Letters.empty())
    To.insert(std::move(Letters));
}

LineBag lettersByLine(StringRef Text) {
  LineBag All;
  for (StringRef Line : llvm::split(Text, '\n'))
    addLetters(Line, All);
  return All;
}

struct DiffSides {
  LineBag Left, Right, Both;
};

DiffSides firstDiffIn(StringRef Report) {
  const llvm::Regex Hunk("^(@@ -[0-9]|[0-9,]+[acd][0-9,]+$)");
  DiffSides Found;
  bool Started = false;
  for (StringRef Line : llvm::split(Report, '\n')) {
    if (Hunk.match(Line))
      Started = true;
    else if (!Started || Line.starts_with("\\"))
      continue;
    else if (Line.starts_with("-") || Line.starts_with("<"))
      addLetters(Line, Found.Left);
    else if (Line.starts_with("+") || Line.starts_with(">"))
      addLetters(Line, Found.Right);
    else if (Line.starts_with(" "))
      addLetters(Line, Found.Both);
    else
      break;
  }
  return Found;
}

} // namespace

bool readsAlike(StringRef Output, StringRef Other) {
  return Output == Other || lettersByLine(Output) == lettersByLine(Other);
}

bool QuotedDiff::isIn(StringRef Report) {
  const DiffSides Diff = firstDiffIn(Report);
  return !Diff.Left.empty() || !Diff.Right.empty();
}

std::optional<QuotedDiff> QuotedDiff::find(StringRef Report, StringRef Actual) {
  QuotedDiff Found;
  const LineBag Old = lettersByLine(Actual);
  const DiffSides Diff = firstDiffIn(Report);
  const auto Suppose = [&](const LineBag &Dropped, LineBag Added) {
    LineBag Quoted = Dropped;
    Quoted.insert(Diff.Both.begin(), Diff.Both.end());
    // Else it is of a file that the process wrote, or of a filtered output.
    if (Quoted.empty() || !std::ranges::includes(Old, Quoted))
      return;
    std::ranges::set_difference(Old, Dropped,
                                std::inserter(Added, Added.end()));
    Found.Wanted.push_back(std::move(Added));
  };
  Suppose(Diff.Left, Diff.Right);
  Suppose(Diff.Right, Diff.Left);
  return Found.Wanted.empty() ? std::nullopt : std::optional(std::move(Found));
}

std::optional<QuotedDiff> QuotedDiff::against(StringRef Text,
                                              StringRef Actual) {
  const LineBag Old = lettersByLine(Actual), New = lettersByLine(Text);
  std::vector<std::string> Common;
  std::ranges::set_intersection(Old, New, std::back_inserter(Common));
  if (Old == New || 2 * Common.size() <= std::max(Old.size(), New.size()))
    return std::nullopt;
  QuotedDiff Found;
  Found.Wanted = {New};
  return Found;
}

bool QuotedDiff::allows(StringRef Output) const {
  return llvm::is_contained(Wanted, lettersByLine(Output));
}

} // namespace repair::schemata
