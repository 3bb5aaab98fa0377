#include "project/database/Database.h"

#include "support/Files.h"
#include "support/Input.h"
#include "support/Shell.h"
#include "support/Text.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

constexpr uint64_t MostDatabaseBytes = 256U << 20;
constexpr StringRef MakeItAgain =
    "configure the project again, or with Bear rebuild it from clean";

/// Paths are bytes, but the parser takes only UTF-8. So other text passes
/// through it with a character for each byte.
std::string widenBytes(StringRef Text) {
  std::string Wide;
  for (const unsigned char Byte : Text)
    if (Byte < 0x80)
      Wide += char(Byte);
    else
      Wide += {char(0xC0 | Byte >> 6), char(0x80 | (Byte & 0x3F))};
  return Wide;
}

std::string narrowBytes(StringRef Wide) {
  std::string Text;
  for (size_t Pos = 0; Pos < Wide.size(); ++Pos)
    if ((Wide[Pos] & 0xFE) == 0xC2 && Pos + 1 < Wide.size()) {
      Text += char(Wide[Pos] << 6 | (Wide[Pos + 1] & 0x3F));
      ++Pos;
    } else {
      Text += Wide[Pos];
    }
  return Text;
}

Expected<DatabaseEntry> readEntry(const llvm::json::Value &Value,
                                  bool Widened) {
  const llvm::json::Object *Fields = Value.getAsObject();
  if (!Fields)
    return fail("is not an object");
  auto Text = [&](const llvm::json::Value *Field,
                  StringRef Key) -> Expected<std::string> {
    const auto Found = Field ? Field->getAsString() : std::nullopt;
    if (!Found || Found->contains('\0') ||
        (Found->empty() && Key != "arguments"))
      return fail("has no valid '{0}'", Key);
    return Widened ? narrowBytes(*Found) : Found->str();
  };
  DatabaseEntry Entry;
  Entry.Directory = TRY(Text(Fields->get("directory"), "directory"));
  Entry.File = TRY(Text(Fields->get("file"), "file"));
  if (!Fields->getString("output").value_or("").empty())
    Entry.Output = TRY(Text(Fields->get("output"), "output"));
  if (const llvm::json::Array *Args = Fields->getArray("arguments")) {
    for (const llvm::json::Value &Arg : *Args)
      Entry.Args.push_back(TRY(Text(&Arg, "arguments")));
  } else if (Fields->get("command")) {
    Entry.Args = shellWords(TRY(Text(Fields->get("command"), "command")));
  }
  if (Entry.Args.empty() || Entry.Args[0].empty())
    return fail("has no 'command' and no list of 'arguments'");
  return Entry;
}

} // namespace

Expected<std::vector<DatabaseEntry>> readDatabase(const Layers &Files,
                                                  const std::string &Path) {
  std::string Text = TRY(readTextFile(Files.locate(Path), MostDatabaseBytes));
  if (StringRef(Text).trim().empty())
    return fail("'{0}' is empty; {1}", Path, MakeItAgain);
  const bool Widened = !llvm::json::isUTF8(Text);
  Expected<llvm::json::Value> Parsed =
      parseJsonText(Widened ? widenBytes(Text) : Text);
  if (!Parsed)
    return fail("'{0}' is cut off or is not JSON: {1}; {2}", Path,
                toString(Parsed.takeError()), MakeItAgain);
  const llvm::json::Array *List = Parsed->getAsArray();
  if (!List)
    return fail("'{0}' is not a list of compile commands; {1}", Path,
                MakeItAgain);
  if (List->empty())
    return fail("'{0}' is empty: it lists no compile commands; {1} ('make "
                "clean; bear -- make', with no ccache on the PATH)",
                Path, MakeItAgain);
  std::vector<DatabaseEntry> Entries;
  for (const llvm::json::Value &Value : *List) {
    Expected<DatabaseEntry> Entry = readEntry(Value, Widened);
    if (!Entry)
      return fail("entry {0} of '{1}' {2}; {3}", Entries.size() + 1, Path,
                  toString(Entry.takeError()), MakeItAgain);
    if (Entry->Directory[0] != '/')
      Entry->Directory =
          joinPath(llvm::sys::path::parent_path(Path), Entry->Directory);
    Entries.push_back(std::move(*Entry));
  }
  return Entries;
}

} // namespace repair
