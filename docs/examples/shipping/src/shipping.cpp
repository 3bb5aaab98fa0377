#include "shipping.h"

namespace shipping {

constexpr int kFreeFrom = 5000;
constexpr int kPerParcel = 300;
constexpr int kPerKilogram = 150;

int Subtotal(const std::vector<Item>& cart) {
  int total = 0;
  for (const Item& item : cart) {
    total += item.cents * item.quantity;
  }
  return total;
}

int Weight(const std::vector<Item>& cart) {
  int grams = 0;
  for (const Item& item : cart) {
    grams += item.grams * item.quantity;
  }
  return grams;
}

int Charge(const std::vector<Item>& cart, Zone zone) {
  if (cart.empty()) {
    return 0;
  }
  const int kilograms = (Weight(cart) + 999) / 1000;
  const int charge = kPerParcel + kilograms * kPerKilogram;
  if (zone == Zone::kAbroad) {
    return 2 * charge;
  }
  const int total = Subtotal(cart);
  if (total > kFreeFrom) {
    return 0;
  }
  return charge;
}

}  // namespace shipping
