#include "driver/Session.h"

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

Expected<std::unique_ptr<RepairSession>>
RepairSession::open(const Options &Opts, const Deadline &Until,
                    Progress &Status) {
  auto Session = std::make_unique<RepairSession>(RepairSession{Opts, Status});
  Session->Space = TRY(Workspace::open(Opts, Until, Status));
  Workspace &Space = *Session->Space;
  const Project &Proj = Space.project();
  Session->Sources = std::make_shared<SourceFiles>(Proj.Root);
  Session->Tests = TRY(Suite::discover(Space, Opts, Until, Status));
  Session->Before = TRY(Session->Tests->measure(Until, Status));
  Session->Roles = std::make_unique<FileRoles>(Proj, Session->Tests.get(),
                                               *Session->Sources, Opts);
  Session->Syntax = Parser::create(
      Proj, *Session->Sources, [&Space] { return Space.fileSystem(); },
      unitsFeeding(Proj, *Session->Tests, Session->Before.Failing));
  return Session;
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
