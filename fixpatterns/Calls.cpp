// Calls of the wrong function, or with the wrong arguments.
#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

#include "clang/AST/ASTContext.h"
#include <cmath>

namespace repair::fix {

static std::vector<Call> callsOn(const Site &At) {
  std::vector<Call> Found;
  for (const Node *Next : At.Expressions)
    if (std::optional<Call> Called = callOf(*Next))
      Found.push_back(std::move(*Called));
  return Found;
}

/// The functions that the call's name could mean.
static std::vector<const FunctionDecl *> overloadsOf(const Scope &Here,
                                                     const Call &Called) {
  std::vector<const FunctionDecl *> Found;
  if (!Called.Callee)
    return Found;
  if (!Here.Form.IsCxx)
    return {Called.Callee};
  for (const NamedDecl *Next :
       Called.Callee->getDeclContext()->getRedeclContext()->lookup(
           Called.Callee->getDeclName()))
    if (const auto *Function = dyn_cast<FunctionDecl>(Next);
        Function && Here.sees(*Function) && Function != Here.Frame.Function)
      Found.push_back(Function);
  return Found;
}

/// Whether the function takes the arguments. A null one is for the caller to
/// check.
static bool takes(const FunctionDecl &Function,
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

static void replaceCallee(const Site &At, Proposals &Out) {
  for (const Call &Old : callsOn(At))
    for (const Donor &Name : otherCallees(At.scope(*Old.Whole), Old, 24))
      Out.replace(At.In, Old.Name, Name);
}
REGISTER_FIX_PATTERN(
    replaceCallee, .Name = "replace-callee", .TBarId = "FP10.1", .Share = 5,
    .Summary =
        "Calls another function, method or macro with the same arguments.",
    .Before = "best = std::min(best, x);",
    .After = "best = std::max(best, x);");

static void replaceArgument(const Site &At, Proposals &Out) {
  for (const Call &Called : callsOn(At))
    for (const auto &[Index, Old] : llvm::enumerate(Called.Arguments)) {
      if (!Old->isValue() || isFormat(*Old))
        continue;
      const Scope &Here = At.scope(*Old);
      const StringRef Parameter =
          Called.Callee && Index < Called.Callee->getNumParams()
              ? nameOf(*Called.Callee->getParamDecl(Index))
              : "";
      for (const Donor &New : substitutes(
               Here, *Old,
               {Origin::Variable, Origin::Member, Origin::Expression}, 20))
        Out.replace(*Old, New,
                    0.3 + std::pow(similarity(New.Subject, Parameter), 2));
      if (Old->Use == Role::Value && !Old->isConstant() &&
          sortOf(Old->type()) != Sort::Pointer)
        Out.replaceEach(*Old, constantsOf(Here, Old->type(), Parameter, 3),
                        0.05);
    }
}
REGISTER_FIX_PATTERN(replaceArgument, .Name = "replace-argument",
                     .TBarId = "FP10.2", .Share = 1.5,
                     .Summary = "Passes another value.",
                     .Before = "visit(next, depth + 1);",
                     .After = "visit(next, limit);");

static void dropArgument(const Site &At, Proposals &Out) {
  for (const Call &Called : callsOn(At))
    for (size_t Index = 0; Index < Called.Arguments.size(); ++Index) {
      std::vector<const Node *> Rest = Called.Arguments;
      const Node &Old = *Rest[Index];
      Rest.erase(Rest.begin() + Index);
      if (llvm::none_of(
              overloadsOf(At.scope(Old), Called),
              [&](const FunctionDecl *Other) { return takes(*Other, Rest); }) ||
          (Rest.empty() && !Called.Whole->isValue() &&
           isa<CXXConstructorDecl>(Called.Callee)))
        continue;
      Span Bytes = Old.Outer;
      if (Index > 0)
        Bytes.Begin = Rest[Index - 1]->Outer.End;
      else if (!Rest.empty())
        Bytes.End = Rest.front()->Outer.Begin;
      Out.add({At.In.remove(Bytes)},
              concat("the argument ", quote(Old.text()), " should go"), 0.5,
              {.Deletes = true});
    }
}
REGISTER_FIX_PATTERN(
    dropArgument, .Name = "drop-argument", .TBarId = "FP10.3", .Share = 0.6,
    .Summary = "Drops an argument, where an overload or a default allows it.",
    .Before = "rest = s.substr(at, 1);", .After = "rest = s.substr(at);");

static void addArgumentAt(const Site &At, const Call &Called, size_t Index,
                          const ParmVarDecl &Parameter, Proposals &Out) {
  const QualType Type = Parameter.getType();
  const bool Changes =
      Type->isReferenceType() && !Type->getPointeeType().isConstQualified();
  const auto &Others = Called.Arguments;
  for (const Donor &New :
       valuesOf(At.scope(*Called.Whole), Type, nameOf(Parameter), 10)) {
    if (Changes && (!New.Assignable || Type->isRValueReferenceType() ||
                    !isSameType(New.Type, Type)))
      continue;
    const Edit Change = Others.empty() ? At.In.insert(Called.close(), New.Text)
                        : Index < Others.size()
                            ? At.In.insert(Others[Index]->Outer.Begin,
                                           concat(New.Text, At.Form.comma()))
                            : At.In.insert(Others.back()->Outer.End,
                                           concat(At.Form.comma(), New.Text));
    Out.add({Change}, concat("the argument ", quote(New.Text), " is missing"),
            New.Weight * (Index < Others.size() ? 0.3 : 1));
  }
}

static void addArgument(const Site &At, Proposals &Out) {
  for (const Call &Called : callsOn(At))
    for (const FunctionDecl *Other :
         overloadsOf(At.scope(*Called.Whole), Called))
      for (size_t Index = 0; Index <= Called.Arguments.size(); ++Index) {
        std::vector<const Node *> More = Called.Arguments;
        More.insert(More.begin() + Index, nullptr);
        if (takes(*Other, More))
          addArgumentAt(At, Called, Index, *Other->getParamDecl(Index), Out);
      }
}
REGISTER_FIX_PATTERN(
    addArgument, .Name = "add-argument", .TBarId = "FP10.4", .Share = 1.5,
    .Limit = 50,
    .Summary =
        "Passes one more argument, where an overload or a default allows it.",
    .Before = "at = s.find(',');", .After = "at = s.find(',', start);");

static void swapArguments(const Site &At, Proposals &Out) {
  for (const Call &Called : callsOn(At)) {
    const ArrayRef<const Node *> All = ArrayRef(Called.Arguments).take_front(8);
    for (const auto &[Index, First] : llvm::enumerate(All))
      for (const Node *Second : All.drop_front(Index + 1)) {
        const auto Fit = [](const Node &From, const Node &To) {
          return To.Use == Role::Target && From.Use != Role::Target
                     ? 0
                     : fit(From.type(), To.wanted()) +
                           fit(From.type(), To.type());
        };
        if (!isFormat(*First) && First->isValue() && Second->isValue())
          Out.add(
              {First->replace(Second->code()), Second->replace(First->code())},
              concat(quote(First->text()), " and ", quote(Second->text()),
                     " are the wrong way round"),
              Fit(*First, *Second) * Fit(*Second, *First) / 4);
      }
  }
}
REGISTER_FIX_PATTERN(swapArguments, .Name = "swap-arguments", .Share = 2.5,
                     .Summary = "Swaps two arguments.",
                     .Before = "copy(from, to);", .After = "copy(to, from);");

static void unwrapValue(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    const std::optional<Call> Called = callOf(*Old);
    if (!Old->isValue() || Old->Use == Role::Target || Old->isConstant() ||
        !(Called ||
          Old->is<ExplicitCastExpr, ArraySubscriptExpr, MemberExpr>()))
      continue;
    std::vector<const Node *> Parts(Old->Children.begin(), Old->Children.end());
    if (Called && Called->Object)
      Parts.push_back(Called->Object);
    for (const Node *Inner : Parts)
      if (Inner->isValue() && !Inner->isConstant() &&
          (!Called || Called->name() != "move"))
        Out.replace(*Old,
                    {Inner->code(), 0.5 * fit(Inner->type(), Old->type())}, 1,
                    {.Deletes = true});
  }
}
REGISTER_FIX_PATTERN(
    unwrapValue, .Name = "unwrap-value", .Share = 1,
    .Summary =
        "Uses a value as it is, without a call, a cast or a step to a field.",
    .Before = "total += abs(change);", .After = "total += change;");

/// `f(x)` for the project's functions from a type to the same, and `a[x]`.
static Donors wrappersOf(const Scope &Here, const Node &Value) {
  Donors Found;
  const QualType Type = Value.type();
  for (const FunctionDecl *Function : llvm::concat<const FunctionDecl *const>(
           Here.Index.Functions, Here.Index.Library))
    if (Function->getMinRequiredArguments() == 1 && isQuery(*Function) &&
        fit(Function->getReturnType(), Type) >= 0.08 &&
        sortOf(Function->getReturnType()) != Sort::Bool &&
        Function != Here.Frame.Function)
      if (const std::string Name = Here.spell(*Function); !Name.empty())
        Found.push_back(
            {Here.Form.call(Name, {Value.code()}),
             Here.relevance(Function->getName()) *
                 fit(Function->getReturnType(), Type) *
                 fitsParameter(Value, Function->getParamDecl(0)->getType())});
  if (sortOf(Type) == Sort::Char)
    for (StringRef Name : {"tolower", "toupper"})
      Found.push_back({Here.Form.call(Name, {Value.code()}),
                       Here.Index.lookup(Name).empty() ? 0 : 0.1});
  for (const Donor &Term : top(Here.terms(), 30)) {
    if (sortOf(Type) == Sort::Integer && Term.From == Origin::Variable &&
        !Term.Unset && !methodOf(Term.Type, "key_comp"))
      Found.push_back(Term.derive({concat(Term.Text, "[", Value.text(), "]")},
                                  0.5 * fit(elementOf(Term.Type), Type)));
    // A pointer to characters that need not end in a null.
    const bool BecomesString =
        sortOf(Type) == Sort::Pointer && isText(Type) && Value.Parent &&
        Value.Parent->is<CXXOperatorCallExpr, ReturnStmt, DeclStmt>();
    if (BecomesString && sortOf(Term.Type) == Sort::Integer && !Term.Unset &&
        !Here.Index.lookup("std::string").empty() &&
        (Value.Parent->is<CXXOperatorCallExpr>() ||
         sortOf(Value.wanted()) == Sort::Class))
      Found.push_back(
          Term.derive(Here.Form.call("std::string", {Value.code(), Term}),
                      isUnsigned(Term.Type) ? 1 : 0.3));
  }
  if (sortOf(Type) == Sort::Integer && sortOf(Value.wanted()) == Sort::Integer)
    return Found;
  if (Type->isCharType() && sortOf(Value.wanted()) == Sort::Integer)
    Found.push_back({Here.Form.cast("unsigned char", Value.code()),
                     Type->isSignedIntegerType() ? 0.5 : 0});
  return Found;
}

static void wrapValue(const Site &At, Proposals &Out) {
  for (const Node *Value : At.Expressions)
    if (Value->isValue() && Value->Use == Role::Value && !Value->isConstant() &&
        !Value->Fixed && !Value->isAssignment())
      Out.replaceEach(*Value, ranked(wrappersOf(At.scope(*Value), *Value), 10),
                      0.4);
}
REGISTER_FIX_PATTERN(
    wrapValue, .Name = "wrap-value", .Share = 1.2, .Limit = 60,
    .Summary =
        "Passes a value through a function, a table or a conversion first.",
    .Before = "if (c == 'y')", .After = "if (tolower(c) == 'y')");

} // namespace repair::fix
