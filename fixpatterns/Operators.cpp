// The wrong operator, or the right ones grouped wrongly.
#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

#include "clang/AST/ASTContext.h"

namespace repair::fix {

/// Whether the node's operands and parent still bind as before with `Op`.
static bool keepsGrouping(const Node &Old, StringRef Op) {
  const auto Holds = [&](const Node &Side, bool Right) {
    return Side.isParenthesized() ||
           !Side.code().needsParens(operandOf(Op, Right));
  };
  return Holds(Old.left(), false) && Holds(Old.right(), true) &&
         !Code{"", precedenceOf(Op)}.needsParens(Old.slot());
}

/// Whether it tests that a value is within two constants, or outside them. With
/// the other operator it would always, or never, hold.
static bool testsRange(const Node &Join, const ASTContext &Context) {
  const Node *Above = &Join.left(), *Below = &Join.right();
  if (!Join.isLogical() || !Above->isComparison() || !Below->isComparison())
    return false;
  if (Above->Op.starts_with("<"))
    std::swap(Above, Below);
  if (!Above->Op.starts_with(">") || !Below->Op.starts_with("<") ||
      Above->left().text() != Below->left().text())
    return false;
  const auto ValueOf = [&](const Node &Test) {
    const auto *Bound = dyn_cast<Expr>(Test.right().Syntax);
    return Bound && !Bound->isValueDependent()
               ? Bound->getIntegerConstantExpr(Context)
               : std::nullopt;
  };
  const auto Low = ValueOf(*Above), High = ValueOf(*Below);
  return Low && High &&
         (llvm::APSInt::compareValues(*Low, *High) < 0) == (Join.Op == "&&");
}

/// Swaps the operators whose precedence is from `Loosest` to `Tightest`.
static void swapOperators(const Site &At, Prec Loosest, Prec Tightest,
                          Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!Old->isBinary() || Old->Binds < Loosest || Old->Binds > Tightest ||
        testsRange(*Old, At.Index.Context))
      continue;
    for (const Donor &Op : otherOperators(*Old)) {
      if (keepsGrouping(*Old, Op.Text) || precedenceOf(Op.Text) == Old->Binds) {
        Out.replace(At.In, Old->OpBytes, Op);
        continue;
      }
      // A slip of the finger regroups too, but compilers warn of `a && b || c`.
      const bool Regroups = Old->Binds >= Prec::Additive;
      if (Regroups)
        Out.replace(At.In, Old->OpBytes, Op, 0.7);
      Out.add({Old->replace(At.Form.binary(Old->left().code(), Op.Text,
                                           Old->right().code()))},
              concat(quote(At.In.text(Old->OpBytes)), " should be ",
                     quote(Op.Text)),
              Op.Weight * (Regroups ? 0.3 : 1));
    }
  }
}

static void swapRelational(const Site &At, Proposals &Out) {
  swapOperators(At, Prec::Equality, Prec::Relational, Out);
}
REGISTER_FIX_PATTERN(swapRelational, .Name = "relational-operator",
                     .TBarId = "FP11.1", .Share = 9,
                     .Summary = "Compares with another operator.",
                     .Before = "if (total > limit)",
                     .After = "if (total >= limit)");

static void swapLogical(const Site &At, Proposals &Out) {
  swapOperators(At, Prec::Or, Prec::And, Out);
  for (const Node *Join : At.Expressions) {
    const Node *Chain = Join;
    if (!Join->isLogical() || Join->left().Op != Join->Op ||
        Join->left().isParenthesized() ||
        (Join->Parent && Join->Parent->Op == Join->Op &&
         !Join->isParenthesized()))
      continue;
    const std::string Other = Join->Op == "&&" ? "||" : "&&";
    Edits All;
    for (;
         Chain->Op == Join->Op && (Chain == Join || !Chain->isParenthesized());
         Chain = &Chain->left()) {
      All.push_back(At.In.replace(Chain->OpBytes, Other));
      // `a || b || c` for `(a || b) && c`, and for `a || (b && c)`.
      if (const Node &Inner = Chain->left();
          Inner.Op == Chain->Op && !Inner.isParenthesized())
        Out.add({At.In.replace(Chain->OpBytes, Other),
                 At.In.insert(Inner.right().Outer.Begin, "("),
                 At.In.insert(Chain->Bytes.End, ")")},
                concat(quote(Join->Op), " should be ", quote(Other)), 0.6);
    }
    Out.add(std::move(All),
            concat("each ", quote(Join->Op), " should be ", quote(Other)), 0.6);
  }
}
REGISTER_FIX_PATTERN(
    swapLogical, .Name = "logical-operator", .TBarId = "FP11.1", .Share = 2.5,
    .Summary = "Swaps `&&` and `||`, at one place or along a chain.",
    .Before = "if (i < 0 && i >= n)", .After = "if (i < 0 || i >= n)");

