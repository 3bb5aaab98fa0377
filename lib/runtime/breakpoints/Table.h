// What the localizer and a program under breakpoints share, through a mapped
// file.
#pragma once

#include <cstdint>

namespace repair::breakpoints {

/// Names the mapped file.
constexpr const char *TableVariable = "CLANG_REPAIR_BREAKPOINTS";

constexpr unsigned MaxModules = 64;

/// A program or a shared library. A sandbox may give it another folder, so it
/// is told by its name and size.
struct Module {
  char Name[256];
  uint64_t Size;
  /// Its breakpoints, which are sorted by address.
  uint32_t Begin, End;
  /// Some process has set them.
  bool Armed;
};

struct Breakpoint {
  /// From where its module is loaded.
  uint64_t Address;
  bool Hit;
};

/// The breakpoints follow it.
struct Table {
  /// Count what runs after `main` too.
  bool ThroughExit;
  uint32_t ModuleCount;
  Module Modules[MaxModules];

  Breakpoint *points() { return reinterpret_cast<Breakpoint *>(this + 1); }
};

} // namespace repair::breakpoints
