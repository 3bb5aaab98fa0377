// Running a test's body on each kind of machine that users have.
#pragma once

#include "harness/Folder.h"
#include "sandbox/SandboxFS.h"
#include "support/Descriptor.h"
#include "gmock/gmock.h"

namespace repair::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Machine {
  const char *Name;
  bool Overlay = false;
  bool Root = false;
  /// No namespaces, no capability to trace, and no calls that go with those.
  bool Container = false;
  bool HidesLandlock = false;
};

inline void PrintTo(const Machine &Kind, std::ostream *Out) {
  *Out << Kind.Name;
}

/// The project is `tree`, `temporary` is as /tmp, and `outside` is neither.
class OnMachine : public testing::TestWithParam<Machine> {
protected:
  /// Runs `Body` in a process of its own that is as limited as the machine.
  void onMachine(llvm::function_ref<void()> Body);

  /// Makes `tree/probe` from probe.c.
  void compileProbe(StringRef Compiler = "cc") const;
  void open();
  /// A shell command in `tree`. $T, $M and $O name the three folders.
  Command script(StringRef Text) const;
  /// All that it prints.
  std::string run(StringRef Text) const;
  /// Each as "what: remedy".
  std::vector<std::string> refusalsOf(StringRef Text) const;

  Folder Here;
  SandboxSettings Settings;
  std::unique_ptr<Isolator> Sandboxes;
  std::unique_ptr<SandboxFS> FS;
};

/// A socket of the test's own, outside the sandbox.
struct Service {
  /// Takes an address as the probe does. Port 0 picks a free one.
  Service(StringRef Wanted, int Type);
  bool wasReached() const;

  Descriptor Socket;
  std::string Address;
};

/// From now on, these system calls fail in this process and its children.
void denySyscalls(ArrayRef<const char *> Names, int Error);

std::vector<Machine> allMachines();

#define ON_EACH_MACHINE(Suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(allMachines()),          \
                           [](const auto &Info) { return Info.param.Name; })

} // namespace repair::test
