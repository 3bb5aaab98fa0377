// What our programs' `main`s share: signals, errors and the exit status.
#pragma once

#include "support/Deadline.h"
#include "support/Error.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace repair {

struct MainArguments {
  /// The arguments after the program's name.
  std::vector<std::string> Words;
  std::string Directory;
  /// Cancelled by SIGINT, SIGTERM and SIGHUP.
  Deadline Until;
};

/// Runs `Body` and gives its status; 2 after printing its error; or 128 + N
/// once it has returned from being cancelled by signal N.
int runMain(StringRef Program, int Count, char **Values,
            llvm::function_ref<Expected<int>(const MainArguments &)> Body);

} // namespace repair
