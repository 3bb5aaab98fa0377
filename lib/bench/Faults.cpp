#include "bench/Faults.h"

#include "generate/Generator.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::bench {

/// Lines from further away seldom compile.
constexpr unsigned DonorReach = 20;

/// What sort of statement a line starts: its keyword, an assignment or another.
static StringRef sortOfLine(StringRef Text) {
  const StringRef Word = Text.ltrim(" \t}").take_while(llvm::isAlpha);
  if (llvm::is_contained({"if", "else", "for", "while", "switch", "case",
                          "return", "throw", "break", "continue"},
                         Word))
    return Word;
  return Text.contains('=') ? "=" : "";
}

static std::vector<Candidate> lineFaults(const ParsedFile &File, unsigned Line,
                                         ArrayRef<unsigned> Donors,
                                         bool LikeForLike) {
  const Lines &Index = File.source().Index;
  const StringRef Whole = Index.text(Line), Code = Whole.trim();
  const unsigned Start = Index.startOf(Line);
  const StringRef Indent =
      Whole.take_front(Whole.size() - Whole.ltrim().size());
  std::vector<Candidate> Faults;
  auto Add = [&](const char *Name, unsigned Length, std::string Text) {
    Faults.push_back({.Change = {{File.name(), Start, Length, std::move(Text)}},
                      .Where = {File.name(), Line},
                      .Patterns = {Name}});
  };

  const bool IsStatement = Code.ends_with(";");
  if (IsStatement && !LikeForLike)
    Add("delete-line", Index.startOf(Line + 1) - Start, "");
  for (unsigned From : Donors) {
    const StringRef Donor = Index.text(From).trim();
    if (From + DonorReach < Line || From > Line + DonorReach || Donor == Code ||
        Donor.take_back() != Code.take_back())
      continue;
    if (!LikeForLike || sortOfLine(Donor) == sortOfLine(Code))
      Add("replace-line", Whole.size(), (Indent + Donor).str());
    if (IsStatement && !LikeForLike)
      Add("copy-line", 0,
          (Indent + Donor + lineEndOf(File.source().Text)).str());
  }
  return Faults;
}

Expected<std::vector<Candidate>> faultsAt(const ParsedFile &File, unsigned Line,
                                          ArrayRef<unsigned> Donors,
                                          FaultKind Kind) {
  if (Kind == FaultKind::Line || Kind == FaultKind::LikeForLike)
    return lineFaults(File, Line, Donors, Kind == FaultKind::LikeForLike);
  const GenerateRequest Request{
      .Patterns = TRY(
          selectPatterns(Kind == FaultKind::Operator ? "FP11.1,FP9.1" : "*"))};
  return generate(File, Line, Request).Candidates;
}

} // namespace repair::bench
