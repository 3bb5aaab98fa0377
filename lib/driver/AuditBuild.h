// Running the tests on a build with warnings, sanitizers, poisoned memory and
// a counter at each check.
#pragma once

#include "core/Patch.h"
#include "driver/CheckCounters.h"
#include "driver/Session.h"
#include <set>

namespace repair {

/// What one process of the tests did.
struct AuditRun {
  bool Passed = false;
  /// By counter; see `CheckCounters.h`.
  std::vector<uint64_t> Counts;
  /// The sanitizers' reports, without what moves with an edit or a run, each
  /// with the words for the reader.
  std::map<std::string, std::string> Reports;
};

/// The key of a leak among those reports.
inline constexpr const char *LeakReport = "leak";

/// What memory holds before it is written.
enum class Fill { Pattern, Zero };

/// What is built and run alike for the original and for every patch.
struct AuditPlan {
  explicit AuditPlan(const RepairSession &Session);

  /// Each is one process; a failing test has one to itself.
  std::vector<std::vector<TestId>> Groups;
  /// The sources that are compiled anew beside a patch's own. The tests among
  /// them have their counters, which are at `Checks`.
  FileTexts Tests, Others;
  std::vector<CountedCheck> Checks;
  /// None of it is C++, so that a further build costs little.
  bool IsCheap = true;
};

class AuditBuild {
public:
  /// `Edited` are the texts of the files that a patch touches. Nothing if they
  /// cannot be built in any such way.
  static Expected<std::optional<AuditBuild>>
  make(const RepairSession &Session, const AuditPlan &Plan,
       const FileTexts &Edited, Fill Memory, const Deadline &Until,
       bool Sanitize = true);

  Expected<AuditRun> run(ArrayRef<TestId> Group, const Deadline &Until) const;

  std::multiset<std::string> Warnings;
  bool HasCounters = false;

private:
  std::map<std::string, std::string> reportsIn(StringRef Output) const;

  const RepairSession *Session = nullptr;
  size_t Counters = 0;
  Fill Memory = Fill::Pattern;
  FileTexts Edited;
  std::shared_ptr<const Build> Built;
};

} // namespace repair
