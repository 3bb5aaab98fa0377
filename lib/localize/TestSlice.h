// A test slice: the small part of a long test in which it first goes wrong.
#pragma once

#include "core/SourceFiles.h"
#include "sandbox/Process.h"

namespace repair {

/// All that a process was given.
struct TracedProcess {
  std::vector<std::string> Args;
  std::string Directory;
  Environment Env;
  std::string Input;
  /// Its files may be what a script judges.
  bool WritesFiles = false;

  /// The test's own command, with this in place of its program.
  Command within(Command Test) const;
};

/// It is one or all of the processes that a script starts, a case that a
/// program runs by name, or else a few cases of a program that cannot be told
/// which to run.
struct TestSlice {
  /// Started alone, it does what it did in the test.
  std::optional<TracedProcess> Process;
  /// The group of cases that the slice is a part of. What passes a named case
  /// meets the others before the whole test.
  std::optional<TracedProcess> Group;
  /// In place of one process, for a script that blames none of its few
  /// processes.
  std::vector<TracedProcess> EveryProcess;
  /// It is a few cases of the test's program or, behind a script or in a group,
  /// of `Process`.
  bool IsOfCases = false;
  /// The test starts no other process of the code under test.
  bool IsOnlyProcess = false;
  /// What the test prints only on a failure: for a process, the line about that
  /// one; for cases, the word that marks any, or else the only such line. Empty
  /// if there is no such thing.
  std::string FailureText;
  /// For a process, all that the script printed about it.
  std::string Output;
  /// The process is the test's own program, so its exit status is the verdict.
  bool JudgesItself = false;

  struct Runs {
    uint64_t Inside = 0, InAll = 0;
    /// Of its busiest block, in the trace alone.
    uint64_t Traced = 0;
  };
  /// At most how often the test runs each line.
  std::map<Location, Runs> Lines;
  /// How many times longer the test is than its trace.
  uint64_t TimesLonger = 1;

  /// The script's other processes for which it reported no failure, and for
  /// each line those of them that run it.
  std::vector<TracedProcess> PassingProcesses;
  std::map<Location, std::vector<unsigned>> PassingProcessesAt;
};

} // namespace repair
