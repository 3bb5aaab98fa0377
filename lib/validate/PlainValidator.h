// The reference validator: a build of the patched text for each patch.
#pragma once

#include "validate/Testbed.h"
#include "validate/Validator.h"

namespace repair {

std::unique_ptr<Validator> makePlainValidator(const Testbed &Env);

} // namespace repair
