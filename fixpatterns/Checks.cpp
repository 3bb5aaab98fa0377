// Pointers, indices and casts that are used without a check.
#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Statements.h"
#include "generate/donors/Values.h"

#include "clang/AST/ASTContext.h"

namespace repair::fix {
namespace {

/// Something that a statement takes for granted.
struct Assumption {
  const Node *Statement;
  /// The conditions under which it holds, and under which it does not.
  Donor Holds, Fails;
  /// The pointer, if it is that one is not null.
  const Node *Pointer = nullptr;
};

} // namespace

/// Whether a condition before the node, in its function, mentions the text.
static bool isCheckedBefore(const Node &Use, StringRef Text) {
  return llvm::any_of(Use.Owner->Nodes, [&](const Node &Test) {
    const bool Tests = Test.Use == Role::Condition ||
                       (Test.Parent && Test.Parent->isComparison());
    return Tests && Test.Bytes.End <= Use.Bytes.Begin && Test.text() == Text &&
           !Test.statement().text().take_front(24).contains_insensitive(
               "assert");
  });
}

/// Adds the assumption if the part can be evaluated before its statement.
static void assume(const Site &At, const Node &Part, Code Holds, Code Fails,
                   double Weight, std::vector<Assumption> &To) {
  const Node &Statement = Part.statement();
  const std::optional<Gap> Place = Gap::before(Statement);
  if (!Place || !At.Index.fragmentOf(Part).isPure() ||
      !At.scope(*Place).accepts(Part))
    return;
  Weight *= isCheckedBefore(Part, Part.text()) ? 0.15 : 1;
  To.push_back(
      {&Statement, {std::move(Holds), Weight}, {std::move(Fails), Weight}});
}

/// The container that an iterator variable was found in.
static const Node *searchedFor(const Node &Iterator) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(Iterator.referent());
  for (const Node &Next : Iterator.Owner->Nodes)
    if (Variable && Next.Whole == Variable->getInit())
      if (const std::optional<Call> Search = callOf(Next)) {
        const auto Range = Search->Arguments.empty()
                               ? std::nullopt
                               : callOf(*Search->Arguments.front());
        const Node *Container = Search->Object ? Search->Object
                                : Range        ? Range->Object
                                               : nullptr;
        return Container && methodOf(Container->type(), "end") ? Container
                                                               : nullptr;
      }
  return nullptr;
}

static std::vector<Assumption> nullAssumptions(const Site &At) {
  std::vector<Assumption> Found;
  const Style &Form = At.Form;
  for (const Node *Pointer : At.Expressions) {
    const Node *Parent = Pointer->Parent;
    if (!Parent || !Pointer->isValue() || Pointer->isConstant() ||
        Pointer->is<CXXThisExpr, ExplicitCastExpr>() ||
        Pointer->Binds < Prec::Postfix)
      continue;
    const auto *Access = Parent->as<MemberExpr>();
    const bool Follows =
        (Pointer->Use == Role::Object &&
         (!Access || Access->isArrow() || Parent->subject() == "value")) ||
        (Parent->isUnary() && Parent->Op == "*") ||
        Pointer->Use == Role::Callee;
    const bool Passes = callOf(*Parent) && Pointer->Use == Role::Value;
    const size_t Known = Found.size();
    if (const Node *Container = Follows ? searchedFor(*Pointer) : nullptr;
        Container && !isNullable(Pointer->type())) {
      const Code End = {concat(Container->text(), ".end()")};
      assume(At, *Pointer, Form.binary(Pointer->code(), "!=", End),
             Form.binary(Pointer->code(), "==", End), 1, Found);
    } else if ((Follows || Passes) && isNullable(Pointer->type())) {
      assume(At, *Pointer,
             Form.nullTest(Pointer->code(), Pointer->type(), false),
             Form.nullTest(Pointer->code(), Pointer->type(), true),
             Follows ? 1 : 0.4, Found);
      if (Found.size() > Known)
        Found.back().Pointer = Pointer;
    }
  }
  return Found;
}

