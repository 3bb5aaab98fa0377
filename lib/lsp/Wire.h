// JSON-RPC messages on a byte stream, and file URIs.
#pragma once

#include "support/Error.h"
#include "llvm/Support/JSON.h"

namespace repair::lsp {

namespace json = llvm::json;

/// Cuts a stream that arrives in pieces into message bodies.
class MessageReader {
public:
  void feed(StringRef Bytes) { Pending += Bytes; }
  /// Nothing until a whole message is there. After an error the stream is lost.
  Expected<std::optional<std::string>> next();

private:
  std::string Pending;
};

/// The message with its version and header.
std::string framed(json::Object Message);

/// The value at a path of keys, or null.
const json::Value *valueAt(const json::Value &From, ArrayRef<StringRef> Keys);
StringRef stringAt(const json::Value &From, ArrayRef<StringRef> Keys);
std::optional<int64_t> integerAt(const json::Value &From,
                                 ArrayRef<StringRef> Keys);
bool flagAt(const json::Value &From, ArrayRef<StringRef> Keys);

/// The canonical path; empty unless it is a `file:` URI.
std::string pathOfUri(StringRef Uri);
std::string uriOfPath(StringRef Path);

} // namespace repair::lsp
