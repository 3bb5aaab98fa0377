// A small project with a bug, and what the real program makes of it.
#pragma once

#include "harness/Folder.h"
#include "llvm/Support/JSON.h"
#include <gmock/gmock.h>

namespace repair::test {

class Scenario : public Folder {
public:
  /// A library of `Source`, and a test program for each of `Tests`, whose
  /// `main` returns that expression.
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

  /// What the last run printed.
  ProcessResult Last;
};

} // namespace repair::test
