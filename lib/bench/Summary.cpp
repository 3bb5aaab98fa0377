#include "bench/Summary.h"

#include "llvm/ADT/StringExtras.h"
#include <map>
#include <set>

namespace repair::bench {
namespace {

using Selection = std::vector<const CaseResult *>;
using Names = std::set<std::string>;
using TableRows = std::vector<std::vector<std::string>>;

struct Way {
  const char *Key, *Title;
  bool (*Holds)(const OfferedFix &);
};

constexpr Way AnyWay{"any", "any of these", [](const OfferedFix &Offered) {
                       return Offered.isCorrect();
                     }};
constexpr Way Ways[] = {
    {"same_tokens", "the reference's tokens",
     [](const OfferedFix &Offered) { return Offered.SameTokens; }},
    {"passes_held_out", "passes held-out tests",
     [](const OfferedFix &Offered) {
       return Offered.PassesHeldOut.value_or(false);
     }},
    {"model_labelled_equivalent", "model-labelled equivalent",
     [](const OfferedFix &Offered) { return Offered.Labelled; }},
    AnyWay};

/// Of the first complete fix that is correct in that way, from 1; 0 if none.
size_t correctRank(const CaseResult &Result, const Way &By) {
  for (const auto &[Index, Offered] : llvm::enumerate(Result.Fixes))
    if (Offered.Complete && By.Holds(Offered))
      return Index + 1;
  return 0;
}

size_t countCorrect(const Selection &Of, const Way &By, size_t Top) {
  return llvm::count_if(Of, [&](const CaseResult *Result) {
    const size_t Rank = correctRank(*Result, By);
    return Rank != 0 && Rank <= Top;
  });
}

size_t countTrueLines(const Selection &Of, uint64_t Top) {
  return llvm::count_if(Of, [&](const CaseResult *Result) {
    return Result->TrueLineRank != 0 && Result->TrueLineRank <= Top;
  });
}

Selection narrow(const Selection &Of,
                 llvm::function_ref<bool(const CaseResult &)> Wanted) {
  Selection Chosen = Of;
  llvm::erase_if(Chosen,
                 [&](const CaseResult *Result) { return !Wanted(*Result); });
  return Chosen;
}

Selection thatEnded(const Selection &Of, Ended How) {
  return narrow(Of,
                [&](const CaseResult &Result) { return Result.How == How; });
}

/// Those whose first fix is complete and of that confidence.
Selection offeredWith(const Selection &Of, StringRef Confidence) {
  return narrow(Of, [&](const CaseResult &Result) {
    return !Result.Fixes.empty() && Result.Fixes.front().Complete &&
           Result.Fixes.front().Confidence == Confidence;
  });
}

Selection reproduced(const Selection &Of) {
  return narrow(
      Of, [](const CaseResult &Result) { return !Result.Failing.empty(); });
}

struct Count {
  const char *Key, *Title;
  size_t Value;
};

std::vector<Count> countsOf(const Selection &Of) {
  return {
      {"cases", "cases", Of.size()},
      {"reproduced", "reproduced", reproduced(Of).size()},
      {"plausible", "plausible", thatEnded(Of, Ended::Plausible).size()},
      {"partial", "partial", thatEnded(Of, Ended::Partial).size()},
      {"hit_time_limit", "hit the time limit",
       narrow(Of, std::mem_fn(&CaseResult::HitTimeLimit)).size()},
      {"overran", "overran it and were ended",
       thatEnded(Of, Ended::Overran).size()},
      {"errors", "errors", thatEnded(Of, Ended::Error).size()},
      {"with_reference", "with a reference",
       narrow(Of, std::mem_fn(&CaseResult::HasReference)).size()},
      {"true_line_top_1", "true line first", countTrueLines(Of, 1)},
      {"true_line_top_3", "true line in the top 3", countTrueLines(Of, 3)},
      {"true_line_top_10", "true line in the top 10", countTrueLines(Of, 10)},
      {"true_line_listed", "true line listed at all",
       countTrueLines(Of, UINT64_MAX)},
  };
}

struct Effort {
  double Total = 0, Median = 0;
  uint64_t Candidates = 0;

