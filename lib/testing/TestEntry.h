// One test as CTest, Meson or the user gives it, and the cases in it.
#pragma once

#include "testing/discovery/CMakeRegex.h"
#include "testing/frameworks/TestFramework.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace repair::suite {

class NativeRunner;

/// How a process's status and output become an outcome.
struct PassCriteria {
  std::vector<CMakeRegex> PassIf, FailIf, SkipIf;
  std::optional<int> SkipCode;
  /// A status that fails even a test that is meant to fail.
  std::optional<int> ErrorCode;
  bool WillFail = false;
  /// A signal is one of the ways in which it is meant to fail.
  bool MayCrash = false;
  /// Its stdout follows the Test Anything Protocol.
  bool Tap = false;
  /// What stdout must be, without trailing white space. The status is ignored.
  std::optional<std::string> Stdout;
  /// Words of its summary. Without them it stopped short, whatever its status.
  std::string Closing;
  /// If given, it alone tells the outcome, from stdout.
  std::function<Outcome(StringRef)> Verdict;
};

/// What a runner's files say of a registered test.
struct LoggedRun {
  std::optional<Outcome> Result;
  std::optional<Seconds> Wall;
  /// Of a failure.
  std::string Output;
  /// When the log was written; 0 if that is not known.
  int64_t Written = 0;
};

/// How a case did when it last ran, for the user or in CI.
struct LastRun {
  std::optional<Outcome> Result;
  std::optional<Seconds> Wall;
  /// That was on this build.
  bool IsCurrent = false;

  bool confirmsFailure() const {
    return IsCurrent && Result && isFailure(*Result);
  }
  bool confirmsPass() const { return IsCurrent && Result == Outcome::Passed; }
};

/// How near a test is to the files that the user has changed.
enum class ChangeDistance { TestChanged, Reached, Apart };

struct TestCase {
  /// The framework's name for it; empty for a whole entry.
  std::string Id;
  Location Where;
  /// How many of the program's cases go by that name. They run as one.
  unsigned Copies = 1;
  /// The entry that asks for it, if any does.
  std::optional<size_t> Origin;
  /// It is one of the suite's tests.
  bool InSuite = false;
  /// It is newer than the runner's list of its program's cases.
  bool Unlisted = false;

  LastRun Last;
  /// It is all but sure to fail, so it runs first and gets all its time.
  bool Urgent = false;
  /// The run that `--failed-from` reports did not take it.
  bool LeftOut = false;

  // What the first runs showed.
  /// It has had its first run, and then all the runs that check that.
  bool Ran = false, Settled = false;
  /// The most patience that was too little for it.
  Seconds TriedWith{0};
  TestResult FirstRun;
  /// The time that it gets beyond what its own cost earns it.
  Seconds Slack{5};
  bool Flaky = false;
  /// How many more runs must fail before it counts as not flaky.
  unsigned RepeatsOwed = 0;
  /// What it was denied, if it fails for that.
  std::optional<Refusal> Refused;
  /// We ended it for making no progress, and nothing else says that it hangs.
  bool Stalled = false;
  /// Its result is taken from `Last`.
  bool Assumed = false;
  /// It has failed with a fix that the other tests allowed.
  bool Refutes = false;
  /// It passes only with a process to itself, which is how the user runs it.
  bool NeedsOwnProcess = false;
  /// The cases that must run ahead of it, in its process, for it to do what it
  /// does when the user runs it.
  std::vector<unsigned> Context;

  bool isRegistered() const { return Origin && !Unlisted; }
  bool isDeferred() const { return InSuite && !Ran && !Assumed; }
  bool isUnsettled() const { return InSuite && Ran && !Settled; }
  bool passes() const { return InSuite && !Flaky && FirstRun.passed(); }
  bool fails() const {
    return InSuite && !Flaky && !Refused && isFailure(FirstRun.Result);
  }
  bool hangs() const { return fails() && FirstRun.Result == Outcome::TimedOut; }
};

