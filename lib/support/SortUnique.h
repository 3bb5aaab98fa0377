// A vector as a set.
#pragma once

#include <algorithm>
#include <vector>

namespace repair {

template <class T> void sortUnique(std::vector<T> &Values) {
  std::ranges::sort(Values);
  Values.erase(std::unique(Values.begin(), Values.end()), Values.end());
}

} // namespace repair
