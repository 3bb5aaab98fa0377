#include "validate/schemata/EarlierBuilds.h"

namespace repair::schemata {

void EarlierBuilds::keep(ArrayRef<SchemaBuild> Builds) {
  // Each holds its programs on disk.
  constexpr size_t MostBatches = 2, FewestPatches = 16;
  std::vector<KeptBuild> Batch;
  for (const SchemaBuild &From : Builds) {
    if (From.Members.size() < FewestPatches)
      continue;
    KeptBuild &Kept = Batch.emplace_back(KeptBuild{From});
    for (auto [Pending, Switched] :
         llvm::zip(std::exchange(Kept.Built.Members, {}),
                   std::exchange(Kept.Built.Schema.Patches, {})))
      if (!Pending->isProbe())
        Kept.Patches.emplace(*Pending->Change, std::move(Switched));
  }
  if (!Batch.empty())
    Batches.push_front(std::move(Batch));
  Batches.resize(std::min(Batches.size(), MostBatches));
}

std::optional<std::vector<SchemaBuild>>
EarlierBuilds::find(const PendingPatches &Members, ScopeOf NeededBy) const {
  PendingPatches Left = Members;
  llvm::erase_if(Left, std::mem_fn(&PendingPatch::isProbe));
  std::vector<SchemaBuild> Found;
  for (const std::vector<KeptBuild> &Batch : Batches)
    for (const auto &[Built, Patches] : Batch) {
      PendingPatches Held, Others;
      for (PendingPatch *Pending : Left)
        (Patches.contains(*Pending->Change) ? Held : Others).push_back(Pending);
      if (Held.empty() || !Built.Scope.includes(NeededBy(Held)))
        continue;
      SchemaBuild &Again = Found.emplace_back(Built);
      for (const PendingPatch *Pending : Held)
        Again.Schema.Patches.push_back(Patches.at(*Pending->Change));
      Again.Members = std::move(Held);
      Left = std::move(Others);
    }
  return Left.empty() ? std::optional(std::move(Found)) : std::nullopt;
}

} // namespace repair::schemata
