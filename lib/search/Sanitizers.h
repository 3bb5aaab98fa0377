// Comparing survivors with the original under warnings and sanitizers.
#pragma once

#include "search/Ledger.h"
#include "search/Session.h"
#include <set>

namespace repair {

/// Messages without what moves with an edit or a run, so that they compare.
struct Objections {
  std::multiset<std::string> Warnings;
  std::set<std::string> Reports;
};

class Sanitizers {
public:
  explicit Sanitizers(const Session &Open) : Open(Open) {}

  /// Builds the original and each survivor with warnings on, and runs them
  /// under AddressSanitizer and UBSan where the compiler has them.
  Error compare(const Attempts &Survivors, const Deadline &Until);

private:
  Expected<FileTexts> originalOf(FileTexts Patched) const;

  const Session &Open;
  /// By the files that were built anew. Nothing if they cannot be built so.
  std::map<FileTexts, std::optional<Objections>> Found;
};

} // namespace repair
