#include "report/OutputFormats.h"

#include "report/HtmlStyle.h"
#include "report/Wording.h"
#include "support/Diff.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

constexpr size_t SuspectsOnPage = 60, FailuresOnPage = 10;
constexpr unsigned LinesAroundSuspect = 3;

/// Every string that we did not write goes through this.
std::string htmlText(StringRef Bytes) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  llvm::printHTMLEscaped(asPrintable(Bytes), Out);
  return Text;
}

std::string htmlAnchor(StringRef File, unsigned Line) {
  return format("at-{0}-{1}", hashOf(File).substr(0, 8), Line);
}

/// The line, with the part that `Other` lacks marked.
std::string markedLine(StringRef Bytes, StringRef OtherBytes) {
  const std::string Line = asUtf8(Bytes), Other = asUtf8(OtherBytes);
  auto Inside = [&](size_t Pos) {
    return Pos < Line.size() && (Line[Pos] & 0xC0) == 0x80;
  };
  size_t From = std::ranges::mismatch(Line, Other).in1 - Line.begin();
  size_t To = Line.rend() - std::mismatch(Line.rbegin(), Line.rend() - From,
                                          Other.rbegin(), Other.rend() - From)
                                .first;
  while (Inside(From))
    --From;
  while (Inside(To))
    ++To;
  return format("{0}<mark>{1}</mark>{2}", htmlText(Line.substr(0, From)),
                htmlText(Line.substr(From, To - From)),
                htmlText(Line.substr(To)));
}

/// Where one line gives way to one other, that other.
const DiffLine *counterpartOf(ArrayRef<DiffLine> Body, size_t Index) {
  auto KindAt = [&](size_t Pos) {
    return Pos < Body.size() ? Body[Pos].Kind : ' ';
  };
  const size_t Removed = Body[Index].Kind == '+' ? Index - 1 : Index;
  if (KindAt(Removed - 1) != ' ' || KindAt(Removed) != '-' ||
      KindAt(Removed + 1) != '+' || KindAt(Removed + 2) != ' ')
    return nullptr;
  return &Body[Removed == Index ? Index + 1 : Removed];
}

class HtmlWriter {
public:
  HtmlWriter(const Report &Result, const SourceFiles &Sources, ReportKind Kind)
      : Result(Result), Sources(Sources), Kind(Kind),
        Shown(ArrayRef(Result.Suspects).take_front(SuspectsOnPage)) {}

  Expected<std::string> page() {
    heading();
    tests();
    for (const TestFailure &Failed :
         ArrayRef(Result.Failures).take_front(FailuresOnPage))
      failure(Failed);
    if (!Result.Fixes.empty())
      add("<h2>{0}</h2>\n", Kind == ReportKind::Findings ? "Findings"
                            : Result.Fixes.size() == 1   ? "The fix"
                                                         : "Fixes: take one");
    for (const auto &[Index, Found] : llvm::enumerate(Result.Fixes))
      TRY(fix(Found, Index + 1));
    funnel();
    suspects();
    if (!Result.Skipped.empty()) {
      add("<h2>Skipped</h2>\n<section class='card' id='skipped'>");
      list(Result.Skipped);
      add("</section>\n");
    }
    add("</body>\n</html>\n");
    return std::move(Page);
  }

private:
  template <class... Ts> void add(const char *Format, Ts &&...Values) {
    Page += format(Format, std::forward<Ts>(Values)...);
  }

  void list(ArrayRef<std::string> Items) {
    if (Items.empty())
      return;
    add("<ul>");
    for (const std::string &Item : Items)
      add("<li>{0}</li>", htmlText(Item));
    add("</ul>\n");
  }

  void heading() {
    const std::string Title =
        Kind == ReportKind::Findings ? counted(Result.Fixes.size(), "finding")
        : Kind == ReportKind::Suspects && !Result.Suspects.empty()
            ? counted(Result.Suspects.size(), "suspicious line")
            : outcomeOf(Result);
    add("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width'>\n"
        "<meta http-equiv='Content-Security-Policy' "
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<title>clang-repair: {0}</title>\n<style>{1}</style>\n</head>\n"
        "<body>\n<p class='faint'>clang-repair " REPAIR_VERSION
        " &middot; {2} &middot; {3:F1} s</p>\n<h1>{0}</h1>\n",
        Title, HtmlStyle, htmlText(llvm::sys::path::filename(Sources.root())),
        Result.Counts.Seconds);
    if (const StringRef Why = explanationOf(Result); !Why.empty())
      add("<p class='warn' id='diagnosis'>{0}</p>\n", htmlText(Why));
    if (Result.TimedOut)
      add("<p class='warn'>The time limit cut the run short. Raise "
          "<code>--time-limit</code> to go further.</p>\n");
  }