static void swapArithmetic(const Site &At, Proposals &Out) {
  swapOperators(At, Prec::Additive, Prec::Multiplicative, Out);
}
REGISTER_FIX_PATTERN(swapArithmetic, .Name = "arithmetic-operator",
                     .TBarId = "FP11.1", .Share = 3,
                     .Summary = "Computes with another operator.",
                     .Before = "end + start", .After = "end - start");

static void swapBitwise(const Site &At, Proposals &Out) {
  swapOperators(At, Prec::BitOr, Prec::BitAnd, Out);
  swapOperators(At, Prec::Shift, Prec::Shift, Out);
}
REGISTER_FIX_PATTERN(swapBitwise, .Name = "bitwise-operator",
                     .TBarId = "FP11.1", .Share = 1.5,
                     .Summary = "Masks or shifts with another operator.",
                     .Before = "flags | mask", .After = "flags & mask");

static void swapAssignment(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions)
    if (Old->isAssignment())
      for (const Donor &Op : otherOperators(*Old))
        Out.replace(At.In, Old->OpBytes, Op, Old->Op == "=" ? 0.5 : 1);
}
REGISTER_FIX_PATTERN(
    swapAssignment, .Name = "assignment-operator", .TBarId = "FP11.1",
    .Share = 2.5,
    .Summary = "Assigns with another operator, on numbers and on strings.",
    .Before = "text = word;", .After = "text += word;");

static void assignOrCompare(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!Old->isBinary())
      continue;
    if (Old->Op == "=" && Old->isValue() &&
        (Old->Use == Role::Condition || sortOf(Old->wanted()) == Sort::Bool))
      Out.add({At.In.replace(Old->OpBytes, "==")}, "'=' should be '=='", 1);
    if (Old->Op == "==" && !Old->isValue() &&
        cast<Expr>(Old->left().Syntax)->isLValue())
      Out.add({At.In.replace(Old->OpBytes, "=")}, "'==' should be '='", 1);
    if (Old->Op == "," && Old->Use == Role::Condition)
      Out.add({At.In.replace({Old->left().Outer.End, Old->right().Outer.Begin},
                             At.Form.spaced("&&"))},
              "',' should be '&&'", 1);
  }
}
REGISTER_FIX_PATTERN(
    assignOrCompare, .Name = "assign-or-compare", .Share = 20,
    .Summary = "Mends `=` or `,` in a condition, and `==` as a statement.",
    .Before = "if (n = 0)", .After = "if (n == 0)");

static void changeStep(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!Old->isUnary() || (Old->Op != "++" && Old->Op != "--"))
      continue;
    const Code Target = Old->left().code();
    Out.replace(At.In, Old->OpBytes, {{Old->Op == "++" ? "--" : "++"}, 0.4});
    if (!Old->isValue()) {
      if (Old->is<UnaryOperator>())
        Out.replace(
            *Old, {At.Form.binary(Target, Old->Op == "++" ? "+=" : "-=", {"2"}),
                   0.08});
      continue;
    }
    Out.replace(*Old, {Old->Binds == Prec::Unary
                           ? Code{concat(Target.in(Prec::Postfix), Old->Op)}
                           : Code{concat(Old->Op, Target.Text), Prec::Unary},
                       0.5});
    Out.replace(*Old, {Target, 0.15}, 1, {.Deletes = true});
  }
  for (const Node *Index : At.Expressions)
    if (Index->isVariable() && Index->Parent &&
        Index->Parent->is<ArraySubscriptExpr>() && Index->Use == Role::Value &&
        sortOf(Index->type()) == Sort::Integer &&
        !Index->type().isConstQualified())
      Out.replace(*Index, {{concat(Index->text(), "++")}, 0.05});
}
REGISTER_FIX_PATTERN(
    changeStep, .Name = "increment", .Share = 1.8,
    .Summary = "Swaps `++` and `--`, or steps before rather than after.",
    .Before = "return count++;", .After = "return ++count;");

