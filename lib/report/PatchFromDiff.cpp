#include "report/PatchReader.h"

#include "report/Observation.h"
#include "support/DiffParser.h"
#include "support/Files.h"
#include "vcs/Git.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// The file that a diff's header means. Tools differ in what they put before
/// it, and git starts from the top of the repository.
Expected<std::string> fileOfDiff(const PatchReader &Reader,
                                 const FileDiff &File, StringRef Base) {
  constexpr StringRef Verbs[] = {"", "creates", "deletes", "renames",
                                 "changes the binary file"};
  if (File.Kind != FileDiff::Edits)
    return fail("it {0} '{1}', and only edits to existing text files are "
                "supported",
                Verbs[File.Kind],
                File.Kind == FileDiff::Creates ? File.NewPath : File.OldPath);
  std::vector<std::string> Guesses;
  const std::optional<std::string> Top = workTreeOf(Reader.Sources.root());
  for (StringRef Path : {StringRef(File.NewPath), StringRef(File.OldPath)}) {
    if (llvm::is_contained(llvm::split(Path, '/'), ".."))
      return fail("'{0}' lies outside the project", Path);
    const StringRef Stripped = Path.split('/').second;
    if (Path.starts_with("/") || Stripped.empty())
      Guesses.push_back(joinPath(Base, Path));
    else if (File.OldPath == File.NewPath)
      llvm::append_values(Guesses, joinPath(Base, Path),
                          joinPath(Base, Stripped));
    else
      llvm::append_values(Guesses, joinPath(Base, Stripped),
                          joinPath(Base, Path));
    if (const std::string FromTop = joinPath(Top.value_or("/"), Stripped);
        Top && relativePath(Reader.Sources.root(), FromTop))
      Guesses.push_back(FromTop);
  }
  for (const std::string &Guess : Guesses)
    if (auto Found = llvm::expectedToOptional(Reader.locate(Guess)))
      return *Found;
  return Reader.locate(Guesses.front());
}

StringRef wholeLine(const SourceFile &Source, unsigned Line) {
  return StringRef(Source.Text)
      .slice(Source.Index.startOf(Line), Source.Index.startOf(Line + 1));
}

/// Git, editors, shells and mailers each change a diff's line ends.
bool sameButForLineEnd(StringRef A, StringRef B) {
  return A.ends_with("\n") == B.ends_with("\n") &&
         A.rtrim("\r\n") == B.rtrim("\r\n");
}

/// The hunk with the line ends that the file has at `Line`. One that has them
/// already stays as it is, and so may change some on purpose.
Hunk withLineEndsOf(const SourceFile &Source, unsigned Line, Hunk Part) {
  const StringRef Neighbour = wholeLine(Source, Line).ends_with("\n")
                                  ? wholeLine(Source, Line)
                                  : StringRef(Source.Text);
  bool Faithful = llvm::any_of(Part.Body, [](const DiffLine &Old) {
    return Old.Kind != '+' && Old.Text.ends_with('\n');
  });
  for (auto &[Kind, Text] : Part.Body)
    if (Kind != '+') {
      const StringRef Actual = wholeLine(Source, Line++);
      Faithful &= Text == Actual;
      Text = Actual;
    }
  for (auto &[Kind, Text] : Part.Body)
    if (!Faithful && Kind == '+' && Text.ends_with('\n'))
      Text = (StringRef(Text).rtrim("\r\n") + lineEndOf(Neighbour)).str();
  return Part;
}

/// The line at which the hunk's old text stands, nearest to `Guess`.
std::optional<unsigned> lineOfHunk(const Hunk &Part, const SourceFile &Source,
                                   int64_t Guess) {
  const int64_t Last = int64_t{Source.Index.count()} + 1 - Part.Range.OldCount;
  auto Matches = [&](int64_t Line) {
    return Line >= 1 && Line <= Last &&
           llvm::all_of(Part.Body, [&](const DiffLine &Old) {
             return Old.Kind == '+' ||
                    sameButForLineEnd(Old.Text, wholeLine(Source, Line++));
           });
  };
  if (Matches(Guess))
    return Guess;
  // Without context, the same lines elsewhere may well be other code.
  if (llvm::none_of(Part.Body, [](const DiffLine &L) { return L.Kind == ' '; }))
    return std::nullopt;
  Guess = std::clamp<int64_t>(Guess, 0, std::max<int64_t>(Last, 0));
  for (int64_t Distance = 0; Distance <= Last; ++Distance)
    for (const int64_t Line : {Guess + Distance, Guess - Distance})
      if (Matches(Line))
        return Line;
  return std::nullopt;
}

