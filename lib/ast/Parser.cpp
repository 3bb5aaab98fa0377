#include "ast/Parser.h"

#include "ast/ModuleFiles.h"
#include "ast/UnitAst.h"
#include "project/database/LlvmTools.h"
#include "support/Files.h"
#include "clang/Frontend/ASTUnit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <list>

namespace repair {
namespace {

using FilePointer = std::shared_ptr<const ParsedFile>;

class CachingParser : public Parser {
public:
  CachingParser(const Project &Proj, const SourceFiles &Sources,
                MakeFileSystem Files, std::vector<size_t> Preferred,
                std::shared_ptr<ModuleFiles> Modules)
      : Proj(Proj), Sources(Sources), Files(std::move(Files)),
        Preferred(std::move(Preferred)), Modules(std::move(Modules)) {}

  Expected<FilePointer> parseCopy(StringRef File, unsigned Copy,
                                  const Deadline &Until) override;

private:
  /// An AST of a large unit takes a few hundred MiB.
  static constexpr size_t MaxAsts = 6;
  /// How many units are tried for one file.
  static constexpr size_t MaxTries = 4;

  /// What is known of one unit. Its lock is held while it is parsed.
  struct Slot {
    size_t Index = 0;
    unsigned Copy = 0;
    std::mutex Lock;
    std::shared_ptr<UnitAst> Ast;
    std::string Failure;
    std::map<std::string, FilePointer, std::less<>> Known;
    /// The files asked for so far, which Clang must see as `Sources` does.
    FileTexts Texts;
  };

  std::vector<size_t> unitsFor(StringRef File) const;
  std::shared_ptr<Slot> slotFor(size_t Index, unsigned Copy);
  Expected<FilePointer> parseIn(Slot &In, StringRef File,
                                const SourceFile &Source,
                                const Deadline &Until);

  const Project &Proj;
  const SourceFiles &Sources;
  MakeFileSystem Files;
  std::vector<size_t> Preferred;
  std::shared_ptr<ModuleFiles> Modules;
  std::mutex Lock;
  /// Most recently used first.
  std::list<std::shared_ptr<Slot>> Slots;
};

} // namespace

/// The units that may read the file, best first.
std::vector<size_t> CachingParser::unitsFor(StringRef File) const {
  llvm::SetVector<size_t> Order(Preferred.begin(), Preferred.end());
  for (size_t Index = 0; Index < Proj.Units.size(); ++Index)
    Order.insert(Index);
  const std::string Path = joinPath(Proj.Root, File);
  std::vector<size_t> Reading, Unknown;
  for (size_t Index : Order) {
    const Unit &Next = Proj.Units[Index];
    if (Next.File == Path || llvm::is_contained(Next.Reads, File))
      Reading.push_back(Index);
    else if (Next.Reads.empty())
      Unknown.push_back(Index);
  }
  if (Reading.empty())
    return Unknown;
  Reading.resize(std::min(Reading.size(), MaxTries));
  return Reading;
}

std::shared_ptr<CachingParser::Slot> CachingParser::slotFor(size_t Index,
                                                            unsigned Copy) {
  std::scoped_lock Guard(Lock);
  const auto Found = llvm::find_if(Slots, [&](const auto &Next) {
    return Next->Index == Index && Next->Copy == Copy;
  });
  if (Found != Slots.end())
    Slots.splice(Slots.begin(), Slots, Found);
  else
    Slots.push_front(std::make_shared<Slot>(Index, Copy));
  if (Slots.size() > MaxAsts)
    Slots.pop_back();
  return Slots.front();
}

/// Null if the unit does not read the file.
Expected<FilePointer> CachingParser::parseIn(Slot &In, StringRef File,
                                             const SourceFile &Source,
                                             const Deadline &Until) {
  std::scoped_lock Guard(In.Lock);
  if (const auto Found = In.Known.find(File); Found != In.Known.end())
    return Found->second;
  if (!In.Failure.empty())
    return fail("{0}", In.Failure);

  In.Texts[File.str()] = Source.Text;
  if (In.Ast) {
    std::scoped_lock Using(In.Ast->Lock);
    FilePointer Parsed = fileOfUnit(In.Ast, File, Source);
    if (!Parsed || Parsed->ast().getSourceManager().getBufferData(
                       Parsed->id()) == Source.Text)
      return In.Known[File.str()] = Parsed;
  }
  const Unit &Entry = Proj.Units[In.Index];
  const auto View = llvm::makeIntrusiveRefCnt<ModuleFileSystem>(
      Modules, Files ? Files() : llvm::vfs::createPhysicalFileSystem());
  auto Ast = parseUnit(ModuleFileSystem::argumentsFor(Entry), Proj.Root,
                       Entry.Directory, View, In.Texts, Until);
  if (!Ast && Until.expired()) {
    View->abandon();
    return Ast.takeError();
  }
  if (!Ast) {
    In.Failure = toString(Ast.takeError());
    if (!View->failure().empty())
      In.Failure = View->failure();
    return fail("{0}", In.Failure);
  }
  In.Ast = std::move(*Ast);
  return In.Known[File.str()] = fileOfUnit(In.Ast, File, Source);
}

Expected<FilePointer> CachingParser::parseCopy(StringRef File, unsigned Copy,
                                               const Deadline &Until) {
  const SourceFile &Source = *TRY(Sources.get(File));
  std::string Failure;
  for (size_t Index : unitsFor(File)) {
    if (Until.expired())
      break;
    Expected<FilePointer> Parsed =
        parseIn(*slotFor(Index, Copy), File, Source, Until);
    if (Parsed && *Parsed)
      return Parsed;
    const std::string Why = toString(Parsed.takeError());
    if (Failure.empty())
      Failure = Why;
  }
  if (Until.expired())
    return fail("the time ran out while parsing '{0}'", File);
  if (Failure.empty())
    return fail("no entry of the compilation database reads '{0}'", File);
  return fail("Clang cannot parse '{0}'; ExtraArgs and RemoveArgs in "
              ".clang-repair change its flags\n{1}",
              File, Failure);
}

std::unique_ptr<Parser> Parser::create(const Project &Proj,
                                       const SourceFiles &Sources,
                                       MakeFileSystem Files,
                                       std::vector<size_t> Preferred,
                                       std::shared_ptr<ModuleFiles> Modules) {
  if (!Modules)
    Modules = std::make_shared<ModuleFiles>(Proj);
  return std::make_unique<CachingParser>(Proj, Sources, std::move(Files),
                                         std::move(Preferred),
                                         std::move(Modules));
}

Expected<FilePointer> parseSnippet(StringRef Code, StringRef Name,
                                   ArrayRef<std::string> Flags) {
  std::vector<std::string> Args = {
      clangDriver(false), Name.ends_with(".c") ? "-std=gnu17" : "-std=gnu++20"};
  llvm::append_range(Args, Flags);
  Args.push_back(joinPath("/", Name));
  const std::shared_ptr<UnitAst> Ast =
      TRY(parseUnit(Args, "/", "/", llvm::vfs::createPhysicalFileSystem(),
                    {{Name.str(), Code.str()}}, {}));
  if (!Ast->Errors.empty())
    return fail("{0}", Ast->Errors);

  struct Owner {
    explicit Owner(StringRef Code) : Source(Code.str()) {}
    SourceFile Source;
    FilePointer File;
  };
  const auto Both = std::make_shared<Owner>(Code);
  Both->File = fileOfUnit(Ast, Name, Both->Source);
  return FilePointer(Both, Both->File.get());
}

} // namespace repair