/// Runs the statement, with those that need what it declares or do the same
/// unchecked thing, only if the assumption holds.
static void wrapUnlessFails(const Assumption &Taken, double Factor,
                            Proposals &Out) {
  const Node &Last = lastDependent(*Taken.Statement);
  if (Last.leaves() && !Last.next())
    return;
  Out.wrap(*Taken.Statement, Last, Taken.Holds, Factor);
  const Node *Further = &Last;
  while (Taken.Pointer && Further->next() && !Further->next()->leaves() &&
         Further->next()->text().contains(Taken.Pointer->text()))
    Further = &lastDependent(*Further->next());
  if (Further != &Last)
    Out.wrap(*Taken.Statement, *Further, Taken.Holds, Factor);
}

static void leaveIfFails(const Site &At, const Assumption &Taken,
                         const Donors &Exits, double Factor, Proposals &Out) {
  if (const Gap Place = *Gap::before(*Taken.Statement); At.allows(Place))
    for (const Donor &Exit : top(Exits, 10))
      Out.guard(Place, Taken.Fails, Exit, Factor);
}

static void leaveIfNull(const Site &At, StringRef Keyword, Proposals &Out) {
  for (const Assumption &Taken : nullAssumptions(At)) {
    const Gap Place = *Gap::before(*Taken.Statement);
    leaveIfFails(At, Taken, exitsAt(At.scope(Place), Place, Keyword), 1, Out);
  }
}

static void nullWrap(const Site &At, Proposals &Out) {
  for (const Assumption &Taken : nullAssumptions(At))
    wrapUnlessFails(Taken, 1, Out);
}
REGISTER_FIX_PATTERN(nullWrap, .Name = "null-wrap", .TBarId = "FP2.1",
                     .Share = 1.5,
                     .Summary = "Uses a pointer, optional, function or found "
                                "iterator only if it is there.",
                     .Before = "node->count++;",
                     .After = "if (node)\n  node->count++;");

static void nullReturn(const Site &At, Proposals &Out) {
  leaveIfNull(At, "return", Out);
}
REGISTER_FIX_PATTERN(nullReturn, .Name = "null-return", .TBarId = "FP2.2",
                     .Share = 2.5, .Limit = 40,
                     .Summary = "Returns if it is null: as the function does "
                                "on other errors, else with a default value.",
                     .Before = "return node->count;",
                     .After = "if (!node)\n  return 0;\nreturn node->count;");

static void nullAssign(const Site &At, Proposals &Out) {
  for (const Assumption &Taken : nullAssumptions(At)) {
    const Gap Place = *Gap::before(*Taken.Statement);
    const Node *Pointer = Taken.Pointer;
    if (!Pointer || !Pointer->referent() ||
        Pointer->type().isConstQualified() || !At.allows(Place))
      continue;
    Donors Others =
        substitutes(At.scope(Place), *Pointer,
                    {Origin::Variable, Origin::Member, Origin::Expression}, 6);
    if (isText(Pointer->type()) &&
        pointeeOf(Pointer->type()).isConstQualified())
      Others.push_back({{"\"\""}, 0.5});
    for (const Donor &Other : Others)
      if (!StringRef(Other.Text).contains(Pointer->text()))
        Out.guard(Place, Taken.Fails,
                  Other.derive({At.Form.assign(Pointer->code(), Other)}));
  }
}
REGISTER_FIX_PATTERN(nullAssign, .Name = "null-assign", .TBarId = "FP2.3",
                     .Share = 0.3, .Limit = 16,
                     .Summary = "Gives it another value if it is null.",
                     .Before = "print(name);",
                     .After = "if (!name)\n  name = fallback;\nprint(name);");

static void nullContinue(const Site &At, Proposals &Out) {
  leaveIfNull(At, "continue", Out);
}
REGISTER_FIX_PATTERN(
    nullContinue, .Name = "null-continue", .TBarId = "FP2.4", .Share = 0.8,
    .Limit = 16,
    .Summary = "Goes on with the loop, or leaves it, if it is null.",
    .Before = "sum += items[i]->price;",
    .After = "if (!items[i])\n  continue;\nsum += items[i]->price;");

