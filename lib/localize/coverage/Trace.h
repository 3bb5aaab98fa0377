// What one run of instrumented code did, in terms of source lines.
#pragma once

#include "localize/TestSlice.h"
#include "support/SortUnique.h"
#include "testing/FileRoles.h"

namespace repair {

/// A line of a file in a `FileTable`.
struct LineId {
  unsigned File = 0, Line = 0;
  auto operator<=>(const LineId &) const = default;
};

/// Where some machine code comes from. Line 0 for code of other files.
struct SourcePoint {
  LineId Where;
  unsigned Column = 0;
  bool operator==(const SourcePoint &) const = default;
};

/// The sources that are traced: the editable ones and the tests.
struct FileTable {
  /// Sorted paths from the project root.
  std::vector<std::string> Names;
  std::vector<bool> Editable;

  static FileTable of(const Project &Proj, const FileRoles &Roles);
  std::optional<unsigned> find(StringRef Name) const;
  /// As `guessFile`.
  std::optional<unsigned> guess(StringRef Path) const;
};

/// That a line ran, or that a branch on it went a certain way.
struct CoverageFact {
  LineId Where;
  /// Zero for the line itself.
  uint32_t Way = 0;
  auto operator<=>(const CoverageFact &) const = default;
};

/// Sorted, without repeats.
using CoverageFacts = std::vector<CoverageFact>;

/// Control passing into a basic block.
struct BlockStep {
  /// The branch that led there, if any, and then the block's lines in order.
  std::vector<CoverageFact> Covers;
  /// It is the start of a function.
  bool Enters = false;
  /// How often it ran, and the clock when it last did.
  uint64_t Count = 0, Last = 0;
  /// For a passing test, in how many processes.
  unsigned Processes = 0;
  /// The units that may have emitted it.
  std::vector<size_t> Units;
};

struct CodeBlock;
class CodeMap;

/// As `TraceEvent`, in terms of the sources.
struct RunEvent {
  enum Kind { Block, Load, Store, Compare, CompareConstant };

  Kind Is = Block;
  uint32_t Size = 0;
  uint64_t First = 0, Second = 0, Frame = 0;
  /// For a block, where its function was called.
  SourcePoint Point;
  /// For a block. They last as long as the recorder.
  uint32_t Address = 0;
  const CodeBlock *Code = nullptr;
  CodeMap *Map = nullptr;
};

struct Trace {
  /// A point in `Log`, and how much output there was by then.
  struct Mark {
    size_t Position = 0, Printed = 0;
    bool NewProcess = false;
    uint64_t Clock = 0;
  };
  /// A process that crashed or was stopped, with its stack from the inside out.
  struct Stop {
    size_t Position = 0;
    std::vector<LineId> Stack;
    uint64_t Clock = 0;
  };

  /// A new process, with the clock and the size of the output by then.
  struct Start {
    size_t Position = 0, Printed = 0;
    uint64_t Clock = 0;
    std::optional<TracedProcess> Given;
  };

  std::vector<BlockStep> Steps;
  /// How many blocks ran, in how many processes.
  uint64_t Clock = 0, Processes = 0;
  /// More ran, or would have, than `Steps` shows.
  bool Cut = false;
  /// The same, but only from well after its first failure.
  bool Abridged = false;

  /// Known only for a process that ran alone.
  bool WroteFiles = false;

  /// In blocks. A process takes as long to start as a million.
  uint64_t work() const { return Clock + Processes * 1'000'000; }

  // The rest is kept for failing tests only.
  /// Indices of steps as they ran, each at most once between two marks.
  std::vector<unsigned> Log;
  std::vector<Mark> Marks;
  std::vector<Stop> Stops;
  /// Stdout and stderr together.
  std::string Output;

  // These are kept only until the slice is found.
  /// For each entry of `Log`, how often its step had run with that.
  std::vector<unsigned> Counts;
  std::vector<Start> Starts;

  /// Those of the thread that ran last, if they were asked for.
  std::vector<RunEvent> Events;
};

} // namespace repair
