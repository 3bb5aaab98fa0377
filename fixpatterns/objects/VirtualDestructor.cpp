#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class VirtualDestructor : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "virtual-destructor",
            .Summary = "Makes the destructor of a base class virtual.",
            .Before = "~Shape() {}",
            .After = "virtual ~Shape() {}",
            .Limit = 2};
  }

  RewriteRules rules() const override {
    return {
        onExpression(cxxDeleteExpr(), forDeleted),
        onExpression(writtenAs(isOwner), forOwned).orMacroUse(),
        onFunction(cxxDestructorDecl(ofClass(cxxRecordDecl().bind("class"))),
                   forOwnClass)};
  }

  static bool isOwner(const Node &Value) {
    return Value.isValue() && methodOf(Value.wanted(), "release") &&
           !pointeeOf(Value.wanted()).isNull();
  }

  static void forDeleted(const Match &M, Proposals &Out) {
    if (const QualType Type = M.root().as<CXXDeleteExpr>()->getDestroyedType();
        !Type.isNull())
      makeVirtual(M, Type->getAsCXXRecordDecl(), {}, Out);
  }

  static void forOwned(const Match &M, Proposals &Out) {
    makeVirtual(M, pointeeOf(M.root().wanted())->getAsCXXRecordDecl(),
                "virtual-destructor.only-owned", Out);
  }

  static void forOwnClass(const Match &M, Proposals &Out) {
    makeVirtual(M, M.get<CXXRecordDecl>("class"), {}, Out);
  }

  static bool isBase(const Match &M, const CXXRecordDecl &Class) {
    return Class.isPolymorphic() ||
           llvm::any_of(M.Index.Classes, [&](const CXXRecordDecl *Other) {
             return !Other->isDependentType() && Other->isDerivedFrom(&Class);
           });
  }

  static void makeVirtual(const Match &M, const CXXRecordDecl *Class,
                          const Facts &Why, Proposals &Out) {
    Class = Class ? Class->getDefinition() : nullptr;
    const Document *File =
        Class ? M.Index.documentOf(Class->getLocation()) : nullptr;
    const CXXDestructorDecl *Destructor =
        File ? Class->getDestructor() : nullptr;
    if (!File || (Destructor && Destructor->isVirtual()) || !isBase(M, *Class))
      return;
    const std::string Message = concat(
        "the destructor of ", quote(nameOf(*Class)), " should be virtual");
    if (Destructor && !Destructor->isImplicit()) {
      if (const auto Begin =
              File->offset(Destructor->getCanonicalDecl()->getBeginLoc()))
        Out.add({File->insert(*Begin, "virtual ")}, Message, Why);
      return;
    }
    const std::string Text =
        concat("virtual ~", nameOf(*Class),
               File->Lang.CPlusPlus11 ? "() = default;" : "() {}");
    for (const Decl *Member : Class->decls())
      if (const auto Begin = File->offset(Member->getBeginLoc());
          Begin && Member->getAccess() == AS_public && !Member->isImplicit() &&
          !isa<AccessSpecDecl>(Member))
        return Out.add(
            {File->insert(*Begin, File->startsLine(*Begin)
                                      ? concat(Text, File->LineEnd,
                                               File->indentAt(*Begin))
                                      : Text + " ")},
            Message, Why);
  }
};

REGISTER_FIX_PATTERN(VirtualDestructor);

} // namespace
} // namespace repair::fix
