#include "bench/FeatureQuery.h"

#include "bench/Compare.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace repair::bench {

Expected<std::unique_ptr<FeatureQuery>>
FeatureQuery::open(const Options &Opts) {
  return std::make_unique<FeatureQuery>(TRY(loadProject(Opts)));
}

FeatureQuery::FeatureQuery(Project Loaded)
    : Proj(std::move(Loaded)), Sources(Proj.Root),
      Syntax(Parser::create(Proj, Sources, {})) {}

Expected<FeatureSet> FeatureQuery::ofPlace(const Location &Where) {
  const auto File = TRY(Syntax->parse(Where.File));
  if (const unsigned Last = File->source().Index.count(); Where.Line > Last)
    return fail("'{0}' has no line {1}; it ends at {2}", Where.File, Where.Line,
                Last);
  return featuresAt(*File, Where.Line);
}

Expected<FeatureSet> FeatureQuery::ofFix(const Patch &Change) {
  FeatureSet All;
  const std::vector<Location> Places = TRY(changedLines(Change, Sources));
  for (const Location &Where : Places)
    if (Where.Line <= TRY(Sources.get(Where.File))->Index.count())
      All.merge(TRY(ofPlace(Where)));
  return All;
}

/// Expressions for the line that defines a case, surest first.
static std::vector<std::string> definitionsOf(StringRef Name) {
  const std::string Macro = "^[ \t]*[A-Z][A-Z_]*[ \t]*\\([ \t]*";
  std::vector<std::string> Forms = {Macro + "(.*, *)?\"" +
                                    llvm::Regex::escape(Name) + "\""};
  // Parameterized cases add parts, as in "Small/Suite.Case/0".
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Name, Words, "./: ");
  llvm::erase_if(Words, [](StringRef Word) {
    return !llvm::Regex("^[A-Za-z_][A-Za-z_0-9]*$").match(Word);
  });
  for (size_t Next = Words.size(); Next > 1; --Next)
    Forms.push_back(format("{0}{1}[ \t]*,[ \t]*{2}[ \t]*\\)", Macro,
                           Words[Next - 2], Words[Next - 1]));
  if (Words.empty())
    return Forms;
  Forms.push_back(
      format("^(static +)?(void|int) +{0} *\\([^;]*$", Words.back()));
  Forms.push_back(format("{0}{1}[ \t]*[,)][^;]*$", Macro, Words.back()));
  return Forms;
}

Expected<FeatureSet> FeatureQuery::ofTest(StringRef Name) {
  std::set<std::string> Files;
  for (const Unit &Unit : Proj.Units)
    if (std::optional<std::string> File = relativePath(Proj.Root, Unit.File))
      Files.insert(*File);

  for (const std::string &Form : definitionsOf(Name)) {
    const llvm::Regex Definition(Form, llvm::Regex::Newline);
    for (const std::string &File : Files) {
      const SourceFile *Source =
          llvm::expectedToOptional(Sources.get(File)).value_or(nullptr);
      llvm::SmallVector<StringRef> Match;
      if (Source && Definition.match(Source->Text, &Match))
        return ofPlace({File, Source->Index.lineOf(Match[0].data() -
                                                   Source->Text.data())});
    }
  }
  for (const std::string &File : Files)
    if (llvm::sys::path::stem(File) == Name)
      return ofPlace({File, 0});
  return fail("cannot tell where the test '{0}' is written", Name);
}

/// Every category, also those with no feature.
static std::map<Category, std::vector<std::string>>
byCategory(const FeatureSet &Features) {
  std::map<Category, std::vector<std::string>> Sorted;
  for (int Kind = 0; Kind <= static_cast<int>(Category::Other); ++Kind)
    Sorted[static_cast<Category>(Kind)];
  for (const Feature &Feature : Features)
    Sorted[Feature.Kind].emplace_back(Feature.Name);
  return Sorted;
}

std::string featuresTable(const FeatureReport &Found) {
  std::string Text;
  for (const auto &[Subject, Features] : Found) {
    Text += Subject + "\n";
    for (const auto &[Kind, Used] : byCategory(Features))
      Text += format("  {0,-24} {1}\n", nameOf(Kind),
                     Used.empty() ? "-" : llvm::join(Used, ", "));
  }
  return Text;
}

llvm::json::Object featuresJson(const FeatureReport &Found) {
  llvm::json::Array All;
  for (const auto &[Subject, Features] : Found) {
    llvm::json::Object Categories;
    for (const auto &[Kind, Used] : byCategory(Features))
      Categories[nameOf(Kind)] = Used;
    All.push_back(llvm::json::Object{{"name", asUtf8(Subject)},
                                     {"features", std::move(Categories)}});
  }
  return llvm::json::Object{{"subjects", std::move(All)}};
}

} // namespace repair::bench
