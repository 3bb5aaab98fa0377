#include "validate/schemata/SettableGlobals.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

namespace repair::schemata {
namespace {

using namespace clang;

/// Lists what is named anywhere but in the plain statements of a function.
class EarlyReadFinder : public RecursiveASTVisitor<EarlyReadFinder> {
public:
  bool TraverseDecl(Decl *Node) {
    if (!Node || Node->getASTContext().getSourceManager().isInSystemHeader(
                     Node->getLocation()))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(Node);
    const auto *Variable = dyn_cast<VarDecl>(Node);
    const llvm::SaveAndRestore Enter(
        AtRunTime, Function
                       ? !Function->isConstexpr()
                       : AtRunTime && Variable && Variable->hasLocalStorage() &&
                             !Variable->getType().isConstQualified());
    return RecursiveASTVisitor::TraverseDecl(Node);
  }

  /// Braces allow a constant to narrow, and nothing else.
  bool dataTraverseStmtPre(Stmt *Node) {
    if (isa<ConstantExpr, InitListExpr>(Node) ||
        (isa<CXXConstructExpr>(Node) &&
         cast<CXXConstructExpr>(Node)->isListInitialization()))
      addAllIn(Node);
    return true;
  }

  bool VisitCaseStmt(CaseStmt *Label) { return addAllIn(Label->getLHS()); }
  bool VisitIfStmt(IfStmt *If) {
    return !If->isConstexpr() || addAllIn(If->getCond());
  }
  bool VisitArrayTypeLoc(ArrayTypeLoc Array) {
    return addAllIn(Array.getSizeExpr());
  }

  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc &Argument) {
    const llvm::SaveAndRestore Enter(AtRunTime, false);
    return RecursiveASTVisitor::TraverseTemplateArgumentLoc(Argument);
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) {
    return AtRunTime || addAllIn(Name);
  }

  llvm::DenseSet<const Decl *> Found;

private:
  bool addAllIn(const Stmt *Node) {
    if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(Node))
      Found.insert(Name->getDecl());
    else if (Node)
      for (const Stmt *Child : Node->children())
        addAllIn(Child);
    return true;
  }

  bool AtRunTime = false;
};

} // namespace

bool SettableGlobals::holds(const VarDecl &Variable) {
  ASTContext &Context = Variable.getASTContext();
  if (!Variable.isFileVarDecl() || Variable.isStaticDataMember() ||
      Variable.isTemplated() || Variable.isExternallyVisible() ||
      isa<VarTemplateSpecializationDecl>(Variable) ||
      !llvm::hasSingleElement(Variable.redecls()) || Variable.hasAttrs() ||
      Variable.getTLSKind() != VarDecl::TLS_None ||
      Variable.getType().isVolatileQualified() || !Variable.getInit() ||
      Variable.getInit()->isValueDependent() ||
      !Variable.getInit()->isEvaluatable(Context))
    return false;
  if (!ReadEarly) {
    EarlyReadFinder Finder;
    Finder.TraverseAST(Context);
    ReadEarly = std::move(Finder.Found);
  }
  return !ReadEarly->contains(&Variable);
}

} // namespace repair::schemata
