#include "rank/Facts.h"

#include "rank/Scorer.h"
#include "llvm/ADT/STLExtras.h"
#include <utility>

namespace repair {

static thread_local bool RecordsFacts = false;

Facts::Recording::Recording(bool On) : WasOn(std::exchange(RecordsFacts, On)) {}
Facts::Recording::~Recording() { RecordsFacts = WasOn; }

Facts::Facts(StringRef Name, double Value) : Score(weigh(Name, Value)) {
  if (RecordsFacts)
    Stated = std::make_shared<std::vector<StatedFact>>(
        1, StatedFact{Name.str(), Value});
}

Facts::Facts(std::initializer_list<Facts> Parts) {
  for (const Facts &Part : Parts)
    *this += Part;
}

ArrayRef<StatedFact> Facts::stated() const {
  return Stated ? ArrayRef(*Stated) : ArrayRef<StatedFact>();
}

Facts &Facts::operator+=(const Facts &More) {
  Score *= More.Score;
  if (More.Stated) {
    auto Both = std::make_shared<std::vector<StatedFact>>(stated().vec());
    llvm::append_range(*Both, *More.Stated);
    Stated = std::move(Both);
  }
  return *this;
}

} // namespace repair
