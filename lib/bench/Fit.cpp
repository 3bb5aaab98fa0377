#include "bench/Fit.h"

#include "rank/Rank.h"
#include "report/Wording.h"
#include <cmath>

namespace repair::bench {

void Decisions::add(const CaseResult &Result, const Report &Summary) {
  const std::string &Group = Result.Group.empty() ? Result.Name : Result.Group;
  ChoiceSet &Line = Lines.emplace_back(ChoiceSet{Group});
  for (auto [Index, Suspect] : llvm::enumerate(Summary.Suspects))
    Line.Options.push_back(
        {Suspect.Basis, llvm::is_contained(Result.TrueLineRanks, Index + 1)});
  if (Result.Outcome != CaseOutcome::Plausible || Summary.Fixes.empty())
    return;
  ChoiceSet &Best = Fixes.emplace_back(ChoiceSet{Group});
  for (auto [Scored, Found] : llvm::zip(Result.Fixes, Summary.Fixes))
    Best.Options.push_back({Found.Basis, Scored.isCorrect()});
  const bool Right = Best.Options.front().Right;
  Trust.push_back({Group,
                   {{groundsFor(Summary.Fixes.front(), Summary.Counts), Right},
                    {{}, !Right}}});
}

/// A ranking succeeds if it has a right option among its first `Top`.
static void fitRanking(StringRef Name, ArrayRef<ChoiceSet> Choices, size_t Top,
                       FitResult &Into) {
  const auto Successes = [&](const auto &PowersOf) {
    size_t Count = 0;
    for (auto [Index, Choice] : llvm::enumerate(Choices)) {
      const size_t Rank = rankOfRight(Choice, PowersOf(Index));
      Count += Rank != 0 && Rank <= Top;
    }
    return Count;
  };
  const std::vector<Powers> Unseen = fitWithoutOwnGroup(Choices, 1);
  const size_t Now = Successes([](size_t) { return Powers(); });
  const size_t Fitted = Successes([&](size_t Index) { return Unseen[Index]; });
  Into.Table += format("Right {0} in the top {1}, of {2}: {3} as they are, {4} "
                       "with powers fitted on the other groups\n"
                       "{5,-16}{6,12}{7,14}\n",
                       Name, Top, Choices.size(), Now, Fitted, "Factor",
                       "without it", "fitted power");
  llvm::json::Object ByFactor;
  for (const auto &[Factor, Power] : fitPowers(Choices, 1).ByName) {
    const size_t Without =
        Successes([Left = Factor](size_t) { return Powers{{{Left, 0}}}; });
    Into.Table += format("{0,-16}{1,12}{2,14:f2}\n", Factor, Without, Power);
    ByFactor[Factor] =
        llvm::json::Object{{"without", Without}, {"power", Power}};
  }
  Into.Table += "\n";
  Into.Json[Name] = llvm::json::Object{{"cases", Choices.size()},
                                       {"top", Top},
                                       {"right", Now},
                                       {"right_if_fitted", Fitted},
                                       {"factors", std::move(ByFactor)}};
}

static void fitTrust(ArrayRef<ChoiceSet> Choices, FitResult &Into) {
  struct Tally {
    size_t Offered = 0, Correct = 0;
  };
  std::map<Confidence, Tally, std::greater<>> Tallies;
  for (auto [Choice, Unseen] :
       llvm::zip(Choices, fitWithoutOwnGroup(Choices, 0))) {
    const auto &[Grounds, Right] = Choice.Options.front();
    Tally &Counts = Tallies[confidenceAt(std::exp(Unseen.logScore(Grounds)))];
    ++Counts.Offered;
    Counts.Correct += Right;
  }
  llvm::json::Object ByLevel, ByGround;
  Into.Table += "Confidence, fitted on the other groups\n";
  for (const auto &[Level, Counts] : Tallies) {
    Into.Table += format("{0,-16}{1} of {2} correct\n", wordFor(Level),
                         Counts.Correct, Counts.Offered);
    ByLevel[wordFor(Level)] = llvm::json::Object{{"offered", Counts.Offered},
                                                 {"correct", Counts.Correct}};
  }
  Into.Table += format("{0,-16}{1,12}\n", "Ground", "fitted power");
  for (const auto &[Ground, Power] : fitPowers(Choices, 0).ByName) {
    Into.Table += format("{0,-16}{1,12:f2}\n", Ground, Power);
    ByGround[Ground] = Power;
  }
  Into.Json["confidence"] = llvm::json::Object{{"levels", std::move(ByLevel)},
                                               {"powers", std::move(ByGround)}};
}

FitResult fitWeights(const Decisions &Examples) {
  FitResult Result;
  fitRanking("lines", Examples.Lines, 10, Result);
  fitRanking("fixes", Examples.Fixes, 1, Result);
  fitTrust(Examples.Trust, Result);
  return Result;
}

} // namespace repair::bench
