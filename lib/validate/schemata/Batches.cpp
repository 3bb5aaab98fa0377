#include "validate/schemata/Batches.h"

#include "runtime/schemata/ControlBlock.h"
#include "llvm/Support/MathExtras.h"

namespace repair::schemata {

static constexpr size_t MinBatchBytes = 128U << 10, MaxBatchBytes = 2U << 20;

static size_t schemaBytesOf(const PendingPatch &Pending) {
  constexpr size_t BytesPerVariant = 100;
  size_t Bytes = 0;
  for (const Variant &Alternative : Pending.Placed.Variants)
    Bytes +=
        BytesPerVariant + (Alternative.Compared ? Alternative.Compared->size()
                                                : Alternative.Text.size());
  return Bytes;
}

/// Adds a multiple of `Ways` batches, unless they would be very small.
static void addBatches(PendingPatches Whole, unsigned Ways,
                       std::vector<PendingPatches> &To) {
  size_t Total = 1;
  for (const PendingPatch *Pending : Whole)
    Total += schemaBytesOf(*Pending);
  const size_t Count = Ways * llvm::divideCeil(Total, MaxBatchBytes * Ways);
  const size_t Limit = std::max(Total / Count, MinBatchBytes);

  llvm::stable_sort(Whole, [](const PendingPatch *A, const PendingPatch *B) {
    return A->site() < B->site();
  });
  std::set<SchemaSite> Sites;
  size_t Bytes = 0;
  for (PendingPatch *Pending : Whole) {
    const bool AtBoundary = !Sites.contains(Pending->site());
    if (Sites.empty() || Bytes > (AtBoundary ? Limit : 2 * MaxBatchBytes) ||
        Sites.size() > control::MaxSites / 2) {
      To.emplace_back();
      Sites.clear();
      Bytes = 0;
    }
    To.back().push_back(Pending);
    Bytes += schemaBytesOf(*Pending);
    for (const Variant &Alternative : Pending->Placed.Variants)
      Sites.insert(Alternative.Where);
  }
}

std::vector<PendingPatches> splitIntoBatches(const PendingPatches &All,
                                             const Project &Proj,
                                             unsigned Jobs) {
  std::map<StringRef, size_t> Readers;
  const auto IsShared = [&](const Variant &Alternative) {
    const auto [Known, IsNew] = Readers.try_emplace(Alternative.Where.File);
    if (IsNew)
      Known->second = Proj.unitsReading(Alternative.Where.File).size();
    return Known->second > 1;
  };
  PendingPatches Shared, Own;
  for (PendingPatch *Pending : All)
    (llvm::any_of(Pending->Placed.Variants, IsShared) ? Shared : Own)
        .push_back(Pending);
  std::vector<PendingPatches> Batches;
  addBatches(std::move(Shared), 1, Batches);
  addBatches(std::move(Own), Jobs, Batches);
  return Batches;
}

} // namespace repair::schemata