static void nullThrow(const Site &At, Proposals &Out) {
  leaveIfNull(At, "throw", Out);
}
REGISTER_FIX_PATTERN(
    nullThrow, .Name = "null-throw", .TBarId = "FP2.5", .Share = 1, .Limit = 24,
    .Summary = "Throws if it is null: what the file throws, or what the "
               "failing test expects.",
    .Before = "return *value;",
    .After = "if (!value)\n  throw Missing();\nreturn *value;");

static void checkAssumptions(const Site &At, ArrayRef<Assumption> All,
                             Proposals &Out) {
  for (const Assumption &Taken : All) {
    const Gap Place = *Gap::before(*Taken.Statement);
    wrapUnlessFails(Taken, 0.4, Out);
    leaveIfFails(At, Taken, exitsAt(At.scope(Place), Place), 0.6, Out);
  }
}

/// What may be the number of elements.
static Donors lengthsOf(const Site &At, const Node &Container) {
  if (methodOf(Container.type(), "size"))
    return {{{Container.code().in(Prec::Postfix) + ".size()"}}};
  Donors Found;
  for (const Donor &Term :
       termsOf(At.scope(Container), At.Index.Context.IntTy, 20)) {
    const auto Says = [&](StringRef Word) {
      return Term.Subject.contains_insensitive(Word);
    };
    if (Term.From != Origin::Expression)
      Found.push_back(Term.scaled(Term.Subject == "n" || Says("size") ||
                                          Says("len") || Says("count") ||
                                          Says("cap")
                                      ? 5
                                      : 1));
  }
  if (const ConstantArrayType *Array =
          At.Index.Context.getAsConstantArrayType(Container.type()))
    Found.push_back({{std::to_string(Array->getZExtSize())}, 1});
  return ranked(std::move(Found), 3);
}

static void assumeInRange(const Site &At, const Node &Element,
                          std::vector<Assumption> &To) {
  const Style &Form = At.Form;
  const Node &Container = Element.left(), &Index = Element.right();
  if (sortOf(Index.type()) != Sort::Integer ||
      methodOf(Container.type(), "key_comp"))
    return;
  const Code Value = Index.code();
  const bool Signed = !isUnsigned(Index.type()) && !Index.isConstant();
  const Code Low = Form.binary(Value, ">=", {"0"}),
             Under = Form.binary(Value, "<", {"0"});
  if (Index.isBinary() && Index.Op == "-" && Index.right().text() == "1")
    assume(At, Index, Form.binary(Index.left().code(), ">", {"0"}),
           Form.binary(Index.left().code(), "==", {"0"}), 0.6, To);
  else if (Signed)
    assume(At, Index, Low, Under, 0.25, To);
  for (const Donor &Length : lengthsOf(At, Container)) {
    if (Length.Text == Value.Text || Index.isConstant())
      continue;
    const Code High = Form.binary(Value, "<", Length),
               Over = Form.binary(Value, ">=", Length);
    assume(At, Index, High, Over, 0.5 * Length.Weight, To);
    if (Signed)
      assume(At, Index, Form.binary(Low, "&&", High),
             Form.binary(Under, "||", Over), 0.25 * Length.Weight, To);
  }
}

static void rangeCheck(const Site &At, Proposals &Out) {
  static constexpr StringRef NeedElement[] = {
      "front", "back", "top", "pop", "pop_back", "pop_front", "peek"};
  std::vector<Assumption> All;
  for (const Node *Use : At.Expressions) {
    const auto *Operator = Use->as<CXXOperatorCallExpr>();
    const bool Subscripts =
        Use->Children.size() == 2 &&
        (Use->is<ArraySubscriptExpr>() ||
         (Operator && Operator->getOperator() == OO_Subscript));
    if (Subscripts)
      assumeInRange(At, *Use, All);
    const std::optional<Call> Called = callOf(*Use);
    const Node *Container =
        Subscripts && Use->right().isConstant() ? &Use->left()
        : Called && llvm::is_contained(NeedElement, Called->name())
            ? Called->Object
            : nullptr;
    if (Container && methodOf(Container->type(), "empty")) {
      const Code Empty = {Container->code().in(Prec::Postfix) + ".empty()"};
      assume(At, *Container, negated(Empty), Empty, 1, All);
    }
    if (Use->isBinary() &&
        (Use->Op.starts_with("/") || Use->Op.starts_with("%")) &&
        isNumber(Use->right().type()) && !Use->right().isConstant())
      assume(At, Use->right(), At.Form.binary(Use->right().code(), "!=", {"0"}),
             At.Form.binary(Use->right().code(), "==", {"0"}), 0.7, All);
  }
  checkAssumptions(At, All, Out);
}
REGISTER_FIX_PATTERN(
    rangeCheck, .Name = "range-check", .TBarId = "FP3", .Share = 2.5,
    .Limit = 60,
    .Summary = "Checks an index against its bounds, a container for an "
               "element, or a divisor for zero.",
    .Before = "stack.pop();", .After = "if (!stack.empty())\n  stack.pop();");

