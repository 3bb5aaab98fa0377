// Where the functions of the running program start, to set traps there.
#pragma once

#include "runtime/breakpoints/Traps.h"

#if defined(__x86_64__)

#include <cstring>

namespace repair::control {

/// The functions of a program and of one library, numbered in that order. The
/// table for unwinding lists them, also in a stripped file.
class FunctionTable {
public:
  /// False if traps cannot be set in them.
  bool open(uintptr_t InLibrary) {
    Wanted = InLibrary;
    dl_iterate_phdr(
        [](dl_phdr_info *Module, size_t, void *Self) {
          static_cast<FunctionTable *>(Self)->add(*Module);
          return 0;
        },
        this);
    return size() > 0;
  }

  size_t size() const { return Program.Rows.size() + Library.Rows.size(); }

  unsigned char &codeOf(size_t Number) const {
    const size_t First = Program.Rows.size();
    return Number < First ? Program.codeOf(Number)
                          : Library.codeOf(Number - First);
  }

  /// `size()` if none starts there.
  size_t numberAt(uintptr_t Address) const {
    const size_t Own = Program.numberAt(Address);
    return Own < Program.Rows.size() ? Own : Own + Library.numberAt(Address);
  }

private:
  struct Row {
    int32_t Start, Unwinding;
  };
  struct Index {
    uintptr_t Base = 0;
    std::span<const Row> Rows;

    unsigned char &codeOf(size_t Number) const {
      return *breakpoints::bytesAt(Base + Rows[Number].Start);
    }
    size_t numberAt(uintptr_t Address) const {
      const auto Offset = static_cast<intptr_t>(Address - Base);
      const auto Found =
          std::ranges::lower_bound(Rows, Offset, {}, &Row::Start);
      return Found != Rows.end() && Found->Start == Offset
                 ? Found - Rows.begin()
                 : Rows.size();
    }
  };

  void add(const dl_phdr_info &Module) {
    // The header of `.eh_frame_hdr` with the encodings that linkers use.
    constexpr unsigned char Format[] = {1, 0x1B, 0x03, 0x3B};
    struct Header {
      unsigned char Format[4];
      uint32_t Frames, Count;
    };
    const bool IsProgram = !*Module.dlpi_name;
    bool IsWanted = IsProgram;
    uintptr_t Base = 0;
    for (const ElfW(Phdr) & Part : breakpoints::segmentsOf(Module)) {
      const uintptr_t Start = Module.dlpi_addr + Part.p_vaddr;
      IsWanted |= Wanted - Start < Part.p_memsz;
      if (Part.p_type == PT_GNU_EH_FRAME)
        Base = Start;
    }
    const auto *Head =
        reinterpret_cast<const Header *>(breakpoints::bytesAt(Base));
    if (IsWanted && Head && memcmp(Head, Format, sizeof Format) == 0 &&
        breakpoints::makeCodeWritable(Module))
      (IsProgram ? Program : Library) = {
          Base, {reinterpret_cast<const Row *>(Head + 1), Head->Count}};
  }

  uintptr_t Wanted = 0;
  Index Program, Library;
};

} // namespace repair::control

#endif
