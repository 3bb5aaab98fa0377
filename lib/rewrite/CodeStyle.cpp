#include "rewrite/CodeStyle.h"

namespace repair::fix {
namespace {

/// Counts how often each way of doing one thing is seen.
template <class T> class Poll {
public:
  void add(T Choice) { ++Counts[Choice]; }
  template <class U> void decide(U &Setting) const {
    if (!Counts.empty())
      Setting = llvm::max_element(Counts, llvm::less_second())->first;
  }

private:
  std::map<T, unsigned> Counts;
};

struct StylePolls {
  void addIf(const Node &If);
  void addStatement(const Node &Statement);
  void addExpression(const Node &Value);

  Poll<StringRef> Indent, Null, True, False;
  Poll<bool> BraceOnOwnLine, ElseOnOwnLine, AlwaysBraces, ShortIfs;
  Poll<bool> SpaceAfterKeyword, SpaceInParens, SpaceRoundOperators;
  Poll<bool> SpaceAfterComma, ComparesWithNull, PrefixSteps;
  bool MixesDeclarations = false;
};

} // namespace

void StylePolls::addIf(const Node &If) {
  const Document &File = *If.File;
  const StringRef Rest = If.text().drop_front(2);
  SpaceAfterKeyword.add(Rest.starts_with(" "));
  SpaceInParens.add(Rest.ltrim().starts_with("( "));
  const Node *Then = If.thenBranch();
  if (!Then)
    return;
  if (Then->statements().size() == 1)
    AlwaysBraces.add(Then->isBlock());
  if (!Then->isBlock())
    return ShortIfs.add(!File.startsLine(Then->Outer.Begin));
  BraceOnOwnLine.add(File.startsLine(Then->Bytes.Begin));
  if (If.elseBranch())
    ElseOnOwnLine.add(File.startsLine(File.tokenAt(Then->Outer.End).Begin));
}

void StylePolls::addStatement(const Node &Statement) {
  const Document &File = *Statement.File;
  if (Statement.is<IfStmt>())
    addIf(Statement);
  const Node *Before = Statement.previous();
  MixesDeclarations |=
      Statement.is<DeclStmt>() && Before && !Before->is<DeclStmt>();
  if (Before || !Statement.Parent || !Statement.Parent->isBlock() ||
      Statement.isLabel() || !File.startsLine(Statement.Outer.Begin))
    return;
  StringRef Own = File.indentAt(Statement.Outer.Begin);
  if (Own.consume_front(File.indentAt(Statement.Parent->Bytes.End - 1)) &&
      !Own.empty())
    Indent.add(Own);
}

void StylePolls::addExpression(const Node &Value) {
  const StringRef Text = Value.text();
  if (Value.isBinary() && Value.Op != ",")
    SpaceRoundOperators.add(Value.left().Outer.End < Value.OpBytes.Begin);
  if (Value.isUnary() && Value.Op == "++" && !Value.isValue())
    PrefixSteps.add(Value.Binds == Prec::Unary);
  if (Value.is<CallExpr>() && Value.Children.size() > 2)
    SpaceAfterComma.add(Text.contains(", "));
  if (Text == "NULL" || Text == "nullptr" ||
      (Text == "0" && sortOf(Value.wanted()) == Sort::Pointer))
    Null.add(Text);
  if (Text.equals_insensitive("true"))
    True.add(Text);
  if (Text.equals_insensitive("false"))
    False.add(Text);
  if (Value.Use == Role::Condition && sortOf(Value.type()) == Sort::Pointer)
    ComparesWithNull.add(false);
  if (Value.isComparison() && Value.right().isConstant() &&
      sortOf(Value.left().type()) == Sort::Pointer)
    ComparesWithNull.add(true);
}

CodeStyle CodeStyle::of(const Document &File, ArrayRef<const Body *> Bodies) {
  StylePolls Seen;
  for (const Body *Code : Bodies)
    for (const Node &Part : Code->Nodes) {
      if (Part.Use == Role::Statement)
        Seen.addStatement(Part);
      if (isa<Expr>(Part.Syntax))
        Seen.addExpression(Part);
    }
  CodeStyle Found{.IsCxx = bool(File.Lang.CPlusPlus)};
  if (File.Lang.CPlusPlus11)
    Found.Null = "nullptr";
  if (File.Lang.Bool) {
    Found.True = "true";
    Found.False = "false";
  }
  Found.MixesDeclarations = Found.IsCxx || Seen.MixesDeclarations;
  Seen.Indent.decide(Found.Indent);
  Seen.Null.decide(Found.Null);
  Seen.True.decide(Found.True);
  Seen.False.decide(Found.False);
  Seen.BraceOnOwnLine.decide(Found.BraceOnOwnLine);
  Found.ElseOnOwnLine = Found.BraceOnOwnLine;
  Seen.ElseOnOwnLine.decide(Found.ElseOnOwnLine);
  Seen.AlwaysBraces.decide(Found.AlwaysBraces);
  Seen.ShortIfs.decide(Found.ShortIfs);
  Seen.SpaceAfterKeyword.decide(Found.SpaceAfterKeyword);
  Seen.SpaceInParens.decide(Found.SpaceInParens);
  Seen.SpaceRoundOperators.decide(Found.SpaceRoundOperators);
  Seen.SpaceAfterComma.decide(Found.SpaceAfterComma);
  Seen.ComparesWithNull.decide(Found.ComparesWithNull);
  Seen.PrefixSteps.decide(Found.PrefixSteps);
  return Found;
}

std::string CodeStyle::spaced(StringRef Op) const {
  return SpaceRoundOperators ? concat(" ", Op, " ") : Op.str();
}

Code CodeStyle::binary(const Code &Left, StringRef Op,
                       const Code &Right) const {
  const std::string Last = Right.in(operandOf(Op, true));
  const bool Fuses =
      !SpaceRoundOperators && StringRef("+-&*").contains(Last.front());
  return {
      concat(Left.in(operandOf(Op, false)), spaced(Op), Fuses ? " " : "", Last),
      precedenceOf(Op)};
}

Code CodeStyle::choice(const Code &Test, const Code &Then,
                       const Code &Else) const {
  return {concat(Test.in(Prec::And), spaced("?"), Then.Text, spaced(":"),
                 Else.Text),
          Prec::Conditional};
}

Code CodeStyle::call(StringRef Callee, ArrayRef<Code> Arguments) const {
  std::string Text = concat(Callee, "(");
  for (const Code &Next : Arguments)
    Text += concat(&Next == Arguments.begin() ? "" : comma(),
                   Next.in(Prec::Assignment));
  return {Text + ")"};
}

Code CodeStyle::cast(StringRef Type, const Code &Value) const {
  if (IsCxx)
    return {concat("static_cast<", Type, ">(", Value.Text, ")")};
  return {concat("(", Type, ")", Value.in(Prec::Unary)), Prec::Unary};
}

Code CodeStyle::nullTest(const Code &Pointer, QualType Type,
                         bool IsNull) const {
  if (ComparesWithNull && sortOf(Type) == Sort::Pointer)
    return binary(Pointer, IsNull ? "==" : "!=", {Null});
  return IsNull ? negated(Pointer) : Pointer;
}

std::string CodeStyle::step(const Code &Target, StringRef Op) const {
  return PrefixSteps ? concat(Op, Target.in(Prec::Unary), ";")
                     : concat(Target.in(Prec::Postfix), Op, ";");
}

std::string CodeStyle::assign(const Code &Target, const Code &Value) const {
  return binary(Target, "=", Value).Text + ";";
}

std::string CodeStyle::header(StringRef Keyword, StringRef Condition) const {
  const StringRef Pad = SpaceInParens ? " " : "";
  return concat(Keyword, SpaceAfterKeyword ? " (" : "(", Pad, Condition, Pad,
                ")");
}

std::string CodeStyle::block(StringRef Header, StringRef Statements,
                             bool Braces) const {
  const std::string Inner = concat("\n", Indent, indented(Statements, Indent));
  const bool Single = Statements.count(';') == 1 && Statements.ends_with(";") &&
                      !Statements.starts_with("if");
  if (Braces || AlwaysBraces || !Single)
    return concat(Header, openBrace(), Inner, "\n}");
  return ShortIfs ? concat(Header, " ", Statements) : concat(Header, Inner);
}

Code negated(const Code &Condition) {
  return {"!" + Condition.in(Prec::Unary), Prec::Unary};
}

Code negated(const Node &Condition) {
  if (Condition.isUnary() && Condition.Op == "!")
    return Condition.left().code();
  if (!Condition.isComparison())
    return negated(Condition.code());
  const Document &File = *Condition.File;
  return {File.excerpt(
              Condition.Bytes,
              File.replace(Condition.OpBytes, oppositeOf(Condition.Op).str())),
          Condition.Binds};
}

} // namespace repair::fix
