#include "search/multi/Minimize.h"

namespace repair {
namespace {

/// Subsets cost little next to the build that they share, so start fine.
constexpr size_t FewestChunks = 6;

struct Shrinking {
  Parts *Edits;
  size_t Chunks = FewestChunks;
  /// Its subsets within the step's trials.
  size_t First = 0, End = 0;
  bool Minimal = false;

  /// Each chunk, and what is left without it.
  void addSubsets(std::vector<Parts> &Trials) {
    const ArrayRef<Part> Whole = *Edits;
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

  void takeSmallest(ArrayRef<Parts> Trials, ArrayRef<Verdict> Verdicts) {
    auto Order = [](const Parts &Of) {
      return std::pair(Of.size(), -jointWeight(Of));
    };
    const Parts *Smallest = nullptr;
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
                        const Goal &Aim) {
  std::vector<Shrinking> Open;
  for (Combination &Each : All)
    Open.push_back({&Each.Edits});
  while (true) {
    llvm::erase_if(Open, [](const Shrinking &Each) {
      return Each.Minimal || Each.Edits->size() < 2;
    });
    if (Open.empty())
      return true;
    std::vector<Parts> Trials;
    for (Shrinking &Each : Open)
      Each.addSubsets(Trials);
    const std::vector<Verdict> Verdicts = TRY(probeAll(Context, Trials, Aim));
    for (Shrinking &Each : Open)
      Each.takeSmallest(Trials, Verdicts);
    if (Context.Until.expired())
      return false;
  }
}

} // namespace repair
