// The wrong variable, field or whole value.
#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Values.h"

namespace repair::fix {

/// The other uses of the same variable in the node's statement, on its line.
static std::vector<const Node *> twinsOf(const Site &At, const Node &Use) {
  std::vector<const Node *> Twins;
  for (const Node *Other : At.Expressions)
    if (Other->isVariable() && Other->referent() == Use.referent() &&
        &Other->statement() == &Use.statement())
      Twins.push_back(Other);
  return Twins;
}

static void replaceVariable(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!Old->isVariable() || !Old->isValue())
      continue;
    const Donors Others =
        substitutes(At.scope(*Old), *Old, {Origin::Variable}, 20);
    Out.replaceEach(*Old, Others, 0.5);
    const std::vector<const Node *> Twins = twinsOf(At, *Old);
    if (Twins.size() < 2 || Twins.front() != Old)
      continue;
    for (const Donor &New : top(Others, 6)) {
      Edits All;
      for (const Node *Twin : Twins)
        if (New.Assignable || Twin->Use != Role::Target)
          All.push_back(Twin->replace(New));
      Out.add(
          std::move(All),
          concat("each ", quote(Old->text()), " should be ", quote(New.Text)),
          0.15 * New.Weight);
    }
  }
}
REGISTER_FIX_PATTERN(replaceVariable, .Name = "replace-variable",
                     .TBarId = "FP13.1", .Share = 7, .Limit = 160,
                     .Summary = "Reads or writes another variable.",
                     .Before = "area = width * width;",
                     .After = "area = width * height;");

static void replaceField(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions)
    if (Old->is<MemberExpr>() && Old->isValue())
      Out.replaceEach(*Old, otherMembers(At.scope(*Old), *Old, 16), 0.6);
}
REGISTER_FIX_PATTERN(
    replaceField, .Name = "replace-field", .TBarId = "FP13.1", .Share = 3.5,
    .Summary = "Reads or writes another field of the same object.",
    .Before = "node = node->prev;", .After = "node = node->next;");

static void variableToExpression(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!Old->isValue() ||
        !isa_and_nonnull<VarDecl, BindingDecl, FieldDecl>(Old->referent()))
      continue;
    const Scope &Here = At.scope(*Old);
    Out.replaceEach(
        *Old, substitutes(Here, *Old, {Origin::Member, Origin::Expression}, 30),
        0.35);
    if (Old->Use == Role::Value && sortOf(Old->type()) != Sort::Class &&
        !(Old->Parent && (Old->Parent->isUnary() || Old->Parent->Op == "/" ||
                          Old->Parent->Op == "%")) &&
        (sortOf(Old->type()) != Sort::Pointer ||
         (Old->Parent &&
          (Old->Parent->isAssignment() || Old->Parent->is<ReturnStmt>()))))
      for (const Donor &New : constantsOf(Here, Old->type(), Old->subject(), 5))
        Out.replace(*Old, New, 0.1,
                    {.Constant = Old->Parent && Old->Parent->isComparison()});
  }
}
REGISTER_FIX_PATTERN(variableToExpression, .Name = "variable-to-expression",
                     .TBarId = "FP13.2", .Share = 2.5, .Limit = 180,
                     .Summary = "Replaces a variable with a field, a getter, "
                                "an element, another expression or a constant.",
                     .Before = "sum += i;", .After = "sum += a[i];");

static void replaceExpression(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    const Node *Parent = Old->Parent;
    if (!Old->isValue() || Old->isConstant() || Old->referent() ||
        Old->Use == Role::Condition || Old->isComparison() ||
        Old->isLogical() || Old->isAssignment() ||
        (Parent && Parent->is<ReturnStmt, CallExpr>() && Parent->Op.empty()))
      continue;
    const Scope &Here = At.scope(*Old);
    const double Weight = 1 / (1 + Old->subtree().size() / 4.0);
    Out.replaceEach(
        *Old,
        substitutes(Here, *Old,
                    {Origin::Variable, Origin::Member, Origin::Expression}, 30),
        0.6 * Weight);
    if (Parent && (Parent->isAssignment() || Parent->is<DeclStmt>()) &&
        Old->Use == Role::Value)
      Out.replaceEach(
          *Old,
          constantsOf(Here, Old->type(),
                      Parent->isBinary() ? Parent->left().subject() : "", 4),
          0.1 * Weight);
  }
}
REGISTER_FIX_PATTERN(replaceExpression, .Name = "replace-expression",
                     .Share = 1.5, .Limit = 120,
                     .Summary = "Replaces an element, a call or a computation "
                                "with another value in scope.",
                     .Before = "best = a[0];", .After = "best = value;");

static void replaceReturned(const Site &At, Proposals &Out) {
  for (const Node *Return : At.Statements) {
    if (!Return->is<ReturnStmt, CoreturnStmt>() || Return->Children.size() != 1)
      continue;
    const Node &Old = Return->left();
    const Scope &Here = At.scope(Old);
    const QualType Type =
        Here.returnType().isNull() ? Old.type() : Here.returnType();
    const bool Refers = Type->isReferenceType();
    Donors Others = Refers ? termsOf(Here, Type, 30)
                           : valuesOf(Here, Type, Old.subject(), 40);
    if (const std::optional<Code> Nothing = defaultOf(Here, Type))
      Others.push_back({*Nothing, 0.05});
    if (sortOf(Type) == Sort::Bool)
      for (const Donor &Test :
           top(clausesAbout(Here, {Return->previous()}, Sense::Proceed),
               Old.isConstant() ? 200 : 0))
        if (At.Form.IsCxx ? Test.Text != Test.Protects
                          : Test.Binds != Prec::Postfix)
          Others.push_back(Test);
    for (const Donor &New : ranked(std::move(Others), 240)) {
      const bool Dangles =
          Refers &&
          (New.From == Origin::Expression || Here.hasLocal(New.Text) ||
           (!New.Assignable && !Type->getPointeeType().isConstQualified()));
      if (New.Text != Old.text() && !Dangles && sortOf(New.Type) != Sort::Array)
        Out.add({Old.replace(New)},
                concat("it should return ", quote(New.Text), ", not ",
                       quote(Old.text())),
                New.Weight,
                {.Constant = New.isConstant() && !Old.isConstant()});
    }
  }
}
REGISTER_FIX_PATTERN(replaceReturned, .Name = "return-value", .TBarId = "FP12",
                     .Share = 3, .Limit = 240,
                     .Summary = "Returns another value.",
                     .Before = "return true;", .After = "return a == b;");

} // namespace repair::fix
