// What a small shop charges for delivery. Prices are in cents.
#pragma once

#include <vector>

namespace shipping {

struct Item {
  int cents;
  int grams;
  int quantity;
};

enum class Zone { kDomestic, kAbroad };

int Subtotal(const std::vector<Item>& cart);
int Weight(const std::vector<Item>& cart);

// Domestic orders of 50.00 or more ship free. Others pay for the parcel and for
// each kilogram that they start.
int Charge(const std::vector<Item>& cart, Zone zone);

}  // namespace shipping
