#include "config/ConfigFile.h"

#include "support/Files.h"
#include "support/Input.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <set>
#include <yaml-cpp/yaml.h>

namespace repair {

static std::string configAbove(StringRef Path) {
  for (; !Path.empty(); Path = llvm::sys::path::parent_path(Path))
    if (std::string File = joinPath(Path, ".clang-repair");
        llvm::sys::fs::exists(File) && !llvm::sys::fs::is_directory(File))
      return File;
  return "";
}

/// A folder in the source tree of a build, or "". A broken build folder is
/// reported when the project is loaded.
static std::string sourcesOfBuild(StringRef BuildDir) {
  const std::string Cache =
      readFileOrEmpty(joinPath(BuildDir, "CMakeCache.txt"));
  StringRef Home =
      StringRef(Cache).split("\nCMAKE_HOME_DIRECTORY:INTERNAL=").second;
  if (!Home.empty())
    return Home.split('\n').first.str();

  auto Database = llvm::expectedToOptional(parseJsonText(
      readFileOrEmpty(joinPath(BuildDir, "compile_commands.json"))));
  if (!Database || !Database->getAsArray())
    return "";
  for (const llvm::json::Value &Item : *Database->getAsArray()) {
    const llvm::json::Object *Entry = Item.getAsObject();
    if (!Entry)
      continue;
    std::string File = joinPath(Entry->getString("directory").value_or(""),
                                Entry->getString("file").value_or(""));
    if (!relativePath(BuildDir, File))
      return llvm::sys::path::parent_path(File).str();
  }
  return "";
}

std::string findConfigFile(StringRef Source, StringRef BuildDir,
                           StringRef Directory) {
  std::string Start = Source.str();
  if (Start.empty())
    Start = sourcesOfBuild(BuildDir.empty() ? Directory : BuildDir);
  // From inside the sources, the folder that the user is in is the nearer.
  if (Source.empty() && !Start.empty() && relativePath(Start, Directory))
    Start = Directory;
  std::string Found = configAbove(Start);
  return Found.empty() ? configAbove(Directory) : Found;
}

static Expected<const Option *> findKey(const OptionTable &Table,
                                        StringRef Key) {
  std::vector<std::string> Keys;
  for (const Option &Row : Table) {
    // clang-tidy's lists have plural keys, such as ExtraArgs.
    const bool Plural =
        Row.Value.Kind == Binding::List && Key == Row.key() + "s";
    if (Key != Row.key() && !Plural) {
      if (!Row.FlagOnly)
        Keys.push_back(Row.key());
      continue;
    }
    if (Row.FlagOnly)
      return fail("'{0}' cannot be configured; pass --{1} to the run that "
                  "needs it",
                  Key, Row.Name);
    return &Row;
  }
  std::string Nearest = nearestSpelling(Key, Keys);
  if (Nearest.empty())
    return fail("unknown key '{0}'; --dump-config lists the keys", Key);
  return fail("unknown key '{0}'; did you mean '{1}'?", Key, Nearest);
}

/// The texts to set a variable with; none leaves it as it is.
static Expected<std::vector<std::string>> textsOf(const Option &Row,
                                                  const YAML::Node &Value) {
  std::vector<std::string> Texts;
  if (Value.IsNull() || (Value.IsScalar() && Value.Scalar().empty()))
    return Texts;
  if (Value.IsScalar())
    return std::vector{Value.Scalar()};
  const Binding::Arity Kind = Row.Value.Kind;
  if (!Value.IsSequence() || Kind < Binding::Joined)
    return fail("'{0}' takes {1}", Row.key(),
                Kind < Binding::Joined ? "one value" : "a value or a list");
  for (const YAML::Node &Item : Value) {
    if (!Item.IsScalar())
      return fail("each item of '{0}' must be text; quote it", Row.key());
    Texts.push_back(Item.Scalar());
  }
  if (Kind == Binding::Joined)
    return std::vector{llvm::join(Texts, ",")};
  return Texts;
}

static Error setKey(const OptionTable &Table, const YAML::Node &Key,
                    const YAML::Node &Value, StringRef Folder,
                    std::set<const Option *> &Seen) {
  const Option *Row = TRY(findKey(Table, Key.Scalar()));
  if (!Seen.insert(Row).second)
    return fail("'{0}' is given twice; keep one", Row->key());
  const std::vector<std::string> Texts = TRY(textsOf(*Row, Value));
  for (const std::string &Text : Texts)
    if (Error Wanted = Row->Value.Set(Text, Folder))
      return fail("'{0}' takes {1}, not '{2}'", Row->key(),
                  toString(std::move(Wanted)), Text);
  return Error::success();
}

static Expected<std::vector<YAML::Node>> loadDocuments(StringRef Path) {
  const std::string Text =
      withLineFeeds(TRY(readTextFile(Path, /*MaxBytes=*/1U << 20)));
  try {
    return YAML::LoadAll(Text);
  } catch (const YAML::Exception &Problem) {
    const bool Star = StringRef(Problem.msg).contains("alias") ||
                      StringRef(Problem.msg).contains("anchor");
    return fail("{0}:{1}: not valid YAML: {2}{3}", Path, Problem.mark.line + 1,
                Problem.msg,
                Star ? "; quote a value that starts with '*'" : "");
  }
}

Error readConfigFile(StringRef Path, const OptionTable &Table) {
  // /dev/null is the usual way to ask for no configuration.
  if (Path == "/dev/null")
    return Error::success();
  std::set<const Option *> Seen;
  const std::vector<YAML::Node> Documents = TRY(loadDocuments(Path));
  for (const YAML::Node &Document : Documents) {
    if (!Document.IsNull() && !Document.IsMap())
      return fail("{0}:{1}: expected lines of 'Key: value'", Path,
                  Document.Mark().line + 1);
    for (const auto &Entry : Document)
      if (Error Problem = setKey(Table, Entry.first, Entry.second,
                                 llvm::sys::path::parent_path(Path), Seen))
        return fail("{0}:{1}: {2}", Path, Entry.first.Mark().line + 1,
                    toString(std::move(Problem)));
  }
  return Error::success();
}

std::string dumpConfig(const OptionTable &Table) {
  YAML::Emitter Out;
  Out << YAML::BeginDoc << YAML::BeginMap;
  for (const Option &Row : Table) {
    if (Row.FlagOnly)
      continue;
    const std::vector<std::string> Texts = Row.Value.Get();
    Out << YAML::Key << Row.key() << YAML::Value;
    if (Row.Value.Kind == Binding::List)
      Out << (Texts.empty() ? YAML::Flow : YAML::Block) << Texts;
    else
      Out << (Texts.empty() ? "" : Texts.front());
  }
  Out << YAML::EndMap;
  return std::string(Out.c_str()) + "\n";
}

} // namespace repair
