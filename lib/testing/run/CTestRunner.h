// Asking the real CTest.
#pragma once

#include "testing/discovery/Discovery.h"
#include "testing/run/NativeRunner.h"

namespace repair::suite {

/// `ctest` as the user starts it in a folder of the build: the one that made
/// the build, with its configuration and its test preset's environment.
Expected<Command> ctestCommand(const DiscoveryContext &Ctx,
                               const std::string &Folder);

/// The runner of the `Count` tests that `CTest` lists.
std::shared_ptr<const NativeRunner> ctestRunner(Command CTest, size_t Count);

/// `Number` is the test's place in that list, from 1.
std::string ctestHandle(size_t Number, StringRef Name);

} // namespace repair::suite
