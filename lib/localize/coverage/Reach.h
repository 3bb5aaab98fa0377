// Which units a test can reach, told from their objects' symbols.
#pragma once

#include "project/Workspace.h"

namespace repair {

/// Those of `Linked` that `From` refer to, directly or not. It adds the unit
/// with `main`, and those of `MayRegister` that nothing refers to, since they
/// can only be there to run by themselves. All, if an object cannot be read.
std::vector<size_t> unitsReachedFrom(ArrayRef<size_t> From,
                                     ArrayRef<size_t> MayRegister,
                                     ArrayRef<size_t> Linked,
                                     const Workspace &Space);

} // namespace repair
