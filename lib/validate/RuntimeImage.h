// The library that woven programs load, as bytes.
#pragma once

#include <string_view>

namespace repair {

std::string_view switchRuntimeImage();

} // namespace repair
