#include "validate/Testbed.h"

#include <set>

namespace repair {

std::vector<size_t> Testbed::programsOf(ArrayRef<TestId> Ids) const {
  std::set<size_t> Programs;
  for (TestId Id : Ids) {
    const std::vector<size_t> &Own = Tests.tests()[Id].Programs;
    if (Own.empty())
      return {};
    Programs.insert(Own.begin(), Own.end());
  }
  return {Programs.begin(), Programs.end()};
}

Seconds Testbed::baselineCost(ArrayRef<TestId> Ids) const {
  Seconds Total{0};
  for (TestId Id : Ids) {
    const TestResult &First = Before.Results[Id];
    if (First.Result <= Outcome::Crashed)
      Total += First.Cpu;
  }
  return Total;
}

} // namespace repair
