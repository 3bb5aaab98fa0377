// Which code `lint` looks at.
#pragma once

#include "support/Diff.h"
#include "testing/FileRoles.h"
#include <set>

namespace repair {

/// The files and lines that the PATHs and `--since` leave.
class LintSelection {
public:
  static Expected<LintSelection> create(const Project &Proj,
                                        const Options &Opts);

  /// Whether findings in the file count. With no PATH, only the code under test
  /// does; a PATH adds the tests in it; foreign code has to be named itself.
  bool wants(StringRef File, FileRole Kind) const;
  /// Whether `--since` leaves the finding: it or its fix-it is on a changed
  /// line.
  bool touchesChange(const Fix &Finding, const SourceFiles &Sources) const;
  /// Whether PATHs or `--since` narrow the run.
  bool narrow() const { return !Paths.empty() || Changes; }
  /// The C and C++ files that a narrow run asks for.
  std::set<std::string> files() const;

private:
  explicit LintSelection(const Project &Proj) : Proj(Proj) {}
  bool covers(StringRef File) const;

  const Project &Proj;
  /// Absolute and canonical.
  std::vector<std::string> Paths;
  std::optional<std::map<std::string, std::vector<LineChange>>> Changes;
};

} // namespace repair
