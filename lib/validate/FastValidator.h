// The screening validator: one build for many patches.
#pragma once

#include "validate/Testbed.h"
#include "validate/Validator.h"

namespace repair {

class Coverage;
class Parser;

/// `Covered` may be null. With it, only the units and passing tests that reach
/// a patch are built and run.
std::unique_ptr<Validator> makeFastValidator(const Testbed &Bed, Parser &Syntax,
                                             const Coverage *Covered);

} // namespace repair
