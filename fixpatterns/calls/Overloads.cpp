#include "calls/Overloads.h"

#include "generate/donors/Values.h"

namespace repair::fix {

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
        Function && Here.sees(*Function) && Function != Here.Frame.Function)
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
