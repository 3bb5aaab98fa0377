#include "search/sources/Patterns.h"

namespace repair {

/// Threads that are at one file together each take a copy of its AST.
std::vector<Candidate> PatternSource::proposeAt(const Location &Line,
                                                const Deadline &Until) {
  unsigned Copy = 0;
  std::unique_lock Guard(Lock);
  while (!InUse.insert({Line.File, Copy}).second)
    ++Copy;
  Guard.unlock();
  const auto Parsed = Request.Parse(Copy, Line.File, Until);
  Generated Result =
      Parsed ? generate(*Parsed, Line.Line, Generating, Until) : Generated();
  Guard.lock();
  InUse.erase({Line.File, Copy});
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
