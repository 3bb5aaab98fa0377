// Values that are off by one, lack a term, or leave their range.
#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Values.h"

#include "clang/AST/ASTContext.h"

namespace repair::fix {

/// How likely a fault in a computation is to be at this part of it: 0 for what
/// is no number, little for a part of a sum, most for an index or a bound.
static double quantityWeight(const Node &Value) {
  const Sort Kind = sortOf(Value.type());
  const bool Walks =
      Kind == Sort::Pointer && isText(Value.type()) && !Value.isConstant();
  const CXXRecordDecl *Class =
      Value.isValue() ? Value.type()->getAsCXXRecordDecl() : nullptr;
  const bool Iterates = Class && nameOf(*Class).contains("iterator") &&
                        !elementOf(Value.type()).isNull();
  if (!Value.isValue() || Value.Use != Role::Value || Value.Fixed ||
      Value.isAssignment() ||
      !(isNumber(Value.type()) || Walks || Iterates ||
        Value.type()->isDependentType()) ||
      (sortOf(Value.wanted()) == Sort::Pointer && !Walks))
    return 0;
  const Node *Parent = Value.Parent;
  if (Parent && (Parent->isConstant() ||
                 Parent->is<UnaryExprOrTypeTraitExpr, InitListExpr>() ||
                 (Parent->isBinary() && Parent->Binds == Prec::Additive)))
    return 0;
  const double ByType = Kind == Sort::Integer ? 1
                        : Kind == Sort::Char  ? 0.1
                                              : 0.4;
  if (Parent && Parent->isBinary() && !Parent->isAssignment())
    return ByType * (!Parent->isComparison()      ? 0.4
                     : &Parent->right() == &Value ? 1
                                                  : 0.4);
  return ByType;
}

static void offByOne(const Site &At, Proposals &Out) {
  for (const Node *Value : At.Expressions) {
    // A literal term has its own pattern.
    const bool Offset = Value->isBinary() && Value->Binds == Prec::Additive &&
                        Value->right().isLiteral();
    if (Offset && Value->right().text() == "1")
      Out.add({Value->replaceBare(Value->left().code())},
              concat(quote(Value->text()), " should be ",
                     quote(Value->left().text())),
              0.8);
    double Weight = Value->isLiteral() || Offset ? 0 : quantityWeight(*Value);
    if (Value->Fixed && !Value->isLiteral() && Value->isValue() &&
        sortOf(Value->type()) == Sort::Integer)
      Weight = Value->Parent && !Value->Parent->is<DeclStmt>() ? 0 : 0.5;
    // `a < b + 1` is `a <= b`, which says it better.
    if (Value->Parent && Value->Parent->isComparison() &&
        Value->Parent->Binds == Prec::Relational)
      Weight *= 0.5;
    for (StringRef Op : {"+", "-"})
      Out.replace(*Value,
                  {At.Form.binary(Value->code(), Op, {"1"}), 0.25 * Weight});
  }
}
REGISTER_FIX_PATTERN(offByOne, .Name = "off-by-one", .Share = 5,
                     .Summary = "Adds or drops `+ 1` or `- 1`.",
                     .Before = "last = a[n];", .After = "last = a[n - 1];");

static void addTerms(const Site &At, const Node &Value, Proposals &Out) {
  static constexpr std::pair<StringRef, double> Ops[] = {
      {"+", .4}, {"-", .35}, {"*", .12}, {"/", .08}, {"%", .05}};
  const double Weight = quantityWeight(Value) * (Value.isLiteral() ? 0.1 : 0.5);
  if (Weight == 0)
    return;
  const Scope &Here = At.scope(Value);
  const bool Number = isNumber(Value.type()),
             Real = sortOf(Value.type()) == Sort::Real;
  const QualType Type = Real || sortOf(Value.type()) == Sort::Integer
                            ? Value.type()
                            : At.Index.Context.IntTy;
  Donors Terms = valuesOf(Here, Type, "", 24);
  if (sortOf(Value.type()) == Sort::Char)
    for (const char *Base : {"'0'", "'a'", "'A'"})
      Terms.push_back({{Base}, 0.5});
  for (const Donor &Term : Terms) {
    if (Term.Text == "0" || Term.Text == "1" || Term.Text.front() == '-' ||
        (!Real && sortOf(Term.Type) == Sort::Real))
      continue;
    for (const auto &[Op, Share] : ArrayRef(Ops).take_front(!Number ? 2
                                                            : Real  ? 4
                                                                    : 5))
      if (Term.Text != Value.text() || Op == "*")
        Out.replace(Value,
                    Term.derive(At.Form.binary(Value.code(), Op, Term), Share),
                    Weight);
    if (Number && !Value.isBinary() && Term.Text != Value.text())
      Out.replace(Value,
                  Term.derive(At.Form.binary(Term, "-", Value.code()), 0.08),
                  Weight);
  }
}

/// For flags that are joined with `|`, and classes that overload an operator.
static void addOperands(const Site &At, const Node &Value, Proposals &Out) {
  if (!Value.isValue() || Value.Use == Role::Target ||
      Value.Use == Role::Object)
    return;
  const Scope &Here = At.scope(Value);
  const Node *Parent = Value.Parent;
  if (Value.isConstant() && !Value.isLiteral() &&
      sortOf(Value.wanted()) == Sort::Integer && Parent &&
      (Parent->Op.starts_with("|") || Parent->Op.starts_with("&") ||
       Parent->Op == "~" || Parent->is<CallExpr>()) &&
      !Parent->isLogical())
    for (const Donor &Flag : otherConstants(Here, Value, 12))
      Out.replace(Value, Flag.derive(At.Form.binary(Value.code(), "|", Flag)),
                  Parent->is<CallExpr>() ? 0.1 : 0.5);
  if (sortOf(Value.type()) != Sort::Class || !Parent || Parent->Op == "<<" ||
      Parent->Op == ">>")
    return;
  Donors Ops;
  for (const Fragment &Piece : At.Index.Values)
    if (const Node &Use = Piece.source();
        Use.isBinary() && !Use.isAssignment() && Use.Binds != Prec::Shift &&
        isSameType(Use.type(), Value.type()) &&
        isSameType(Use.right().type(), Value.type()))
      Ops.push_back({{Use.Op.str()}, Here.nearness(Piece)});
  if (isText(Value.type()))
    Ops.push_back({{"+"}, 0.05});
  for (const Donor &Op : ranked(std::move(Ops), 3))
    for (const Donor &Term : termsOf(Here, Value.type(), 20))
      if (Term.Text != Value.text() &&
          !StringRef(Term.Text).contains(Value.text()))
        Out.replace(
            Value,
            Term.derive(At.Form.binary(Value.code(), Op.Text, Term), Op.Weight),
            0.5);
}

static void addOperand(const Site &At, Proposals &Out) {
  for (const Node *Value : At.Expressions) {
    addTerms(At, *Value, Out);
    addOperands(At, *Value, Out);
  }
}
REGISTER_FIX_PATTERN(addOperand, .Name = "add-operand", .Share = 2.5,
                     .Limit = 320,
                     .Summary = "Adds a term, a factor, a flag, or an operand "
                                "of an overloaded operator.",
                     .Before = "size = end;", .After = "size = end - start;");

static void dropOperand(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (Old->isUnary() && (Old->Op == "-" || Old->Op == "~") &&
        !Old->isLiteral())
      Out.replace(*Old, {Old->left().code(), 0.6});
    if (!Old->isBinary() || Old->isAssignment() || Old->isLogical() ||
        Old->isComparison())
      continue;
    for (const Node *Kept : Old->Children) {
      const Node &Dropped = Kept == &Old->left() ? Old->right() : Old->left();
      const bool Fits =
          Old->Op == "," ||
          (Old->isValue() ? fit(Kept->type(), Old->type()) > 0
                          : Kept == &Old->left() && Kept->isBinary());
      if (Fits && Dropped.text() != "1")
        Out.add({Old->replaceBare(Kept->code())},
                concat("the operand ", quote(Dropped.text()), " should go"),
                Kept->isLiteral()      ? 0.05
                : Kept == &Old->left() ? 0.45
                                       : 0.25,
                {.Deletes = true});
    }
  }
}
REGISTER_FIX_PATTERN(dropOperand, .Name = "drop-operand", .Share = 2,
                     .Summary = "Removes an operand, or a sign.",
                     .Before = "total += price * count;",
                     .After = "total += price;");

