#include "shipping.h"

#include <gtest/gtest.h>

namespace shipping {
namespace {

TEST(Cart, SubtotalCountsEachPiece) {
  EXPECT_EQ(Subtotal({{250, 100, 4}, {1999, 700, 1}}), 2999);
}

TEST(Cart, WeightCountsEachPiece) {
  EXPECT_EQ(Weight({{250, 100, 4}, {1999, 700, 1}}), 1100);
}

TEST(Shipping, EmptyCartIsFree) { EXPECT_EQ(Charge({}, Zone::kAbroad), 0); }

TEST(Shipping, EachStartedKilogramCounts) {
  EXPECT_EQ(Charge({{900, 1000, 1}}, Zone::kDomestic), 450);
  EXPECT_EQ(Charge({{900, 1001, 1}}, Zone::kDomestic), 600);
}

TEST(Shipping, ChargedJustBelowThreshold) {
  EXPECT_EQ(Charge({{4999, 2500, 1}}, Zone::kDomestic), 750);
}

TEST(Shipping, FreeAtThreshold) {
  EXPECT_EQ(Charge({{2500, 800, 2}}, Zone::kDomestic), 0);
}

TEST(Shipping, FreeAboveThreshold) {
  EXPECT_EQ(Charge({{5001, 300, 1}}, Zone::kDomestic), 0);
}

TEST(Shipping, AbroadCostsDoubleAndIsNeverFree) {
  EXPECT_EQ(Charge({{9000, 1000, 1}}, Zone::kAbroad), 900);
}

}  // namespace
}  // namespace shipping
