// Rules that let a program write only in some folders.
#pragma once

#include "support/Descriptor.h"
#include "support/Error.h"

namespace repair {

/// The version of the kernel's Landlock, or 0 if it has none.
int landlockVersion();

/// From this version on, a program cannot signal processes outside its rules.
constexpr int LandlockScopesSignals = 6;

/// Allows writes below `Folders`, to harmless devices and, with
/// `SharedMemory`, to files in /dev/shm. Empty if the kernel has no Landlock.
/// What it cannot decide well is left to a supervisor, if there is one.
Expected<Descriptor> makeLandlockRules(ArrayRef<std::string> Folders,
                                       bool Supervised, bool SharedMemory);

} // namespace repair
