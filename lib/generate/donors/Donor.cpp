#include "generate/donors/Donor.h"

#include "llvm/ADT/StringMap.h"

namespace repair::fix {

Donors best(Donors All, size_t Limit) {
  llvm::StringMap<Donor *> Seen;
  std::vector<Donor *> Order;
  for (Donor &Next : All) {
    if (Next.Weight <= 0)
      continue;
    const auto [Found, IsNew] = Seen.try_emplace(Next.Text, &Next);
    Donor &First = *Found->second;
    if (IsNew) {
      Order.push_back(&Next);
      continue;
    }
    First.Weight += Next.Weight;
    First.FromTest &= Next.FromTest;
    if (First.Protects.empty())
      First.Protects = Next.Protects;
  }
  llvm::stable_sort(Order, [](const Donor *A, const Donor *B) {
    return A->Weight > B->Weight;
  });
  Donors Kept;
  for (Donor *Next : ArrayRef(Order).take_front(Limit))
    Kept.push_back(std::move(*Next));
  return Kept;
}

Donors ranked(Donors All, size_t Limit, double Mass) {
  constexpr double Slight = 0.2;
  Donors Kept = best(std::move(All), Limit);
  double Sum = 0;
  for (const Donor &Next : Kept)
    Sum += Next.Weight;
  for (Donor &Next : Kept)
    Next.Weight *= Mass / std::max(Sum, Slight);
  return Kept;
}

} // namespace repair::fix