  /// The median is over the cases that clang-repair was started on.
  explicit Effort(const Selection &Of) {
    std::vector<double> Times;
    for (const CaseResult *Result : Of) {
      Total += Result->Seconds;
      Candidates += Result->Candidates;
      if (Result->Seconds > 0)
        Times.push_back(Result->Seconds);
    }
    llvm::sort(Times);
    if (!Times.empty())
      Median = (Times[Times.size() / 2] + Times[(Times.size() - 1) / 2]) / 2;
  }

  double rate() const { return Total > 0 ? Candidates / Total : 0; }
};

constexpr const char *ConfidenceLevels[] = {"high", "medium", "low"};

llvm::json::Object totalsJson(const Selection &Of) {
  llvm::json::Object Totals, Correct, Precision;
  for (const Count &Next : countsOf(Of))
    Totals[Next.Key] = Next.Value;
  for (const Way &By : Ways)
    Correct[By.Key] = llvm::json::Object{{"rank_1", countCorrect(Of, By, 1)},
                                         {"top_3", countCorrect(Of, By, 3)}};
  for (const char *Level : ConfidenceLevels) {
    const Selection Offered = offeredWith(Of, Level);
    Precision[Level] =
        llvm::json::Object{{"offered", Offered.size()},
                           {"correct", countCorrect(Offered, AnyWay, 1)}};
  }
  const Effort Spent(Of);
  Totals["correct"] = std::move(Correct);
  Totals["by_confidence"] = std::move(Precision);
  Totals["seconds"] = Spent.Total;
  Totals["median_seconds"] = Spent.Median;
  Totals["candidates"] = Spent.Candidates;
  Totals["candidates_per_second"] = Spent.rate();
  return Totals;
}

Names categoriesOf(ArrayRef<std::string> Features) {
  Names Categories;
  for (StringRef Next : Features)
    Categories.insert(Next.split('/').first.str());
  return Categories;
}

Names setOf(ArrayRef<std::string> Items) {
  return {Items.begin(), Items.end()};
}

struct Split {
  const char *Name;
  /// A case counts under each of its names.
  Names (*NamesOf)(const CaseResult &);
};

constexpr Split Splits[] = {
    {"group",
     [](const CaseResult &Of) {
       return Of.Group.empty() ? Names() : Names{Of.Group};
     }},
    {"pattern",
     [](const CaseResult &Of) {
       return Of.Fixes.empty() ? Names() : setOf(Of.Fixes.front().Patterns);
     }},
    {"fix-category",
     [](const CaseResult &Of) { return categoriesOf(Of.FixFeatures); }},
    {"test-category",
     [](const CaseResult &Of) { return categoriesOf(Of.TestFeatures); }},
    {"fix-feature", [](const CaseResult &Of) { return setOf(Of.FixFeatures); }},
    {"test-feature",
     [](const CaseResult &Of) { return setOf(Of.TestFeatures); }},
};

std::map<std::string, Selection> splitUp(const Selection &Of, const Split &By) {
  std::map<std::string, Selection> Parts;
  for (const CaseResult *Result : Of) {
    const Names Under = By.NamesOf(*Result);
    for (const std::string &Name : Under.empty() ? Names{"(none)"} : Under)
      Parts[Name].push_back(Result);
  }
  return Parts;
}

/// The first column is flush left, the others flush right.
std::string layOut(const TableRows &Rows) {
  std::vector<size_t> Widths(Rows.front().size());
  for (const auto &Row : Rows)
    for (auto [Width, Cell] : llvm::zip(Widths, Row))
      Width = std::max(Width, Cell.size());
  std::string Text;
  for (const auto &Row : Rows) {
    for (const auto &[Column, Cell] : llvm::enumerate(Row)) {
      const std::string Padding(Widths[Column] - Cell.size(), ' ');
      Text += Column == 0 ? Cell + Padding : "  " + Padding + Cell;
    }
    Text += "\n";
  }
  return Text + "\n";
}

std::string share(size_t Part, size_t Whole) {
  return Whole ? format("{0} ({1:f0}%)", Part, 100.0 * Part / Whole) : "0";
}

std::string rankText(size_t Rank) { return Rank ? std::to_string(Rank) : "-"; }

std::string casesTable(const Selection &Of) {
  TableRows Rows = {{"Case", "outcome", "confidence", "first fix", "correct at",
                     "true line", "candidates", "seconds"}};
  std::string Problems;
  for (const CaseResult *Result : Of) {
    const OfferedFix None{.Id = "-", .Confidence = "-"};
    const OfferedFix &First =
        Result->Fixes.empty() ? None : Result->Fixes.front();
    Rows.push_back({Result->Name, nameOf(Result->How).str(), First.Confidence,
                    First.Id, rankText(correctRank(*Result, AnyWay)),
                    rankText(Result->TrueLineRank),
                    std::to_string(Result->Candidates),
                    format("{0:f1}", Result->Seconds)});
    for (const std::string &Note : Result->Notes)
      Problems += Result->Name + ": " +
                  llvm::join(llvm::split(Note, '\n'), "\n    ") + "\n";
  }
  return (Problems.empty() ? "" : Problems + "\n") + layOut(Rows);
}

std::string totalsTable(const Selection &Of) {
  TableRows Counts;
  for (const Count &Next : countsOf(Of))
    Counts.push_back({Next.Title, share(Next.Value, Of.size())});
  TableRows Correct = {{"Correct", "at rank 1", "in the top 3"}};
  for (const Way &By : Ways)
    Correct.push_back({By.Title, share(countCorrect(Of, By, 1), Of.size()),
                       share(countCorrect(Of, By, 3), Of.size())});
  TableRows Precision = {{"Confidence", "first fixes", "correct"}};
  for (const char *Level : ConfidenceLevels) {
    const Selection Offered = offeredWith(Of, Level);
    Precision.push_back(
        {Level, std::to_string(Offered.size()),
         share(countCorrect(Offered, AnyWay, 1), Offered.size())});
  }
  const Effort Spent(Of);
  return layOut(Counts) + layOut(Correct) + layOut(Precision) +
         format("{0:f1} s in all, median {1:f1} s; {2} candidates, "
                "{3:f0} a second\n",
                Spent.Total, Spent.Median, Spent.Candidates, Spent.rate());
}

std::string splitTable(const Selection &Of, const Split &By) {
  TableRows Rows = {{std::string("By ") + By.Name, "cases", "reproduced",
                     "plausible", "correct at rank 1", "in the top 3"}};
  for (const auto &[Name, Part] : splitUp(Of, By))
    Rows.push_back(
        {Name, std::to_string(Part.size()),
         std::to_string(reproduced(Part).size()),
         share(thatEnded(Part, Ended::Plausible).size(), Part.size()),
         share(countCorrect(Part, AnyWay, 1), Part.size()),
         share(countCorrect(Part, AnyWay, 3), Part.size())});
  return layOut(Rows);
}

Selection allOf(ArrayRef<CaseResult> Results) {
  const auto Pointers = llvm::make_pointer_range(Results);
  return {Pointers.begin(), Pointers.end()};
}

} // namespace

std::vector<std::string> splitNames() {
  std::vector<std::string> All;
  for (const Split &By : Splits)
    All.emplace_back(By.Name);
  return All;
}

llvm::json::Object summaryJson(ArrayRef<CaseResult> Results) {
  const Selection All = allOf(Results);
  llvm::json::Object BySplit;
  for (const Split &By : Splits) {
    llvm::json::Object Parts;
    for (const auto &[Name, Part] : splitUp(All, By))
      Parts[Name] = totalsJson(Part);
    BySplit[By.Name] = std::move(Parts);
  }
  llvm::json::Array Cases;
  for (const CaseResult &Result : Results)
    Cases.push_back(toObject(Result));
  return llvm::json::Object{{"totals", totalsJson(All)},
                            {"by", std::move(BySplit)},
                            {"cases", std::move(Cases)}};
}

std::string summaryTable(ArrayRef<CaseResult> Results,
                         ArrayRef<std::string> SplitBy) {
  const Selection All = allOf(Results);
  std::string Text = casesTable(All);
  for (const Split &By : Splits)
    if (llvm::is_contained(SplitBy, By.Name))
      Text += splitTable(All, By);
  return Text + totalsTable(All);
}

} // namespace repair::bench
