// Running the `repair-*` checks on code that is already parsed.
#pragma once

#include "ast/Parser.h"
#include "core/Report.h"

namespace repair {

/// The names of the `repair-*` checks, sorted.
std::vector<std::string> builtInChecks();

/// Whether the check is on, given globs to apply after "repair-*".
bool isChosen(StringRef Check, StringRef Globs);

/// What the chosen `repair-*` checks find in the file, in order of place and
/// without those under NOLINT. Nothing is validated, and a finding may have an
/// empty `Change`. Takes the file's lock. None if the deadline comes first.
std::vector<Fix> findingsIn(const std::shared_ptr<const ParsedFile> &File,
                            StringRef Globs = "", const Deadline &Until = {});

struct UnitFindings {
  std::vector<Fix> Findings;
  /// The files under the root that the unit reads.
  std::vector<std::string> Reads;
};

/// The same for every file under the root in the unit that `File` is part of.
/// Nothing if the deadline comes first; the unit may then stay locked.
std::optional<UnitFindings>
findingsInUnit(std::shared_ptr<const ParsedFile> File, StringRef Globs,
               const Deadline &Until);

} // namespace repair
