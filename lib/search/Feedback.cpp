#include "search/Feedback.h"

#include "localize/Localize.h"
#include <set>

namespace repair {

/// A fix may go where no test runs any code, as a missing `else` does. Only the
/// verdict speaks for that line, so it starts from nearly nothing and rises to
/// the score of the suspect that proposed the fix.
static void addLinesOfFixes(std::vector<Suspect> &Suspects,
                            const Ledger &Book) {
  constexpr double NearlyNothing = 1e-9;
  double Total = 0;
  for (const Suspect &Each : Suspects)
    Total += Each.Score;
  for (const Attempt &Each : Book.all()) {
    const Location Line{Each.What.Where.File, Each.What.Where.Line};
    if (!Each.Confirmed || !Each.Out.survives() ||
        llvm::is_contained(
            llvm::map_range(Suspects, std::mem_fn(&Suspect::Where)), Line))
      continue;
    Suspect &Added = Suspects.emplace_back(Suspect{Line, 1});
    Added.scale("spectrum", NearlyNothing);
    Added.scale("mended", Each.Suspicion * Total / NearlyNothing);
  }
}

void weighVerdicts(std::vector<Suspect> &Suspects, const Ledger &Book) {
  constexpr double Mended = 8, Forced = 3;
  addLinesOfFixes(Suspects, Book);
  std::set<Location> Mending, Pivotal;
  for (const Attempt &Each : Book.all()) {
    const Location Line{Each.What.Where.File, Each.What.Where.Line};
    if (Each.Out.survives())
      Mending.insert(Line);
    if (Each.Out.Pivotal)
      Pivotal.insert(Line);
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