static bool canRegroup(const Node &Outer, const Node &Inner) {
  const auto Plain = [](const Node &Operation) {
    return Operation.isBinary() && Operation.is<BinaryOperator>() &&
           Operation.Op != "," &&
           (Operation.isLogical() || Operation.isComparison() ||
            isNumber(Operation.type()));
  };
  const bool Associates = Outer.Op == Inner.Op && Outer.Op != "-" &&
                          Outer.Op != "/" && Outer.Op != "%";
  return Plain(Outer) && Plain(Inner) && !Associates &&
         Outer.isLogical() == Inner.isLogical() && !Outer.isAssignment() &&
         !Inner.isAssignment() &&
         (!Outer.isComparison() || Inner.Binds < Prec::Additive) &&
         (Outer.isLogical() || sortOf(Inner.left().type()) != Sort::Pointer);
}

static void regroup(const Site &At, Proposals &Out) {
  const Style &Form = At.Form;
  for (const Node *Old : At.Expressions) {
    if (Old->isUnary() && Old->Op == "!" && Old->Parent &&
        Old->Parent->isBinary() && &Old->Parent->left() == Old &&
        !Old->Parent->isAssignment())
      Out.replace(*Old->Parent,
                  {negated(Form.binary(Old->left().code(), Old->Parent->Op,
                                       Old->Parent->right().code())),
                   Old->Parent->isLogical() ? 0.1 : 1});
    if (!Old->isBinary())
      continue;
    const Node &Left = Old->left(), &Right = Old->right();
    if (canRegroup(*Old, Left))
      Out.replace(*Old, {Form.binary(Left.left().code(), Left.Op,
                                     Form.binary(Left.right().code(), Old->Op,
                                                 Right.code())),
                         0.5});
    if (canRegroup(*Old, Right))
      Out.replace(*Old, {Form.binary(Form.binary(Left.code(), Old->Op,
                                                 Right.left().code()),
                                     Right.Op, Right.right().code()),
                         Right.isComparison() ? 2.0 : 0.5});
    // `n = read() != 0`
    if (Old->Op == "=" && Old->Use == Role::Condition && Right.isComparison())
      Out.replace(
          *Old, {Form.binary(Form.binary(Left.code(), "=", Right.left().code()),
                             Right.Op, Right.right().code()),
                 2});
    // `a / b * c` rounds too early.
    if (Old->Op == "*" && Left.isBinary() && Left.Op == "/" &&
        Old->is<BinaryOperator>())
      Out.replace(
          *Old, {Form.binary(Form.binary(Left.left().code(), "*", Right.code()),
                             "/", Left.right().code()),
                 0.7});
  }
}
REGISTER_FIX_PATTERN(regroup, .Name = "regroup", .TBarId = "FP11.2",
                     .Share = 1.5,
                     .Summary = "Moves, adds or removes parentheses.",
                     .Before = "low + high / 2", .After = "(low + high) / 2");

static void castToNullTest(const Site &At, Proposals &Out) {
  for (const Node *Cast : At.Expressions) {
    if (!Cast->is<CXXDynamicCastExpr>() || Cast->Children.empty() ||
        sortOf(Cast->type()) != Sort::Pointer)
      continue;
    if (Cast->Use == Role::Condition ||
        (Cast->Parent && Cast->Parent->isComparison()))
      Out.add({Cast->replace(Cast->left().code())},
              concat("any ", quote(Cast->left().text()),
                     " that is not null should do, whatever its class"),
              1);
  }
}
REGISTER_FIX_PATTERN(
    castToNullTest, .Name = "cast-to-null-test", .TBarId = "FP11.3", .Share = 1,
    .Summary = "Tests a pointer for null rather than for its class.",
    .Before = "if (dynamic_cast<Circle *>(shape))", .After = "if (shape)");

} // namespace repair::fix
