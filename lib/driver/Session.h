// A project that is built and whose tests have run: where every command that
// runs tests begins.
#pragma once

#include "ast/Parser.h"
#include "testing/FileRoles.h"
#include "validate/Validator.h"

namespace repair {

class Coverage;
struct Testbed;

struct RepairSession {
  static Expected<std::unique_ptr<RepairSession>>
  open(const Options &Opts, const Deadline &Until, Progress &Status);

  /// Builds each patch with the user's compiler and flags. Only its verdicts
  /// may be reported.
  std::unique_ptr<Validator> plainValidator() const;
  /// Screens many patches in one build. `Covered` may be null.
  std::unique_ptr<Validator> fastValidator(const Coverage *Covered) const;
  Testbed testbed() const;
  /// Fix all that fails and keep all that passes.
  TestGoal wholeSuite() const;
  std::vector<std::string> namesOf(ArrayRef<TestId> Ids) const;
  /// What the workspace denied the tests that fail for it, and which options
  /// allow that. Empty if there are none.
  std::string describeRefusals() const;

  const Options &Opts;
  Progress &Status;
  std::unique_ptr<Workspace> Space;
  std::shared_ptr<SourceFiles> Sources;
  std::unique_ptr<Suite> Tests;
  Baseline Before;
  std::unique_ptr<FileRoles> Roles;
  std::unique_ptr<Parser> Syntax;
};

} // namespace repair
