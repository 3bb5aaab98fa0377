#include "search/sources/FixIts.h"

#include "config/Options.h"
#include "rank/Scorer.h"
#include "llvm/ADT/SetVector.h"

namespace repair {

static Candidate candidateOf(const Fix &Finding, StringRef Prior) {
  return {.Change = Finding.Change,
          .Where = Finding.Where,
          .Patterns = {StringRef(Finding.Check).split('-').second.str()},
          .Message = Finding.Message,
          .Prior = weigh(Prior)};
}

bool FixItSource::isWanted() const {
  return StringRef(Request.Opts.Patterns).find_first_of("*-") == 0;
}

std::vector<Candidate> FixItSource::proposeAt(const Location &Line,
                                              const Deadline &) {
  std::vector<Candidate> FixIts;
  for (const Fix &Finding : Request.Findings)
    if (Finding.Where.File == Line.File && Finding.Where.Line == Line.Line &&
        !Finding.Change.empty() && isWanted())
      FixIts.push_back(candidateOf(Finding, "source.fix-it"));
  return FixIts;
}

Expected<std::vector<Candidate>>
FixItSource::propose(ArrayRef<Suspect> BestFirst, const Deadline &Until) {
  constexpr size_t BestLines = 16, MostFiles = 2;
  std::vector<Candidate> FixIts;
  if (!isWanted() || !Request.StockFixIts)
    return FixIts;
  llvm::SmallSetVector<StringRef, 4> Files;
  for (const Suspect &Line : BestFirst.take_front(BestLines))
    Files.insert(Line.Where.File);
  for (const StringRef File : Files.getArrayRef().take_front(MostFiles))
    for (const Fix &Finding : Request.StockFixIts(File, Until))
      if (llvm::any_of(BestFirst, [&](const Suspect &Line) {
            return Line.Where.Line == Finding.Where.Line &&
                   Line.Where.File == Finding.Where.File;
          }))
        FixIts.push_back(candidateOf(Finding, "source.stock-fix-it"));
  return FixIts;
}

} // namespace repair
