#include "bench/Features.h"

#include "bench/NodeFeatures.h"
#include "core/SourceFiles.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Frontend/ASTUnit.h"
#include "llvm/Support/Regex.h"

namespace repair::bench {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

class FeatureFinder : public clang::RecursiveASTVisitor<FeatureFinder> {
public:
  FeatureFinder(const ParsedFile &File, unsigned Line)
      : Manager(File.ast().getSourceManager()), Id(File.id()), Line(Line) {}

  /// Visits the smallest functions or declarations that hold the line.
  bool search(const clang::DeclContext &Within) {
    bool Any = false;
    for (clang::Decl *Child : Within.decls()) {
      if (Child->isImplicit())
        continue;
      // A namespace or `extern "C"` may be opened in another file.
      if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(Child)) {
        Any |= search(*cast<clang::DeclContext>(Child));
        continue;
      }
      if (!holdsLine(*Child))
        continue;
      Any = true;
      if (!searchMembers(*Child))
        TraverseDecl(Child);
    }
    return Any;
  }

  bool VisitStmt(clang::Stmt *Node) {
    const auto *Value = dyn_cast<clang::Expr>(Node);
    if (isWrittenHere(Value ? Value->getExprLoc() : Node->getBeginLoc()))
      addFeaturesOf(*Node, Found);
    return true;
  }

  bool VisitDecl(clang::Decl *Node) {
    if (isWrittenHere(Node->getLocation()))
      addFeaturesOf(*Node, Found);
    return true;
  }

  bool VisitTypeLoc(clang::TypeLoc Node) {
    if (isWrittenHere(Node.getBeginLoc()))
      addFeaturesOf(Node.getType(), Found);
    return true;
  }

  FeatureSet Found;

private:
  bool holdsLine(const clang::Decl &Node) const {
    // A template that `auto` parameters make has no `template` to start at.
    const clang::SourceLocation Begin =
        Node.getBeginLoc().isValid() ? Node.getBeginLoc() : Node.getLocation();
    const clang::CharSourceRange Range =
        Manager.getExpansionRange({Begin, Node.getEndLoc()});
    if (Range.isInvalid() || Manager.getFileID(Range.getBegin()) != Id)
      return false;
    return Line == 0 ||
           (Manager.getExpansionLineNumber(Range.getBegin()) <= Line &&
            Line <= Manager.getExpansionLineNumber(Range.getEnd()));
  }

  bool searchMembers(const clang::Decl &Node) {
    const auto *Template = dyn_cast<clang::ClassTemplateDecl>(&Node);
    const auto *Record = Template ? Template->getTemplatedDecl()
                                  : dyn_cast<clang::RecordDecl>(&Node);
    return Line != 0 && Record &&
           Line != Manager.getExpansionLineNumber(Record->getLocation()) &&
           search(*Record);
  }

  /// Also notes a macro, if the place is in one.
  bool isWrittenHere(clang::SourceLocation Place) {
    if (Place.isMacroID())
      Found.insert({Category::Other, "macros"});
    return Place.isValid() &&
           Manager.getFileID(Manager.getSpellingLoc(Place)) == Id;
  }

  const clang::SourceManager &Manager;
  const clang::FileID Id;
  const unsigned Line;
};

} // namespace

StringRef nameOf(Category Kind) {
  constexpr const char *Titles[] = {
      "standard-language", "object-oriented",
      "functional",        "parametric-polymorphism",
      "type-inference",    "type-system",
      "standard-library",  "other"};
  return Titles[static_cast<size_t>(Kind)];
}

FeatureSet featuresAt(const ParsedFile &File, unsigned Line) {
  const auto Guard = File.lock();
  FeatureFinder Finder(File, Line);
  Finder.search(*File.ast().getASTContext().getTranslationUnitDecl());
  const SourceFile &Source = File.source();
  if (llvm::Regex("^[ \t]*#[ \t]*include", llvm::Regex::Newline)
          .match(Line ? Source.Index.text(Line) : StringRef(Source.Text)))
    Finder.Found.insert({Category::Standard, "includes"});
  return std::move(Finder.Found);
}

} // namespace repair::bench
