// Taking in text that another program, or a stranger, wrote.
#pragma once

#include "support/Error.h"
#include "llvm/Support/JSON.h"

namespace repair {

/// A file's text. Unlike `readTextFile` it takes a pipe, and "-" for stdin.
Expected<std::string> readInput(StringRef Path);

/// `json::parse`, but nesting that would overflow the stack is an error.
Expected<llvm::json::Value> parseJsonText(StringRef Text);

} // namespace repair
