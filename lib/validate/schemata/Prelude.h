// The code with which a schema file finds its switches.
#pragma once

#include <string>

namespace repair::schemata {

/// What goes ahead of a schema file's first line. It defines `__cr()`, which
/// gives the runtime's functions, and makes the file known to the runtime by
/// the number of its first site as soon as it is loaded.
std::string preludeFor(unsigned FirstSite);

} // namespace repair::schemata
