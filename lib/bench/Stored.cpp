#include "bench/Stored.h"

#include "support/Files.h"
#include "support/Input.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"

namespace repair::bench {

Expected<llvm::json::Value> readStored(StringRef Path) {
  const std::string Text = TRY(readTextFile(Path));
  Expected<llvm::json::Value> Parsed = parseJsonText(Text);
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
  return replaceFile(Path, storedText(std::move(Fields)));
}

} // namespace repair::bench
