// Where a test's output says that something failed, whatever its framework.
#pragma once

#include "localize/coverage/Trace.h"

namespace repair {

struct FailureMessage {
  /// Where its word is in the output. The line may start before the check runs,
  /// as in "parsing ... FAILED".
  size_t Offset = 0;
  /// Its line and the few after it.
  StringRef Text;
  /// The line of test code that it names; line 0 if none.
  LineId Check;
  /// The word that makes it one, with the marks on both sides: "[fail]".
  StringRef Word;
};

/// In order. Totals and reports of passes are left out.
std::vector<FailureMessage> failureMessagesIn(StringRef Output,
                                              const FileTable &Files);

/// The start of the line of the first failure, if nothing before it starts so.
/// It is short enough for a running test to be watched for it.
StringRef firstFailureLine(StringRef Output, const FileTable &Files);

/// As `failureMessagesIn` for a traced test. A script's processes may be meant
/// to report errors, so what one prints is left out if the script then calls it
/// "OK".
std::vector<FailureMessage> failureMessagesIn(const Trace &Ran,
                                              const FileTable &Files);

} // namespace repair
