// All that patterns need of a file and that does not depend on the line.
#pragma once

#include "generate/donors/Fragment.h"
#include "generate/donors/Usage.h"
#include "rewrite/CodeStyle.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

namespace clang {
class MacroInfo;
} // namespace clang

namespace repair::fix {

/// A macro that the project defines.
struct MacroDefined {
  const IdentifierInfo *Name;
  const MacroInfo *Info;
  const Document *File;
  unsigned Line;
};

/// Covers the file, and the donor files that its unit reads.
class FileIndex {
public:
  FileIndex(const ParsedFile &Parsed,
            std::function<bool(StringRef)> IsDonorFile);

  ASTContext &Context;
  Preprocessor &Macros;

  const Document &document() const { return *Own; }
  const CodeStyle &style() const { return Habits; }
  const Usage &usage() const { return *Tokens; }
  /// Null unless the location is in the file or in a donor file.
  const Document *documentOf(SourceLocation Loc) const;
  const Document &documentNamed(StringRef Name) const;
  /// The code that overlaps a line of the file. Of a template it is an instance
  /// that has code there, if there is one.
  std::vector<const Body *> bodiesAt(unsigned Line) const;
  /// The code of a declaration, if the project has it.
  const Body *bodyOf(const NamedDecl &Declared) const;
  ArrayRef<const Body *> bodies() const { return Bodies; }
  const Fragment &fragmentOf(const Node &Source) const;
  /// Whether the project compares something of that name with the constant, or
  /// assigns it.
  bool pairs(StringRef Subject, StringRef Constant) const {
    return Pairs.contains(concat(Subject, " ", Constant));
  }
  /// The declarations of a name at global scope, or in `std` for "std::name".
  std::vector<const NamedDecl *> lookup(StringRef Name) const;

  /// Distinct pieces of code, by how they are used.
  std::deque<Fragment> Values, Clauses, Statements;
  /// What the project declares outside classes and functions.
  std::vector<const VarDecl *> Globals;
  std::vector<const FunctionDecl *> Functions;
  std::vector<const CXXRecordDecl *> Classes;
  /// The functions that the project calls but does not declare.
  std::vector<const FunctionDecl *> Library;
  std::vector<MacroDefined> Defines;

private:
  /// One written declaration: its instances if it is a template, then itself.
  struct Versions {
    const Document *File = nullptr;
    Span Bytes;
    std::vector<const NamedDecl *> Declared;
    mutable std::vector<std::unique_ptr<Body>> Built;
  };

  void addDeclaration(const Decl &Declared);
  void addVersion(const NamedDecl &Declared);
  void addDefines();
  void addFragments(const Node &Source);
  void addFragment(std::deque<Fragment> &To, char Kind, const Node &Source);
  void addPair(const Node &Source);
  const Body &build(const Versions &Code, size_t Version) const;

  const ParsedFile &Parsed;
  std::function<bool(StringRef)> IsDonorFile;
  mutable std::map<FileID, std::unique_ptr<Document>> Documents;
  const Document *Own;
  std::unique_ptr<Usage> Tokens;
  CodeStyle Habits;
  /// By the location of the declaration's last token.
  llvm::MapVector<SourceLocation, Versions> Written;
  llvm::DenseSet<const Decl *> Visited;
  std::vector<const Body *> Bodies;
  llvm::StringMap<Fragment *> Distinct;
  llvm::StringSet<> Pairs;
  mutable std::map<const Node *, Fragment> Described;
};

} // namespace repair::fix
