// New inputs in the format of a known one.
#pragma once

#include "support/Error.h"
#include <random>

namespace repair {

/// Changes some numbers and letters of `Input`, to values like those that stand
/// at the same place in `Examples`. It keeps the white space, the length of
/// each word, and each number that looks like a count of what follows it.
std::string varyInput(StringRef Input, ArrayRef<std::string> Examples,
                      std::mt19937_64 &Random);

} // namespace repair
