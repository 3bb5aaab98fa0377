// Conditional logistic regression with a Gaussian prior, by Newton's method.
//
// An alternative's score is a product of factors, each raised to a power, so
// its logarithm is linear in the powers. With scores 6, 3 and 1, the first has
// the chance 0.6. The fit maximizes the chances of the right alternatives. The
// prior makes the curvature positive definite, so each step can be solved for.
#include "bench/Choices.h"

#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <valarray>

namespace repair::bench {
namespace {

using Numbers = std::valarray<double>;

/// Solves `Matrix * X = Values` for a positive definite matrix.
Numbers solve(std::vector<Numbers> Matrix, Numbers Values) {
  for (size_t Pivot = 0; Pivot < Values.size(); ++Pivot)
    for (size_t Row = 0; Row < Values.size(); ++Row)
      if (Row != Pivot) {
        const double Factor = Matrix[Row][Pivot] / Matrix[Pivot][Pivot];
        Matrix[Row] -= Factor * Matrix[Pivot];
        Values[Row] -= Factor * Values[Pivot];
      }
  for (size_t Row = 0; Row < Values.size(); ++Row)
    Values[Row] /= Matrix[Row][Row];
  return Values;
}

/// A choice with the logarithms of its factors in one order.
struct LogChoiceSet {
  std::vector<Numbers> Logs;
  std::vector<bool> Right;

  /// Adds the slope of its log-likelihood, and the curvature to expect.
  void addTo(const Numbers &Weights, Numbers &Slope,
             std::vector<Numbers> &Curvature) const {
    Numbers Chance(Logs.size());
    for (auto [Index, Features] : llvm::enumerate(Logs))
      Chance[Index] = (Features * Weights).sum();
    Chance = std::exp(Chance - Chance.max());
    Chance /= Chance.sum();
    Numbers Mean(Weights.size()), RightMean(Weights.size());
    double RightChance = std::numeric_limits<double>::min();
    for (auto [Index, Features] : llvm::enumerate(Logs)) {
      Mean += Chance[Index] * Features;
      if (Right[Index]) {
        RightMean += Chance[Index] * Features;
        RightChance += Chance[Index];
      }
    }
    Slope += RightMean / RightChance - Mean;
    for (auto [Index, Features] : llvm::enumerate(Logs)) {
      const Numbers Off = Features - Mean;
      for (size_t Row = 0; Row < Weights.size(); ++Row)
        Curvature[Row] += Chance[Index] * Off[Row] * Off;
    }
  }
};

std::vector<LogChoiceSet> logged(ArrayRef<ChoiceSet> Choices,
                                 const Powers &Named) {
  std::vector<LogChoiceSet> All;
  for (const ChoiceSet &Choice : Choices) {
    if (llvm::none_of(Choice.Options,
                      std::mem_fn(&ChoiceSet::Alternative::Right)))
      continue;
    LogChoiceSet &Logged = All.emplace_back();
    for (const auto &[Basis, Right] : Choice.Options) {
      Numbers &Logs = Logged.Logs.emplace_back(Named.ByName.size());
      for (auto [Index, Entry] : llvm::enumerate(Named.ByName))
        if (const auto Found = Basis.find(Entry.first); Found != Basis.end())
          Logs[Index] = std::log(Found->second);
      Logged.Right.push_back(Right);
    }
  }
  return All;
}

} // namespace

double Powers::logScore(const Factors &Basis) const {
  double Sum = 0;
  for (const auto &[Name, Value] : Basis)
    Sum += std::log(Value) * (ByName.contains(Name) ? ByName.at(Name) : Other);
  return Sum;
}

Powers fitPowers(ArrayRef<ChoiceSet> Choices, double Start) {
  // Newton's method, in short steps so that it settles from any start.
  constexpr unsigned Steps = 40;
  constexpr double Pull = 1, LongestStep = 0.3;
  Powers Fitted{.Other = Start};
  for (const ChoiceSet &Choice : Choices)
    for (const ChoiceSet::Alternative &Alternative : Choice.Options)
      for (const std::string &Name : llvm::make_first_range(Alternative.Basis))
        Fitted.ByName[Name];
  const std::vector<LogChoiceSet> All = logged(Choices, Fitted);
  const size_t Count = Fitted.ByName.size();
  Numbers Weights(Start, Count);
  for (unsigned Step = 0; Step < Steps && Count > 0; ++Step) {
    Numbers Slope = Pull * (Start - Weights);
    std::vector<Numbers> Curvature(Count, Numbers(Count));
    for (size_t Row = 0; Row < Count; ++Row)
      Curvature[Row][Row] = Pull;
    for (const LogChoiceSet &Choice : All)
      Choice.addTo(Weights, Slope, Curvature);
    const Numbers Move = solve(std::move(Curvature), std::move(Slope));
    Weights +=
        Move * (LongestStep / std::max(2 * LongestStep, std::abs(Move).max()));
  }
  for (auto [Index, Entry] : llvm::enumerate(Fitted.ByName))
    Entry.second = Weights[Index];
  return Fitted;
}

std::vector<Powers> fitWithoutOwnGroup(ArrayRef<ChoiceSet> Choices,
                                       double Start) {
  // More groups than this are left out several at a time.
  constexpr size_t MostFolds = 16;
  std::map<StringRef, size_t> FoldOf;
  for (const ChoiceSet &Choice : Choices)
    FoldOf.try_emplace(Choice.Group, FoldOf.size() % MostFolds);
  std::vector<Powers> ByFold, ByChoice;
  for (size_t Fold = 0; Fold < std::min(FoldOf.size(), MostFolds); ++Fold) {
    std::vector<ChoiceSet> Others;
    llvm::copy_if(
        Choices, std::back_inserter(Others),
        [&](const ChoiceSet &Choice) { return FoldOf[Choice.Group] != Fold; });
    ByFold.push_back(fitPowers(Others, Start));
  }
  for (const ChoiceSet &Choice : Choices)
    ByChoice.push_back(ByFold[FoldOf[Choice.Group]]);
  return ByChoice;
}

size_t rankOfRight(const ChoiceSet &Choice, const Powers &Weights) {
  // Rounding must not part two scores that are equal.
  constexpr double Grain = 1e9;
  std::vector<std::pair<double, bool>> Scored;
  for (const auto &[Basis, Right] : Choice.Options)
    Scored.emplace_back(-std::round(Weights.logScore(Basis) * Grain), Right);
  llvm::stable_sort(Scored, llvm::less_first());
  const auto First =
      llvm::find_if(Scored, [](const auto &Score) { return Score.second; });
  return First == Scored.end() ? 0 : First - Scored.begin() + 1;
}

} // namespace repair::bench
