#include "localize/Localize.h"
#include "localize/LineCoverage.h"
#include <cmath>

namespace repair {
namespace {

class TracedEvidence : public Evidence {
public:
  TracedEvidence(const LocalizeInput &In, Observations Observed)
      : Sources(In.Sources), Seen(std::move(Observed)),
        Covered(makeCoverage(Seen, In.Space.project(), In.Tests.tests())) {}

  const Coverage &coverage() const override { return *Covered; }

  std::vector<Suspect> suspects(ArrayRef<TestId> Failing,
                                ArrayRef<Location>) const override {
    std::map<Spot, unsigned> Failed;
    for (const FailingRun &Run : Seen.Failing)
      if (llvm::is_contained(Failing, Run.Id))
        for (const Fact &F : Run.Ran.facts())
          if (!F.Way && Seen.Files.Editable[F.At.File])
            ++Failed[F.At];
    std::vector<Suspect> Found;
    for (auto [At, Count] : Failed) {
      const std::string &Name = Seen.Files.Names[At.File];
      auto File = llvm::expectedToOptional(Sources.get(Name));
      if (!File || At.Line > (*File)->Index.count() ||
          (*File)->Index.text(At.Line).trim(" \t{};").empty())
        continue;
      double Passed = 0;
      for (const Footprint &Run : Seen.Passing)
        Passed += llvm::binary_search(Run.Seen, Fact{At});
      Found.push_back({{Name, At.Line},
                       Count / std::sqrt(Failing.size() * (Count + Passed)),
                       {"failing tests run it"}});
    }
    std::ranges::stable_sort(Found, std::greater(), &Suspect::Score);
    return Found;
  }

private:
  const SourceFiles &Sources;
  Observations Seen;
  std::unique_ptr<Coverage> Covered;
};

} // namespace

Expected<std::unique_ptr<Evidence>> Evidence::collect(const LocalizeInput &In,
                                                      const Deadline &Until,
                                                      Progress &Status) {
  return std::make_unique<TracedEvidence>(In, TRY(observe(In, Until, Status)));
}

} // namespace repair
