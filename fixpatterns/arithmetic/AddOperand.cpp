#include "arithmetic/Quantity.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class AddOperand : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "add-operand",
            .Summary = "Adds a term, a factor, a flag, or an operand "
                       "of an overloaded operator.",
            .Before = "size = end;",
            .After = "size = end - start;",
            .Limit = 320};
  }

  RewriteRules rules() const override {
    const auto IsRead = expr(
        isValue(), unless(anyOf(hasRole(Role::Target), hasRole(Role::Object))));
    const auto Masks =
        stmt(anyOf(binaryOperation(hasAnyOperatorName("|", "|=", "&", "&=")),
                   unaryOperator(hasOperatorName("~"))));
    return {onExpression(quantity(), addTerm).orMacroUse(),
            onExpression(expr(IsRead, isConstant(), unless(isLiteral()),
                              hasWrittenParent(
                                  stmt(anyOf(callExpr().bind("call"), Masks)))),
                         addFlag)
                .orMacroUse(),
            onExpression(
                expr(quantity(), hasSort(Sort::Integer), unless(isConstant())),
                changeFlag),
            onExpression(expr(IsRead, hasSort(Sort::Class), unless(isTopmost()),
                              unless(hasWrittenParent(binaryOperation(
                                  hasAnyOperatorName("<<", ">>"))))),
                         addOverloaded)
                .orMacroUse()};
  }

  static void addTerm(const Match &M, Proposals &Out) {
    static constexpr std::pair<StringRef, const char *> Ops[] = {
        {"+", "add-operand.plus"},
        {"-", "add-operand.minus"},
        {"*", "add-operand.times"},
        {"/", "add-operand.divided-by"},
        {"%", "add-operand.remainder"}};
    const Node &Value = M.root();
    const Facts Why = {quantityFacts(Value), Value.isLiteral()
                                                 ? "add-operand.to-literal"
                                                 : "add-operand.to-value"};
    const Sort Kind = sortOf(Value.type());
    const bool Number = isNumber(Value.type()), Real = Kind == Sort::Real;
    Donors Terms = valuesOf(
        M.scope(),
        Real || Kind == Sort::Integer ? Value.type() : M.Index.Context.IntTy,
        "", 24);
    if (Kind == Sort::Char)
      for (const char *Base : {"'0'", "'a'", "'A'"})
        Terms.push_back({{Base}, "add-operand.start-of-run"});
    for (const Donor &Term : Terms) {
      if (Term.Text == "0" || Term.Text == "1" || Term.Text.front() == '-' ||
          (!Real && sortOf(Term.Type) == Sort::Real))
        continue;
      for (const auto &[Op, Fact] :
           ArrayRef(Ops).take_front(Number ? 5 - Real : 2))
        if (Term.Text != Value.text() || Op == "*")
          Out.replace(Value,
                      Term.derive(M.Style.binary(Value.code(), Op, Term), Fact),
                      Why);
      if (Number && !Value.isBinary() && Term.Text != Value.text())
        Out.replace(Value,
                    Term.derive(M.Style.binary(Term, "-", Value.code()),
                                "add-operand.taken-from"),
                    Why);
    }
  }

  static void addFlag(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    if (sortOf(Old.wanted()) == Sort::Integer)
      for (const Donor &Flag : otherConstants(M.scope(), Old, 12))
        Out.replace(Old, Flag.derive(M.Style.binary(Old.code(), "|", Flag)),
                    M.find("call") ? "add-operand.flag-in-call"
                                   : "add-operand.flag-in-mask");
  }

  static void changeFlag(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    if (!M.Index.pairs(Old.subject(), "&"))
      return;
    for (const Donor &Flag :
         constantsOf(M.scope(), Old.type(), Old.subject(), 8))
      if (Flag.From == Origin::Constant) {
        const Code Others{"~" + Flag.in(Prec::Unary), Prec::Unary};
        Out.replace(Old, Flag.derive(M.Style.binary(Old.code(), "|", Flag)),
                    "add-operand.sets-a-flag");
        Out.replace(Old, Flag.derive(M.Style.binary(Old.code(), "&", Others)),
                    "add-operand.clears-a-flag");
      }
  }

  /// With an operator that the project uses on that class.
  static void addOverloaded(const Match &M, Proposals &Out) {
    const Node &Value = M.root();
    Donors Ops;
    for (const Fragment &Piece : M.Index.Values)
      if (const Node &Use = Piece.source();
          Use.isBinary() && !Use.isAssignment() && Use.Binds != Prec::Shift &&
          isSameType(Use.type(), Value.type()) &&
          isSameType(Use.right().type(), Value.type()))
        Ops.push_back({{Use.Op.str()}, M.scope().nearness(Piece)});
    if (isText(Value.type()))
      Ops.push_back({{"+"}, "add-operand.joins-text"});
    for (const Donor &Op : ranked(std::move(Ops), 3))
      for (const Donor &Term : termsOf(M.scope(), Value.type(), 20))
        if (!StringRef(Term.Text).contains(Value.text()))
          Out.replace(
              Value,
              Term.derive(M.Style.binary(Value.code(), Op.Text, Term), Op.Why),
              "add-operand.overloaded");
  }
};

REGISTER_FIX_PATTERN(AddOperand);

} // namespace
} // namespace repair::fix
