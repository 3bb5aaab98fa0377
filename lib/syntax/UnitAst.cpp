#include "syntax/UnitAst.h"

#include "support/Files.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Driver/Driver.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace repair {
namespace {

/// Keeps the first few errors, and the fatal one, as the compiler prints them.
class FirstErrors : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    DiagnosticConsumer::HandleDiagnostic(Level, Info);
    if (Level < DiagnosticsEngine::Error ||
        (Level == DiagnosticsEngine::Error && getNumErrors() > 3))
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    if (!Text.empty())
      Text += '\n';
    if (Info.hasSourceManager() && Info.getLocation().isValid()) {
      const SourceManager &Sources = Info.getSourceManager();
      Text += Sources.getFileLoc(Info.getLocation()).printToString(Sources);
      Text += ": ";
    }
    Text += "error: " + Message.str().str();
  }

  std::string Text;
};

class SkipSystemBodies : public ASTConsumer {
  bool shouldSkipFunctionBody(Decl *Function) override {
    const SourceManager &Sources = Function->getASTContext().getSourceManager();
    return Sources.isInSystemHeader(Function->getLocation());
  }
};

/// `-isystem` and CMake's precompiled headers make system headers of the
/// project's own. This takes that back, as a line marker would.
class ClaimOwnHeaders : public PPCallbacks {
public:
  ClaimOwnHeaders(SourceManager &Sources, StringRef Root, StringRef Directory)
      : Sources(Sources), Root(Root), Directory(Directory) {}

  void FileChanged(SourceLocation Start, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    if (Reason != EnterFile || !SrcMgr::isSystem(Kind))
      return;
    const auto File = Sources.getFileEntryRefForID(Sources.getFileID(Start));
    if (File && relativePath(Root, canonicalPath(Directory, File->getName())))
      Sources.AddLineNote(Start, /*LineNo=*/2, /*FilenameID=*/-1, false, false,
                          SrcMgr::C_User);
  }

private:
  SourceManager &Sources;
  StringRef Root, Directory;
};

class ParseAction : public ASTFrontendAction {
public:
  explicit ParseAction(const UnitAst &Unit) : Unit(Unit) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Compiler.getPreprocessor().addPPCallbacks(std::make_unique<ClaimOwnHeaders>(
        Compiler.getSourceManager(), Unit.Root, Unit.Directory));
    return std::make_unique<SkipSystemBodies>();
  }

  const UnitAst &Unit;
};

class FileOfUnit : public ParsedFile {
public:
  FileOfUnit(std::shared_ptr<UnitAst> Unit, StringRef Name,
             const SourceFile &Source, FileID Id)
      : Unit(std::move(Unit)), Name(Name), Source(Source), Id(Id) {}

  const std::string &name() const override { return Name; }
  const SourceFile &source() const override { return Source; }
  ASTUnit &ast() const override { return *Unit->Ast; }
  FileID id() const override { return Id; }
  const std::string &errors() const override { return Unit->Errors; }
  std::any &donorCache() const override { return Cache; }
  std::unique_lock<std::mutex> lock() const override {
    return std::unique_lock(Unit->Lock);
  }
  std::optional<std::string> nameOf(FileID File) const override {
    if (File == Id)
      return Name;
    const auto Entry = ast().getSourceManager().getFileEntryRefForID(File);
    if (!Entry)
      return std::nullopt;
    return relativePath(Unit->Root,
                        canonicalPath(Unit->Directory, Entry->getName()));
  }

private:
  std::shared_ptr<UnitAst> Unit;
  std::string Name;
  const SourceFile &Source;
  FileID Id;
  mutable std::any Cache;
};

} // namespace

UnitAst::~UnitAst() = default;

static std::shared_ptr<CompilerInvocation>
invocationFor(std::vector<std::string> Args, CreateInvocationOptions Options) {
  // The driver would look for Clang's own headers beside whatever it is called.
  Args.insert(Args.begin() + 1,
              {"-resource-dir", driver::Driver::GetResourcesPath(
                                    REPAIR_LLVM_BINARY_DIR "/clang")});
  std::vector<const char *> Pointers;
  for (const std::string &Arg : Args)
    Pointers.push_back(Arg.c_str());
  Options.RecoverOnError = true;
  return createInvocation(Pointers, std::move(Options));
}

Expected<std::shared_ptr<UnitAst>>
parseUnit(std::vector<std::string> Args, StringRef Root, StringRef Directory,
          IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
          const FileTexts &Texts) {
  if (Args.empty())
    return fail("its compile command is empty");
  if (std::error_code Code = Files->setCurrentWorkingDirectory(Directory))
    return fail("cannot enter '{0}': {1}", Directory, Code.message());

  auto *Errors = new FirstErrors; // The engine owns it.
  const auto Diags =
      CompilerInstance::createDiagnostics(new DiagnosticOptions, Errors);
  const auto Invocation =
      invocationFor(std::move(Args), {.Diags = Diags, .VFS = Files});
  if (!Invocation || Invocation->getFrontendOpts().Inputs.size() != 1)
    return fail("Clang does not take its compile command:\n{0}", Errors->Text);

  Invocation->getFrontendOpts().SkipFunctionBodies = true;
  Invocation->getDependencyOutputOpts() = {};
  Invocation->getLangOpts().SpellChecking = false;
  Invocation->getDiagnosticOpts().ErrorLimit = 0;
  Invocation->getDiagnosticOpts().ShowCarets = false;
  Invocation->getDiagnosticOpts().Warnings = {"no-everything"};
  for (const auto &[Name, Text] : Texts)
    Invocation->getPreprocessorOpts().addRemappedFile(
        joinPath(Root, Name),
        llvm::MemoryBuffer::getMemBufferCopy(Text, Name).release());

  auto Unit = std::make_shared<UnitAst>();
  Unit->Ast = ASTUnit::create(Invocation, Diags, CaptureDiagsKind::None,
                              /*UserFilesAreVolatile=*/true);
  Unit->Ast->getFileManager().setVirtualFileSystem(std::move(Files));
  Unit->Root = Root;
  Unit->Directory = Directory;
  ParseAction Action(*Unit);
  if (!ASTUnit::LoadFromCompilerInvocationAction(
          Invocation, std::make_shared<PCHContainerOperations>(), Diags,
          &Action, Unit->Ast.get()) ||
      Diags->hasFatalErrorOccurred())
    return fail("{0}", Errors->Text);
  Unit->Errors = Errors->Text;
  return Unit;
}

std::shared_ptr<const ParsedFile> fileOfUnit(std::shared_ptr<UnitAst> Unit,
                                             StringRef Name,
                                             const SourceFile &Source) {
  const auto Entry = Unit->Ast->getFileManager().getOptionalFileRef(
      joinPath(Unit->Root, Name));
  const FileID Id =
      Entry ? Unit->Ast->getSourceManager().translateFile(*Entry) : FileID();
  if (Id.isInvalid())
    return nullptr;
  return std::make_shared<FileOfUnit>(std::move(Unit), Name, Source, Id);
}

} // namespace repair
