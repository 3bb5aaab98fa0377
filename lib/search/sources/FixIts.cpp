#include "search/sources/FixIts.h"

#include "config/Options.h"
#include "rank/Scorer.h"

namespace repair {

std::vector<Candidate> FixItSource::proposeAt(const Location &Line,
                                              const Deadline &) {
  std::vector<Candidate> FixIts;
  if (StringRef(Request.Opts.Patterns).find_first_of("*-") != 0)
    return FixIts;
  for (const Fix &Finding : Request.Findings)
    if (Finding.Where.File == Line.File && Finding.Where.Line == Line.Line &&
        !Finding.Change.empty())
      FixIts.push_back(
          {.Change = Finding.Change,
           .Where = Finding.Where,
           .Patterns = {StringRef(Finding.Check).split('-').second.str()},
           .Message = Finding.Message,
           .Prior = weigh("source.fix-it")});
  return FixIts;
}

} // namespace repair
