#include "search/Feedback.h"

#include "localize/Localize.h"
#include <set>

namespace repair {

/// The line that a candidate points at, and those that a short edit rewrites.
static std::set<Location> linesOf(const Candidate &What,
                                  const SourceFiles &Sources) {
  constexpr unsigned Short = 4;
  std::set<Location> Found{{What.Where.File, What.Where.Line}};
  for (const Edit &Each : What.Change) {
    const Lines &Index = cantFail(Sources.get(Each.File))->Index;
    const unsigned First = Index.lineOf(Each.Offset),
                   Last = Index.lineOf(Each.end() - (Each.Length > 0));
    if (Last - First < Short)
      for (unsigned Line = First; Line <= Last; ++Line)
        Found.insert({Each.File, Line});
  }
  return Found;
}

void weighVerdicts(std::vector<Suspect> &Suspects, const Ledger &Book,
                   const SourceFiles &Sources) {
  constexpr double Mended = 8, Forced = 3;
  std::set<Location> Mending, Pivotal;
  for (const Attempt &Each : Book.all()) {
    if (Each.Out.survives())
      Mending.merge(linesOf(Each.What, Sources));
    if (Each.Out.Pivotal)
      Pivotal.insert({Each.What.Where.File, Each.What.Where.Line});
  }
  for (Suspect &Each : Suspects) {
    if (Pivotal.contains(Each.Where)) {
      Each.scale("forced", Forced);
      Each.Reasons.insert(Each.Reasons.begin(),
                          "forcing its condition the other way mends a test");
    }
    if (Mending.contains(Each.Where)) {
      Each.scale("mended", Mended);
      Each.Reasons.insert(Each.Reasons.begin(),
                          "an edit here mends a test and breaks none");
    }
  }
  putBestFirst(Suspects);
}

Error forceConditions(SearchContext &Context, ArrayRef<Suspect> Suspects) {
  constexpr size_t BestLines = 40;
  // Against the best suspect's.
  constexpr double MostCost = 4;
  std::vector<Location> Lines;
  for (const Suspect &Each : Suspects.take_front(BestLines))
    if (Context.Space.weaveCost(Each.Where) <=
        MostCost *
            std::max(Context.Space.weaveCost(Suspects.front().Where), 1.0))
      Lines.push_back(Each.Where);
  Attempts Edits;
  for (std::vector<Candidate> &Here :
       Context.Space.candidatesAt(Lines, Context.Until))
    if (!Here.empty())
      Edits.push_back(&Context.Book.enter(std::move(Here.front()), 1));
  if (Edits.empty())
    return Error::success();
  return Context.Book.screen(Edits,
                             {.Failing = {Context.Book.whole().Failing.front()},
                              .MaxRebuilds = 0,
                              .Shortcuts = true},
                             Context.Until);
}

} // namespace repair
