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
      Suspected.Reasons.insert(
          Suspected.Reasons.begin(),
          "a failing test passes if this condition is forced the other way");
    }
    if (Fixing.contains(Suspected.Where)) {
      Suspected.scale("mended", FixGain);
      Suspected.Reasons.insert(Suspected.Reasons.begin(),
                               "an edit here fixes a test and breaks none");
    }
  }
  putBestFirst(Suspects);
}

Error tryAngelicConditions(SearchContext &Context) {
  const ArrayRef<Suspect> Suspects = Context.Suspects;
  constexpr size_t BestLines = 40;
  // Against the best suspect's.
  constexpr double MostCost = 4;
  std::vector<Location> Lines;
  for (const Suspect &Suspected : Suspects.take_front(BestLines))
    if (Context.Space.schemaCost(Suspected.Where) <=
        MostCost * std::max(Context.Space.schemaCost(Suspects.front().Where),
                            double{cost::CxxCompile}))
      Lines.push_back(Suspected.Where);
  CandidateRecords Edits;
  for (std::vector<Candidate> &Here :
       Context.Space.candidateSources().proposeAt(Lines, Context.Until))
    if (!Here.empty())
      Edits.push_back(&Context.Store.add(std::move(Here.front()), 1));
  if (Edits.empty())
    return Error::success();
  TRY(Context.Store.screen(Edits,
                           {.Failing = {Context.Store.whole().Failing.front()},
                            .MaxRebuilds = 0,
                            .MaySkipRuns = true},
                           Context.Until));
  // They have met one test, so it is not known that they break no other.
  for (CandidateRecord *Record : Edits)
    Record->Validation.Result = Verdict::Untried;
  return Error::success();
}

} // namespace repair
