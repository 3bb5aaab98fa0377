// A small project with a bug, and what the real program makes of it.
#pragma once

#include "harness/Machine.h"
#include "llvm/Support/JSON.h"
#include <gmock/gmock.h>

namespace repair::test {

class Scenario : public Folder {
public:
  /// A library of `Source`, and a test program for each of `Tests`, whose
  /// `main` returns that expression. `-DTIMEOUT=SECONDS` makes CTest end a
  /// hang.
  void makeLibrary(StringRef Name, StringRef Header, StringRef Source,
                   ArrayRef<StringRef> Tests, StringRef Configure = "-G Ninja");
  /// A C program with a case for each input and output.
  void makeProgram(StringRef Code,
                   ArrayRef<std::pair<StringRef, StringRef>> Cases);

  /// Runs clang-repair, expecting an exit status and that the project stays as
  /// it is. Returns the report.
  llvm::json::Object repair(StringRef Arguments, int Status = 1);
  /// The removed and added lines of the first fix, without their indentation.
  std::string firstFix(StringRef Arguments);

  /// A counter of the last run, which needs `-v`.
  uint64_t counter(StringRef Name) const;

  /// What the last run printed.
  ProcessResult Last;
};

/// A function with `>` for `>=`, the checks of which the second fails, and the
/// fix as `firstFix` gives it.
inline constexpr StringRef FeeSource = "int fee(int total) {\n"
                                       "  if (total > 50)\n"
                                       "    return 0;\n"
                                       "  return 5;\n"
                                       "}\n";
inline constexpr StringRef FeeChecks[] = {"fee(49) == 5 && fee(51) == 0",
                                          "fee(50) == 0"};
inline constexpr StringRef FeeFix = "- if (total > 50)\n+ if (total >= 50)\n";

/// Runs each test under both isolations.
class EachIsolation : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override;
  /// Flags for a quick repair of `FeeSource` under this isolation.
  std::string flags() const {
    return "--patterns=relational-operator --isolation=" + GetParam() + " ";
  }

  Scenario Project;
};

#define UNDER_EACH_ISOLATION(Suite)                                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("overlay", "copy"),        \
                           [](const auto &Info) { return Info.param; })

} // namespace repair::test