  void tests() {
    if (Result.Failing.empty() && Result.Flaky.empty())
      return;
    add("<h2>Failing tests</h2>\n<section class='card'><ul class='tests'>");
    for (const std::string &Name : Result.Failing)
      add("<li><span class='tag bad'>fails</span><code>{0}</code></li>",
          htmlText(Name));
    for (const std::string &Name : Result.Flaky)
      add("<li><span class='tag warn'>flaky, not counted</span>"
          "<code>{0}</code></li>",
          htmlText(Name));
    add("</ul></section>\n");
  }

  void failure(const TestFailure &Failed) {
    add("<article class='card failure'><header><h3>{0}</h3>",
        htmlText(headlineOf(Failed)));
    if (Failed.ExpectedValue && Failed.ActualValue)
      add("<pre class='code'>expected: {0}\n  actual: {1}</pre>",
          markedLine(*Failed.ExpectedValue, *Failed.ActualValue),
          markedLine(*Failed.ActualValue, *Failed.ExpectedValue));
    add("<pre class='code faint'>");
    for (const StringRef Line : llvm::split(Failed.Message, '\n'))
      add("{0}\n", htmlText(Line));
    add("</pre></header>\n");
    if (Failed.Where.Line)
      excerpt(Failed.Where.File, {{Failed.Where.Line, nullptr}});
    std::vector<std::string> Frames;
    for (const auto &[Depth, Frame] : llvm::enumerate(Failed.Frames))
      Frames.push_back(format("{0}:{1}: {2}", Frame.File, Frame.Line,
                              roleOfFrame(Failed, Depth)));
    list(Frames);
    add("</article>\n");
  }

  Error fix(const Fix &Found, size_t Rank) {
    const bool Repair = Kind == ReportKind::Repair;
    add("<article class='card fix{0}'><header><h3>{1}. {2}</h3>"
        "<p class='faint'>",
        Repair && Rank == 1 && Found.Complete ? " best" : "", Rank,
        htmlText(Found.Message));
    constexpr StringRef Tones[] = {"bad", "warn", "good"};
    if (Repair)
      add("<span class='tag {0}'>{1} confidence</span>",
          Tones[static_cast<int>(Found.Sure)], wordFor(Found.Sure));
    if (Repair && !Found.Complete)
      add("<span class='tag warn'>partial</span>");
    const Location &Where = Found.Where;
    std::string Place = format("{0}:{1}", htmlText(Where.File), Where.Line);
    if (llvm::any_of(Shown, [&](const Suspect &Suspect) {
          return Suspect.Where.File == Where.File &&
                 Suspect.Where.Line == Where.Line;
        }))
      Place = format("<a href='#{0}'>{1}</a>",
                     htmlAnchor(Where.File, Where.Line), Place);
    add("<code>{0} &middot; {1}</code></p></header>\n", Place,
        htmlText(ruleOf(Found)));
    for (const auto &[File, Patched] : TRY(applyPatch(Found.Change, Sources)))
      diff(File, diffHunks(TRY(Sources.get(File))->Text, Patched));
    if (Found.Change.empty())
      excerpt(Where.File, {{Where.Line, nullptr}});
    list(evidenceFor(Found, Repair ? Result.PassingTests : 0));
    add("</article>\n");
    return Error::success();
  }

  void openCode(StringRef File) {
    add("<div class='file'><code>{0}</code></div><table class='code'>\n",
        htmlText(File));
  }

  void gap() {
    add("<tr class='gap'><td class='number'>&#8943;</td>"
        "<td colspan='2'></td></tr>\n");
  }

  void diff(StringRef File, ArrayRef<Hunk> Hunks) {
    auto Bare = [](const DiffLine &Line) {
      return StringRef(Line.Text).rtrim("\r\n");
    };
    openCode(File);
    for (const Hunk &Part : Hunks) {
      if (&Part != Hunks.begin())
        gap();
      unsigned Number = Part.Range.OldStart;
      for (const auto &[Index, Line] : llvm::enumerate(Part.Body)) {
        const DiffLine *Other = counterpartOf(Part.Body, Index);
        add("<tr class='{0}'><td class='number'>{1}</td><td class='sign'>{2}"
            "</td><td class='text'>{3}</td></tr>\n",
            Line.Kind == '+'   ? "added"
            : Line.Kind == '-' ? "removed"
                               : "kept",
            Line.Kind == '+' ? "" : std::to_string(Number++), Line.Kind,
            Other ? markedLine(Bare(Line), Bare(*Other))
                  : htmlText(Bare(Line)));
      }
    }
    add("</table>");
  }

