// Where a test's output says that something failed, whatever its framework.
#pragma once

#include "localize/Trace.h"

namespace repair {

struct Complaint {
  /// Where it starts in the output.
  size_t Offset = 0;
  /// Its line and the few after it.
  StringRef Text;
  /// The line of test code that it names; line 0 if none.
  Spot Check;
  /// The word that makes it one, with the marks on both sides: "[fail]".
  StringRef Word;
};

/// In order. Totals and reports of passes are left out.
std::vector<Complaint> complaintsIn(StringRef Output, const FileTable &Files);

} // namespace repair
