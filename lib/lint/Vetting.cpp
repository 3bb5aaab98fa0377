#include "lint/Vetting.h"

#include "lint/Finding.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

namespace {

class Vetting {
public:
  Vetting(const Referee &Tests, const Deadline &Until, Progress &Status)
      : Tests(Tests), Until(Until), Status(Status) {}

  /// Tries the group on top of what is accepted, and halves it on failure.
  Error vet(ArrayRef<Fix *> Group) {
    std::optional<Patch> Joint = Accepted;
    for (const Fix *Each : Group)
      Joint = Joint ? combine(*Joint, Each->Change) : std::nullopt;
    if (!Joint && Group.size() > 1)
      return vetHalves(Group);

    // A fix-it that clashes with an accepted one is its alternative.
    const Verdict Said = TRY(judge(Joint ? *Joint : Group.front()->Change));
    if (!Said.survives() && Said.Result != Verdict::Untried && Group.size() > 1)
      return vetHalves(Group);
    if (Said.survives() && Joint)
      Accepted = std::move(*Joint);
    for (Fix *Each : Group) {
      Each->Validated = Said.survives();
      if (!Each->Validated)
        withholdFixIt(*Each, objection(Said));
    }
    Status.advance(Group.size());
    return Error::success();
  }

private:
  Error vetHalves(ArrayRef<Fix *> Group) {
    TRY(vet(Group.take_front(Group.size() / 2)));
    return vet(Group.drop_front(Group.size() / 2));
  }

  Expected<Verdict> judge(const Patch &Change) const {
    if (Until.expired())
      return Verdict();
    return TRY(Tests.Judge.judge(ArrayRef<Patch>(Change),
                                 {.Passing = Tests.Passing, .Patient = true},
                                 Until))
        .front();
  }

  std::string objection(const Verdict &Said) const {
    if (Said.Result == Verdict::Untried)
      return "time ran out before it was tested; raise --time-limit";
    if (Said.Result != Verdict::DoesNotBuild)
      return Said.Broken.empty()
                 ? "it breaks a test"
                 : "it breaks " + llvm::join(Tests.NamesOf(Said.Broken), ", ");
    const StringRef Complaint =
        StringRef(Said.Diagnostics).split("error: ").second.split('\n').first;
    return Complaint.empty() ? "it does not build"
                             : "it does not build: " + Complaint.str();
  }

  const Referee &Tests;
  const Deadline &Until;
  Progress &Status;
  Patch Accepted;
};

} // namespace

Error vetFixIts(std::vector<Fix> &Findings, const Referee &Tests,
                const Deadline &Until, Progress &Status) {
  std::vector<Fix *> Offered;
  for (Fix &Each : Findings)
    if (!Each.Change.empty())
      Offered.push_back(&Each);
  if (Offered.empty())
    return Error::success();
  Status.phase("validating fix-its", Offered.size());
  return Vetting(Tests, Until, Status).vet(Offered);
}

} // namespace repair
