// The basic blocks of an instrumented program or library.
#pragma once

#include "localize/coverage/LineTable.h"

namespace repair {

/// All that may run between one call of the runtime and the next. Compilers
/// leave the call out of some blocks, such as a lone `break`, so this follows
/// the machine code rather than taking the addresses up to the next call.
struct CodeBlock {
  /// The traced lines, in the order in which they are met.
  std::vector<LineId> Lines;
  /// Its first traced row, and the last before it branches.
  LineTable::Row First, Decision;
  /// The blocks that may follow in the same function.
  std::vector<uint64_t> Next;
  /// It jumps through a table, so any block may follow.
  bool Switches = false;
  std::vector<size_t> Units;
};

class CodeMap {
public:
  /// `Callback` is the address of the runtime's entry.
  static Expected<std::unique_ptr<CodeMap>>
  open(StringRef Path, uint64_t Callback, const TracedCode &Code);
  virtual ~CodeMap() = default;

  /// The block that starts where a call of the runtime returns to.
  virtual const CodeBlock &blockAt(uint64_t Address) = 0;
  virtual std::optional<LineId> lineAt(uint64_t Address) const = 0;
};

} // namespace repair
