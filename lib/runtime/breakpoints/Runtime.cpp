// A preloaded library that notes which functions a program enters.
//
// From the start of `main` to its end, the first byte of each is a trap. The
// handler notes the function and puts the byte back, so each costs one signal,
// and the program needs no other build. Only x86-64 has this so far; elsewhere
// no module is armed.
#include "runtime/breakpoints/Table.h"
#include "runtime/breakpoints/Traps.h"

#if defined(__x86_64__)

#include <climits>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

namespace repair::breakpoints {
namespace {

/// A module as this process has it.
struct LoadedModule {
  std::span<Breakpoint> Points;
  uintptr_t Base = 0;
  /// The byte that each trap has replaced.
  unsigned char *Saved = nullptr;

  unsigned char &codeAt(size_t Index) const {
    return *bytesAt(Base + Points[Index].Address);
  }
};

Table *Shared = nullptr;
LoadedModule Loaded[MaxModules];

using MainFunction = int (*)(int, char **, char **);
MainFunction RealMain = nullptr;

bool noteHit(uintptr_t Where) {
  for (const LoadedModule &Own : Loaded) {
    const uint64_t Address = Where - Own.Base;
    const auto Point =
        std::ranges::lower_bound(Own.Points, Address, {}, &Breakpoint::Address);
    if (Point == Own.Points.end() || Point->Address != Address)
      continue;
    const size_t Index = Point - Own.Points.begin();
    if (Own.Saved[Index] == Trap)
      break;
    Point->Hit = true;
    Own.codeAt(Index) = Own.Saved[Index];
    return true;
  }
  return false;
}

Module *moduleAt(const char *Path) {
  char Real[PATH_MAX];
  struct stat Status;
  if (!realpath(*Path ? Path : "/proc/self/exe", Real) ||
      stat(Real, &Status) != 0)
    return nullptr;
  for (Module &Listed : std::span(Shared->Modules, Shared->ModuleCount))
    if (Listed.Size == static_cast<uint64_t>(Status.st_size) &&
        strcmp(Listed.Name, strrchr(Real, '/') + 1) == 0)
      return &Listed;
  return nullptr;
}

int arm(dl_phdr_info *Info, size_t, void *) {
  Module *Listed = moduleAt(Info->dlpi_name);
  if (!Listed || !makeCodeWritable(*Info))
    return 0;
  const std::span Points(Shared->points() + Listed->Begin,
                         Shared->points() + Listed->End);
  void *Saved = mmap(nullptr, Points.size(), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Saved == MAP_FAILED)
    return 0;
  handleTraps<noteHit>();
  LoadedModule &Own = Loaded[Listed - Shared->Modules];
  Own = {Points, Info->dlpi_addr, static_cast<unsigned char *>(Saved)};
  for (size_t Index = 0; Index < Points.size(); ++Index) {
    Own.Saved[Index] = Own.codeAt(Index);
    Own.codeAt(Index) = Trap;
  }
  Listed->Armed = true;
  return 0;
}

void disarm() {
  for (const LoadedModule &Own : Loaded)
    for (size_t Index = 0; Index < Own.Points.size(); ++Index)
      Own.codeAt(Index) = Own.Saved[Index];
}

Table *mapTable() {
  const char *Path = getenv(TableVariable);
  const int File = Path ? open(Path, O_RDWR | O_CLOEXEC) : -1;
  if (File < 0)
    return nullptr;
  void *Mapped = mmap(nullptr, lseek(File, 0, SEEK_END), PROT_READ | PROT_WRITE,
                      MAP_SHARED, File, 0);
  close(File);
  return Mapped == MAP_FAILED ? nullptr : static_cast<Table *>(Mapped);
}

int armedMain(int Count, char **Arguments, char **Variables) {
  Shared = mapTable();
  if (Shared)
    dl_iterate_phdr(arm, nullptr);
  if (Shared && !Shared->ThroughExit)
    atexit(disarm);
  return RealMain(Count, Arguments, Variables);
}

} // namespace

[[gnu::visibility("default")]] int
startMain(MainFunction Main, int Count, char **Arguments, void *Init,
          void *Fini, void *LoaderFini, void *Stack) asm("__libc_start_main");

int startMain(MainFunction Main, int Count, char **Arguments, void *Init,
              void *Fini, void *LoaderFini, void *Stack) {
  RealMain = Main;
  return reinterpret_cast<decltype(&startMain)>(
      dlsym(RTLD_NEXT, "__libc_start_main"))(armedMain, Count, Arguments, Init,
                                             Fini, LoaderFini, Stack);
}

} // namespace repair::breakpoints

#endif