static void swapOperands(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!Old->isBinary())
      continue;
    const Node &Left = Old->left(), &Right = Old->right();
    const bool Ordered = Old->Op == "-" || Old->Op == "/" || Old->Op == "%" ||
                         (Old->Op == "+" && isText(Old->type()) &&
                          sortOf(Old->type()) == Sort::Class);
    const bool Copies = Old->Op == "=" && !Old->isValue() &&
                        cast<Expr>(Right.Syntax)->isLValue() &&
                        !Right.type().isConstQualified();
    if ((Ordered || Copies) && fit(Left.type(), Right.type()) > 0 &&
        fit(Right.type(), Left.type()) > 0)
      Out.replace(*Old, {At.Form.binary(Right.code(), Old->Op, Left.code()),
                         Copies || Right.isLiteral() ? 0.2 : 1});
  }
  for (const Node *Choice : At.Expressions)
    if (Choice->is<ConditionalOperator>() && Choice->Children.size() == 3)
      Out.add({Choice->Children[1]->replace(Choice->right().code()),
               Choice->right().replace(Choice->Children[1]->code())},
              "the two values of '?:' are the wrong way round", 1);
}
REGISTER_FIX_PATTERN(
    swapOperands, .Name = "swap-operands", .Share = 1,
    .Summary =
        "Swaps the sides of `-`, `/`, `%` or `=`, or the values of `?:`.",
    .Before = "start - end", .After = "end - start");

