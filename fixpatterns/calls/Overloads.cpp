#include "calls/Overloads.h"

#include "generate/donors/Values.h"

namespace repair::fix {

/// An overload may give another kind of value, as a setter with its getter's
/// name does, which takes no constant object either.
static bool canStandIn(const FunctionDecl &Other, const Call &Called) {
  const Role Use = Called.Whole->Use;
  const QualType New = Other.getReturnType(),
                 Old = Called.Callee->getReturnType();
  if (Use != Role::Statement && Use != Role::Discarded &&
      !isSameType(New, Old) && fit(New, Old) == 0 &&
      fit(New, Called.Whole->wanted()) == 0)
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Other);
  if (!Method || Method->isStatic() || Method->isConst() || !Called.Object)
    return true;
  const QualType Object = Called.Object->type();
  return Object.isNull() ||
         !(Object->isPointerType() ? Object->getPointeeType() : Object)
              .isConstQualified();
}

std::vector<const FunctionDecl *> overloadsOf(const Scope &Here,
                                              const Call &Called) {
  std::vector<const FunctionDecl *> Found;
  if (!Called.Callee)
    return Found;
  if (!Here.Style.IsCxx)
    return {Called.Callee};
  for (const NamedDecl *Named :
       Called.Callee->getDeclContext()->getRedeclContext()->lookup(
           Called.Callee->getDeclName()))
    if (const auto *Function = dyn_cast<FunctionDecl>(Named);
        Function && Here.sees(*Function) && Function != Here.Frame.Function &&
        canStandIn(*Function, Called))
      Found.push_back(Function);
  return Found;
}

bool takesArguments(const FunctionDecl &Function,
                    ArrayRef<const Node *> Arguments) {
  if (Arguments.size() < Function.getMinRequiredArguments() ||
      Arguments.size() > Function.getNumParams())
    return false;
  return llvm::all_of(
      llvm::zip(Arguments, Function.parameters()), [](const auto &Pair) {
        const auto &[Argument, Parameter] = Pair;
        return !Argument || fitsParameter(*Argument, Parameter->getType()) > 0;
      });
}

} // namespace repair::fix
