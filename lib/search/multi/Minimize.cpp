#include "search/multi/Minimize.h"

#include "core/Counter.h"

namespace repair {
namespace {

Counter NumSubsets("multi.subsets");

/// Subsets cost little next to the build that they share, so start fine.
constexpr size_t FewestChunks = 6;

struct Shrinking {
  PatchParts *Edits;
  size_t Chunks = FewestChunks;
  /// Its subsets within the step's trials.
  size_t First = 0, End = 0;
  bool Minimal = false;

  /// Each chunk, and what is left without it.
  void addSubsets(std::vector<PatchParts> &Trials) {
    const ArrayRef<PatchPart> Whole = *Edits;
    Chunks = std::min(std::max(Chunks, FewestChunks), Whole.size());
    First = Trials.size();
    for (size_t Chunk = 0; Chunk < Chunks; ++Chunk) {
      const size_t From = Whole.size() * Chunk / Chunks;
      const size_t To = Whole.size() * (Chunk + 1) / Chunks;
      Trials.push_back(Whole.slice(From, To - From));
      Trials.push_back(Whole.take_front(From));
      llvm::append_range(Trials.back(), Whole.drop_front(To));
    }
    End = Trials.size();
  }

  void takeSmallest(ArrayRef<PatchParts> Trials, ArrayRef<Verdict> Verdicts) {
    auto Order = [](const PatchParts &Subset) {
      return std::pair(Subset.size(), -jointWeight(Subset));
    };
    const PatchParts *Smallest = nullptr;
    for (size_t Index = First; Index < End; ++Index)
      if (Verdicts[Index].Result == Verdict::Passes &&
          (!Smallest || Order(Trials[Index]) < Order(*Smallest)))
        Smallest = &Trials[Index];
    Minimal = !Smallest && Chunks == Edits->size();
    Chunks = Smallest ? Chunks - 1 : 2 * Chunks;
    if (Smallest)
      *Edits = *Smallest;
  }
};

} // namespace

Expected<bool> minimize(SearchContext &Context,
                        llvm::MutableArrayRef<Combination> All,
                        const TestGoal &Goal) {
  std::vector<Shrinking> Shrinkable;
  for (Combination &Combined : All)
    Shrinkable.push_back({&Combined.Edits});
  while (true) {
    llvm::erase_if(Shrinkable, [](const Shrinking &State) {
      return State.Minimal || State.Edits->size() < 2;
    });
    if (Shrinkable.empty())
      return true;
    std::vector<PatchParts> Trials;
    for (Shrinking &State : Shrinkable)
      State.addSubsets(Trials);
    NumSubsets += Trials.size();
    const std::vector<Verdict> Verdicts = TRY(probeAll(Context, Trials, Goal));
    for (Shrinking &State : Shrinkable)
      State.takeSmallest(Trials, Verdicts);
    if (Context.Until.expired())
      return false;
  }
}

} // namespace repair
