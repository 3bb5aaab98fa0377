// The wrong literal or named constant.
#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {

static bool isWholeConstant(const Node &Value) {
  return Value.isConstant() && !(Value.Parent && Value.Parent->isConstant());
}

static bool hasCase(const Node &Block, StringRef Value) {
  return llvm::any_of(Block.Children, [&](const Node *Label) {
    return Label->is<CaseStmt>() && !Label->Children.empty() &&
           Label->left().text() == Value;
  });
}

static bool repeatsCase(const Node &Old, const Donor &New) {
  return Old.Parent && Old.Parent->is<CaseStmt>() &&
         hasCase(*Old.Parent->Parent, New.Text);
}

static void replaceLiteral(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    // An array's size has its own pattern.
    const bool Sizes = Old->Fixed &&
                       (!Old->Parent || Old->Parent->is<DeclStmt>()) &&
                       At.In.text(At.In.tokenBefore(Old->Outer.Begin)) == "[";
    if (!isWholeConstant(*Old) || Sizes)
      continue;
    const bool Decides = Old->Use == Role::Condition;
    for (const Donor &New :
         otherLiterals(At.scope(*Old), *Old, isText(Old->type()) ? 90 : 40))
      if (!repeatsCase(*Old, New))
        Out.replace(*Old, New, Decides ? 0.1 : 1, {.Constant = Decides});
  }
}
REGISTER_FIX_PATTERN(
    replaceLiteral, .Name = "replace-literal", .TBarId = "FP9.1", .Share = 8,
    .Limit = 220,
    .Summary =
        "Replaces a truth value, number, character or string with one that is "
        "near it, that the file has, or that the failing test shows.",
    .Before = "for (i = 1; i < n; i++)", .After = "for (i = 0; i < n; i++)");

static void literalToExpression(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!isWholeConstant(*Old) || !Old->isValue() || isFormat(*Old) ||
        Old->Use == Role::Condition)
      continue;
    const Scope &Here = At.scope(*Old);
    if (sortOf(Old->wanted()) == Sort::Pointer && !isText(Old->type())) {
      Out.replaceEach(*Old, termsOf(Here, Old->wanted(), Old->Fixed ? 0 : 10),
                      0.3);
      continue;
    }
    Out.replaceEach(*Old, substitutes(Here, *Old, {Origin::Variable}, 16), 0.6);
    Out.replaceEach(
        *Old, substitutes(Here, *Old, {Origin::Member, Origin::Expression}, 24),
        0.3);
    if (Old->isLiteral())
      Out.replaceEach(*Old, otherConstants(Here, *Old, 8), 0.1);
  }
}
REGISTER_FIX_PATTERN(
    literalToExpression, .Name = "literal-to-expression", .TBarId = "FP9.2",
    .Share = 2.5, .Limit = 140,
    .Summary = "Replaces a constant with a variable or an expression.",
    .Before = "for (i = 0; i < 5; i++)", .After = "for (i = 0; i < n; i++)");

static void replaceConstant(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Expressions) {
    if (!isWholeConstant(*Old) || Old->isLiteral() ||
        (sortOf(Old->wanted()) == Sort::Pointer && !isText(Old->type())))
      continue;
    for (const Donor &New : otherConstants(At.scope(*Old), *Old, 40))
      if (!repeatsCase(*Old, New))
        Out.replace(*Old, New);
  }
}
REGISTER_FIX_PATTERN(
    replaceConstant, .Name = "replace-constant", .Share = 4,
    .Summary =
        "Replaces an enumerator or a constant macro with another of its kind.",
    .Before = "state = State::Open;", .After = "state = State::Closed;");

static void addCase(const Site &At, Proposals &Out) {
  std::vector<const Node *> Labels = At.Labels;
  for (const Node *Statement : At.Statements) {
    // A failing test runs the `switch` or its `default`, not the case that it
    // needs.
    const Node *Before = Statement->previous();
    const Node *Block = Statement->is<SwitchStmt>() ? &Statement->right()
                        : Before && Before->is<DefaultStmt>() ? Before->Parent
                                                              : nullptr;
    for (const Node *Label :
         Block ? Block->statements() : std::vector<const Node *>())
      Labels.push_back(Label);
  }
  for (const Node *Label : Labels) {
    if (!Label->is<CaseStmt>() || Label->Children.size() != 1 ||
        !Label->next() || Label->next()->is<CaseStmt>())
      continue;
    const Scope &Here = At.scope(*Label);
    const Node &Value = Label->left();
    const auto OfLiteral = otherLiterals(Here, Value, 16);
    for (const Donor &Other :
         OfLiteral.empty() ? otherConstants(Here, Value, 16) : OfLiteral) {
      const std::string Text = concat("case ", Other.Text, ":");
      if (!hasCase(*Label->Parent, Other.Text))
        Out.add({At.In.insert(Label->Bytes.Begin,
                              concat(Text, At.In.startsLine(Label->Bytes.Begin)
                                               ? concat(At.In.LineEnd,
                                                        At.In.indentAt(
                                                            Label->Bytes.Begin))
                                               : " "))},
                concat(quote(Text), " is missing; it goes with ",
                       quote(Label->text())),
                Other.Weight, {.TestLiteral = Other.FromTest});
    }
  }
}
REGISTER_FIX_PATTERN(addCase, .Name = "add-case", .Share = 4, .Limit = 80,
                     .Summary = "Adds a `case` label beside another.",
                     .Before = "case ' ':", .After = "case '\\t':\ncase ' ':");

} // namespace repair::fix
