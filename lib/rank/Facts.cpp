#include "rank/Facts.h"

#include "rank/Scorer.h"
#include <utility>

namespace repair {

/// One fact, or two lists of them.
struct Facts::Link {
  StringRef Name;
  double Size = 1;
  const Link *Earlier = nullptr, *Later = nullptr;
};

static thread_local llvm::BumpPtrAllocator *Links = nullptr;

Facts::Recording::Recording() : Outer(std::exchange(Links, &Memory)) {}
Facts::Recording::~Recording() { Links = Outer; }

Facts::Facts(StringRef Name, double Value) : Score(weigh(Name, Value)) {
  if (Links)
    Stated = new (*Links) Link{Name.copy(*Links), Value};
}

Facts::Facts(std::initializer_list<Facts> Parts) {
  for (const Facts &Part : Parts)
    *this += Part;
}

void Facts::forEach(llvm::function_ref<void(StringRef, double)> Visit) const {
  for (llvm::SmallVector<const Link *, 16> Pending = {Stated};
       !Pending.empty();)
    if (const Link *Next = Pending.pop_back_val(); Next && Next->Later)
      Pending.append({Next->Later, Next->Earlier});
    else if (Next)
      Visit(Next->Name, Next->Size);
}

Facts &Facts::operator+=(const Facts &More) {
  Score *= More.Score;
  if (More.Stated)
    Stated = Stated && Links ? new (*Links)
                                   Link{.Earlier = Stated, .Later = More.Stated}
                             : More.Stated;
  return *this;
}

} // namespace repair
