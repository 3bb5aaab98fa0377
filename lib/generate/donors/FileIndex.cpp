#include "generate/donors/FileIndex.h"

#include "ast/Tree.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Lex/Preprocessor.h"

namespace repair::fix {

FileIndex::FileIndex(const ParsedFile &Parsed,
                     std::function<bool(StringRef)> IsDonor)
    : Context(Parsed.ast().getASTContext()),
      Macros(Parsed.ast().getPreprocessor()), Parsed(Parsed),
      IsDonorFile(std::move(IsDonor)) {
  Own = (Documents[Parsed.id()] = std::make_unique<Document>(
             Parsed.name(), Parsed.ast(), Parsed.id()))
            .get();
  Tokens = std::make_unique<Usage>(*Own);
  for (const Decl *Declared : Context.getTranslationUnitDecl()->decls())
    addDeclaration(*Declared);
  addDefines();
  // Every file that matters has been asked about, and the caller's function may
  // not outlive this call.
  IsDonorFile = nullptr;

  for (const auto &[End, Code] : Written)
    Bodies.push_back(&build(Code, 0));
  const auto Others = std::stable_partition(
      Bodies.begin(), Bodies.end(),
      [&](const Body *Function) { return Function->File == Own; });
  Habits =
      CodeStyle::of(*Own, ArrayRef(Bodies).take_front(Others - Bodies.begin()));
  for (const Body *Code : Bodies)
    for (const Node &Part : Code->Nodes)
      addFragments(Part);
}

const Document *FileIndex::documentOf(SourceLocation Loc) const {
  if (Loc.isInvalid())
    return nullptr;
  const SourceManager &Sources = Context.getSourceManager();
  const FileID Id = Sources.getFileID(Sources.getFileLoc(Loc));
  const auto [Found, IsNew] = Documents.try_emplace(Id);
  if (IsNew && IsDonorFile && !Sources.isInSystemHeader(Loc))
    if (const auto Name = Parsed.nameOf(Id);
        Name && *Name != Own->Name && IsDonorFile(*Name))
      Found->second = std::make_unique<Document>(*Name, Parsed.ast(), Id);
  if (Found->second)
    return Found->second.get();
  // The file itself may be included more than once.
  return Own->offset(Loc) ? Own : nullptr;
}

const Document &FileIndex::documentNamed(StringRef Name) const {
  if (Name != Own->Name)
    for (const auto &[Id, Next] : Documents)
      if (Next && Next->Name == Name)
        return *Next;
  return *Own;
}

void FileIndex::addVersion(const NamedDecl &Declared) {
  // An instance has its template's first declaration, but its definition's
  // body.
  const Stmt *Definition = nullptr;
  if (const auto *Function = dyn_cast<FunctionDecl>(&Declared)) {
    if (Function->doesThisDeclarationHaveABody())
      Definition = Function->getBody();
    else if (Function->isTemplateInstantiation())
      return;
  }
  const SourceLocation End =
      Definition ? Definition->getEndLoc() : Declared.getEndLoc();
  const Document *File = documentOf(End);
  if (!File)
    return;
  Versions &Code = Written[End];
  if (!Code.File) {
    const unsigned Last = *File->offset(End);
    Code.File = File;
    Code.Bytes = {
        std::min(Last, File->offset(Declared.getBeginLoc()).value_or(Last)),
        File->tokenAt(Last).End};
  }
  if (Declared.isTemplated()) {
    Code.Bytes.Begin =
        File->offset(Declared.getBeginLoc()).value_or(Code.Bytes.Begin);
    Code.Declared.push_back(&Declared);
  } else if (Code.Declared.size() < 6 &&
             (Definition || Code.Declared.empty() ||
              !isa<FieldDecl>(Declared) ||
              cast<FieldDecl>(Declared).getInClassInitializer())) {
    Code.Declared.insert(llvm::find_if(Code.Declared,
                                       [](const NamedDecl *Named) {
                                         return Named->isTemplated();
                                       }),
                         &Declared);
  }
}

void FileIndex::addDeclaration(const Decl &Declared) {
  const bool Encloses = isa<NamespaceDecl, LinkageSpecDecl>(Declared);
  if ((!Encloses && !documentOf(Declared.getLocation())) ||
      Declared.isImplicit() || Declared.isInvalidDecl() ||
      !Visited.insert(&Declared).second)
    return;
  const bool AtFileScope =
      Declared.getDeclContext()->getRedeclContext()->isFileContext();
  if (const auto *Friend = dyn_cast<FriendDecl>(&Declared)) {
    if (Friend->getFriendDecl())
      addDeclaration(*Friend->getFriendDecl());
  } else if (const auto *Template = dyn_cast<TemplateDecl>(&Declared)) {
    if (Template->getTemplatedDecl())
      addDeclaration(*Template->getTemplatedDecl());
    if (const auto *Function = dyn_cast<FunctionTemplateDecl>(Template))
      for (const FunctionDecl *Instance : Function->specializations())
        addDeclaration(*Instance);
    if (const auto *Class = dyn_cast<ClassTemplateDecl>(Template))
      for (const CXXRecordDecl *Instance : Class->specializations())
        addDeclaration(*Instance);
  } else if (const auto *Function = dyn_cast<FunctionDecl>(&Declared)) {
    addVersion(*Function);
    if (AtFileScope && Function->isFirstDecl() && Function->getIdentifier() &&
        Function->getTemplatedKind() == FunctionDecl::TK_NonTemplate)
      Functions.push_back(Function);
    for (const Decl *Local : Function->decls())
      if (isa<TagDecl>(Local))
        addDeclaration(*Local);
  } else if (isa<VarDecl, FieldDecl, EnumConstantDecl>(Declared)) {
    addVersion(cast<NamedDecl>(Declared));
    const auto *Variable = dyn_cast<VarDecl>(&Declared);
    if (Variable && AtFileScope && !Variable->isTemplated())
      Globals.push_back(Variable);
  } else if (const auto *Inner = dyn_cast<DeclContext>(&Declared)) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Inner);
    if (Class && Class->isThisDeclarationADefinition())
      Classes.push_back(Class);
    for (const Decl *Next : Inner->decls())
      addDeclaration(*Next);
  }
}

