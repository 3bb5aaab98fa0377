#include "report/Terminal.h"

#include "report/Disclosure.h"
#include "report/Outputs.h"
#include "report/Wording.h"
#include "support/Diff.h"
#include "support/Files.h"
#include "support/Masking.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"

namespace repair {
namespace {

namespace ansi {
constexpr StringRef Bold = "1", Red = "31", Green = "32", Cyan = "36";
constexpr StringRef BySeverity[] = {"1;36", "1;35", "1;31"};
} // namespace ansi

constexpr size_t FailuresOnScreen = 5, FramesOnScreen = 6;
constexpr size_t NamesInList = 10;
constexpr size_t LinesOfRemark = 10, LinesOfWayOut = 40;

size_t screenWidth(StringRef Text) {
  const int Width = llvm::sys::unicode::columnWidthUTF8(Text);
  return Width < 0 ? Text.size() : Width;
}

/// Source text as it is shown, with tabs expanded so that carets line up.
std::string screenText(StringRef Bytes) {
  constexpr size_t TabStop = 8;
  std::string Text;
  for (const char Byte : asPrintable(Bytes))
    if (Byte == '\t')
      Text.append(TabStop - screenWidth(Text) % TabStop, ' ');
    else
      Text += Byte;
  return Text;
}

/// Whether a caret and the new text say all, as with a compiler's fix-it.
bool fitsUnderCaret(const Patch &Change, const Location &Where,
                    const SourceFile &Source) {
  if (Change.size() != 1 || Change.front().File != Where.File)
    return false;
  const Edit &Only = Change.front();
  return Source.Index.lineOf(Only.Offset) == Where.Line &&
         Source.Index.lineOf(Only.end()) == Where.Line &&
         !StringRef(Only.Text).trim().empty() &&
         !StringRef(Only.Text).contains('\n');
}

} // namespace

TerminalView::TerminalView(const SourceFiles &Sources, const Options &Opts,
                           llvm::raw_ostream &Out)
    : Sources(Sources), Opts(Opts), Out(Out),
      Colour(Out.has_colors() && !Opts.Env.contains("NO_COLOR")) {}

void TerminalView::failures(const Report &Result, const Report &Shown) {
  const size_t Limit = Opts.Verbose ? SIZE_MAX : FailuresOnScreen;
  bool IsNews = false;
  for (const TestFailure &Failed :
       ArrayRef(Result.Failures).take_front(Limit)) {
    const TestFailure *Earlier = failureOf(Shown, Failed.Test);
    if (!Earlier)
      failure(Failed, Opts.Verbose || &Failed == &Result.Failures.front());
    IsNews |= !Earlier;
    if (Earlier && !Earlier->Frames.empty())
      continue;
    for (const auto &[Depth, Frame] :
         llvm::enumerate(ArrayRef(Failed.Frames).take_front(FramesOnScreen)))
      if (Earlier || Depth > 0 || Frame.Line != Failed.Where.Line)
        diagnostic(Frame, Severity::Note, roleOfFrame(Failed, Depth));
  }
  if (IsNews && Result.Failures.size() > Limit)
    line(format(
        "and {0}; --verbose or --report shows how",
        counted(std::max(Result.Failing.size(), Result.Failures.size()) - Limit,
                "more test fails", "more tests fail")));
}

void TerminalView::diagnosis(const Report &Result, const Report &Shown) {
  culprits(Result, Shown);
  const ArrayRef<Suspect> Places = diagnosedPlaces(Result);
  if (Places.empty() || std::ranges::equal(Places, diagnosedPlaces(Shown), {},
                                           describedPlace, describedPlace))
    return;
  const bool IsFirst = Shown.Suspects.empty(),
             HasTried = Result.Counts.Candidates > 0;
  // The culprit has been shown, so only another first place is news.
  if (!IsFirst && !HasTried && !culpritRemarks(Result).empty() &&
      Places.front().Where == diagnosedPlaces(Shown).front().Where)
    return;
  line(IsFirst    ? "look first at:"
       : HasTried ? "after trying edits, look first at:"
                  : "with more evidence, look first at:");
  suspectList(Places);
  if (Opts.Verbose)
    flow(Result);
}

void TerminalView::repairs(const Report &Result, const Report &Shown) {
  failures(Result, Shown);
  const std::vector<const Fix *> Offered = offeredFixes(Result);
  const bool Unfixed = !Result.Failing.empty() &&
                       llvm::none_of(Offered, std::mem_fn(&Fix::Complete));
  if (Unfixed)
    diagnosis(Result, Shown);
  else
    culprits(Result, Shown);
  for (const Remark &Said : unlikelyFixRemarks(Result))
    remark(Said);
  if (!Result.Failures.empty())
    Out << '\n';
  for (const Fix *Found : Offered) {
    fix(*Found, Result.PassingTests);
    // The number is the one that `apply --rank` takes.
    if (Found != Offered.front())
      diagnostic(Found->Where, Severity::Note,
                 format("this is fix {0} of {1}, an alternative to the first",
                        Found - Result.Fixes.data() + 1,
                        Offered.back() - Result.Fixes.data() + 1));
    Out << '\n';
  }
  for (const WayOut &Way : waysOut(Result))
    wayOut(Way);
  line(outcomeOf(Result), ansi::Bold);
  explanation(Result);
  if (Unfixed)
    whatWasTried(Result);
  caveats(Result);
  if (Unfixed && culpritRemarks(Result).empty())
    line("if you know where the fault is, name it with --at=FILE:LINE or "
         "--since=REV");
}

void TerminalView::findings(const Report &Result) {
  for (const Fix &Found : Result.Fixes)
    fix(Found, 0);
  const size_t Fixable = llvm::count_if(
      Result.Fixes, [](const Fix &Found) { return !Found.Change.empty(); });
  line(Result.Fixes.empty()
           ? "no findings"
           : format("{0}, {1} with a fix",
                    counted(Result.Fixes.size(), "finding"), Fixable),
       ansi::Bold);
  if (const size_t Clashing = Fixable - chosenFixes(Result).size())
    line(counted(Clashing, "fix overlaps", "fixes overlap") +
         " another; apply the rest and run again");
  explanation(Result);
  caveats(Result);
}

void TerminalView::suspects(const Report &Result, const Report &Shown) {
  const ArrayRef<Suspect> All = Result.Suspects;
  const size_t Limit =
      Opts.Verbose ? All.size() : diagnosedPlaces(Result).size();
  failures(Result, Shown);
  diagnosis(Result, Shown);
  suspectList(All.slice(0, Limit).drop_front(diagnosedPlaces(Result).size()));
  if (All.size() > Limit)
    line(format("and {0} more; --verbose or --report lists them all",
                All.size() - Limit));
  for (const WayOut &Way : waysOut(Result))
    wayOut(Way);
  if (Result.Failing.empty() && All.empty())
    line(outcomeOf(Result), ansi::Bold);
  else if (All.empty())
    line("found no suspicious statement in the code that may be edited");
  if (!Result.Failing.empty())
    line("failing: " + listed(Result.Failing, NamesInList));
  explanation(Result);
  caveats(Result);
}

void TerminalView::candidates(ArrayRef<Candidate> Untried) {
  for (const Candidate &Candidate : Untried) {
    if (showsSecret(Candidate.Change, Sources)) {
      diagnostic(Candidate.Where, Severity::Note,
                 "a candidate is withheld: its lines hold a secret");
      continue;
    }
    diagnostic(Candidate.Where, Severity::Note,
               format("{0} [{1}]", maskSecrets(Candidate.Message),
                      ruleOf({.Patterns = Candidate.Patterns})));
    Expected<std::string> Diff = diffOf(Candidate.Change, Sources);
    if (!Diff) {
      warn(toString(Diff.takeError()));
      continue;
    }
    // A diff that is piped on keeps its bytes, so that it can be applied.
    if (!Out.is_displayed()) {
      Out << *Diff;
      continue;
    }
    for (StringRef Line : linesWithEnds(*Diff))
      line(Line.rtrim("\r\n"), Line.starts_with("+")   ? ansi::Green
                               : Line.starts_with("-") ? ansi::Red
                               : Line.starts_with("@") ? ansi::Cyan
                                                       : "");
  }
  line(counted(Untried.size(), "candidate") + "; none was run", ansi::Bold);
}

void TerminalView::warn(StringRef Text) {
  Out << styled("warning: ", ansi::BySeverity[1]);
  line(Text);
}

void TerminalView::advise(StringRef Text) { line(Text); }

void TerminalView::failure(const TestFailure &Failed, bool WithCommand) {
  if (const auto &[File, Line, Column] = Failed.Where; Line)
    Out << styled(format("{0}:{1}:{2} ", asPrintable(shownPath(File)), Line,
                         Column ? format("{0}:", Column) : ""),
                  ansi::Bold);
  Out << styled("error: ", ansi::BySeverity[2]);
  line(headlineOf(Failed), ansi::Bold);
  // The bar keeps what a test printed from being read as a command of a CI log.
  const std::vector<std::string> Details = detailsOf(Failed);
  const size_t Values = Failed.ExpectedValue && Failed.ActualValue ? 2 : 0;
  for (const std::string &Quoted : ArrayRef(Details).drop_back(Values))
    gutterLine(0, screenText(Quoted));
  for (const std::string &Value : ArrayRef(Details).take_back(Values))
    line("  " + Value);
  if (WithCommand && !Failed.Command.empty())
    line("  to run it alone: " + Failed.Command);
}

void TerminalView::culprits(const Report &Result, const Report &Shown) {
  const std::vector<Remark> Culprits = culpritRemarks(Result);
  if (Culprits != culpritRemarks(Shown))
    for (const Remark &Said : Culprits)
      remark(Said);
}

void TerminalView::flow(const Report &Result) {
  if (!Result.Diagnosed || Result.Diagnosed->Flow.empty())
    return;
  line("how the wrong value reached the failure:");
  for (const FlowStep &Step : Result.Diagnosed->Flow)
    remark({Step.Where, Step.Message});
}

void TerminalView::fix(const Fix &Found, size_t Others) {
  const std::string Rule = ruleOf(Found);
  diagnostic(Found.Where, Found.Level,
             Rule.empty() ? Found.Message
                          : format("{0} [{1}]", Found.Message, Rule));
  edit(Found.Change, Found.Where, SIZE_MAX);
  for (const std::string &Note : evidenceFor(Found, Others))
    diagnostic(Found.Where, Severity::Note, Note);
}

void TerminalView::leader(const Fix &Found) {
  diagnostic(Found.Where, Severity::Note,
             format("{0}; {1}", Found.Message,
                    Found.Validated ? "looking for a likelier fix"
                                    : "some tests are still to run"));
  edit(Found.Change, Found.Where, LinesOfWayOut);
}

void TerminalView::wayOut(const WayOut &Way) {
  diagnostic(Way.Where, Severity::Note, Way.Label);
  edit(Way.Change, Way.Where, Opts.Verbose ? SIZE_MAX : LinesOfWayOut);
  diagnostic(Way.Where, Severity::Note, Way.Evidence);
  Out << '\n';
}

void TerminalView::edit(const Patch &Change, const Location &Where,
                        size_t MostLines) {
  const SourceFile *Source = source(Where.File);
  if (Source && Change.empty())
    caret(*Source, offsetIn(*Source, Where), 0, "");
  else if (Source && fitsUnderCaret(Change, Where, *Source))
    caret(*Source, Change[0].Offset, Change[0].Length, Change[0].Text);
  else
    change(Change, Where.File, MostLines);
}

void TerminalView::change(const Patch &Change, StringRef Named,
                          size_t MostLines) {
  Expected<FileTexts> Texts = applyPatch(Change, Sources);
  if (!Texts) {
    warn(toString(Texts.takeError()));
    return;
  }
  size_t Count = 0;
  const auto Show = [&](unsigned Number, StringRef Text, StringRef Style) {
    if (++Count <= MostLines)
      gutterLine(Number, Text, Style);
  };
  for (const auto &[File, Patched] : *Texts) {
    if (Texts->size() > 1 || File != Named)
      Show(0, "in " + asPrintable(shownPath(File)), ansi::Bold);
    const std::vector<Hunk> Hunks = diffHunks(source(File)->Text, Patched, 1);
    for (const Hunk &Part : Hunks) {
      if (&Part != &Hunks.front())
        Show(0, "...", "");
      unsigned Number = Part.Range.OldStart;
      for (const auto &[Kind, Text] : Part.Body)
        Show(Kind == '+' ? 0 : Number++,
             format("{0} {1}", Kind, screenText(StringRef(Text).rtrim("\r\n"))),
             Kind == '+'   ? ansi::Green
             : Kind == '-' ? ansi::Red
                           : "");
    }
  }
  if (Count > MostLines)
    gutterLine(0, format("and {0}, which --verbose shows",
                         counted(Count - MostLines, "more line")));
}

void TerminalView::caret(const SourceFile &Source, size_t Offset, size_t Length,
                         StringRef Replacement) {
  const unsigned Number = Source.Index.lineOf(Offset);
  const StringRef Text = Source.Index.text(Number);
  const size_t Column = Source.Index.columnOf(Offset) - 1;
  const size_t From = screenWidth(screenText(Text.take_front(Column)));
  const size_t To = screenWidth(screenText(Text.take_front(Column + Length)));
  const std::string Indent(From, ' ');
  gutterLine(Number, screenText(Text));
  gutterLine(0, Indent + '^' + std::string(To > From ? To - From - 1 : 0, '~'),
             ansi::Green);
  if (!Replacement.empty())
    gutterLine(0, Indent + screenText(Replacement), ansi::Green);
}

void TerminalView::suspectList(ArrayRef<Suspect> Places) {
  for (const Suspect &Place : Places)
    remark({Place.Where, evidenceFor(Place)});
}

void TerminalView::remark(const Remark &Said) {
  diagnostic(Said.Where, Severity::Note, Said.Text);
  const SourceFile *Source = source(Said.Where.File);
  if (!Source)
    return;
  const unsigned First = Said.Where.Line;
  const unsigned Last =
      std::min(std::max(First, Said.LastLine), Source->Index.count());
  for (unsigned Number = First; Number <= Last; ++Number) {
    if (Number == First + LinesOfRemark && Number < Last)
      return gutterLine(0, format("... to line {0}", Last));
    gutterLine(Number, screenText(Source->Index.text(Number)));
  }
}

void TerminalView::explanation(const Report &Result) {
  if (const StringRef Why = explanationOf(Result); !Why.empty())
    for (StringRef Line : llvm::split(Why, '\n'))
      line(Line);
}

void TerminalView::whatWasTried(const Report &Result) {
  line("failing: " + listed(Result.Failing, NamesInList));
  const Stats &Counts = Result.Counts;
  line(format("tried {0} on {1}: {2} did not build, {3} ran too long to judge, "
              "{4} fixed only some tests",
              counted(Counts.Candidates, "candidate"),
              counted(Counts.Lines, "line"), Counts.DidNotBuild,
              Counts.Undecided, Counts.Partial));
  std::vector<std::string> Patterns;
  for (const auto &[Name, Count] : busiestPatterns(Counts))
    Patterns.push_back(format("{0} ({1})", Name, Count));
  if (!Patterns.empty())
    line("patterns: " + listed(Patterns, NamesInList));
  if (Counts.Untried)
    line("not tried: " + counted(Counts.Untried, "candidate"));
}

void TerminalView::caveats(const Report &Result) {
  if (!Result.Flaky.empty())
    line("flaky, so not counted: " + llvm::join(Result.Flaky, ", "));
  const ArrayRef<std::string> Skipped = Result.Skipped;
  const size_t Limit = Opts.Verbose ? Skipped.size() : 2 * NamesInList;
  for (const std::string &Why : Skipped.take_front(Limit))
    line("skipped: " + Why);
  if (Skipped.size() > Limit)
    line(format("skipped: {0} more, which --verbose lists",
                Skipped.size() - Limit));
  if (ranOutOfTime(Result))
    line("the time limit cut the run short; raise --time-limit to go further");
}

void TerminalView::diagnostic(const Location &Where, Severity Level,
                              StringRef Text) {
  unsigned Column = std::max(Where.Column, 1U);
  if (const SourceFile *Source = Where.Column ? nullptr : source(Where.File))
    Column = Source->Index.columnOf(offsetIn(*Source, Where));
  Out << styled(format("{0}:{1}:{2}: ", asPrintable(shownPath(Where.File)),
                       Where.Line, Column),
                ansi::Bold)
      << styled(format("{0}: ", wordFor(Level)),
                ansi::BySeverity[static_cast<int>(Level)]);
  line(Text, Level == Severity::Note ? "" : ansi::Bold);
}

void TerminalView::gutterLine(unsigned Line, StringRef Text, StringRef Style) {
  Out << format("{0,5} | ", Line ? std::to_string(Line) : "")
      << styled(Text, Style) << '\n';
}

void TerminalView::line(StringRef Text, StringRef Style) {
  Out << styled(asPrintable(Text), Style) << '\n';
}

std::string TerminalView::styled(StringRef Text, StringRef Style) const {
  if (!Colour || Style.empty())
    return Text.str();
  return format("\033[{0}m{1}\033[0m", Style, Text);
}

std::string TerminalView::shownPath(StringRef File) const {
  if (Opts.Directory.empty())
    return File.str();
  const std::string Path = joinPath(Sources.root(), File);
  return relativePath(canonicalPath("/", Opts.Directory), Path).value_or(Path);
}

const SourceFile *TerminalView::source(StringRef File) const {
  return llvm::expectedToOptional(Sources.get(File)).value_or(nullptr);
}

} // namespace repair
