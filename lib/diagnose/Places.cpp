#include "diagnose/Places.h"

#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

namespace repair {

static bool isPathCharacter(char C) {
  return llvm::isAlnum(C) || StringRef("_-+./").contains(C) || C & 0x80;
}

std::vector<PrintedPlace> placesIn(StringRef Output) {
  std::vector<PrintedPlace> Found;
  // The XML reports of Catch and doctest.
  constexpr StringRef Attribute = " filename=\"";
  for (size_t Start = Output.find(Attribute); Start != StringRef::npos;
       Start = Output.find(Attribute, Start + 1)) {
    auto [Path, Rest] = Output.substr(Start + Attribute.size()).split('"');
    unsigned Line = 0;
    if (Rest.consume_front(" line=\"") && !Rest.consumeInteger(10, Line))
      Found.push_back({Path, Line});
  }
  for (size_t End = Output.find_first_of(":( "); End != StringRef::npos;
       End = Output.find_first_of(":( ", End + 1)) {
    StringRef Before = Output.take_front(End), Number = Output.substr(End + 1);
    if (Output[End] == ' ') {
      if (!Number.consume_front_insensitive("line ") &&
          !Number.consume_front_insensitive("line: "))
        continue;
      Before = Before.rtrim();
      for (const StringRef Joint : {" at", " on", ","})
        Before.consume_back(Joint);
    }
    unsigned Line = 0;
    if (Number.consumeInteger(10, Line) || !Line)
      continue;
    size_t Start = Before.size();
    while (Start && isPathCharacter(Before[Start - 1]))
      --Start;
    if (const StringRef Path = Before.substr(Start); Path.contains('.'))
      Found.push_back({Path, Line});
  }
  return Found;
}

std::optional<unsigned> guessFile(ArrayRef<std::string> Names, StringRef Path) {
  while (Path.consume_front("../") || Path.consume_front("./")) {
  }
  for (StringRef Rest = Path; !Rest.empty(); Rest = Rest.split('/').second)
    if (const auto *It = llvm::lower_bound(Names, Rest, std::less<StringRef>());
        It != Names.end() && *It == Rest)
      return It - Names.begin();
  const std::string Ending = ("/" + Path).str();
  std::optional<unsigned> Only;
  for (auto [Index, Name] : llvm::enumerate(Names))
    if (Name.ends_with(Ending) && std::exchange(Only, Index))
      return std::nullopt;
  return Only;
}

ProjectPaths ProjectPaths::of(const Project &Proj) {
  std::set<std::string> Files;
  for (const Unit &Compiled : Proj.Units) {
    Files.insert(Compiled.Reads.begin(), Compiled.Reads.end());
    if (const auto File = relativePath(Proj.Root, Compiled.File))
      Files.insert(*File);
  }
  return {Proj.Root, {Files.begin(), Files.end()}};
}

std::string ProjectPaths::resolve(StringRef Path) const {
  const auto [Entry, IsNew] = Resolved.try_emplace(Path);
  std::string &File = Entry->second;
  if (!IsNew || Path.empty())
    return File;
  if (Path.starts_with('/')) {
    const std::optional<std::string> Inside =
        relativePath(Root, joinPath("/", Path));
    // The headers of a project that does not build are not known.
    if (Inside && (llvm::binary_search(Files, *Inside) ||
                   (llvm::sys::fs::is_regular_file(Path) &&
                    llvm::sys::path::extension(Path).starts_with(".h"))))
      return File = *Inside;
    // A system header may have the name of one of the project's.
    if (!Inside && Path.starts_with("/usr/"))
      return File;
  }
  if (const std::optional<unsigned> Index = guessFile(Files, Path))
    File = Files[*Index];
  return File;
}

PlaceInLine ProjectPaths::placeIn(StringRef Line) const {
  for (const auto &[Path, Number] : placesIn(Line)) {
    const size_t End = Path.end() - Line.begin();
    // A path with spaces shows only by starting the line.
    StringRef Whole = Line.take_front(End).ltrim();
    if (!Whole.consume_front(Root + '/') || !llvm::binary_search(Files, Whole))
      Whole = {};
    std::string File = Whole.empty() ? resolve(Path) : Whole.str();
    if (File.empty())
      continue;
    StringRef After =
        Line.substr(End).drop_until(llvm::isDigit).drop_while(llvm::isDigit);
    unsigned Column = 0;
    if (StringRef Rest = After; Rest.consume_front(":") &&
                                !Rest.consumeInteger(10, Column) &&
                                (Rest.empty() || Rest.starts_with(':')))
      After = Rest;
    else
      Column = 0;
    return {{std::move(File), Number, Column},
            Whole.empty() ? Line.take_front(End - Path.size()) : "",
            After.ltrim("):, \t")};
  }
  return {.After = Line};
}

} // namespace repair
