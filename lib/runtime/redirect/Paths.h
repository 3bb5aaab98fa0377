// Mapping a path into the mirror and back, for the preloaded library and for
// the supervisor. Nothing here allocates, or calls a function that the library
// replaces.
#pragma once

#include <array>
#include <climits>
#include <string_view>

namespace repair::redirect {

using PathBuffer = std::array<char, PATH_MAX>;

enum class Use { Read, Write, Enter };

class PathMap {
public:
  /// Takes the value of `Variable`. One that is too long maps nothing.
  void describe(std::string_view Description);
  bool empty() const { return Count == 0; }

  /// The path to give the kernel: `Path` itself, or a text in `Buffer`.
  const char *map(const char *Path, Use Access, PathBuffer &Buffer) const;
  /// For reading a relative path from a temporary folder, whose entries are
  /// partly in the mirror and partly on the disk.
  const char *mapRelative(const char *Path, PathBuffer &Buffer) const;
  /// Turns a path in the mirror of a tree into the user's, in place.
  char *unmap(char *Path) const;

  /// Whether no supervisor guards files, and this one lies outside the run's
  /// own folder.
  bool isUnguarded(int Folder, const char *Path, bool FollowLink) const;

  std::string_view mirrorFolder() const { return line(0); }
  const char *libraryPath() const { return line(2).data(); }

private:
  std::string_view line(size_t Index) const {
    return {&Text[Starts[Index]], Starts[Index + 1] - Starts[Index] - 1};
  }
  std::string_view runFolder() const { return line(1); }
  /// The index of the line with the first folder that holds the path, or 0.
  size_t findFolder(std::string_view Path) const;
  const char *mapTemporary(const char *Path, std::string_view Tidy, bool IsTop,
                           Use Access, PathBuffer &Buffer) const;

  std::array<char, 16 << 10> Text{};
  std::array<size_t, 128> Starts{};
  size_t Count = 0;
};

/// The path of an open file, and then `Rest`.
const char *pathBelow(int File, std::string_view Rest, PathBuffer &Buffer);

} // namespace repair::redirect
