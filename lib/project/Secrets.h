// Keeping tokens and passwords from the programs that we run.
#pragma once

#include "sandbox/Process.h"

namespace repair {

/// Without the variables whose name or value is like a secret's, but for those
/// in `Passed`.
Environment withoutSecrets(Environment Env, ArrayRef<std::string> Passed);

/// Has every output mask the values of the variables that are withheld or
/// passed, but for those that are short, a path or a plain word.
void rememberSecretVariables(const Environment &Env,
                             ArrayRef<std::string> Passed);

} // namespace repair
