#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class DeleteFunction : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "delete-function",
            .TBarId = "FP15.2",
            .Summary = "Removes an override, an overload or a special "
                       "member, so that the one it hides is used.",
            .Before = "struct Square : Shape {\n  int sides() const "
                      "override { return 3; }\n};",
            .After = "struct Square : Shape {\n};"};
  }

  RewriteRules rules() const override {
    const auto Special = functionDecl(anyOf(
        cxxConstructorDecl(anyOf(isCopyConstructor(), isMoveConstructor())),
        cxxDestructorDecl(),
        cxxMethodDecl(
            anyOf(isCopyAssignmentOperator(), isMoveAssignmentOperator()))));
    const auto Overrides =
        cxxMethodDecl(forEachOverridden(cxxMethodDecl(unless(isPure()))));
    return {onFunction(functionDecl(anyOf(Special, Overrides,
                                          isExplicitTemplateSpecialization())),
                       remove),
            onFunction(
                functionDecl(unless(anyOf(Special, cxxMethodDecl(isOverride()),
                                          isTemplateInstantiation(),
                                          isExplicitTemplateSpecialization()))),
                removeOverload)};
  }

  static void removeOverload(const Match &M, Proposals &Out) {
    const FunctionDecl &Function = *M.body().function();
    const auto StandsIn = [&](const NamedDecl *Named) {
      const FunctionDecl *Other = Named->getAsFunction();
      return Other && !declaresSameEntity(Other, &Function) &&
             Other->getNumParams() == Function.getNumParams();
    };
    if (M.Style.IsCxx && Function.getIdentifier() &&
        llvm::any_of(Function.getDeclContext()->getRedeclContext()->lookup(
                         Function.getDeclName()),
                     StandsIn))
      remove(M, Out);
  }

  static void remove(const Match &M, Proposals &Out) {
    const FunctionDecl &Function = *M.body().function();
    Edits Removals = {removeWithLines(M.File, M.body().Bytes)};
    for (const FunctionDecl *Other : Function.redecls()) {
      const Document *File = M.Index.documentOf(Other->getLocation());
      const auto Bytes =
          File ? File->span(Other->getSourceRange()) : std::nullopt;
      if (Other != &Function && Bytes)
        Removals.push_back(removeWithLines(
            *File, {Bytes->Begin, File->tokenAt(Bytes->End).End}));
    }
    Out.add(std::move(Removals),
            concat("this ", quote(Function.getNameAsString()),
                   " should be removed; the one that it hides is right"),
            {}, {.Deletes = true});
  }
};

REGISTER_FIX_PATTERN(DeleteFunction);

} // namespace
} // namespace repair::fix