std::vector<Edit> editsOfHunk(const Hunk &Part, StringRef File, StringRef Text,
                              unsigned Offset) {
  std::vector<Edit> Edits;
  bool InChange = false;
  for (const auto &[Kind, Line] : Part.Body) {
    if (Kind != ' ' && !InChange)
      Edits.push_back({File.str(), Offset});
    InChange = Kind != ' ';
    if (Kind == '+')
      Edits.back().Text += Line;
    else
      Offset += Line.size();
    if (Kind == '-')
      Edits.back().Length += Line.size();
  }
  for (Edit &Edit : Edits)
    Edit = narrowedEdit(Edit, Text);
  return Edits;
}

/// `Drift` carries how far the file's last hunk lay from its stated line.
Expected<std::vector<Edit>> placeHunk(const Hunk &Part, StringRef File,
                                      const SourceFiles &Sources,
                                      int64_t &Drift) {
  const SourceFile *Source = TRY(Sources.get(File));
  const std::optional<unsigned> Line =
      lineOfHunk(Part, *Source, Part.Range.OldStart + Drift);
  if (!Line)
    return llvm::make_error<StaleHunk>(
        format("'{0}' does not have the text that the hunk at line {1} expects",
               File, Part.Range.OldStart));
  Drift = int64_t{*Line} - Part.Range.OldStart;
  return editsOfHunk(withLineEndsOf(*Source, *Line, Part), File, Source->Text,
                     Source->Index.startOf(*Line));
}

Error addEachHunk(PatchReader &Reader, const FileDiff &Changed,
                  const Fix &Found) {
  const std::string File = TRY(fileOfDiff(Reader, Changed, ""));
  int64_t Drift = 0;
  for (const Hunk &Part : Changed.Hunks) {
    Expected<std::vector<Edit>> Edits =
        placeHunk(Part, File, Reader.Sources, Drift);
    if (Edits)
      Reader.add(Found, std::move(*Edits));
    else
      Reader.addStale(Found, unifiedDiff(File, Part), Edits.takeError());
  }
  return Error::success();
}

/// What `git clang-format --diff` prints in place of an empty diff.
bool saysNothingChanged(StringRef Text) {
  return Text.trim().empty() ||
         Text.starts_with("no modified files to format") ||
         Text.starts_with("clang-format did not modify any files");
}

} // namespace

Expected<Patch> PatchReader::wholeDiff(StringRef Text, StringRef Base) const {
  const std::vector<FileDiff> Files = TRY(parseUnifiedDiff(Text));
  if (Files.empty())
    return fail("it holds no unified diff");
  // Every path is checked before any hunk can be found stale.
  std::vector<std::string> Names;
  Names.reserve(Files.size());
  for (const FileDiff &Changed : Files)
    Names.push_back(TRY(fileOfDiff(*this, Changed, Base)));
  std::vector<Edit> Edits;
  for (const auto &[Changed, File] : llvm::zip(Files, Names)) {
    int64_t Drift = 0;
    for (const Hunk &Part : Changed.Hunks)
      llvm::append_range(Edits, TRY(placeHunk(Part, File, Sources, Drift)));
  }
  if (std::optional<Patch> Change = makePatch(std::move(Edits)))
    return std::move(*Change);
  return fail("two of its hunks change the same lines; make it one diff");
}

Error PatchReader::readDiff(StringRef Text, StringRef Name) {
  const std::vector<FileDiff> Files = TRY(parseUnifiedDiff(Text));
  if (Files.empty())
    return saysNothingChanged(Text)
               ? Error::success()
               : fail("it is not a unified diff, fixes YAML or a report");
  const Fix Found{.Message = Name == "-" ? "the change from stdin"
                                         : format("the change in {0}", Name)};
  if (ReadOpts.SplitHunks) {
    for (const FileDiff &Changed : Files)
      if (Error Why = addEachHunk(*this, Changed, Found))
        refuse(Found, std::move(Why));
    return Error::success();
  }
  Expected<Patch> Change = wholeDiff(Text);
  if (Change)
    add(Found, std::move(*Change));
  else if (Change.errorIsA<StaleHunk>())
    addStale(Found, Text.str(), Change.takeError());
  else
    refuse(Found, Change.takeError());
  return Error::success();
}

} // namespace repair
