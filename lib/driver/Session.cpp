#include "driver/Session.h"

#include "diagnose/Failures.h"
#include "localize/coverage/TracePlan.h"
#include "validate/FastValidator.h"
#include "validate/PlainValidator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace repair {

/// The units of the failing tests' programs, the units of the tests first: they
/// instantiate a header's templates as the tests use them.
static std::vector<size_t> unitsFeeding(const Project &Proj, const Suite &Tests,
                                        ArrayRef<TestId> Failing) {
  std::vector<size_t> Programs;
  for (TestId Id : Failing)
    for (size_t Index : Tests.tests()[Id].Programs)
      if (!llvm::is_contained(Programs, Index))
        Programs.push_back(Index);
  std::vector<size_t> Units;
  if (!Programs.empty())
    Units = unitsLinkedInto(Programs, Proj);
  if (!Failing.empty()) {
    const std::string &File = Tests.tests()[Failing.front()].Where.File;
    llvm::stable_sort(Units, [&](size_t A, size_t B) {
      return llvm::is_contained(Proj.Units[A].Reads, File) >
             llvm::is_contained(Proj.Units[B].Reads, File);
    });
  }
  return Units;
}

static Expected<std::unique_ptr<RepairSession>>
sessionIn(std::unique_ptr<Workspace> Space,
          std::shared_ptr<SourceFiles> Sources, const Options &Opts,
          const Deadline &Until, Progress &Status) {
  if (!Sources)
    Sources = std::make_shared<SourceFiles>(Space->project().Root);
  auto Session = std::make_unique<RepairSession>(
      RepairSession{Opts, Status, std::move(Space), std::move(Sources)});
  Session->Tests = TRY(Suite::discover(*Session->Space, Opts, Until, Status));
  return Session;
}

static void adoptBaseline(RepairSession &Session, Baseline Before) {
  Workspace &Space = *Session.Space;
  const Project &Proj = Space.project();
  Session.Before = std::move(Before);
  Session.Roles = std::make_unique<FileRoles>(Proj, Session.Tests.get(),
                                              *Session.Sources, Session.Opts);
  Session.Syntax = Parser::create(
      Proj, *Session.Sources, [&Space] { return Space.fileSystem(); },
      unitsFeeding(Proj, *Session.Tests, Session.Before.Failing));
}

Expected<std::unique_ptr<RepairSession>>
RepairSession::open(const Options &Opts, const Deadline &Until,
                    Progress &Status) {
  return open(Opts, TRY(Workspace::open(Opts, Until, Status)), nullptr, Until,
              Status);
}

Expected<std::unique_ptr<RepairSession>>
RepairSession::open(const Options &Opts, std::unique_ptr<Workspace> Space,
                    std::shared_ptr<SourceFiles> Sources, const Deadline &Until,
                    Progress &Status) {
  auto Session =
      TRY(sessionIn(std::move(Space), std::move(Sources), Opts, Until, Status));
  adoptBaseline(*Session, TRY(Session->Tests->measure(Until, Status)));
  return Session;
}

Expected<std::unique_ptr<RepairSession>>
RepairSession::start(const Options &Opts, const Deadline &Until,
                     Progress &Status, const FirstFailures &Observe) {
  auto Space = TRY(Workspace::open(Opts, Until, Status, BuildScope::OnDemand));
  auto Session = TRY(sessionIn(std::move(Space), nullptr, Opts, Until, Status));
  const auto Tell = [&](const std::map<TestId, TestResult> &Failing) {
    if (Observe)
      Observe(*Session, Failing);
  };
  adoptBaseline(*Session, TRY(Session->Tests->measure(Extent::Quick, Until,
                                                      Status, Tell)));
  return Session;
}

static std::vector<std::string> allNames(const Suite &Tests) {
  std::vector<std::string> Names;
  for (const Test &Case : Tests.tests())
    Names.push_back(Case.Name);
  return Names;
}

Error RepairSession::widen(Extent Wanted, const Deadline &Until) {
  if (!std::exchange(IsOutdated, false) && !Tests->timeToReach(Wanted))
    return Error::success();
  // Tracing takes long, and is worth a second time only if it had little to
  // compare a failure with.
  constexpr Seconds Enough{1.5};
  std::shared_ptr<const Evidence> Earlier = std::move(Traced);
  if (!Space->unbuilt().empty() ||
      testbed().baselineCost(Before.Passing) +
              testbed().baselineCost(Before.Failing) <
          Enough)
    Earlier.reset();
  const auto Names = allNames(*Tests);
  const std::vector<TestId> Failing = Before.Failing;
  adoptBaseline(*this, TRY(Tests->measure(Wanted, Until, Status)));
  if (Failing == Before.Failing && Names == allNames(*Tests))
    Traced = std::move(Earlier);
  return Error::success();
}

Error RepairSession::repeatSlowFailures(const Deadline &Until) {
  IsOutdated |= !TRY(Tests->repeatSlowFailures(Until, Status));
  return IsOutdated ? llvm::make_error<FlakyFailure>("a failing test is flaky")
                    : Error::success();
}

bool RepairSession::isWhole() const {
  return Before.Deferred.empty() && Space->unbuilt().empty();
}

Testbed RepairSession::testbed() const {
  return {*Space, *Tests, Before, *Sources, Status, Opts.Jobs};
}

std::unique_ptr<Validator> RepairSession::plainValidator() const {
  return makePlainValidator(testbed());
}

std::unique_ptr<Validator>
RepairSession::fastValidator(const Coverage *Covered) const {
  return makeFastValidator(testbed(), *Syntax, Covered);
}

TestGoal RepairSession::wholeSuite() const {
  TestGoal Goal{Before.Failing, Before.Passing};
  // The first judges every candidate, so it should be cheap. Measured times
  // would tell best, but they differ between runs.
  std::ranges::stable_sort(Goal.Failing, {}, [&](TestId Id) {
    return std::pair(Before.Results[Id].Result > Outcome::Crashed,
                     !Tests->tests()[Id].Direct);
  });
  return Goal;
}

std::vector<std::string> RepairSession::namesOf(ArrayRef<TestId> Ids) const {
  std::vector<TestId> Sorted = Ids;
  llvm::sort(Sorted);
  std::vector<std::string> Names;
  Names.reserve(Sorted.size());
  for (TestId Id : Sorted)
    Names.push_back(Tests->tests()[Id].Name);
  return Names;
}

std::vector<TestFailure>
RepairSession::failuresOf(const std::map<TestId, TestResult> &Failing) const {
  const ProjectPaths Paths = ProjectPaths::of(Space->project());
  std::vector<TestFailure> Failures;
  for (const auto &[Id, Ran] : Failing) {
    Failures.push_back(readFailure(Tests->tests()[Id], Ran, Paths, *Sources));
    Failures.back().Command = Tests->commandLine(Id);
  }
  return Failures;
}

std::string RepairSession::describeRefusals() const {
  std::map<Refusal, std::vector<TestId>> Denied;
  for (const auto &[Id, Refused] : Before.Refused)
    Denied[Refused].push_back(Id);
  std::vector<std::string> Sentences;
  for (const auto &[Refused, Ids] : Denied)
    Sentences.push_back(format(
        "'{0}'{1} fails here after it {2}, which the workspace refuses; {3}",
        Tests->tests()[Ids.front()].Name,
        Ids.size() > 1 ? format(", like {0} more,", Ids.size() - 1) : "",
        Refused.Description,
        Refused.Remedy.empty() ? "leave it out with --exclude-tests"
                               : "allow that with " + Refused.Remedy));
  return llvm::join(Sentences, "\n");
}

} // namespace repair