static void negateValue(const Site &At, Proposals &Out) {
  for (const Node *Value : At.Expressions) {
    if (isNumber(Value->type()) && !isUnsigned(Value->type()) &&
        !Value->isLiteral() && Value->Op != "-")
      Out.replace(*Value, {{"-" + Value->code().in(Prec::Postfix), Prec::Unary},
                           0.3 * quantityWeight(*Value)});
    const Node *Parent = Value->Parent;
    if (Parent && Parent->Op == "&=" && &Parent->right() == Value &&
        Value->Op != "~")
      Out.replace(*Value,
                  {{"~" + Value->code().in(Prec::Unary), Prec::Unary}, 3});
    if (Parent && Parent->is<CallExpr>() && Value->Use == Role::Value &&
        !Value->isConstant() && sortOf(Value->type()) == Sort::Bool &&
        !Value->isComparison())
      Out.replace(*Value, {negated(*Value), 1});
  }
}
REGISTER_FIX_PATTERN(
    negateValue, .Name = "negate-value", .Share = 0.6,
    .Summary = "Negates a number, a mask or a flag that is passed on.",
    .Before = "flags &= mask;", .After = "flags &= ~mask;");

/// How the file can call `min` or `max`; empty if it cannot.
static std::string extremeFunction(const Scope &Here, StringRef Name) {
  for (const std::string &Macro : {Name.upper(), Name.str()})
    if (Here.sees(Here.Index.Context.Idents.get(Macro)))
      return Macro;
  for (const std::string &Full : {Name.str(), concat("std::", Name)})
    for (const NamedDecl *Function : Here.Index.lookup(Full))
      if (Function->getAsFunction() && !Here.spell(*Function).empty())
        return Here.spell(*Function);
  return "";
}

