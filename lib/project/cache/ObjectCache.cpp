#include "project/cache/ObjectCache.h"

#include "sandbox/Tree.h"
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

// An entry is a digest of the rest, then fields that each start with their
// size: the diagnostics, the object, and a path and a digest for each read.

std::optional<CachedObject> ObjectCache::find(const std::string &Key) const {
  const std::string Path = Folder + "/" + Key + EntrySuffix.str();
  const std::string Text = expectedToOptional(readFile(Path)).value_or("");
  StringRef Rest = StringRef(Text).substr(DigestSize);
  if (!StringRef(Text).starts_with(digestOf(Rest)))
    return std::nullopt;
  auto Take = [&] {
    size_t Size = 0;
    Rest.consumeInteger(10, Size);
    const StringRef Field = Rest.substr(1, Size);
    Rest = Rest.substr(1 + Size);
    return Field.str();
  };
  CachedObject Entry{.Diagnostics = Take(), .Bytes = Take()};
  while (!Rest.empty())
    Entry.Reads.push_back({Take(), Take()});
  utimensat(AT_FDCWD, Path.c_str(), nullptr, 0);
  return Entry;
}

void ObjectCache::store(const std::string &Key, const CachedObject &Entry) {
  std::string Text(DigestSize, ' ');
  auto Put = [&](StringRef Field) {
    Text += std::to_string(Field.size()) + ":";
    Text += Field;
  };
  Put(Entry.Diagnostics);
  Put(Entry.Bytes);
  for (const auto &[Path, Digest] : Entry.Reads) {
    Put(Path);
    Put(Digest);
  }
  const uint64_t Slice = MostBytes / 8;
  if (Text.size() > Slice)
    return;
  Text.replace(0, DigestSize, digestOf(StringRef(Text).substr(DigestSize)));
  const uint64_t Before = Stored.fetch_add(Text.size());
  if (Before == 0 || Before / Slice != (Before + Text.size()) / Slice)
    trim();
  const std::string Draft =
      format("{0}/{1}-{2}-{3}{4}", Folder, Key, getpid(), Before, EntrySuffix);
  if (errorToBool(writeFile(Draft, Text)) ||
      rename(Draft.c_str(), (Folder + "/" + Key + EntrySuffix.str()).c_str()) !=
          0)
    unlink(Draft.c_str());
}

void ObjectCache::trim() const {
  std::vector<std::tuple<int64_t, uint64_t, std::string>> Entries;
  walkTree(Folder, [&](const std::string &Path, const Stamp &Found) {
    if (StringRef(Path).ends_with(EntrySuffix))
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
