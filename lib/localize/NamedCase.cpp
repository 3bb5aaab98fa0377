#include "localize/NamedCase.h"

#include "diagnose/Failures.h"
#include "localize/signals/FailureMessages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace repair {

static constexpr StringRef NameSeparators = ":./";

/// Empty for a name of one part.
static StringRef groupIn(StringRef Name) {
  return Name.take_front(Name.find_last_of(NameSeparators) + 1)
      .rtrim(NameSeparators);
}

/// C has no scopes, so there a name may start with its group's, or with
/// `test_`.
static bool isPrefixed(StringRef Declared, StringRef Name) {
  return !Name.empty() && Declared.consume_back(Name) &&
         Declared.ends_with("_");
}

StringRef caseNamedIn(StringRef Output, LineId Check,
                      const SourceOutlines &Code) {
  const std::optional<ConstructId> Function =
      Check.Line ? Code.functionAt(Check) : std::nullopt;
  if (!Function)
    return "";
  const StringRef File = llvm::sys::path::stem(Code.files().Names[Check.File]);
  // Groups may have cases of the same name.
  const auto FitOf = [&](StringRef Name) {
    const StringRef Group = groupIn(Name);
    return !Name.empty() + !Group.empty() +
           (!Group.empty() && File.contains_insensitive(Group));
  };
  StringRef Best;
  while (!Output.empty()) {
    StringRef Word;
    std::tie(Word, Output) = llvm::getToken(Output, " \t\r\n()[]'\",");
    Word = Word.rtrim(".:");
    const StringRef Last = Word.substr(Word.find_last_of(NameSeparators) + 1);
    const auto IsMeant = [&](StringRef Declared) {
      return Declared == Last || (Last != Word && isPrefixed(Declared, Last));
    };
    if (llvm::any_of(Code[*Function].Declares, IsMeant) &&
        FitOf(Word) > FitOf(Best))
      Best = Word;
  }
  return Best;
}

/// The last class with a base that starts before a line, as a fixture does.
static StringRef fixtureBefore(unsigned Line, const SourceFile &File) {
  const std::vector<Lexeme> Words = lexemesOf(File).Code;
  StringRef Found;
  for (size_t Index = 2; Index < Words.size() && Words[Index].Line < Line;
       ++Index)
    if (Words[Index].Text == ":" && Words[Index - 2].Column == 1 &&
        llvm::is_contained({"class", "struct"}, Words[Index - 2].Text))
      Found = Words[Index - 1].Text;
  return Found;
}

/// The first word of a line that is the name of a function of the tests, or
/// that name without a prefix such as `test_`.
static StringRef functionNamedIn(StringRef Line, const SourceOutlines &Code) {
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Line, Words, " \t\r()[]'\",:.");
  for (const StringRef Word : Words)
    for (const auto [File, IsEditable] : llvm::enumerate(Code.files().Editable))
      for (const Construct &Next : Code.of(File).constructs())
        if (!IsEditable && Next.Is == Construct::Function &&
            llvm::any_of(Next.Declares, [&](StringRef Declared) {
              return Declared == Word || isPrefixed(Declared, Word);
            }))
          return Word;
  return "";
}

static Expected<StringRef> groupOfCheck(StringRef Output, LineId Check,
                                        const LocalizeInput &In,
                                        const SourceOutlines &Code) {
  const StringRef Name = caseNamedIn(Output, Check, Code);
  // Only the ends of a long output are kept.
  if (Name.empty())
    return fixtureBefore(Check.Line,
                         *TRY(In.Sources.get(Code.files().Names[Check.File])));
  return groupIn(Name).empty() ? Name : groupIn(Name);
}

std::vector<TracedProcess> waysToSelect(TracedProcess Runner, StringRef Name) {
  if (Runner.Args.size() > 1 && Name.starts_with(Runner.Args.back()))
    Runner.Args.pop_back();
  std::vector<TracedProcess> Ways;
  for (const StringRef Option : {"", "-s"})
    Ways.emplace_back(Runner).Args.push_back((Option + Name).str());
  return Ways;
}

Expected<std::optional<TracedProcess>>
failingGroupOf(TestId Id, LineId Check, const LocalizeInput &In,
               const SourceOutlines &Code, const Deadline &Until) {
  constexpr Seconds SlowToTrace{0.5};
  const Test &Case = In.Tests.tests()[Id];
  const TestResult &Whole = In.Before.Results[Id];
  if (!Case.Direct || Case.IsCase || Whole.Result != Outcome::Failed ||
      Whole.Cpu < SlowToTrace)
    return std::nullopt;
  const StringRef Report =
      Check.Line ? "" : firstFailureLine(Whole.Output, Code.files());
  const StringRef Name = Check.Line
                             ? TRY(groupOfCheck(Whole.Output, Check, In, Code))
                             : functionNamedIn(Report, Code);
  const auto FailsAlike = [&](const TestResult &Part) {
    if (!Check.Line)
      return firstFailureLine(Part.Output, Code.files()) == Report;
    const Location Failed =
        readFailure(Case, Part, ProjectPaths::of(In.Space.project()),
                    In.Sources)
            .Where;
    return Failed.Line == Check.Line &&
           Failed.File == Code.files().Names[Check.File];
  };
  const Command Own = In.Tests.command(Id);
  if (Name.empty() || Own.Args.back() == Name)
    return std::nullopt;

  for (const TracedProcess &Group :
       waysToSelect({Own.Args, Own.Directory, {}, Own.Input}, Name)) {
    const auto Box = TRY(In.Space.sandbox(In.Space.baseline()));
    const TestResult Part = TRY(In.Tests.run(
        *Box, Id, Until.within(Whole.Wall / LeastSaving),
        [&](Command &Cmd) { Cmd = Group.within(std::move(Cmd)); }));
    if (Part.Result == Outcome::Failed && FailsAlike(Part))
      return Group;
  }
  return std::nullopt;
}

} // namespace repair
