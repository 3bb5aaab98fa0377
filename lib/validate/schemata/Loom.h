// From patches to woven builds that hold all of them that compile.
#pragma once

#include "localize/Localize.h"
#include "validate/Testbed.h"
#include "validate/schemata/Weave.h"
#include <shared_mutex>

namespace repair::woven {

/// A patch on its way through the fast validator.
struct Entry {
  const Patch *Change = nullptr;
  /// Its place in the caller's order.
  size_t Rank = 0;
  Placement Placed;
  Verdict Out;

  /// It is no patch, but forces a condition.
  bool isProbe() const { return !Change; }
  /// Entries are built and run together by this.
  const Site &site() const { return Placed.Arms.front().Where; }
};

using Entries = std::vector<Entry *>;
using LinesByFile = std::map<std::string, std::set<unsigned>>;

struct WovenBuild {
  /// In the order of the weave's patches.
  Entries Members;
  Weave Woven;
  std::shared_ptr<const Build> Built;
  /// It has the woven code wherever any test runs it, not only those that it
  /// was built for.
  bool ServesAllTests = false;
  /// The programs that were brought up to date; all if it is empty.
  std::vector<size_t> Programs;
};

/// Safe on any thread.
class Loom {
public:
  /// `Covered` may be null.
  Loom(const Testbed &Bed, Parser &Syntax, const Coverage *Covered)
      : Bed(Bed), Syntax(Syntax), Covered(Covered) {}

  /// Finds each entry's switches, or marks it `NeedsBuild`. Returns the former.
  Expected<Entries> place(Entries All, const Deadline &Until);

  /// Weaves and builds placed entries, as far as `ForTests` need. Those that
  /// the compiler refuses get their verdict, and the rest are built again.
  Expected<std::vector<WovenBuild>>
  build(Entries Members, ArrayRef<TestId> ForTests, const Deadline &Until);

  /// About how many units a build of placed entries for these tests compiles.
  size_t unitsNeeded(const Entries &Members, ArrayRef<TestId> ForTests) const;

private:
  struct Job;

  const Outline *outlineFor(const std::string &File, const Deadline &Until);
  Expected<bool> place(Entry &Each);
  BuildRequest requestFor(const LinesByFile &Woven, ArrayRef<TestId> ForTests,
                          bool &ServesAllTests) const;
  Expected<std::optional<Entries>> dropRefused(const WovenBuild &Tried,
                                               StringRef Diagnostics);
  Expected<Entries> avoid(const std::set<Site> &Sites, Entries Members);
  Error bisect(Entries Members, Job &Task);
  Error build(Entries Members, Job &Task);

  Testbed Bed;
  Parser &Syntax;
  const Coverage *Covered;

  std::mutex Lock;
  /// Nothing for a file that Clang cannot parse.
  std::map<std::string, std::optional<Outline>> Outlines;
  std::shared_mutex BannedLock;
  std::set<Site> Banned;
  /// The user's compiler is Clang, which stops after 20 errors unless told.
  std::atomic<bool> LimitsErrors = false;
};

} // namespace repair::woven