void FileIndex::addDefines() {
  for (const auto &Entry : Macros.macros())
    for (const MacroDirective *Next =
             Macros.getLocalMacroDirectiveHistory(Entry.first);
         Next; Next = Next->getPrevious())
      if (const auto *Define = dyn_cast<DefMacroDirective>(Next))
        if (const Document *File = documentOf(Define->getLocation()))
          Defines.push_back(
              {Entry.first, Define->getInfo(), File,
               File->lineOf(*File->offset(Define->getLocation()))});
  llvm::sort(Defines, [](const MacroDefined &A, const MacroDefined &B) {
    return std::tie(A.File->Name, A.Line) < std::tie(B.File->Name, B.Line);
  });
}

const Body &FileIndex::build(const Versions &Code, size_t Version) const {
  while (Code.Built.size() <= Version)
    Code.Built.push_back(buildBody(*Code.Declared[Code.Built.size()],
                                   *Code.File, Code.Bytes, Macros));
  return *Code.Built[Version];
}

std::vector<const Body *> FileIndex::bodiesAt(unsigned Line) const {
  const auto HasCode = [&](const Body &Code) {
    return llvm::any_of(Code.Nodes,
                        [&](const Node &Part) { return Part.line() == Line; });
  };
  std::vector<const Body *> Found;
  const size_t Begin = Own->Index.startOf(Line);
  const size_t End = Own->Index.startOf(Line + 1);
  for (const auto &[Last, Code] : Written) {
    if (Code.File != Own || Code.Bytes.Begin >= End || Code.Bytes.End <= Begin)
      continue;
    size_t Version = 0;
    while (Version < Code.Declared.size() && !HasCode(build(Code, Version)))
      ++Version;
    Found.push_back(&build(Code, Version % Code.Declared.size()));
  }
  return Found;
}

const Body *FileIndex::bodyOf(const NamedDecl &Declared) const {
  const Stmt *Definition = Declared.getBody();
  const auto *Found =
      Written.find(Definition ? Definition->getEndLoc() : Declared.getEndLoc());
  return Found == Written.end() ? nullptr : &build(Found->second, 0);
}

