// Running tests on the instrumented build and reading what they recorded.
#pragma once

#include "localize/coverage/CodeMap.h"

struct TraceFile;

namespace repair {

struct RecordRequest {
  std::vector<TestId> Group;
  /// Keep the order of events, the stacks and the output.
  bool InDetail = false;
  /// Stop after this many blocks; or after this many, none of them new. Both
  /// end a run at the same point on any machine. Zero means never.
  uint64_t ClockLimit = 0, StallLimit = 0;
  /// Log each block, load, store and comparison from this block on; zero for
  /// none. Nothing is recorded of the blocks before it.
  uint64_t EventsFrom = 0;
  /// End a lone process so many blocks after it has printed the start of this.
  StringRef LastWords;
  uint64_t AfterLastWords = 0;
  /// Run only this process of the test.
  const TracedProcess *Alone = nullptr;
};

/// Safe on any thread.
class Recorder {
public:
  Recorder(const Suite &Tests, const Build &Built, const TracedCode &Code,
           Progress &Status)
      : Tests(Tests), Built(Built), Code(Code), Status(Status) {}

  /// A run that is not in detail and does not pass counts as cut.
  Expected<Trace> record(Sandbox &Box, const RecordRequest &Request,
                         const Deadline &Until);

private:
  std::vector<CodeMap *> mapsOf(const TraceFile &Raw);

  const Suite &Tests;
  const Build &Built;
  TracedCode Code;
  Progress &Status;
  std::mutex Lock;
  /// By path; null for a file that cannot be read.
  std::map<std::string, std::unique_ptr<CodeMap>> Maps;
};

} // namespace repair
