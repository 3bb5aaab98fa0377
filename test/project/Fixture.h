// Opening a workspace on a project that a test has written.
#pragma once

#include "harness/Machine.h"
#include "project/Workspace.h"
#include "support/Files.h"
#include "gmock/gmock.h"

namespace repair::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Projects : public testing::Test {
protected:
  Projects();

  void open() { Space = must(Workspace::open(Opts, {}, Status)); }
  std::string openError() { return errorOf(Workspace::open(Opts, {}, Status)); }
  /// Runs CMake on the folder, into `build`.
  void configure(StringRef Flags = "-GNinja") const;

  /// It must build.
  std::shared_ptr<const Build> build(const BuildRequest &Request) const;
  /// A shell command at the project's root.
  Command script(StringRef Text) const;
  /// All that the command prints.
  std::string run(Sandbox &Box, StringRef Text) const;
  std::string run(std::shared_ptr<const Build> Built, StringRef Text) const {
    return run(*must(Space->sandbox(std::move(Built))), Text);
  }
  std::string run(StringRef Text) const { return run(Space->baseline(), Text); }
  size_t unitOf(StringRef File) const {
    return Space->project().unitsReading(File).at(0);
  }
  size_t programNamed(StringRef Name) const;

  Folder Here;
  Options Opts;
  Progress Status;
  std::unique_ptr<Workspace> Space;
};

/// Runs each test under both isolations.
class Isolated : public Projects,
                 public testing::WithParamInterface<Isolation> {
protected:
  void SetUp() override;
};

#define UNDER_BOTH_ISOLATIONS(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(                                                    \
      , Suite, testing::Values(Isolation::Overlay, Isolation::Copy),           \
      [](const auto &Item) {                                                   \
        return Item.param == Isolation::Copy ? "Copy" : "Overlay";             \
      })

} // namespace repair::test
