#include "search/sources/Patterns.h"

namespace repair {

std::vector<Candidate> PatternSource::proposeAt(const Location &Line,
                                                const Deadline &Until) {
  const auto Parsed = Request.Parse(Line.File, Until);
  if (!Parsed)
    return {};
  Generated Result = generate(*Parsed, Line.Line, Generating, Until);
  std::scoped_lock Guard(Lock);
  Uneditable.try_emplace(Line, std::move(Result.Skipped));
  return std::move(Result.Candidates);
}

std::vector<std::string> PatternSource::skipped() const {
  std::scoped_lock Guard(Lock);
  std::map<std::string, size_t> Totals;
  for (const auto &OfLine : llvm::make_second_range(Uneditable))
    for (const auto &[Reason, Count] : OfLine)
      Totals[Reason] += Count;
  std::vector<std::string> Notes;
  for (const auto &[Reason, Count] : Totals)
    Notes.push_back(format("{0} place{1} that cannot be edited: {2}", Count,
                           Count == 1 ? "" : "s", Reason));
  return Notes;
}

} // namespace repair
