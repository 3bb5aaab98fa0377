#include "change/donors/Reverts.h"

#include "rank/Scorer.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace repair::change {

Location placeOf(const ChangedFile &File, unsigned Offset) {
  const StringRef Before = StringRef(File.New.text()).take_front(Offset);
  return {File.Name, File.New.lineOf(Before.take_back(0)),
          static_cast<unsigned>(Offset - Before.rfind('\n'))};
}

static std::string revertMessage(Words Is, Words Was) {
  if (Is.empty())
    return "revert the deletion of " + inQuotes(spelling(Was));
  if (Was.empty())
    return "revert the addition of " + inQuotes(spelling(Is));
  const std::vector<Replacement> Runs = differences(Was, Is);
  if (Runs.size() == 1 && !Runs[0].Old.empty() && !Runs[0].New.empty())
    std::tie(Is, Was) = std::pair(Runs[0].New.in(Is), Runs[0].Old.in(Was));
  return format("revert {0} to {1}", inQuotes(spelling(Is)),
                inQuotes(spelling(Was)));
}

/// The less it takes away of what the change wrote, the likelier it is right.
Candidate revertOf(const CodeChange &Code, const PartSet &Some, Patch Change) {
  double Lost = 0, Restored = 0;
  const Part *Shown = nullptr;
  for (const unsigned Index : Some) {
    const Part &Each = Code[Index];
    for (const Replacement &Run :
         differences(Each.oldTokens(), Each.newTokens())) {
      Lost += Run.New.size();
      Restored += Run.Old.size();
    }
    if (!Shown || (Shown->isDeclaration() && !Each.isDeclaration()))
      Shown = &Each;
  }
  const double Prior = weigh("source.revert-of-a-word") /
                       std::pow((1 + std::max(Lost, 1.0)) / 2, 2) /
                       std::sqrt(1 + Restored / 10);
  return {.Change = std::move(Change),
          .Where =
              Shown->New.empty()
                  ? Location{Shown->File->Name, Shown->lines().First}
                  : placeOf(*Shown->File,
                            Shown->File->New.bytesOf(Shown->newTokens()).Begin),
          .Patterns = {RevertPattern.str()},
          .Message =
              Some.size() == 1
                  ? revertMessage(Shown->newTokens(), Shown->oldTokens())
                  : format("revert {0} parts of the change", Some.size()),
          .Prior = std::max(Prior, weigh("source.least-revert")),
          .Smell = {.UndoesChange = true}};
}

Candidate culpritRevert(const Blame &Known) {
  return revertOf(Known.code(), Known.Culprit, Known.Revert);
}

} // namespace repair::change