struct TestEntry {
  std::string Name;
  /// As it is registered. No arguments if its program is missing.
  Command Cmd;
  /// Where else it may have to run, if nothing says where.
  std::vector<std::string> OtherDirectories;
  PassCriteria Criteria;
  /// Zero if the project sets none.
  Seconds Timeout{0};
  /// How long it took when the user last ran it, if that is known.
  Seconds Recorded{0};
  /// How long it had run then, if it failed.
  Seconds FailedAfter{0};
  /// Until its cases have their parts of it.
  LoggedRun Logged;
  /// Where its stdin comes from.
  std::string InputFile;
  std::vector<std::string> RequiredFiles;
  /// Why it fails without being run.
  std::string Unrunnable;
  bool Disabled = false;
  /// It comes from a list that the build makes of a program's cases.
  bool Listed = false;

  /// Null if no runner knows it.
  std::shared_ptr<const NativeRunner> Native;
  /// What that runner calls it.
  std::string Handle;
  /// Only that runner can run or judge it.
  bool Opaque = false;
  /// The options take all of it.
  bool Selected = true;
  /// Once `Cmd` starts its runner: what `subject` was before.
  std::optional<Subject> SubjectWhenDirect;

  /// The entries that run ahead of it, in order, and those that must pass.
  std::vector<size_t> After, Needs;
  std::vector<std::string> Locks;
  bool Serial = false;
  /// Entries of one program may be joined if their texts here are equal. None
  /// is joined whose text is empty.
  std::string Properties;

  /// The one that it starts comes first.
  std::vector<size_t> Programs;
  std::optional<size_t> Starts;
  /// The program that it starts may start another.
  bool Spawns = false;
  bool UsesUnity = false;
  /// It cannot run until more is built: these programs, if they are known.
  bool Unbuilt = false;
  std::vector<size_t> Awaits;
  ChangeDistance Distance = ChangeDistance::Apart;

  /// Null if it runs whole, as its only case.
  const TestFramework *Framework = nullptr;
  TestArguments FrameworkArgs;
  /// In the order in which they run.
  std::vector<TestCase> Cases;
  llvm::StringMap<unsigned> CaseById;
  /// The user gives each of its cases a process.
  bool OneProcessPerCase = false;

  // What the first runs showed.
  /// The time of a process, less that of its cases.
  Seconds Startup{0};
  uint64_t OutputBytes = 0, MemoryBytes = 0;
  bool Writes = false;
  std::vector<Refusal> Refusals;
  /// Its runner has been seen to fail it.
  bool FailsForRunner = false;

  bool fails() const {
    return llvm::any_of(Cases, std::mem_fn(&TestCase::fails));
  }
  bool hasDeferred() const {
    return llvm::any_of(Cases, std::mem_fn(&TestCase::isDeferred));
  }

  const std::string &nameOf(const TestCase &Case) const {
    return Framework ? Case.Id : Name;
  }

  bool isDirect() const {
    return Starts && !Spawns && After.empty() && Locks.empty() && !Serial &&
           RequiredFiles.empty() && Unrunnable.empty();
  }

  Subject subject() const {
    if (SubjectWhenDirect)
      return *SubjectWhenDirect;
    if (Criteria.Stdout)
      return Subject::Checked;
    const bool RunsBare =
        Cmd.Args.size() == 1 && Criteria.PassIf.empty() && !Criteria.WillFail;
    return Framework || UsesUnity || RunsBare ? Subject::Checker
                                              : Subject::Unknown;
  }

  void makeWhole(size_t Index, bool InSuite) {
    Framework = nullptr;
    OneProcessPerCase = false;
    CaseById.clear();
    Cases = {{.Origin = Index, .InSuite = InSuite}};
  }

  void alsoRuns(const TestEntry &Earlier) {
    if (Earlier.Programs.empty())
      Programs.clear();
    for (const size_t Index : Earlier.Programs)
      if (!Programs.empty() && !llvm::is_contained(Programs, Index))
        Programs.push_back(Index);
  }

  /// The indices of the cases for which `Wanted` holds.
  template <class Fn> std::vector<unsigned> casesWhere(Fn Wanted) const {
    std::vector<unsigned> Found;
    for (unsigned I = 0; I < Cases.size(); ++I)
      if (std::invoke(Wanted, Cases[I]))
        Found.push_back(I);
    return Found;
  }
};

/// Linux takes 128 KiB in one argument.
inline constexpr size_t LongestArgument = 120 << 10;

/// Indices into `TestEntry::Cases`.
using CaseIndices = std::vector<unsigned>;

/// Cases of one entry, to run in one process if all goes well.
struct Batch {
  size_t EntryIndex;
  std::vector<unsigned> Cases;
};

} // namespace repair::suite
