// What a program's file says of how it is loaded. Nothing here allocates, or
// calls a function that the preloaded library replaces.
#pragma once

namespace repair::redirect {

/// Whether it is a program that no loader starts, so that it gets no library.
bool isStaticProgram(const char *Path);

/// An item for `GLIBC_TUNABLES`. With an auditor, the loader sizes the threads'
/// storage before it has seen the libraries, and GCC's thread and leak
/// sanitizers need much. Each thread's stack loses as much, so others get less.
const char *threadStorageFor(const char *Path);

/// An item for `ASAN_OPTIONS`, without which no library may be preloaded.
constexpr const char *AnyLinkOrder = "verify_asan_link_order=0";

} // namespace repair::redirect
