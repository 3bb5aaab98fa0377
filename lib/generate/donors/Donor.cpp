#include "generate/donors/Donor.h"

#include "rank/Scorer.h"
#include "llvm/ADT/StringMap.h"

namespace repair::fix {

Donors best(Donors All, size_t Limit) {
  struct Joined {
    Donor *First;
    double Score;
  };
  llvm::StringMap<size_t> Seen;
  std::vector<Joined> Order;
  for (Donor &Offer : All) {
    if (Offer.score() <= 0)
      continue;
    const auto [Found, IsNew] = Seen.try_emplace(Offer.Text, Order.size());
    if (IsNew) {
      Order.push_back({&Offer, Offer.score()});
      continue;
    }
    auto &[First, Score] = Order[Found->second];
    Score += Offer.score();
    First->FromTest &= Offer.FromTest;
    if (First->Protects.empty())
      First->Protects = Offer.Protects;
  }
  llvm::stable_sort(Order, [](const Joined &A, const Joined &B) {
    return A.Score > B.Score;
  });
  Donors Kept;
  for (const auto &[First, Score] : ArrayRef(Order).take_front(Limit)) {
    if (Score != First->score())
      First->Why += measure("donor.found-again", Score / First->score());
    Kept.push_back(std::move(*First));
  }
  return Kept;
}

Donors ranked(Donors All, size_t Limit, const Facts &OfAll) {
  Donors Kept = best(std::move(All), Limit);
  double Sum = 0;
  for (const Donor &Offer : Kept)
    Sum += Offer.score();
  const Facts Share = {
      OfAll,
      measure("donor.rivals", std::max(Sum, weigh("donor.least-rivals")))};
  for (Donor &Offer : Kept)
    Offer.Why += Share;
  return Kept;
}

} // namespace repair::fix
