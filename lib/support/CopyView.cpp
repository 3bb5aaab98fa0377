#include "support/View.h"

namespace repair {

Expected<std::unique_ptr<Isolator>> isolateByCopy(ViewSettings) {
  return fail("isolation by copy is not available");
}

} // namespace repair
