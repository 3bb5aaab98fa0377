#include "review/Zip.h"

#include "llvm/ADT/ScopeExit.h"
#include <array>
#include <zip.h>

namespace repair::review {

/// Stops soon after `Room` bytes.
static Expected<std::string> readZipEntry(zip_t *Archive, zip_uint64_t Index,
                                          size_t Room) {
  zip_file_t *Entry = zip_fopen_index(Archive, Index, 0);
  if (!Entry)
    return fail("{0}", zip_strerror(Archive));
  const auto Close = llvm::make_scope_exit([&] { zip_fclose(Entry); });
  std::string Text;
  std::array<char, 1U << 16> Buffer{};
  while (Text.size() <= Room) {
    const zip_int64_t Count = zip_fread(Entry, Buffer.data(), Buffer.size());
    if (Count < 0)
      return fail("{0}", zip_file_strerror(Entry));
    if (Count == 0)
      break;
    Text.append(Buffer.data(), Count);
  }
  return Text;
}

Expected<std::map<std::string, std::string>>
unzip(StringRef Bytes, llvm::function_ref<bool(StringRef Name)> Wanted,
      size_t Largest) {
  zip_error_t Problem;
  zip_error_init(&Problem);
  const auto Release = llvm::make_scope_exit([&] { zip_error_fini(&Problem); });
  zip_source_t *Source =
      zip_source_buffer_create(Bytes.data(), Bytes.size(), 0, &Problem);
  zip_t *Archive =
      Source ? zip_open_from_source(Source, ZIP_RDONLY, &Problem) : nullptr;
  if (!Archive) {
    zip_source_free(Source);
    return fail("it is a damaged zip archive: {0}",
                zip_error_strerror(&Problem));
  }
  const auto Close = llvm::make_scope_exit([&] { zip_discard(Archive); });

  std::map<std::string, std::string> Files;
  size_t Room = Largest;
  for (zip_int64_t Index = 0; Index < zip_get_num_entries(Archive, 0);
       ++Index) {
    const char *Name = zip_get_name(Archive, Index, 0);
    if (!Name || !Wanted(Name))
      continue;
    Expected<std::string> Text = readZipEntry(Archive, Index, Room);
    if (!Text)
      return fail("cannot unpack '{0}': {1}", Name, toString(Text.takeError()));
    if (Text->size() > Room)
      return fail("it unpacks to more than {0} MiB", Largest >> 20);
    Room -= Text->size();
    Files[Name] = std::move(*Text);
  }
  return Files;
}

} // namespace repair::review
