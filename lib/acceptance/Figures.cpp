#include "acceptance/Figures.h"

#include "report/Wording.h"
#include "review/Listings.h"
#include "llvm/Support/Unicode.h"
#include <array>

namespace repair::acceptance {
namespace {

namespace json = llvm::json;

/// In the order of `Resolution`.
constexpr struct {
  StringRef Key, Heading;
} ResolutionNames[] = {{"applied", "Applied"},
                       {"applied_with_changes", "With changes"},
                       {"fixed_another_way", "Another way"},
                       {"ignored", "Ignored"},
                       {"open", "Open"},
                       {"unknown", "Unknown"}};

struct ResolutionCounts {
  std::array<size_t, std::size(ResolutionNames)> Counts{};
  size_t All = 0, Taken = 0, Decided = 0;
  /// Of those that were taken.
  std::vector<int64_t> Times;

  void add(const PastSuggestion &Past) {
    ++Counts[static_cast<size_t>(Past.Result)];
    ++All;
    Taken += isTaken(Past.Result) ? 1 : 0;
    Decided += Past.Result <= Resolution::Ignored ? 1 : 0;
    if (isTaken(Past.Result) && Past.SecondsTaken)
      Times.push_back(*Past.SecondsTaken);
  }

  std::optional<double> rate() const {
    return Decided ? std::optional(static_cast<double>(Taken) / Decided)
                   : std::nullopt;
  }

  std::optional<int64_t> medianSeconds() const {
    if (Times.empty())
      return std::nullopt;
    std::vector<int64_t> Sorted = Times;
    llvm::sort(Sorted);
    return (Sorted[(Sorted.size() - 1) / 2] + Sorted[Sorted.size() / 2]) / 2;
  }
};

struct ToolCounts {
  ResolutionCounts Total;
  std::map<std::string, ResolutionCounts> Patterns;
};

struct HistoryCounts {
  ResolutionCounts Total;
  std::map<std::string, ToolCounts> Tools;

  explicit HistoryCounts(ArrayRef<PastSuggestion> History) {
    for (const PastSuggestion &Past : History) {
      Total.add(Past);
      for (const auto &[Tool, Patterns] : Past.Credits) {
        Tools[Tool].Total.add(Past);
        for (const std::string &Pattern : Patterns)
          Tools[Tool].Patterns[Pattern].add(Past);
      }
    }
  }
};

std::string shortDuration(int64_t Span) {
  constexpr int64_t Minute = 60, Hour = 60 * Minute, Day = 24 * Hour;
  if (Span < 2 * Minute)
    return format("{0} s", Span);
  if (Span < 2 * Hour)
    return format("{0} min", (Span + Minute / 2) / Minute);
  if (Span < 2 * Day)
    return format("{0} h", (Span + Hour / 2) / Hour);
  return format("{0} d", (Span + Day / 2) / Day);
}

using TableRow = std::vector<std::string>;

TableRow tableRowOf(StringRef Name, const ResolutionCounts &Counted) {
  TableRow Row{review::inertLogText(Name), std::to_string(Counted.All)};
  for (const size_t Count : Counted.Counts)
    Row.push_back(std::to_string(Count));
  const std::optional<double> Rate = Counted.rate();
  const std::optional<int64_t> Median = Counted.medianSeconds();
  Row.push_back(Rate ? format("{0:P0}", *Rate) : "-");
  Row.push_back(Median ? shortDuration(*Median) : "-");
  return Row;
}

/// The first column is flush left, and the others flush right.
std::string alignedTable(ArrayRef<TableRow> Rows) {
  auto WidthOf = [](StringRef Cell) -> size_t {
    const int Columns = llvm::sys::unicode::columnWidthUTF8(Cell);
    return Columns < 0 ? Cell.size() : Columns;
  };
  std::vector<size_t> Widths(Rows.front().size());
  for (const TableRow &Row : Rows)
    for (auto [Width, Cell] : llvm::zip(Widths, Row))
      Width = std::max(Width, WidthOf(Cell));
  std::string Text;
  for (const TableRow &Row : Rows) {
    for (const auto &[Column, Cell] : llvm::enumerate(Row)) {
      const std::string Padding(Widths[Column] - WidthOf(Cell), ' ');
      Text += Column == 0 ? Cell + Padding : "  " + Padding + Cell;
    }
    Text += '\n';
  }
  return Text;
}

json::Object jsonOfCounts(const ResolutionCounts &Counted) {
  json::Object Json{{"suggested", Counted.All},
                    {"taken", Counted.rate()},
                    {"median_seconds", Counted.medianSeconds()}};
  for (const auto &[Names, Count] : llvm::zip(ResolutionNames, Counted.Counts))
    Json[Names.Key] = Count;
  return Json;
}

json::Value jsonOfSuggestion(const PastSuggestion &Past) {
  json::Object Tools;
  for (const auto &[Tool, Patterns] : Past.Credits)
    Tools[Tool] = json::Array(Patterns);
  return json::Object{
      {"pull_request", Past.Pull},
      {"url", Past.Url},
      {"file", Past.File},
      {"line", Past.Line},
      {"tools", std::move(Tools)},
      {"posted_at", Past.PostedAt},
      {"outcome", ResolutionNames[static_cast<size_t>(Past.Result)].Key},
      {"seconds", Past.SecondsTaken}};
}

} // namespace

std::string acceptanceTable(ArrayRef<PastSuggestion> History) {
  std::vector<TableRow> Rows{{"Tool and pattern", "Suggested"}};
  for (const auto &Names : ResolutionNames)
    Rows.front().push_back(Names.Heading.str());
  Rows.front().insert(Rows.front().end(), {"Taken", "Median time"});
  const HistoryCounts Counted(History);
  for (const auto &[Tool, OfTool] : Counted.Tools) {
    Rows.push_back(tableRowOf(Tool, OfTool.Total));
    for (const auto &[Pattern, OfPattern] : OfTool.Patterns)
      Rows.push_back(tableRowOf("  " + Pattern, OfPattern));
  }
  Rows.push_back(tableRowOf("All", Counted.Total));
  return alignedTable(Rows);
}

json::Value acceptanceJson(StringRef Repository,
                           ArrayRef<PastSuggestion> History) {
  const HistoryCounts Counted(History);
  json::Object Tools;
  for (const auto &[Tool, OfTool] : Counted.Tools) {
    json::Object Patterns;
    for (const auto &[Pattern, OfPattern] : OfTool.Patterns)
      Patterns[Pattern] = jsonOfCounts(OfPattern);
    json::Object Entry = jsonOfCounts(OfTool.Total);
    Entry["patterns"] = std::move(Patterns);
    Tools[Tool] = std::move(Entry);
  }
  return json::Object{
      {"version", 1},
      {"repository", asUtf8(Repository)},
      {"total", jsonOfCounts(Counted.Total)},
      {"tools", std::move(Tools)},
      {"suggestions", json::Array(llvm::map_range(History, jsonOfSuggestion))}};
}

} // namespace repair::acceptance
