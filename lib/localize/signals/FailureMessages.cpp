#include "localize/signals/FailureMessages.h"
#include "localize/signals/Words.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair {
namespace {

constexpr size_t MaxLineLength = 400, LinesInMessage = 8;
/// A failure message ends at a line that is this much longer than is read.
constexpr size_t LongestSkip = 16U << 10;
/// Of the lines that hold a word of failure message, this many are read at each
/// end.
constexpr size_t MaxLinesRead = 2000;

/// Matches any of the choices as whole words, in any case.
llvm::Regex wholeWords(const char *Choices) {
  return {format("(^|[^[:alnum:]_/])({0})($|[^[:alnum:]_/])", Choices),
          llvm::Regex::IgnoreCase};
}

/// From sure to doubtful. The first that an output uses marks its failures.
/// They are in lower case, and parted by `|`.
constexpr StringRef FailureWords[] = {
    "<expression success=\"false|<exception|<fatalerrorcondition|<failure",
    "fail|failed|failure|not ok",
    "error:|cmake error|assertion|mismatch|wrong|expected|differ|differs",
};

/// The first of the choices that stands in a line in lower case as whole words.
/// A regular expression would take minutes over a large output.
StringRef firstWordOf(StringRef Choices, StringRef Line) {
  const auto JoinsAt = [&](size_t Pos) {
    return Pos < Line.size() &&
           (llvm::isAlnum(Line[Pos]) || Line[Pos] == '_' || Line[Pos] == '/');
  };
  StringRef First;
  for (StringRef Word : llvm::split(Choices, '|'))
    for (size_t Pos = Line.find(Word); Pos != StringRef::npos;
         Pos = Line.find(Word, Pos + 1))
      if (!JoinsAt(Pos - 1) && !JoinsAt(Pos + Word.size()) &&
          (First.empty() || Line.data() + Pos < First.data()))
        First = Line.substr(Pos, Word.size());
  return First;
}

/// Reads an output in lower case.
class OutputReader {
public:
  explicit OutputReader(StringRef Output) : Lower(Output.lower()) {}

  size_t offsetOf(StringRef Part) const { return Part.data() - Lower.data(); }

  /// Without its end, and what is past the most that is read.
  StringRef lineFrom(size_t Start) const {
    return StringRef(Lower).substr(Start, MaxLineLength).split('\n').first;
  }
  size_t startOfNextLine(size_t Offset) const {
    const size_t End = Lower.find('\n', Offset);
    return End == std::string::npos ? End : End + 1;
  }

  /// The starts of the lines that hold any of the words, even within others.
  std::vector<size_t> linesWith(StringRef Choices) const {
    const StringRef Text = Lower;
    std::vector<size_t> Starts;
    for (StringRef Word : llvm::split(Choices, '|'))
      for (size_t Pos = Text.find(Word); Pos != StringRef::npos;
           Pos = Text.find(Word, startOfNextLine(Pos)))
        Starts.push_back(Text.rfind('\n', Pos) + 1);
    sortUnique(Starts);
    if (Starts.size() > 2 * MaxLinesRead)
      Starts.erase(Starts.begin() + MaxLinesRead, Starts.end() - MaxLinesRead);
    return Starts;
  }

