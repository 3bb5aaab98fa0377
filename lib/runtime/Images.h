// The libraries that programs load, which we carry within us.
#pragma once

#include <string_view>

namespace repair {

std::string_view breakpointsImage();
std::string_view redirectImage();
std::string_view schemataImage();
std::string_view watchImage();

} // namespace repair
