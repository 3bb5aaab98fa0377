// What tokens, keys and passwords look like.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair {

/// The parts of `Text` that are a service's token, a private key, a URL's
/// password, or the value given to a name such as "password". Takes linear
/// time.
std::vector<StringRef> findSecretShapes(StringRef Text);

/// How often a character is of another class than the one before, from 0 to 1.
/// Names are near 0.15, and random text is near 0.45.
double randomnessOf(StringRef Word);

/// Whether it has digits and both cases, mixed as no name has them.
bool looksRandom(StringRef Word);

} // namespace repair