/// The test that the cast or access will succeed; nothing if it is no such
/// thing.
static std::optional<Code> successOf(const Site &At, const Node &Use) {
  if (const auto *Cast = Use.as<ExplicitCastExpr>();
      Cast && !Use.Children.empty() && At.In.Lang.RTTI) {
    const QualType From = Use.left().type(), To = Cast->getTypeAsWritten();
    const CXXRecordDecl *Base = From->isPointerType()
                                    ? From->getPointeeCXXRecordDecl()
                                    : From->getAsCXXRecordDecl();
    const std::optional<Span> Type =
        At.In.span(Cast->getTypeInfoAsWritten()->getTypeLoc().getSourceRange());
    const bool Down =
        Cast->getCastKind() == CK_BaseToDerived ||
        (Cast->getCastKind() == CK_Dynamic && Use.Use != Role::Condition);
    if (!Down || !Base || !Base->hasDefinition() || !Base->isPolymorphic() ||
        !Type)
      return std::nullopt;
    const StringRef Class = At.In.text(*Type).rtrim("&* ");
    const bool Const =
        To->getPointeeType().isConstQualified() && !Class.contains("const");
    const Code Source = Use.left().code();
    return Code{concat("dynamic_cast<", Const ? "const " : "", Class, " *>(",
                       To->isReferenceType() ? "&" + Source.in(Prec::Unary)
                                             : Source.Text,
                       ")")};
  }
  const std::optional<Call> Called = callOf(Use);
  if (!Called || Called->Arguments.size() != 1 ||
      sortOf(Called->Arguments[0]->type()) != Sort::Class)
    return std::nullopt;
  const Node &Source = *Called->Arguments[0];
  const CXXRecordDecl *Class = Source.type()->getAsCXXRecordDecl();
  const bool Variant =
      Called->name() == "get" && Class && nameOf(*Class) == "variant";
  if (!Variant && Called->name() != "any_cast")
    return std::nullopt;
  const StringRef Type = At.In.text({Called->Name.End, Source.Outer.Begin})
                             .rsplit('>')
                             .first.rtrim("& ");
  return Code{concat(At.In.text({Use.Bytes.Begin, Called->Name.Begin}),
                     Variant ? "get_if" : "any_cast", Type, ">(&",
                     Source.code().in(Prec::Unary), ")")};
}

static void castCheck(const Site &At, Proposals &Out) {
  std::vector<Assumption> All;
  for (const Node *Use : At.Expressions)
    if (const std::optional<Code> Succeeds = successOf(At, *Use))
      assume(At, Use->right(), *Succeeds, negated(*Succeeds), 1, All);
  checkAssumptions(At, All, Out);
}
REGISTER_FIX_PATTERN(castCheck, .Name = "cast-check", .TBarId = "FP1",
                     .Share = 3, .Limit = 24,
                     .Summary = "Checks a downcast, `std::get` or `any_cast` "
                                "before the statements that depend on it.",
                     .Before = "area += static_cast<Circle *>(shape)->radius;",
                     .After = "if (dynamic_cast<Circle *>(shape))\n  area += "
                              "static_cast<Circle *>(shape)->radius;");

} // namespace repair::fix
