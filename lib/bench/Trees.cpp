#include "bench/Trees.h"

#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include <filesystem>

namespace repair::bench {

namespace fs = std::filesystem;

/// Runs calls of `std::filesystem`, which throw.
static Error onDisk(llvm::function_ref<void()> Work) {
  try {
    Work();
    return Error::success();
  } catch (const fs::filesystem_error &Problem) {
    return fail("cannot use '{0}': {1}", Problem.path1().string(),
                Problem.code().message());
  }
}

static std::vector<fs::path> sortedEntries(const fs::path &Folder) {
  std::vector<fs::path> Entries(fs::directory_iterator(Folder), {});
  llvm::sort(Entries);
  return Entries;
}

/// Visits a project's own entries, each folder before what it holds.
static void walkProject(const fs::path &Folder, StringRef Except,
                        llvm::function_ref<void(const fs::path &)> Visit) {
  for (const fs::path &Entry : sortedEntries(Folder)) {
    const bool IsFolder = fs::is_directory(fs::symlink_status(Entry));
    if (Entry.filename() == ".git" || Entry.string() == Except ||
        (IsFolder && (fs::exists(Entry / "CMakeCache.txt") ||
                      fs::exists(Entry / "meson-private"))))
      continue;
    Visit(Entry);
    if (IsFolder)
      walkProject(Entry, Except, Visit);
  }
}

Error copyTree(StringRef From, StringRef To, StringRef Except) {
  return onDisk([&] {
    fs::create_directories(To.str());
    walkProject(From.str(), Except, [&](const fs::path &Entry) {
      const fs::path Copy = To.str() / Entry.lexically_relative(From.str());
      if (fs::is_symlink(Entry)) {
        fs::copy_symlink(Entry, Copy);
      } else if (fs::is_directory(Entry)) {
        fs::create_directory(Copy);
      } else if (fs::is_regular_file(Entry)) {
        fs::copy_file(Entry, Copy);
        fs::last_write_time(Copy, fs::last_write_time(Entry));
      }
    });
  });
}

Expected<std::string> stampOfTree(StringRef Folder) {
  std::string Listing;
  TRY(onDisk([&] {
    walkProject(Folder.str(), "", [&](const fs::path &Entry) {
      if (fs::is_regular_file(Entry))
        Listing += format(
            "{0} {1} {2}\n", Entry.lexically_relative(Folder.str()).string(),
            fs::file_size(Entry),
            fs::last_write_time(Entry).time_since_epoch().count());
    });
  }));
  return hashOf(Listing);
}

} // namespace repair::bench
