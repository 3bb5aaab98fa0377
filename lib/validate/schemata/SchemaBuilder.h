// From patches to schema builds that hold all of them that compile.
//
// A build that fails names the variants to drop, and is tried again without
// them. Errors that name none are found by bisection.
#pragma once

#include "localize/Localize.h"
#include "validate/Testbed.h"
#include "validate/schemata/SchemaWriter.h"
#include "llvm/ADT/StringSet.h"
#include <shared_mutex>

namespace repair::schemata {

/// A patch on its way through the fast validator.
struct PendingPatch {
  const Patch *Change = nullptr;
  /// Its place in the caller's order.
  size_t Rank = 0;
  Placement Placed;
  Verdict Validation;

  /// It is no patch, but forces a condition.
  bool isProbe() const { return !Change; }
  /// Entries are built and run together by this.
  const SchemaSite &site() const { return Placed.Variants.front().Where; }
};

using PendingPatches = std::vector<PendingPatch *>;

/// How much of the project a schema build brings up to date.
struct SchemaScope {
  /// The units that get the schema code, sorted.
  std::vector<size_t> Units;
  /// They are all that read its files.
  bool HasAllUnits = true;
  /// Sorted; all if it is empty.
  std::vector<size_t> Programs;
  /// It has the schema code wherever any test runs it, not only those that it
  /// is for.
  bool ServesAllTests = false;

  bool hasPrograms(ArrayRef<size_t> Needed) const {
    return Programs.empty() ||
           (!Needed.empty() && std::ranges::includes(Programs, Needed));
  }
  bool includes(const SchemaScope &Other) const {
    return hasPrograms(Other.Programs) &&
           std::ranges::includes(Units, Other.Units);
  }
};

struct SchemaBuild {
  /// In the order of the schema's patches.
  PendingPatches Members;
  MutantSchema Schema;
  std::shared_ptr<const Build> Built;
  SchemaScope Scope;
  /// Clang stood in for the project's compiler.
  bool ByClang = false;
};

/// Safe on any thread.
class SchemaBuilder {
public:
  /// `Covered` may be null.
  SchemaBuilder(const Testbed &Env, Parser &Syntax, const Coverage *Covered)
      : Env(Env), Syntax(Syntax), Covered(Covered) {}

  /// Finds each entry's switches, or marks it `NeedsBuild`. Returns the former.
  Expected<PendingPatches> place(PendingPatches All, const Deadline &Until);

  /// Builds schemata of placed patches, as far as `ForTests` need. Those that
  /// the compiler refuses get their verdict, and the rest are built again.
  Expected<std::vector<SchemaBuild>> build(PendingPatches Members,
                                           ArrayRef<TestId> ForTests,
                                           const Deadline &Until);

  SchemaScope scopeOf(const PendingPatches &Members,
                      ArrayRef<TestId> ForTests) const;
  /// About how many units a build of placed entries for these tests compiles.
  size_t unitsNeeded(const PendingPatches &Members,
                     ArrayRef<TestId> ForTests) const;

  /// For when a schema does not fail as the original does. Later builds use the
  /// project's compiler if Clang has stood in, and else fill each uninitialised
  /// local with garbage. Not beside a build.
  void buildAnotherWay();
  bool hasAnotherWay() const { return !FillsLocals; }

private:
  struct Job;

  const SwitchPoints *switchPointsOf(const std::string &File,
                                     const Deadline &Until);
  Expected<bool> place(PendingPatch &Pending);
  bool needsManyUnits(const Placement &Placed) const;
  bool prefersClang(const SchemaBuild &Built);
  BuildRequest requestFor(const SchemaBuild &Built) const;
  void rememberUndefined(const llvm::StringSet<> &Names,
                         const MutantSchema &Schema);
  void dropUsersOfUndefined(PendingPatches &Members);
  Expected<std::optional<PendingPatches>> dropRefused(const SchemaBuild &Built,
                                                      StringRef Diagnostics);
  Expected<PendingPatches> avoid(const std::map<SchemaSite, std::string> &Sites,
                                 PendingPatches Members);
  Error bisect(PendingPatches Members, Job &Task);
  Error build(PendingPatches Members, Job &Task);

  Testbed Env;
  Parser &Syntax;
  const Coverage *Covered;

  std::mutex Lock;
  /// Nothing for a file that Clang cannot parse.
  std::map<std::string, std::optional<SwitchPoints>> PointsByFile;
  std::shared_mutex BannedLock;
  std::set<SchemaSite> Banned;
  /// Functions that a build has shown to be declared and not defined.
  /// `Lock` guards it.
  llvm::StringSet<> Undefined;
  /// The user's compiler is Clang, which stops after 20 errors unless told.
  std::atomic<bool> LimitsErrors = false;
  std::atomic<bool> TrustsClang = true, UsedClang = false;
  bool FillsLocals = false;
  std::atomic<bool> RefusesFill = false;
};

} // namespace repair::schemata
