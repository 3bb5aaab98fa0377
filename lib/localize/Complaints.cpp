#include "localize/Complaints.h"
#include "localize/Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair {
namespace {

constexpr size_t MaxLineLength = 400, LinesInComplaint = 8;

/// Matches any of the choices as whole words, in any case.
llvm::Regex wholeWords(const char *Choices) {
  return {format("(^|[^[:alnum:]_/])({0})($|[^[:alnum:]_/])", Choices),
          llvm::Regex::IgnoreCase};
}

/// From sure to doubtful. The first that an output uses is its way to complain.
constexpr const char *ComplaintWords[] = {
    "<Expression success=\"false|<Exception|<FatalErrorCondition|<Failure",
    "fail|failed|failure|not ok",
    "error:|assertion|mismatch|wrong|expected|differs?",
};

std::vector<StringRef> linesOf(StringRef Output) {
  std::vector<StringRef> All;
  for (StringRef Line : llvm::split(Output, '\n'))
    All.push_back(Line.take_front(MaxLineLength));
  return All;
}

Spot checkIn(StringRef Text, const FileTable &Files) {
  for (const Mention &Named : mentionsIn(Text, Files))
    if (!Files.Editable[Named.At.File])
      return Named.At;
  return {};
}

} // namespace

std::vector<Complaint> complaintsIn(StringRef Output, const FileTable &Files) {
  llvm::Regex Passes = wholeWords("pass|passed|ok|run");
  llvm::Regex NotOk("^ *not ok");
  llvm::Regex Total = wholeWords("[0-9]+ ([a-z]+ )?fail[a-z]*|fail[a-z]*[:=]? "
                                 "*[0-9]+ *($|[,;])|status: [a-z]+");
  std::vector<StringRef> Lines = linesOf(Output);
  auto Passed = [&](StringRef Line) {
    return Passes.match(Line) && !NotOk.match(Line);
  };

  std::vector<Complaint> Found;
  for (const char *Choices : ComplaintWords) {
    llvm::Regex Complains = wholeWords(Choices);
    for (auto [Index, Line] : llvm::enumerate(Lines)) {
      llvm::SmallVector<StringRef, 4> Match;
      if (!Complains.match(Line) || Passed(Line) || Total.match(Line))
        continue;
      StringRef Last = Line;
      for (StringRef Next :
           ArrayRef(Lines).slice(Index + 1).take_front(LinesInComplaint)) {
        if (Passed(Next) || Total.match(Next))
          break;
        Last = Next;
      }
      StringRef Text(Line.data(), Last.end() - Line.begin());
      Complains.match(Line, &Match);
      Found.push_back({size_t(Match[2].data() - Output.data()), Text,
                       checkIn(Text, Files), Match.front()});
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

  const llvm::Regex Verdict("^ *(ok|pass|passed) *$",
                            llvm::Regex::IgnoreCase | llvm::Regex::Newline);
  std::vector<Complaint> Kept;
  for (ArrayRef<Complaint> Rest = All; !Rest.empty();) {
    const size_t End = *llvm::upper_bound(Starts, Rest.front().Offset);
    const auto OfProcess = Rest.take_while(
        [&](const Complaint &Each) { return Each.Offset < End; });
    if (!Verdict.match(
            StringRef(Ran.Output).slice(OfProcess.back().Offset, End)))
      llvm::append_range(Kept, OfProcess);
    Rest = Rest.drop_front(OfProcess.size());
  }
  return Kept.empty() ? All : Kept;
}

} // namespace repair
