// The screening validator: one build for many patches.
//
// Its patches are compiled together as mutant schemata (`schemata/`), and run
// as forks of one test process, once for each class of test-equivalent variants
// (`execute/`). A long test is preceded by a slice of itself (`slices/`). Its
// verdicts only choose what gets a plain build, so a wrong one can cost time or
// a fix, but never gets a fix reported. See docs/validation.md.
#pragma once

#include "validate/Testbed.h"
#include "validate/Validator.h"

namespace repair {

class Coverage;
class Parser;

/// `Covered` may be null. With it, only the units and passing tests that reach
/// a patch are built and run.
std::unique_ptr<Validator> makeFastValidator(const Testbed &Env, Parser &Syntax,
                                             const Coverage *Covered);

} // namespace repair
