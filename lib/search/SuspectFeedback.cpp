#include "search/SuspectFeedback.h"

#include "localize/Localize.h"
#include <set>

namespace repair {

/// A fix may go where no test runs any code, as a missing `else` does. Only the
/// verdict speaks for that line, so it starts from nearly nothing and rises to
/// the score of the suspect that proposed the fix.
static void addLinesOfFixes(std::vector<Suspect> &Suspects,
                            const CandidateStore &Store) {
  constexpr double NearlyNothing = 1e-9;
  double Total = 0;
  for (const Suspect &Suspected : Suspects)
    Total += Suspected.Score;
  for (const CandidateRecord &Record : Store.all()) {
    const Location Line{Record.Where.File, Record.Where.Line};
    if (!Record.Confirmed || !Record.Validation.survives() ||
        llvm::is_contained(
            llvm::map_range(Suspects, std::mem_fn(&Suspect::Where)), Line))
      continue;
    Suspect &Added = Suspects.emplace_back(Suspect{Line, 1});
    Added.scale("spectrum", NearlyNothing);
    Added.scale("mended", Record.Suspicion * Total / NearlyNothing);
  }
}

void rerankByVerdicts(std::vector<Suspect> &Suspects,
                      const CandidateStore &Store) {
  constexpr double FixGain = 8, AngelicGain = 3;
  addLinesOfFixes(Suspects, Store);
  std::set<Location> Fixing, Angelic;
  for (const CandidateRecord &Record : Store.all()) {
    const Location Line{Record.Where.File, Record.Where.Line};
    if (Record.Validation.survives())
      Fixing.insert(Line);
    if (Record.Validation.Angelic)
      Angelic.insert(Line);
  }
  for (Suspect &Suspected : Suspects) {
    if (Angelic.contains(Suspected.Where)) {
      Suspected.scale("forced", AngelicGain);
      Suspected.Reasons.insert(Suspected.Reasons.begin(),
                               "a test gets past its failure if this condition "
                               "is forced the other way");
    }
    if (Fixing.contains(Suspected.Where)) {
      Suspected.scale("mended", FixGain);
      Suspected.Reasons.insert(Suspected.Reasons.begin(),
                               "an edit here fixes a test and breaks none");
    }
  }
  putBestFirst(Suspects);
}

} // namespace repair