const Fragment &FileIndex::fragmentOf(const Node &Source) const {
  return Described.try_emplace(&Source, Source, Macros).first->second;
}

void FileIndex::addFragment(std::deque<Fragment> &To, char Kind,
                            const Node &Source) {
  Fragment New(Source, Macros);
  if (New.Unique)
    return;
  // The same text is the same code only if its names mean the same.
  std::string Key = Kind + Source.text().str();
  const auto AddPointer = [&](const void *Pointer) {
    Key.append(reinterpret_cast<const char *>(&Pointer), sizeof(Pointer));
  };
  for (const FreeVariable &Free : New.Free)
    AddPointer(Free.Declared->getType().getCanonicalType().getAsOpaquePtr());
  for (const NamedDecl *Named : New.Named)
    AddPointer(Named);
  AddPointer(New.Bound || New.Returns ? Source.Owner : nullptr);
  Fragment *&Known = Distinct[Key];
  if (Known)
    Known->Places.push_back(&Source);
  else
    Known = &To.emplace_back(std::move(New));
}

void FileIndex::addPair(const Node &Source) {
  const Node *Subject = Source.isBinary() ? &Source.left() : nullptr;
  if (Source.is<CaseStmt>() && Source.Parent && Source.Parent->Parent)
    Subject = &Source.Parent->Parent->left();
  if (Subject && !Source.Children.empty() && Source.right().isConstant()) {
    Pairs.insert(concat(Subject->subject(), " ", Source.right().text()));
    if (Source.Op == "&" || Source.Op == "|=")
      Pairs.insert(concat(Subject->subject(), " &"));
    if (sortOf(Source.right().type()) == Sort::Char)
      Pairs.insert(concat(Subject->subject(), " '"));
  }
}

void FileIndex::addFragments(const Node &Source) {
  constexpr unsigned LongestValue = 64, LongestClause = 100,
                     LongestStatement = 400;
  addPair(Source);
  const auto *Callee = dyn_cast_or_null<FunctionDecl>(Source.referent());
  if (Callee && !isa<CXXMethodDecl>(Callee) &&
      !documentOf(Callee->getLocation()) && Visited.insert(Callee).second)
    Library.push_back(Callee);

  const unsigned Size = Source.Bytes.size();
  if (Source.Use == Role::Statement) {
    const bool Plain =
        Size <= LongestStatement && !Source.leaves() &&
        (isa<Expr>(Source.Syntax) || Source.is<IfStmt>() || Source.isLoop() ||
         (!Source.Macro.empty() && !isa<DeclStmt, NullStmt>(Source.Syntax)));
    if (Plain || isa<CXXThrowExpr>(Source.Syntax) ||
        (Source.leaves() && Source.is<CallExpr>()))
      addFragment(Statements, 's', Source);
    return;
  }
  if (!Source.isValue() || Source.Op == "!" || Source.text().contains('\n'))
    return;
  const bool Tests = Source.Use == Role::Condition || Source.isComparison();
  if (Tests && Size <= LongestClause)
    addFragment(Clauses, 'c', Source);
  else if (!Tests && Size <= LongestValue && !Source.isVariable())
    addFragment(Values, 'v', Source);
}

std::vector<const NamedDecl *> FileIndex::lookup(StringRef Name) const {
  const DeclContext *Within = Context.getTranslationUnitDecl();
  if (Name.consume_front("std::")) {
    const std::vector<const NamedDecl *> Std = lookup("std");
    Within = Std.empty() ? nullptr : dyn_cast<NamespaceDecl>(Std.front());
  }
  std::vector<const NamedDecl *> Found;
  if (!Within)
    return Found;
  const IdentifierInfo *Identifier = &Context.Idents.get(Name);
  if (Context.getLangOpts().CPlusPlus) {
    for (const NamedDecl *Named : Within->lookup(Identifier))
      Found.push_back(Named->getUnderlyingDecl());
    return Found;
  }
  // For C, Clang keeps no table of the names at file scope.
  for (const Decl *Declared : Within->decls())
    if (const auto *Named = dyn_cast<NamedDecl>(Declared))
      if (Named->getIdentifier() == Identifier && !Named->isImplicit())
        Found.push_back(Named);
  return Found;
}

} // namespace repair::fix
