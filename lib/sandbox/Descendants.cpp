#include "sandbox/Descendants.h"

#include "support/Descriptor.h"
#include "llvm/ADT/StringRef.h"
#include <array>
#include <csignal>
#include <cstdio>
#include <dirent.h>
#include <fcntl.h>

namespace repair {

/// Calls `Visit` with each number in a file under /proc.
static void forEachNumberIn(const char *Path,
                            llvm::function_ref<void(uint64_t)> Visit) {
  const Descriptor File(open(Path, O_RDONLY));
  std::array<char, 256> Buffer;
  uint64_t Number = 0;
  ssize_t Size = 0;
  while ((Size = read(File.get(), Buffer.data(), Buffer.size())) > 0)
    for (ssize_t I = 0; I < Size; ++I) {
      if (Buffer[I] >= '0' && Buffer[I] <= '9')
        Number = Number * 10 + (Buffer[I] - '0');
      else
        Visit(std::exchange(Number, 0));
    }
}

void forEachEntry(int Folder, llvm::function_ref<void(const char *)> Visit) {
  alignas(dirent64) std::array<char, 512> Entries;
  ssize_t Size = 0;
  while ((Size = getdents64(Folder, Entries.data(), Entries.size())) > 0)
    for (ssize_t Pos = 0; Pos < Size;) {
      const auto *Entry = reinterpret_cast<const dirent64 *>(&Entries[Pos]);
      Pos += Entry->d_reclen;
      if (const llvm::StringRef Name = Entry->d_name;
          Name != "." && Name != "..")
        Visit(Entry->d_name);
    }
}

static void forEachChild(pid_t Parent, llvm::function_ref<void(pid_t)> Visit) {
  std::array<char, 64> Path;
  snprintf(Path.data(), Path.size(), "/proc/%d/task", Parent);
  const Descriptor Threads(open(Path.data(), O_RDONLY | O_DIRECTORY));
  forEachEntry(Threads.get(), [&](const char *Thread) {
    snprintf(Path.data(), Path.size(), "/proc/%d/task/%.12s/children", Parent,
             Thread);
    forEachNumberIn(Path.data(), [&](uint64_t Child) {
      if (Child)
        Visit(static_cast<pid_t>(Child));
    });
  });
}

static bool anyBelow(pid_t Parent, int Depth,
                     llvm::function_ref<bool(pid_t)> Test) {
  // The reaper's stack is small.
  if (Depth > 32)
    return false;
  bool Found = false;
  forEachChild(Parent, [&](pid_t Child) {
    Found = Found || Test(Child) || anyBelow(Child, Depth + 1, Test);
  });
  return Found;
}

bool anyDescendant(pid_t Parent, llvm::function_ref<bool(pid_t)> Test) {
  return anyBelow(Parent, 0, Test);
}

static uint64_t anonymousBytes(pid_t Pid) {
  std::array<char, 32> Path;
  snprintf(Path.data(), Path.size(), "/proc/%d/statm", Pid);
  // In pages: all, resident, resident and backed by a file.
  std::array<uint64_t, 3> Fields{};
  size_t Count = 0;
  forEachNumberIn(Path.data(), [&](uint64_t Field) {
    if (Count < Fields.size())
      Fields[Count++] = Field;
  });
  return (Fields[1] - std::min(Fields[1], Fields[2])) * getpagesize();
}

static double cpuSeconds(pid_t Pid) {
  std::array<char, 512> Text;
  snprintf(Text.data(), Text.size(), "/proc/%d/stat", Pid);
  const Descriptor File(open(Text.data(), O_RDONLY));
  const ssize_t Size = read(File.get(), Text.data(), Text.size());
  // After the name come eleven fields, then four times.
  llvm::StringRef Fields =
      llvm::StringRef(Text.data(), std::max<ssize_t>(Size, 0))
          .rsplit(") ")
          .second;
  double Ticks = 0;
  for (int Field = 0; Field < 15; ++Field, Fields = Fields.split(' ').second)
    if (Field >= 11 && !Fields.empty())
      Ticks += strtoul(Fields.data(), nullptr, 10);
  return Ticks / sysconf(_SC_CLK_TCK);
}

ResourceUse useOfDescendants() {
  ResourceUse Use;
  uint64_t Most = 0;
  anyDescendant(getpid(), [&](pid_t Process) {
    const uint64_t Bytes = anonymousBytes(Process);
    Use.Bytes += Bytes;
    Use.CpuSeconds += cpuSeconds(Process);
    if (Bytes > Most) {
      Most = Bytes;
      Use.Largest = Process;
    }
    return false;
  });
  return Use;
}

bool killChildren() {
  bool Found = false;
  forEachChild(getpid(),
               [&](pid_t Child) { Found |= kill(Child, SIGKILL) == 0; });
  return Found;
}

} // namespace repair
