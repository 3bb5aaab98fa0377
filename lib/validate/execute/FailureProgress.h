// How far a failing test gets, told from what it prints.
//
// A patch with which the test passes three checks and not one may be half of a
// fix. The multi-edit search builds on it.
#pragma once

#include "testing/Suite.h"

namespace repair {

class FailureProgress {
public:
  /// `Stdout` is what the test has to print, if it is judged by that, and must
  /// outlive this. `Before` is how it fails with no patch.
  FailureProgress(const std::optional<std::string> &Stdout,
                  const TestResult &Before);

  /// Empty for a run that passed or was cancelled.
  Symptom read(const TestResult &Ran) const;

private:
  int64_t standingOf(const TestResult &Ran) const;

  std::optional<StringRef> Stdout;
  /// The file that the unpatched run's first failure message names.
  std::string CheckFile;
  Symptom Base;
};

} // namespace repair
