#include "search/Seeds.h"

namespace repair {

SuspicionByLine::SuspicionByLine(const SearchContext &Context)
    : Context(Context) {
  for (const Suspect &Line : asProbabilities(Context.Suspects))
    Suspicion[{Line.Where.File, Line.Where.Line}] = Line.Score;
}

std::optional<PatchPart>
SuspicionByLine::partFor(const Candidate &Proposed) const {
  double Most = Context.Opts.At.empty() ? UnseenSuspicion : 0;
  for (const Edit &Part : Proposed.Change) {
    // An insertion stands between lines, and next to braces.
    const unsigned Margin = Part.Length ? 0 : 2;
    const Lines &Index =
        cantFail(Context.Space.sources().get(Part.File))->Index;
    const unsigned First = Index.lineOf(Part.Offset);
    const Location Last{Part.File,
                        Index.lineOf(Part.end() - (Part.Length > 0)) + Margin};
    for (auto It = Suspicion.lower_bound(
             {Part.File, First - std::min(First, Margin)});
         It != Suspicion.end() && It->first <= Last; ++It)
      Most = std::max(Most, It->second);
  }
  return Most > 0 ? std::optional(PatchPart(Proposed, Most)) : std::nullopt;
}

Expected<PatchParts> proposeSeeds(SearchContext &Context, bool Costly) {
  constexpr size_t MostOfOneSource = 500;
  const SuspicionByLine Suspicion(Context);
  PatchParts Seeds;
  for (const std::vector<Candidate> &OfSource :
       TRY(Context.Space.candidateSources().propose(Context.Suspects, Costly,
                                                    Context.Until))) {
    PatchParts Parts;
    for (const Candidate &Proposed : OfSource)
      if (std::optional<PatchPart> Part = Suspicion.partFor(Proposed))
        Parts.push_back(std::move(*Part));
    std::ranges::stable_sort(Parts, std::greater<>(), &PatchPart::Weight);
    llvm::append_range(Seeds, ArrayRef(Parts).take_front(MostOfOneSource));
  }
  return Seeds;
}

} // namespace repair
