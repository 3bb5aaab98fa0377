#include "support/DiffParser.h"

#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// Undoes git's C-style quoting, or drops the date that follows a tab.
std::string pathInDiffHeader(StringRef Text) {
  Text = Text.rtrim("\r\n");
  if (!Text.consume_front("\""))
    return Text.split('\t').first.str();
  constexpr StringRef Letters = "abtnvfr", Bytes = "\a\b\t\n\v\f\r";
  std::string Path;
  for (; !Text.empty() && Text.front() != '"'; Text = Text.substr(1)) {
    unsigned Octal = 0;
    if (Text.size() == 1 || !Text.consume_front("\\")) {
      Path += Text.front();
    } else if (!Text.take_front(3).getAsInteger(8, Octal)) {
      Path += static_cast<char>(Octal);
      Text = Text.substr(2);
    } else {
      const size_t Letter = Letters.find(Text.front());
      Path += Letter == StringRef::npos ? Text.front() : Bytes[Letter];
    }
  }
  return Path;
}

bool consumeHunkSide(StringRef &Text, StringRef Mark, unsigned &Start,
                     unsigned &Count) {
  constexpr unsigned Largest = 1U << 30;
  Count = 1;
  if (!Text.consume_front(Mark) || Text.consumeInteger(10, Start) ||
      (Text.consume_front(",") && Text.consumeInteger(10, Count)) ||
      Start > Largest || Count > Largest)
    return false;
  Start += Count == 0 ? 1 : 0;
  return Start > 0;
}

class DiffReader {
public:
  explicit DiffReader(StringRef Text) : Input(linesWithEnds(Text)) {}

  Expected<std::vector<FileDiff>> files() {
    std::vector<FileDiff> Files;
    while (Next < Input.size())
      if (peek().starts_with("diff --git ") || atPaths())
        Files.push_back(TRY(file()));
      else if (peek().starts_with("@@ -"))
        return fail("line {0}: a hunk must follow another, or the '---' and "
                    "'+++' lines",
                    Next + 1);
      else
        ++Next;
    return Files;
  }

  Expected<std::vector<Hunk>> hunks() {
    std::vector<Hunk> Hunks;
    while (peek().starts_with("@@"))
      Hunks.push_back(TRY(hunk()));
    return Hunks;
  }

private:
  StringRef peek(size_t Ahead = 0) const {
    return Next + Ahead < Input.size() ? Input[Next + Ahead] : "";
  }
  bool atPaths() const {
    return peek().starts_with("--- ") && peek(1).starts_with("+++ ");
  }

  Expected<FileDiff> file() {
    FileDiff File;
    if (!atPaths())
      gitHeader(File);
    if (!atPaths())
      return File;
    File.OldPath = pathInDiffHeader(peek().drop_front(4));
    File.NewPath = pathInDiffHeader(peek(1).drop_front(4));
    Next += 2;
    if (File.OldPath == "/dev/null")
      File.Kind = FileDiff::Creates;
    if (File.NewPath == "/dev/null")
      File.Kind = FileDiff::Deletes;
    File.Hunks = TRY(hunks());
    if (File.Hunks.empty())
      return fail("line {0}: expected a hunk that begins with '@@'", Next + 1);
    return File;
  }

  void gitHeader(FileDiff &File) {
    static constexpr std::pair<StringRef, FileDiff::ChangeKind> Headers[] = {
        {"new file ", FileDiff::Creates},
        {"copy ", FileDiff::Creates},
        {"deleted file ", FileDiff::Deletes},
        {"rename ", FileDiff::Renames},
        {"Binary files ", FileDiff::EditsBinary},
        {"GIT binary patch", FileDiff::EditsBinary},
        {"index ", FileDiff::Edits},
        {"old mode ", FileDiff::Edits},
        {"new mode ", FileDiff::Edits},
        {"similarity ", FileDiff::Edits},
        {"dissimilarity ", FileDiff::Edits}};
    // The two paths are of one length unless a later line names them.
    const StringRef Both = Input[Next++].drop_front(11).rtrim("\r\n");
    File.OldPath = pathInDiffHeader(Both.take_front(Both.size() / 2));
    File.NewPath = pathInDiffHeader(Both.take_back(Both.size() / 2));
    for (;; ++Next) {
      StringRef Line = peek();
      const auto *Header = llvm::find_if(Headers, [&](const auto &Known) {
        return Line.starts_with(Known.first);
      });
      if (Header == std::end(Headers))
        return;
      if (File.Kind == FileDiff::Edits)
        File.Kind = Header->second;
      if (Line.consume_front("rename from "))
        File.OldPath = "a/" + pathInDiffHeader(Line);
      else if (Line.consume_front("rename to "))
        File.NewPath = "b/" + pathInDiffHeader(Line);
    }
  }

  Expected<Hunk> hunk() {
    Hunk Read;
    StringRef Header = Input[Next++];
    const size_t HeaderLine = Next;
    auto &[OldStart, OldCount, NewStart, NewCount] = Read.Range;
    if (!consumeHunkSide(Header, "@@ -", OldStart, OldCount) ||
        !consumeHunkSide(Header, " +", NewStart, NewCount) ||
        !Header.starts_with(" @@"))
      return fail("line {0}: expected '@@ -LINE,COUNT +LINE,COUNT @@'", Next);

    for (unsigned Old = OldCount, New = NewCount; Old + New > 0;) {
      DiffLine Line = bodyLine(Header.ends_with("\r\n") ? "\r\n" : "\n");
      if (!StringRef(" -+").contains(Line.Kind) ||
          (Line.Kind != '+' && Old-- == 0) || (Line.Kind != '-' && New-- == 0))
        return fail("line {0}: the hunk does not have the lines that its "
                    "header counts",
                    HeaderLine);
      Read.Body.push_back(std::move(Line));
    }
    // Dropping these in silence would apply half of a change.
    if (peek().starts_with("+") ||
        (peek().starts_with("-") && !peek().starts_with("--")))
      return fail("line {0}: the hunk has more lines than its header counts",
                  HeaderLine);
    return Read;
  }

  /// `LineEnd` is that of the diff's own lines.
  DiffLine bodyLine(StringRef LineEnd) {
    const StringRef Text = peek();
    if (Text.empty())
      return {'\0'};
    ++Next;
    // Editors and mailers strip the space from an empty line of context.
    DiffLine Line = Text == "\n" || Text == "\r\n"
                        ? DiffLine{' ', Text.str()}
                        : DiffLine{Text.front(), Text.drop_front().str()};
    if (!Line.Text.ends_with('\n'))
      Line.Text += Line.Text.ends_with('\r') ? "\n" : LineEnd;
    if (peek().starts_with("\\")) {
      Line.Text.resize(Line.Text.size() -
                       (Line.Text.ends_with(LineEnd) ? LineEnd.size() : 1));
      ++Next;
    }
    return Line;
  }

  std::vector<StringRef> Input;
  size_t Next = 0;
};

} // namespace

Expected<std::vector<FileDiff>> parseUnifiedDiff(StringRef Text) {
  return DiffReader(Text).files();
}

Expected<std::vector<Hunk>> parseHunks(StringRef Text) {
  return DiffReader(Text).hunks();
}

} // namespace repair
