#include "validate/schemata/Batches.h"

#include "runtime/schemata/Board.h"
#include "llvm/Support/MathExtras.h"

namespace repair::woven {

static constexpr size_t MinBatchBytes = 128U << 10, MaxBatchBytes = 2U << 20;

static size_t wovenBytesOf(const Entry &Each) {
  constexpr size_t BytesPerArm = 100;
  size_t Bytes = 0;
  for (const Arm &Made : Each.Placed.Arms)
    Bytes += BytesPerArm + (Made.Hole ? Made.Hole->size() : Made.Text.size());
  return Bytes;
}

/// Adds a multiple of `Ways` batches, unless they would be very small.
static void addBatches(Entries Whole, unsigned Ways, std::vector<Entries> &To) {
  size_t Total = 1;
  for (const Entry *Each : Whole)
    Total += wovenBytesOf(*Each);
  const size_t Count = Ways * llvm::divideCeil(Total, MaxBatchBytes * Ways);
  const size_t Limit = std::max(Total / Count, MinBatchBytes);

  llvm::stable_sort(Whole, [](const Entry *A, const Entry *B) {
    return A->site() < B->site();
  });
  std::set<Site> Sites;
  size_t Bytes = 0;
  for (Entry *Each : Whole) {
    const bool AtBoundary = !Sites.contains(Each->site());
    if (Sites.empty() || Bytes > (AtBoundary ? Limit : 2 * MaxBatchBytes) ||
        Sites.size() > switches::MaxSites / 2) {
      To.emplace_back();
      Sites.clear();
      Bytes = 0;
    }
    To.back().push_back(Each);
    Bytes += wovenBytesOf(*Each);
    for (const Arm &Made : Each->Placed.Arms)
      Sites.insert(Made.Where);
  }
}

std::vector<Entries> splitIntoBatches(const Entries &All, const Project &Proj,
                                      unsigned Jobs) {
  std::map<StringRef, size_t> Readers;
  const auto IsShared = [&](const Arm &Made) {
    const auto [Known, IsNew] = Readers.try_emplace(Made.Where.File);
    if (IsNew)
      Known->second = Proj.unitsReading(Made.Where.File).size();
    return Known->second > 1;
  };
  Entries Shared, Own;
  for (Entry *Each : All)
    (llvm::any_of(Each->Placed.Arms, IsShared) ? Shared : Own).push_back(Each);
  std::vector<Entries> Batches;
  addBatches(std::move(Shared), 1, Batches);
  addBatches(std::move(Own), Jobs, Batches);
  return Batches;
}

} // namespace repair::woven
