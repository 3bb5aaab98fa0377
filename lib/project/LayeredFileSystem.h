// Layers, as Clang reads files.
#pragma once

#include "sandbox/Layers.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace repair {

/// The disk with the layers over it, and a working directory of its own.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> layeredFileSystem(Layers Files);

} // namespace repair