  /// It reports a pass or a total.
  bool isPassOrTotal(StringRef Line) {
    const auto [Known, IsNew] = Harmless.try_emplace(Line.data());
    if (IsNew)
      Known->second = (!firstWordOf("pass|passed|ok|run", Line).empty() &&
                       !Line.ltrim(' ').starts_with("not ok")) ||
                      ((Line.contains("fail") || Line.contains("status: ")) &&
                       Total.match(Line));
    return Known->second;
  }

private:
  const std::string Lower;
  const llvm::Regex Total =
      wholeWords("[0-9]+ ([a-z]+ )?fail[a-z]*|fail[a-z]*[:=]? "
                 "*[0-9]+ *($|[,;])|status: [a-z]+");
  llvm::DenseMap<const char *, bool> Harmless;
};

LineId checkIn(StringRef Text, const FileTable &Files) {
  for (LineId Named : mentionsIn(Text, Files))
    if (!Files.Editable[Named.File])
      return Named;
  return {};
}

std::vector<FailureMessage> messagesWith(StringRef Choices, StringRef Output,
                                         OutputReader &Reader,
                                         const FileTable &Files) {
  std::vector<FailureMessage> Found;
  for (size_t Start : Reader.linesWith(Choices)) {
    const StringRef Line = Reader.lineFrom(Start);
    const StringRef Word = firstWordOf(Choices, Line);
    if (Word.empty() || Reader.isPassOrTotal(Line))
      continue;
    size_t End = Start + Line.size();
    for (size_t Count = 0; Count < LinesInMessage; ++Count) {
      const size_t Next = Reader.startOfNextLine(End);
      if (Next == StringRef::npos || Next - End > LongestSkip ||
          Reader.isPassOrTotal(Reader.lineFrom(Next)))
        break;
      End = Next + Reader.lineFrom(Next).size();
    }
    const StringRef Text = Output.slice(Start, End);
    const size_t Pos = Reader.offsetOf(Word);
    Found.push_back(
        {Pos, Text, checkIn(Text, Files),
         Output.slice(Pos - (Pos > Start),
                      std::min(Pos + Word.size() + 1, Start + Line.size()))});
  }
  return Found;
}

} // namespace

std::vector<FailureMessage> failureMessagesIn(StringRef Output,
                                              const FileTable &Files) {
  OutputReader Reader(Output);
  std::vector<FailureMessage> Found;
  for (StringRef Choices : FailureWords)
    if (Found.empty())
      Found = messagesWith(Choices, Output, Reader, Files);
  if (Found.size() != 1 || Found.front().Check.Line ||
      Output.substr(Found.front().Offset).rtrim().contains('\n'))
    return Found;
  // A last line that only sums up gives way to doubtful words beside a check.
  std::vector<FailureMessage> Placed = messagesWith(
      ("error|" + std::end(FailureWords)[-1]).str(), Output, Reader, Files);
  std::erase_if(Placed, [&](const FailureMessage &Message) {
    return !checkIn(Message.Text.split('\n').first, Files).Line;
  });
  return Placed.empty() ? Found : Placed;
}

StringRef firstFailureLine(StringRef Output, const FileTable &Files) {
  constexpr size_t Longest = 63;
  const std::vector<FailureMessage> All = failureMessagesIn(Output, Files);
  if (All.empty())
    return "";
  const size_t Start = All.front().Text.data() - Output.data();
  // It must hold the word, as the line may start before its check runs.
  const size_t WordEnd = All.front().Offset + All.front().Word.size();
  const size_t Begin = std::max(Start + Longest, WordEnd) - Longest;
  const StringRef Line = Output.substr(Begin, Longest).split('\n').first;
  return Output.find(Line) == Begin ? Line : "";
}

std::vector<FailureMessage> failureMessagesIn(const Trace &Ran,
                                              const FileTable &Files) {
  std::vector<FailureMessage> All = failureMessagesIn(Ran.Output, Files);
  std::vector<size_t> Starts;
  for (const Trace::Mark &Mark : Ran.Marks)
    if (Mark.NewProcess)
      Starts.push_back(Mark.Printed);
  if (Starts.size() < 2)
    return All;
  Starts.push_back(Ran.Output.size());

  const auto IsVerdict = [](StringRef Line) {
    Line = Line.trim(' ');
    return Line.equals_insensitive("ok") || Line.equals_insensitive("pass") ||
           Line.equals_insensitive("passed");
  };
  std::vector<FailureMessage> Kept;
  for (ArrayRef<FailureMessage> Rest = All; !Rest.empty();) {
    const size_t End = *llvm::upper_bound(Starts, Rest.front().Offset);
    const auto OfProcess = Rest.take_while(
        [&](const FailureMessage &Message) { return Message.Offset < End; });
    const StringRef After =
        StringRef(Ran.Output).slice(OfProcess.back().Offset, End);
    if (llvm::none_of(llvm::split(After, '\n'), IsVerdict))
      llvm::append_range(Kept, OfProcess);
    Rest = Rest.drop_front(OfProcess.size());
  }
  return Kept.empty() ? All : Kept;
}

} // namespace repair
