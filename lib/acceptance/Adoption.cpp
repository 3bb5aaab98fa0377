#include "acceptance/Adoption.h"

#include "support/Diff.h"
#include "support/Lines.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::acceptance {
namespace {

struct EditDistance {
  unsigned Removed = 0, Added = 0;

  EditDistance(StringRef From, StringRef To) {
    for (const LineChange &Change : diffLines(From, To)) {
      Removed += Change.OldCount;
      Added += Change.NewCount;
    }
  }
  unsigned total() const { return Removed + Added; }
};

std::string asWholeLines(StringRef Bytes) {
  std::string Text = withLineFeeds(Bytes);
  if (!Text.empty() && !Text.ends_with('\n'))
    Text += '\n';
  return Text;
}

/// One token a line, for `diffLines`. A suggestion may be in any language, so a
/// token is a word, a run of operator signs, or any other character.
std::string tokenLines(StringRef Text) {
  auto InWord = [](char Byte) {
    return llvm::isAlnum(Byte) || Byte == '_' || !llvm::isASCII(Byte);
  };
  auto InOperator = [](char Byte) {
    return StringRef("<>=!&|+-").contains(Byte);
  };
  std::string Tokens;
  while (!(Text = Text.ltrim()).empty()) {
    const size_t Size =
        std::max({Text.take_while(InWord).size(),
                  Text.take_while(InOperator).size(), size_t{1}});
    Tokens += Text.take_front(Size).str() + "\n";
    Text = Text.drop_front(Size);
  }
  return Tokens;
}

/// The suggestion's lines and the edits on or beside them, in each text.
struct EditedSpan {
  std::string Old, Suggested, Later;
  /// One of the suggestion's own lines was edited.
  bool Touched = false;
};

EditedSpan editedSpan(const LineReplacement &Suggested, StringRef Old,
                      StringRef Later) {
  // Half-open ranges of lines.
  unsigned Begin = Suggested.First, End = Suggested.Last + 1;
  int64_t ShiftOfBegin = 0, ShiftOfEnd = 0;
  bool Touched = false;
  for (const LineChange &Change : diffLines(Old, Later)) {
    const unsigned ChangeEnd = Change.OldStart + Change.OldCount;
    if (Change.OldStart > Suggested.Last + 1)
      break;
    ShiftOfEnd += int64_t{Change.NewCount} - Change.OldCount;
    if (ChangeEnd < Suggested.First) {
      ShiftOfBegin = ShiftOfEnd;
      continue;
    }
    Begin = std::min(Begin, Change.OldStart);
    End = std::max(End, ChangeEnd);
    Touched |= Change.OldStart <= Suggested.Last && ChangeEnd > Suggested.First;
  }
  const Lines OldLines(Old), LaterLines(Later);
  auto OldText = [&](unsigned From, unsigned To) {
    return Old.slice(OldLines.startOf(From), OldLines.startOf(To)).str();
  };
  return {OldText(Begin, End),
          OldText(Begin, Suggested.First) + Suggested.Text +
              OldText(Suggested.Last + 1, End),
          Later
              .slice(LaterLines.startOf(Begin + ShiftOfBegin),
                     LaterLines.startOf(End + ShiftOfEnd))
              .str(),
          Touched};
}

Adoption adoptionByTokens(const EditedSpan &Span) {
  const std::string Old = tokenLines(Span.Old),
                    Suggested = tokenLines(Span.Suggested),
                    Later = tokenLines(Span.Later);
  // For a suggestion of white space alone, any new layout counts.
  if (Later == Old)
    return Suggested == Old && Span.Touched ? Adoption::Changed
                                            : Adoption::Untouched;
  const EditDistance Proposed(Old, Suggested), FromOld(Old, Later),
      FromSuggested(Suggested, Later);
  // Deleting the lines also comes nearer to a suggestion that shortens them,
  // and any new line shares a `;` with one that adds. So half of what it adds
  // must be there, and where it only removes, the rest must be much the same.
  const bool Resembles = Proposed.Added
                             ? 2 * (int64_t{FromSuggested.Removed} -
                                    FromOld.Removed + Proposed.Removed) <=
                                   Proposed.Added
                             : FromSuggested.total() <= Proposed.Removed;
  if (Resembles && FromSuggested.total() < FromOld.total())
    return Adoption::Changed;
  return Span.Touched ? Adoption::Rewritten : Adoption::Untouched;
}

} // namespace

std::optional<Adoption> adoptionOf(const LineReplacement &Suggested,
                                   StringRef OldBytes, StringRef LaterBytes) {
  const std::string Old = asWholeLines(OldBytes),
                    Later = asWholeLines(LaterBytes);
  const Lines OldLines(Old);
  if (Suggested.First == 0 || Suggested.First > Suggested.Last ||
      Suggested.Last > OldLines.count())
    return std::nullopt;
  const std::string Patched = Old.substr(0, OldLines.startOf(Suggested.First)) +
                              Suggested.Text +
                              Old.substr(OldLines.startOf(Suggested.Last + 1));
  const EditedSpan Span = editedSpan(Suggested, Old, Later);
  const EditDistance Proposed(Old, Patched);
  const bool OnShortestWay =
      EditDistance(Old, Later).total() ==
      Proposed.total() + EditDistance(Patched, Later).total();
  // A deletion is also on the way to any rewrite of its lines.
  const bool Replaced = Proposed.Added == 0 && Span.Touched &&
                        StringRef(Span.Later).count('\n') !=
                            StringRef(Span.Suggested).count('\n');
  return OnShortestWay && !Replaced ? Adoption::Exact : adoptionByTokens(Span);
}

} // namespace repair::acceptance
