// The JSON files that hold cases and results.
#pragma once

#include "support/Error.h"
#include "llvm/Support/JSON.h"

namespace repair::bench {

constexpr int StoredVersion = 1;

/// The file's object. Refuses one whose "version" this program does not know.
Expected<llvm::json::Value> readStored(StringRef Path);

/// Indented, with "version" added.
std::string storedText(llvm::json::Object Fields);

/// Replaces the file in one step, so that an interruption leaves no half of it.
Error writeStored(StringRef Path, llvm::json::Object Fields);

/// Reads a file through the `fromJSON` of its type.
template <class T> Expected<T> readStoredAs(StringRef Path) {
  const llvm::json::Value Fields = TRY(readStored(Path));
  llvm::json::Path::Root Top("the file");
  T Read;
  if (!fromJSON(Fields, Read, Top))
    return fail("{0}: {1}", Path, toString(Top.getError()));
  return Read;
}

} // namespace repair::bench
