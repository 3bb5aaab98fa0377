#include "testing/run/Schedule.h"

#include <gmock/gmock.h>

namespace repair::suite {
namespace {

/// The order in which the others of `Count` tests run, once one has failed.
std::vector<size_t> orderBeside(size_t Failing, size_t Count) {
  TestEntries Entries(Count);
  for (TestEntry &Entry : Entries)
    Entry.Cases.emplace_back().InSuite = true;
  TestCase &Failed = Entries[Failing].Cases.front();
  Failed.Ran = true;
  Failed.FirstRun.Result = Outcome::Failed;
  std::vector<size_t> Order;
  for (const Batch &Next : batchesWithin(Entries, Seconds(1)))
    Order.push_back(Next.EntryIndex);
  return Order;
}

TEST(Schedule, TheNeighboursOfAFailingTestRunFirst) {
  const std::vector<size_t> Order = orderBeside(500, 800);
  ASSERT_EQ(Order.size(), 799U);
  EXPECT_THAT(
      ArrayRef(Order).take_front(60).vec(),
      testing::Each(testing::AllOf(testing::Gt(460U), testing::Lt(540U))));
}

TEST(Schedule, AShortListKeepsItsOrder) {
  EXPECT_THAT(orderBeside(3, 6), testing::ElementsAre(0, 1, 2, 4, 5));
}

} // namespace
} // namespace repair::suite
