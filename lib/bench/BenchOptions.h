// What the user asked of clang-repair-bench.
#pragma once

#include "sandbox/Process.h"
#include "support/Progress.h"

namespace repair::bench {

enum class FaultKind { Line, LikeForLike, Operator, Pattern };
enum class ReplayKind { Fix, Regression, IntendedChange };

/// Paths are absolute, but for the operands.
struct BenchOptions {
  std::string Directory;
  Environment Env;
  std::vector<std::string> Operands;
  /// What followed `--`: arguments for clang-repair.
  std::vector<std::string> RepairArgs;
  bool Verbose = false, Quiet = false;
  uint64_t Seed = 1;
  std::string Json;
  /// Zero for the default; see `StageLimits`.
  Seconds SetupLimit{0};

  // Making cases.
  std::string Output;
  std::vector<std::string> Setup, ConfigureArgs;
  std::string Build;
  unsigned Count = 10, Edits = 1;
  FaultKind Granularity = FaultKind::Operator;
  unsigned MaxLines = 8, MaxPlaces = 2, Limit = 0;
  ReplayKind Kind = ReplayKind::Fix;
  unsigned MaxChangeLines = 400;
  std::vector<std::string> Commits;
  std::string TestFiles =
      "(^|/)([^/]*[-_.])?(unit)?([Tt]est|spec)(s|ing|suite|data)?([-_./]|$)|"
      "(test|Test)s?\\.[^/]*$|(^|/)Test[A-Z]";
  bool List = false, Run = true;

  // Running them.
  std::string Tool, Results, Only;
  std::vector<std::string> SplitBy;
  unsigned Parallel = 1;
  bool Features = true, SummaryOnly = false;

  // `mine`.
  std::string DumpFacts;

  // `features`.
  std::vector<std::string> TestNames, FixFiles;

  // `speed`.
  unsigned Candidates = 5000, Sample = 100;
  bool Evenly = false;
};

struct BenchContext {
  const BenchOptions &Opts;
  const Deadline &Until;
  Progress &Status;
};

struct BenchRequest {
  std::string Subcommand;
  BenchOptions Opts;
  /// If set, all there is to do is print it.
  std::optional<std::string> Answer;
};

Expected<BenchRequest> parseBenchCommandLine(ArrayRef<std::string> Words,
                                             std::string Directory,
                                             Environment Env);

} // namespace repair::bench
