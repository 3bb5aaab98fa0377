#include "localize/signals/Complaints.h"
#include "localize/signals/Words.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair {
namespace {

constexpr size_t MaxLineLength = 400, LinesInComplaint = 8;
/// A complaint ends at a line that is this much longer than is read.
constexpr size_t LongestSkip = 16U << 10;
/// Of the lines that hold a word of complaint, this many are read at each end.
constexpr size_t MaxLinesRead = 2000;

/// Matches any of the choices as whole words, in any case.
llvm::Regex wholeWords(const char *Choices) {
  return {format("(^|[^[:alnum:]_/])({0})($|[^[:alnum:]_/])", Choices),
          llvm::Regex::IgnoreCase};
}

/// From sure to doubtful. The first that an output uses is its way to complain.
/// They are in lower case, and parted by `|`.
constexpr StringRef ComplaintWords[] = {
    "<expression success=\"false|<exception|<fatalerrorcondition|<failure",
    "fail|failed|failure|not ok",
    "error:|assertion|mismatch|wrong|expected|differ|differs",
};

/// The first of the choices that stands in a line in lower case as whole words.
/// A regular expression would take minutes over a large output.
StringRef firstWordOf(StringRef Choices, StringRef Line) {
  const auto JoinsAt = [&](size_t At) {
    return At < Line.size() &&
           (llvm::isAlnum(Line[At]) || Line[At] == '_' || Line[At] == '/');
  };
  StringRef First;
  for (StringRef Word : llvm::split(Choices, '|'))
    for (size_t At = Line.find(Word); At != StringRef::npos;
         At = Line.find(Word, At + 1))
      if (!JoinsAt(At - 1) && !JoinsAt(At + Word.size()) &&
          (First.empty() || Line.data() + At < First.data()))
        First = Line.substr(At, Word.size());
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
      for (size_t At = Text.find(Word); At != StringRef::npos;
           At = Text.find(Word, startOfNextLine(At)))
        Starts.push_back(Text.rfind('\n', At) + 1);
    sortUnique(Starts);
    if (Starts.size() > 2 * MaxLinesRead)
      Starts.erase(Starts.begin() + MaxLinesRead, Starts.end() - MaxLinesRead);
    return Starts;
  }

  /// It reports a pass or a total.
  bool isNoComplaint(StringRef Line) {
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

Spot checkIn(StringRef Text, const FileTable &Files) {
  for (const Mention &Named : mentionsIn(Text, Files))
    if (!Files.Editable[Named.At.File])
      return Named.At;
  return {};
}

} // namespace

std::vector<Complaint> complaintsIn(StringRef Output, const FileTable &Files) {
  OutputReader Reader(Output);
  std::vector<Complaint> Found;
  for (StringRef Choices : ComplaintWords) {
    for (size_t Start : Reader.linesWith(Choices)) {
      const StringRef Line = Reader.lineFrom(Start);
      const StringRef Word = firstWordOf(Choices, Line);
      if (Word.empty() || Reader.isNoComplaint(Line))
        continue;
      size_t End = Start + Line.size();
      for (size_t Count = 0; Count < LinesInComplaint; ++Count) {
        const size_t Next = Reader.startOfNextLine(End);
        if (Next == StringRef::npos || Next - End > LongestSkip ||
            Reader.isNoComplaint(Reader.lineFrom(Next)))
          break;
        End = Next + Reader.lineFrom(Next).size();
      }
      const StringRef Text = Output.slice(Start, End);
      const size_t At = Reader.offsetOf(Word);
      Found.push_back(
          {At, Text, checkIn(Text, Files),
           Output.slice(At - (At > Start),
                        std::min(At + Word.size() + 1, Start + Line.size()))});
    }
    if (!Found.empty())
      break;
  }
  return Found;
}

std::vector<Complaint> complaintsIn(const Trace &Ran, const FileTable &Files) {
  std::vector<Complaint> All = complaintsIn(Ran.Output, Files);
  std::vector<size_t> Starts;
  for (const Trace::Mark &Each : Ran.Marks)
    if (Each.NewProcess)
      Starts.push_back(Each.Printed);
  if (Starts.size() < 2)
    return All;
  Starts.push_back(Ran.Output.size());

  const auto IsVerdict = [](StringRef Line) {
    Line = Line.trim(' ');
    return Line.equals_insensitive("ok") || Line.equals_insensitive("pass") ||
           Line.equals_insensitive("passed");
  };
  std::vector<Complaint> Kept;
  for (ArrayRef<Complaint> Rest = All; !Rest.empty();) {
    const size_t End = *llvm::upper_bound(Starts, Rest.front().Offset);
    const auto OfProcess = Rest.take_while(
        [&](const Complaint &Each) { return Each.Offset < End; });
    const StringRef After =
        StringRef(Ran.Output).slice(OfProcess.back().Offset, End);
    if (llvm::none_of(llvm::split(After, '\n'), IsVerdict))
      llvm::append_range(Kept, OfProcess);
    Rest = Rest.drop_front(OfProcess.size());
  }
  return Kept.empty() ? All : Kept;
}

} // namespace repair
