#include "project/cache/ObjectCache.h"

#include "sandbox/FileTree.h"
#include "support/Archive.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"
#include <fcntl.h>
#include <unistd.h>

namespace repair {

static constexpr size_t DigestSize = 32;
static constexpr StringRef EntrySuffix = ".repair-object";

std::string digestOf(StringRef Bytes) {
  const llvm::XXH128_hash_t Hash =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef(Bytes));
  return llvm::utohexstr(Hash.high64, true, 16) +
         llvm::utohexstr(Hash.low64, true, 16);
}

// An entry is a digest of the rest, then an `Archive` of the object.

void archive(Archive &Io, CachedObject &Entry) {
  auto &[Reads, Diagnostics, Bytes] = Entry;
  Io(Reads, Diagnostics, Bytes);
}

std::optional<CachedObject> ObjectCache::find(const std::string &Key) const {
  const std::string Path = Folder + "/" + Key + EntrySuffix.str();
  const std::string Text = readFileOrEmpty(Path);
  const StringRef Rest = StringRef(Text).substr(DigestSize);
  if (!StringRef(Text).starts_with(digestOf(Rest)))
    return std::nullopt;
  utimensat(AT_FDCWD, Path.c_str(), nullptr, 0);
  return Archive::read<CachedObject>(Rest);
}

void ObjectCache::store(const std::string &Key, const CachedObject &Entry) {
  std::string Text = Archive::write(Entry);
  const uint64_t Slice = MostBytes / 8;
  if (Text.size() > Slice)
    return;
  Text.insert(0, digestOf(Text));
  const uint64_t Before = Stored.fetch_add(Text.size());
  if (Before == 0 || Before / Slice != (Before + Text.size()) / Slice)
    trim();
  consumeError(replaceFile(Folder + "/" + Key + EntrySuffix.str(), Text));
}

void ObjectCache::trim() const {
  std::vector<std::tuple<int64_t, uint64_t, std::string>> Entries;
  walkTree(Folder, [&](const std::string &Path, const Stamp &Found) {
    if (StringRef(Path).contains(EntrySuffix))
      Entries.emplace_back(Found.Modified, Found.Size, Path);
    return false;
  });
  llvm::sort(Entries, std::greater());
  // Leave room for what is stored before the next trim.
  uint64_t Total = MostBytes / 4;
  for (const auto &[Used, Size, Path] : Entries) {
    Total += Size;
    if (Total > MostBytes)
      unlink(Path.c_str());
  }
}

} // namespace repair
