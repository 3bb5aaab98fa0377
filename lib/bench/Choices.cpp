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
struct LoggedChoice {
  std::vector<Numbers> Logs;
  std::vector<bool> Right;

  /// Adds the slope of its log-likelihood, and the curvature to expect.
  void addTo(const Numbers &At, Numbers &Slope,
             std::vector<Numbers> &Curvature) const {
    Numbers Chance(Logs.size());
    for (auto [Index, Own] : llvm::enumerate(Logs))
      Chance[Index] = (Own * At).sum();
    Chance = std::exp(Chance - Chance.max());
    Chance /= Chance.sum();
    Numbers Mean(At.size()), RightMean(At.size());
    double RightChance = std::numeric_limits<double>::min();
    for (auto [Index, Own] : llvm::enumerate(Logs)) {
      Mean += Chance[Index] * Own;
      if (Right[Index]) {
        RightMean += Chance[Index] * Own;
        RightChance += Chance[Index];
      }
    }
    Slope += RightMean / RightChance - Mean;
    for (auto [Index, Own] : llvm::enumerate(Logs)) {
      const Numbers Off = Own - Mean;
      for (size_t Row = 0; Row < At.size(); ++Row)
        Curvature[Row] += Chance[Index] * Off[Row] * Off;
    }
  }
};

std::vector<LoggedChoice> logged(ArrayRef<Choice> Choices,
                                 const Powers &Named) {
  std::vector<LoggedChoice> All;
  for (const Choice &Each : Choices) {
    if (llvm::none_of(Each.Options, std::mem_fn(&Choice::Option::Right)))
      continue;
    LoggedChoice &Made = All.emplace_back();
    for (const auto &[Basis, Right] : Each.Options) {
      Numbers &Logs = Made.Logs.emplace_back(Named.ByName.size());
      for (auto [Index, Entry] : llvm::enumerate(Named.ByName))
        if (const auto Found = Basis.find(Entry.first); Found != Basis.end())
          Logs[Index] = std::log(Found->second);
      Made.Right.push_back(Right);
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

Powers fitPowers(ArrayRef<Choice> Choices, double Start) {
  // Newton's method, in short steps so that it settles from any start.
  constexpr unsigned Steps = 40;
  constexpr double Pull = 1, LongestStep = 0.3;
  Powers Fitted{.Other = Start};
  for (const Choice &Each : Choices)
    for (const Choice::Option &One : Each.Options)
      for (const std::string &Name : llvm::make_first_range(One.Basis))
        Fitted.ByName[Name];
  const std::vector<LoggedChoice> All = logged(Choices, Fitted);
  const size_t Count = Fitted.ByName.size();
  Numbers At(Start, Count);
  for (unsigned Step = 0; Step < Steps && Count > 0; ++Step) {
    Numbers Slope = Pull * (Start - At);
    std::vector<Numbers> Curvature(Count, Numbers(Count));
    for (size_t Row = 0; Row < Count; ++Row)
      Curvature[Row][Row] = Pull;
    for (const LoggedChoice &Each : All)
      Each.addTo(At, Slope, Curvature);
    const Numbers Move = solve(std::move(Curvature), std::move(Slope));
    At +=
        Move * (LongestStep / std::max(2 * LongestStep, std::abs(Move).max()));
  }
  for (auto [Index, Entry] : llvm::enumerate(Fitted.ByName))
    Entry.second = At[Index];
  return Fitted;
}

std::vector<Powers> fitWithoutOwnGroup(ArrayRef<Choice> Choices, double Start) {
  // More groups than this are left out several at a time.
  constexpr size_t MostFolds = 16;
  std::map<StringRef, size_t> FoldOf;
  for (const Choice &Each : Choices)
    FoldOf.try_emplace(Each.Group, FoldOf.size() % MostFolds);
  std::vector<Powers> ByFold, ByChoice;
  for (size_t Fold = 0; Fold < std::min(FoldOf.size(), MostFolds); ++Fold) {
    std::vector<Choice> Others;
    llvm::copy_if(Choices, std::back_inserter(Others), [&](const Choice &Each) {
      return FoldOf[Each.Group] != Fold;
    });
    ByFold.push_back(fitPowers(Others, Start));
  }
  for (const Choice &Each : Choices)
    ByChoice.push_back(ByFold[FoldOf[Each.Group]]);
  return ByChoice;
}

size_t rankOfRight(const Choice &Among, const Powers &By) {
  // Rounding must not part two scores that are equal.
  constexpr double Grain = 1e9;
  std::vector<std::pair<double, bool>> Scored;
  for (const auto &[Basis, Right] : Among.Options)
    Scored.emplace_back(-std::round(By.logScore(Basis) * Grain), Right);
  llvm::stable_sort(Scored, llvm::less_first());
  const auto First =
      llvm::find_if(Scored, [](const auto &Each) { return Each.second; });
  return First == Scored.end() ? 0 : First - Scored.begin() + 1;
}

} // namespace repair::bench
