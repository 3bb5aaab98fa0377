// Giving each copy of a fork server the descriptors that the server had.
//
// The validator puts back the files that have a name. This sees to offsets,
// to files without a name, and to pipes.
#pragma once

#include "runtime/schemata/ControlBlock.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace repair::control {

class OpenFiles {
public:
  /// False if copies would share something that cannot be put back, such as a
  /// socket, or a pipe that holds data or leads to another process.
  bool save() {
    DIR *Folder = opendir("/proc/self/fd");
    if (!Folder)
      return false;
    bool Safe = true;
    while (const dirent *Entry = readdir(Folder)) {
      const int Descriptor = strtol(Entry->d_name, nullptr, 10);
      if (Entry->d_name[0] != '.' && Descriptor != dirfd(Folder) &&
          Descriptor != ServerSocket)
        Safe = Safe && save(Descriptor);
    }
    closedir(Folder);
    for (int Index = 0; Index < Count; ++Index)
      Safe = Safe && (!Files[Index].IsPipe || hasOtherEnd(Files[Index]));
    return Safe;
  }

  /// False if that fails.
  bool restore() const {
    bool Done = true;
    for (int Index = 0; Index < Count; ++Index)
      Done = Done &&
             (Files[Index].IsPipe ? renewPipe(Index) : restore(Files[Index]));
    return Done;
  }

private:
  struct OpenFile {
    int Descriptor, Flags;
    bool IsPipe;
    ino_t Inode;
    off_t Offset, Size;
    /// For a file that it writes: its path or, if it has none, its bytes.
    char *Path, *Bytes;
  };

  static constexpr int MaxFiles = 64;
  static constexpr off_t MaxBytes = 4 << 20;

  static bool writes(const OpenFile &File) {
    return (File.Flags & O_ACCMODE) != O_RDONLY;
  }

  /// The test may count or replace `malloc`'s calls.
  static char *allocate(size_t Size) {
    void *Mapped = mmap(nullptr, Size + 1, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return Mapped == MAP_FAILED ? nullptr : static_cast<char *>(Mapped);
  }

  struct Link {
    explicit Link(int Descriptor) {
      snprintf(Path, sizeof Path, "/proc/self/fd/%d", Descriptor);
    }
    char Path[32];
  };

  static bool savePath(OpenFile &File) {
    constexpr size_t LongestPath = 4096;
    File.Path = allocate(LongestPath);
    return File.Path &&
           readlink(Link(File.Descriptor).Path, File.Path, LongestPath) > 0;
  }

  static bool saveBytes(OpenFile &File) {
    File.Bytes = File.Size <= MaxBytes ? allocate(File.Size) : nullptr;
    return File.Bytes &&
           pread(File.Descriptor, File.Bytes, File.Size, 0) == File.Size;
  }

  bool save(int Descriptor) {
    struct stat Status;
    if (fstat(Descriptor, &Status) != 0 || S_ISCHR(Status.st_mode))
      return true;
    if (Count == MaxFiles)
      return false;
    OpenFile &File = Files[Count++] = {
        Descriptor,    fcntl(Descriptor, F_GETFL),     S_ISFIFO(Status.st_mode),
        Status.st_ino, lseek(Descriptor, 0, SEEK_CUR), Status.st_size};
    if (int Unread = 1; File.IsPipe)
      return ioctl(Descriptor, FIONREAD, &Unread) == 0 && Unread == 0;
    if (!writes(File))
      return S_ISREG(Status.st_mode) || S_ISDIR(Status.st_mode);
    if (!S_ISREG(Status.st_mode))
      return false;
    // Output only grows, also where the test has moved it to another number.
    return Status.st_nlink > 0 ? savePath(File)
                               : isOutput(Descriptor) || saveBytes(File);
  }

  static bool isOutput(int Descriptor) {
    char Target[16] = {};
    return readlink(Link(Descriptor).Path, Target, sizeof Target - 1) > 0 &&
           !strncmp(Target, "/memfd:std", strlen("/memfd:std"));
  }

  bool hasOtherEnd(const OpenFile &End) const {
    for (int Index = 0; Index < Count; ++Index)
      if (Files[Index].IsPipe && Files[Index].Inode == End.Inode &&
          writes(Files[Index]) != writes(End))
        return true;
    return false;
  }

  static bool replace(const OpenFile &File, int By) {
    const int OnExec = fcntl(File.Descriptor, F_GETFD) & FD_CLOEXEC;
    return dup3(By, File.Descriptor, OnExec ? O_CLOEXEC : 0) >= 0 &&
           fcntl(File.Descriptor, F_SETFL, File.Flags) == 0;
  }

  /// All ends of a pipe get a new one when the first does.
  bool renewPipe(int First) const {
    const auto IsSame = [&](int Index) {
      return Files[Index].IsPipe && Files[Index].Inode == Files[First].Inode;
    };
    for (int Index = 0; Index < First; ++Index)
      if (IsSame(Index))
        return true;
    int Ends[2];
    bool Done = pipe(Ends) == 0;
    for (int Index = First; Done && Index < Count; ++Index)
      Done =
          !IsSame(Index) || replace(Files[Index], Ends[writes(Files[Index])]);
    return Done && close(Ends[0]) == 0 && close(Ends[1]) == 0;
  }

  /// The last copy may have deleted or moved it, and a new one has its place.
  static bool reopen(const OpenFile &File) {
    struct stat Named, Held;
    if (stat(File.Path, &Named) != 0 || fstat(File.Descriptor, &Held) != 0)
      return false;
    if (Held.st_nlink > 0 && Named.st_ino == Held.st_ino)
      return true;
    const int Anew = open(File.Path, File.Flags & O_ACCMODE);
    return Anew >= 0 && replace(File, Anew) && close(Anew) == 0;
  }

  static bool restore(const OpenFile &File) {
    const int Descriptor = File.Descriptor;
    if (File.Path && !reopen(File))
      return false;
    if (writes(File) && !File.Path &&
        ftruncate(Descriptor, File.Bytes ? 0 : File.Size) != 0)
      return false;
    if (File.Bytes && pwrite(Descriptor, File.Bytes, File.Size, 0) != File.Size)
      return false;
    lseek(Descriptor, File.Offset, SEEK_SET);
    return true;
  }

  OpenFile Files[MaxFiles];
  int Count = 0;
};

} // namespace repair::control
