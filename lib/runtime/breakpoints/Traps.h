// Replacing the first byte of a function with a trap, on x86-64.
#pragma once

#if defined(__x86_64__)

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <link.h>
#include <span>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

namespace repair::breakpoints {

constexpr unsigned char Trap = 0xCC;

inline unsigned char *bytesAt(uintptr_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number.
  return reinterpret_cast<unsigned char *>(Address);
}

inline std::span<const ElfW(Phdr)> segmentsOf(const dl_phdr_info &Module) {
  return {Module.dlpi_phdr, Module.dlpi_phnum};
}

inline bool makeCodeWritable(const dl_phdr_info &Module) {
  const uintptr_t Page = getpagesize();
  return std::ranges::all_of(segmentsOf(Module), [&](const ElfW(Phdr) & Part) {
    const uintptr_t Start = Module.dlpi_addr + Part.p_vaddr;
    return Part.p_type != PT_LOAD || !(Part.p_flags & PF_X) ||
           mprotect(bytesAt(Start - Start % Page), Part.p_memsz + Start % Page,
                    PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
  });
}

/// `Undo` is given the address of a trap, and puts the byte back. It returns
/// false for one that is the program's own.
template <bool (&Undo)(uintptr_t)> void handleTraps() {
  struct sigaction Action = {};
  Action.sa_sigaction = [](int Signal, siginfo_t *, void *Context) {
    greg_t &Next =
        static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
    if (Undo(Next - 1)) {
      --Next;
      return;
    }
    signal(Signal, SIG_DFL);
    raise(Signal);
  };
  Action.sa_flags = SA_SIGINFO | SA_NODEFER;
  sigaction(SIGTRAP, &Action, nullptr);
}

} // namespace repair::breakpoints

#endif