  /// Shows the lines around those marked. A mark may have no suspect.
  void excerpt(StringRef File,
               const std::map<unsigned, const Suspect *> &Marks) {
    const auto Source = llvm::expectedToOptional(Sources.get(File));
    if (!Source)
      return;
    openCode(File);
    unsigned Next = 0;
    for (const unsigned Marked : llvm::make_first_range(Marks)) {
      const unsigned First =
          std::max(Marked, LinesAroundSuspect + 1) - LinesAroundSuspect;
      const unsigned Last =
          std::min(Marked + LinesAroundSuspect, (*Source)->Index.count());
      if (Next && First > Next)
        gap();
      for (Next = std::max(Next, First); Next <= Last; ++Next) {
        const auto Mark = Marks.find(Next);
        sourceLine(Next, (*Source)->Index.text(Next), Mark != Marks.end(),
                   Mark == Marks.end() ? nullptr : Mark->second);
      }
    }
    add("</table>");
  }

  void sourceLine(unsigned Number, StringRef Text, bool Marked,
                  const Suspect *Why) {
    if (Why)
      add("<tr class='suspect' id='{0}' style='--score:{1:F2}' title='{2}'>",
          htmlAnchor(Why->Where.File, Number), std::clamp(Why->Score, 0.0, 1.0),
          htmlText(llvm::join(Why->Reasons, "; ")));
    else
      add(Marked ? "<tr class='suspect' style='--score:.6'>" : "<tr>");
    add("<td class='number'>{0}</td><td class='score'>{1}</td>"
        "<td class='text'>{2}",
        Number, Why ? format("{0:F2}", Why->Score) : "", htmlText(Text));
    constexpr ptrdiff_t Explained = 3;
    if (Why && Why - Shown.begin() < Explained && !Why->Reasons.empty())
      add("<div class='why'>{0}</div>",
          htmlText(llvm::join(Why->Reasons, "; ")));
    add("</td></tr>\n");
  }

  void suspects() {
    if (Shown.empty())
      return;
    add("<h2>Suspicious lines</h2>\n");
    std::vector<StringRef> Files;
    std::map<StringRef, std::map<unsigned, const Suspect *>> Marks;
    for (const Suspect &Suspect : Shown) {
      if (!Marks.contains(Suspect.Where.File))
        Files.emplace_back(Suspect.Where.File);
      Marks[Suspect.Where.File].try_emplace(Suspect.Where.Line, &Suspect);
    }
    for (StringRef File : Files) {
      add("<section class='card'>");
      excerpt(File, Marks[File]);
      add("</section>\n");
    }
    add("<p class='faint'>The stronger the shade, the more suspicious the "
        "line, "
        "from 0 to 1. Shown: {0} of {1}.</p>\n",
        Shown.size(), Result.Suspects.size());
  }

  void bars(ArrayRef<std::pair<std::string, size_t>> Rows) {
    add("<div class='funnel'>");
    for (const auto &[Label, Count] : Rows)
      add("<span>{0}</span><b>{1}</b>"
          "<div class='bar' style='width:{2:F1}%'></div>\n",
          htmlText(Label), Count,
          Count ? std::clamp(100.0 * Count / Rows.front().second, 0.6, 100.0)
                : 0.0);
    add("</div>");
  }

  void funnel() {
    const Stats &Counts = Result.Counts;
    if (Kind != ReportKind::Repair || Counts.Candidates + Counts.Untried == 0)
      return;
    add("<h2>How the candidates were narrowed down</h2>\n"
        "<section class='card' id='funnel'>");
    bars({{"Made, on " + counted(Counts.Lines, "line"),
           Counts.Candidates + Counts.Untried},
          {"Tried", Counts.Candidates},
          {"Built",
           Counts.Candidates - std::min(Counts.Candidates, Counts.DidNotBuild)},
          {"Fixed a test, broke none", Counts.Partial + Counts.Passed},
          {"Fixed every test", Counts.Passed},
          {"Confirmed and shown", Result.Fixes.size()}});
    std::vector<std::pair<std::string, size_t>> Rows = busiestPatterns(Counts);
    if (!Rows.empty()) {
      add("<details><summary>Tried, by pattern</summary>");
      bars(Rows);
      add("</details>");
    }
    add("</section>\n");
  }

  const Report &Result;
  const SourceFiles &Sources;
  ReportKind Kind;
  ArrayRef<Suspect> Shown;
  std::string Page;
};

} // namespace

Expected<std::string> htmlPage(const Report &Result, const SourceFiles &Sources,
                               ReportKind Kind) {
  return HtmlWriter(Result, Sources, Kind).page();
}

} // namespace repair
