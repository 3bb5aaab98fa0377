#include "bench/Stored.h"

#include "support/Files.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

namespace repair::bench {

Expected<llvm::json::Value> readStored(StringRef Path) {
  const std::string Text = TRY(readTextFile(Path));
  Expected<llvm::json::Value> Parsed = llvm::json::parse(Text);
  if (!Parsed)
    return fail("{0}: not valid JSON: {1}", Path, toString(Parsed.takeError()));
  const llvm::json::Object *Fields = Parsed->getAsObject();
  const int64_t Version =
      Fields ? Fields->getInteger("version").value_or(0) : 0;
  if (Version < 1)
    return fail("{0}: expected an object with \"version\": {1}", Path,
                StoredVersion);
  if (Version > StoredVersion)
    return fail("{0}: version {1} needs a newer clang-repair-bench", Path,
                Version);
  return Parsed;
}

std::string storedText(llvm::json::Object Fields) {
  Fields["version"] = StoredVersion;
  return format("{0:2}\n", llvm::json::Value(std::move(Fields)));
}

Error writeStored(StringRef Path, llvm::json::Object Fields) {
  const std::string Draft = format("{0}.{1}.part", Path, getpid());
  TRY(writeFile(Draft, storedText(std::move(Fields))));
  if (std::error_code Code = llvm::sys::fs::rename(Draft, Path))
    return fail("cannot write '{0}': {1}", Path, Code.message());
  return Error::success();
}

std::string asUtf8(StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

} // namespace repair::bench
