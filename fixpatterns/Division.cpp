// Integer arithmetic that loses a fraction, or overflows.
#include "generate/FixPattern.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

/// The line's integer divisions, with 1 for those whose result becomes a
/// floating-point number and little for the others.
static std::vector<std::pair<const Node *, double>>
integerDivisions(const Site &At) {
  std::vector<std::pair<const Node *, double>> Found;
  for (const Node *Division : At.Expressions) {
    if (!Division->isBinary() || Division->Op != "/" ||
        sortOf(Division->type()) != Sort::Integer || Division->Fixed)
      continue;
    const Node *Top = Division;
    while (sortOf(Top->wanted()) != Sort::Real && Top->Parent &&
           Top->Parent->isBinary() && Top->Parent->Binds >= Prec::Additive &&
           Top->Parent->Op != "%")
      Top = Top->Parent;
    const bool Compared = Top->Parent && Top->Parent->isComparison();
    if (sortOf(Top->wanted()) == Sort::Real)
      Found.emplace_back(Division, 1);
    else if (Compared || (Top != Division && Top->Parent &&
                          (Top->Parent->isAssignment() ||
                           Top->Parent->is<ReturnStmt, DeclStmt>())))
      Found.emplace_back(Division, 0.05);
  }
  return Found;
}

static Code asReal(const Site &At, const Node &Value) {
  if (Value.is<IntegerLiteral>() && llvm::all_of(Value.text(), llvm::isDigit))
    return {concat(Value.text(), ".0")};
  return At.Form.cast("double", Value.code());
}

static constexpr StringRef LostFraction =
    "the integer division drops the fraction";

static void realDivisor(const Site &At, Proposals &Out) {
  for (const auto &[Division, Weight] : integerDivisions(At))
    Out.add({Division->right().replaceBare(asReal(At, Division->right()))},
            LostFraction.str(),
            Weight * (Division->right().isLiteral() ? 1 : 0.3));
}
REGISTER_FIX_PATTERN(
    realDivisor, .Name = "real-divisor", .TBarId = "FP8.1", .Share = 10,
    .Summary = "Keeps a division's fraction by converting the divisor.",
    .Before = "double half = n / 2;", .After = "double half = n / 2.0;");

static void realDividend(const Site &At, Proposals &Out) {
  for (const auto &[Division, Weight] : integerDivisions(At))
    Out.add({Division->left().replaceBare(asReal(At, Division->left()))},
            LostFraction.str(), Weight);
}
REGISTER_FIX_PATTERN(
    realDividend, .Name = "real-dividend", .TBarId = "FP8.2", .Share = 7,
    .Summary = "Keeps a division's fraction by converting the dividend.",
    .Before = "double mean = sum / n;",
    .After = "double mean = static_cast<double>(sum) / n;");

static void realReciprocal(const Site &At, Proposals &Out) {
  for (const auto &[Division, Weight] : integerDivisions(At))
    Out.add({Division->replace(At.Form.binary(
                Division->left().code(), "*",
                At.Form.binary({"1.0"}, "/", Division->right().code())))},
            LostFraction.str(), Weight);
}
REGISTER_FIX_PATTERN(
    realReciprocal, .Name = "real-reciprocal", .TBarId = "FP8.3", .Share = 0.3,
    .Summary =
        "Keeps a division's fraction by multiplying with the reciprocal.",
    .Before = "double mean = sum / n;",
    .After = "double mean = sum * (1.0 / n);");

static void roundUp(const Site &At, Proposals &Out) {
  const Style &Form = At.Form;
  for (const Node *Division : At.Expressions) {
    if (!Division->isBinary() || Division->Op != "/" ||
        sortOf(Division->type()) != Sort::Integer ||
        !At.Index.fragmentOf(Division->right()).isPure())
      continue;
    const Node &Dividend = Division->left(), &Divisor = Division->right();
    uint64_t Value = 0;
    const Code Raised =
        !Divisor.text().getAsInteger(10, Value) && Value > 1
            ? Form.binary(Dividend.code(), "+", {std::to_string(Value - 1)})
            : Form.binary(Form.binary(Dividend.code(), "+", Divisor.code()),
                          "-", {"1"});
    Out.add({Dividend.replace(Raised)}, "the division should round up", 1);
  }
}
REGISTER_FIX_PATTERN(roundUp, .Name = "round-up", .Share = 1.5,
                     .Summary = "Rounds an integer division up.",
                     .Before = "pages = n / size;",
                     .After = "pages = (n + size - 1) / size;");

static void widenOperand(const Site &At, Proposals &Out) {
  const ASTContext &Context = At.Index.Context;
  const auto Bits = [&](QualType Type) {
    return isNumber(Type) ? Context.getTypeSize(Type) : 0;
  };
  for (const Node *Product : At.Expressions) {
    if (!Product->isBinary() || !Product->is<BinaryOperator>() ||
        Product->Fixed ||
        !(Product->Op == "*" || Product->Op == "+" || Product->Op == "<<") ||
        sortOf(Product->type()) != Sort::Integer || Bits(Product->type()) >= 64)
      continue;
    const Node *Top = Product, *First = &Product->left();
    while (Top->Parent && Top->Parent->isBinary() &&
           Top->Parent->Binds >= Prec::Additive && Bits(Top->wanted()) < 64)
      Top = Top->Parent;
    while (First->isBinary() && First->Binds == Product->Binds)
      First = &First->left();
    const bool Unsigned = isUnsigned(Product->type());
    const Code Wide =
        First->is<IntegerLiteral>() &&
                llvm::all_of(First->text(), llvm::isDigit)
            ? Code{concat(First->text(), Unsigned ? "ULL" : "LL")}
            : At.Form.cast(Unsigned ? "unsigned long long" : "long long",
                           First->code());
    const bool Printed =
        Top->Parent && Top->Parent->is<CallExpr>() && Bits(Top->wanted()) < 64;
    Out.add({First->replaceBare(Wide)},
            concat(quote(Product->text()), " overflows before it is widened"),
            (Bits(Top->wanted()) >= 64   ? 1
             : Printed || Top == Product ? 0
                                         : 0.1) *
                (Product->Op == "+" ? 0.15 : 1));
  }
}
REGISTER_FIX_PATTERN(widenOperand, .Name = "widen-operand", .Share = 4,
                     .Summary = "Computes in 64 bits what would overflow.",
                     .Before = "long long area = w * h;",
                     .After = "long long area = (long long)w * h;");

} // namespace repair::fix
