// Adaptive group testing. Most fix-its are harmless, so all are tried in one
// build, and only a group that fails is halved: one bad fix-it among 8 costs 7
// builds, and among 64, 13. Each group is tried on top of those accepted so
// far, so the set that `--fix` applies has been built and tested as a whole.
#include "lint/FixItValidator.h"

#include "lint/Finding.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

namespace {

class FixItValidator {
public:
  FixItValidator(const FixItTests &Tests, const Deadline &Until,
                 Progress &Status)
      : Tests(Tests), Until(Until), Status(Status) {}

  /// Tries the group on top of what is accepted, and halves it on failure.
  Error validate(ArrayRef<Fix *> Group) {
    std::optional<Patch> Joint = Accepted;
    for (const Fix *Finding : Group)
      Joint = Joint ? combine(*Joint, Finding->Change) : std::nullopt;
    if (!Joint && Group.size() > 1)
      return validateHalves(Group);

    // A fix-it that clashes with an accepted one is its alternative.
    const Verdict Result = TRY(judge(Joint ? *Joint : Group.front()->Change));
    if (!Result.survives() && Result.Result != Verdict::Untried &&
        Group.size() > 1)
      return validateHalves(Group);
    if (Result.survives() && Joint)
      Accepted = std::move(*Joint);
    for (Fix *Finding : Group) {
      Finding->Validated = Result.survives();
      if (!Finding->Validated)
        withholdFixIt(*Finding, whyWithheld(Result));
    }
    Status.advance(Group.size());
    return Error::success();
  }

private:
  Error validateHalves(ArrayRef<Fix *> Group) {
    TRY(validate(Group.take_front(Group.size() / 2)));
    return validate(Group.drop_front(Group.size() / 2));
  }

  Expected<Verdict> judge(const Patch &Change) const {
    if (Until.expired())
      return Verdict();
    return TRY(Tests.Judge.judge(ArrayRef<Patch>(Change),
                                 {.Passing = Tests.Passing, .Patient = true},
                                 Until))
        .front();
  }

  std::string whyWithheld(const Verdict &Result) const {
    if (Result.Result == Verdict::Untried)
      return "time ran out before it was tested; raise --time-limit";
    if (Result.Result != Verdict::DoesNotBuild)
      return Result.Broken.empty()
                 ? "it breaks a test"
                 : "it breaks " +
                       llvm::join(Tests.NamesOf(Result.Broken), ", ");
    const StringRef ErrorText =
        StringRef(Result.Diagnostics).split("error: ").second.split('\n').first;
    return ErrorText.empty() ? "it does not build"
                             : "it does not build: " + ErrorText.str();
  }

  const FixItTests &Tests;
  const Deadline &Until;
  Progress &Status;
  Patch Accepted;
};

} // namespace

Error validateFixIts(std::vector<Fix> &Findings, const FixItTests &Tests,
                     const Deadline &Until, Progress &Status) {
  std::vector<Fix *> Offered;
  for (Fix &Finding : Findings)
    if (!Finding.Change.empty())
      Offered.push_back(&Finding);
  if (Offered.empty())
    return Error::success();
  Status.phase("validating fix-its", Offered.size());
  return FixItValidator(Tests, Until, Status).validate(Offered);
}

} // namespace repair
