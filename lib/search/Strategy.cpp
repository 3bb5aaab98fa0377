#include "search/Strategy.h"

#include "search/SingleEdits.h"

namespace repair {

Error search(SearchContext &Context) {
  SingleEdits Singles(Context, Context.Book.whole());
  while (TRY(Singles.nextRound())) {
  }
  return Error::success();
}

} // namespace repair