static void clampWith(const Site &At, const Node &Value, StringRef Name,
                      Proposals &Out) {
  const Scope &Here = At.scope(Value);
  const std::string Function = extremeFunction(Here, Name);
  for (const Donor &Bound : valuesOf(Here, Value.type(), "", 10)) {
    if (Bound.Text == Value.text() ||
        (Bound.Text == "0" && (Name == "min" || isUnsigned(Value.type()))))
      continue;
    // `std::max` takes no two types.
    const bool Deduces =
        At.Form.IsCxx && Function != Name.upper() &&
        !isSameType(Bound.Type.isNull() ? At.Index.Context.IntTy : Bound.Type,
                    Value.type());
    Code Clamped = At.Form.call(Function, {Value.code(), Bound});
    if (Function.empty() || Deduces) {
      if (!At.Index.fragmentOf(Value).isPure())
        continue;
      Clamped = {
          concat(At.Form.binary(Value.code(), Name == "min" ? "<" : ">", Bound)
                     .Text,
                 At.Form.spaced("?"), Value.code().Text, At.Form.spaced(":"),
                 Bound.Text),
          Prec::Conditional};
    }
    Out.replace(Value, Bound.derive(Clamped), 0.3 * quantityWeight(Value));
  }
}

static void clampValue(const Site &At, Proposals &Out) {
  for (const Node *Value : At.Expressions) {
    if (!isNumber(Value->type()) || Value->isConstant() ||
        quantityWeight(*Value) < 0.3)
      continue;
    const bool Real = sortOf(Value->type()) == Sort::Real;
    if (!isUnsigned(Value->type()))
      for (StringRef Name : {"std::abs", Real ? "fabs" : "abs"})
        if (!At.Index.lookup(Name).empty()) {
          Out.replace(*Value, {At.Form.call(Name, {Value->code()}),
                               Value->Op == "-" ? 1 : 0.1});
          break;
        }
    if (!Value->Parent || !Value->Parent->isComparison())
      for (StringRef Name : {"min", "max"})
        clampWith(At, *Value, Name, Out);
  }
}
REGISTER_FIX_PATTERN(clampValue, .Name = "clamp", .Share = 1.2,
                     .Summary = "Bounds a number with `min`, `max` or `abs`.",
                     .Before = "left = stock - sold;",
                     .After = "left = std::max(stock - sold, 0);");

static void conditionalValue(const Site &At, Proposals &Out) {
  for (const Node *Value : At.Expressions) {
    const Node *Parent = Value->Parent;
    const bool Result = !Parent ||
                        Parent->is<ReturnStmt, DeclStmt, CallExpr>() ||
                        Parent->isAssignment();
    const Sort Kind = sortOf(Value->type());
    if (!Result || Value->Use != Role::Value || !Value->isValue() ||
        Value->Fixed || Value->Binds <= Prec::Conditional ||
        !(isNumber(Value->type()) || Kind == Sort::Pointer ||
          Kind == Sort::Enum))
      continue;
    const Scope &Here = At.scope(*Value);
    const Donors &Tests =
        clausesAbout(Here, {&Value->statement()}, Sense::Proceed);
    for (const Donor &Other :
         valuesOf(Here, Value->type(), Value->subject(), 5))
      for (const Donor &Test : top(Tests, 30))
        if (Other.Text != Value->text() &&
            (Other.Type.isNull() || fit(Other.Type, Value->type()) >= 0.7))
          Out.replace(*Value, {{concat(Test.in(Prec::And), At.Form.spaced("?"),
                                       Value->code().Text, At.Form.spaced(":"),
                                       Other.Text),
                                Prec::Conditional},
                               Test.Weight * Other.Weight});
  }
}
REGISTER_FIX_PATTERN(
    conditionalValue, .Name = "conditional-value", .Share = 1, .Limit = 120,
    .Summary = "Gives another value in a special case, with `?:`.",
    .Before = "mean = sum / n;", .After = "mean = n != 0 ? sum / n : 0;");

} // namespace repair::fix
