// Faults in the definition of a macro.
#include "generate/FixPattern.h"

#include "clang/Lex/MacroInfo.h"

namespace repair::fix {

static void changeDefinition(const MacroDefined &Macro, double Weight,
                             Proposals &Out) {
  const Document &In = *Macro.In;
  const ArrayRef<Token> Body = Macro.Info->tokens();
  const auto SpanOf = [&](const Token &Part) {
    return In.tokenAt(In.offset(Part.getLocation()).value_or(0));
  };
  static constexpr std::pair<StringRef, StringRef> Slips[] = {
      {"<", "<="}, {"<=", "<"}, {">", ">="},  {">=", ">"},
      {"<", ">"},  {">", "<"},  {"==", "!="}, {"!=", "=="},
      {"+", "-"},  {"-", "+"},  {"&&", "||"}, {"||", "&&"}};
  bool Computes = false;
  for (const Token &Part : Body) {
    const Span Bytes = SpanOf(Part);
    const StringRef Text = In.text(Bytes);
    for (const auto &[From, To] : Slips)
      if (Text == From)
        Out.replace(In, Bytes, {{To.str()}, 0.4}, Weight);
    Computes |= Text == "+" || Text == "-" || Text == "*" || Text == "<<";
    int64_t Value = 0;
    if (Part.isNot(tok::numeric_constant) || Text.getAsInteger(0, Value) ||
        Value > 1LL << 48)
      continue;
    const bool Large = Value >= 10;
    for (const auto &[New, Share] : {std::pair(Value + 1, .3),
                                     {Value - 1, .2},
                                     {Value * 2, Large ? .15 : .02},
                                     {Value * 10, Large ? .2 : 0},
                                     {Value * 100, Large ? .05 : 0},
                                     {Value / 2, .03}})
      Out.replace(In, Bytes, {{std::to_string(New)}, Share}, Weight);
  }
  if (!Computes ||
      llvm::any_of(Body, [](const Token &Part) { return Part.is(tok::semi); }))
    return;
  Edits Enclosed;
  for (size_t Index = 0; Index < Body.size(); ++Index) {
    const bool Bare = Index == 0 || Index + 1 == Body.size() ||
                      Body[Index - 1].isNot(tok::l_paren) ||
                      Body[Index + 1].isNot(tok::r_paren);
    if (Bare && Body[Index].getIdentifierInfo() &&
        Macro.Info->getParameterNum(Body[Index].getIdentifierInfo()) >= 0)
      Enclosed.push_back(In.replace(
          SpanOf(Body[Index]), concat("(", In.text(SpanOf(Body[Index])), ")")));
  }
  if (Body.front().isNot(tok::l_paren) || Body.back().isNot(tok::r_paren)) {
    Enclosed.push_back(In.insert(SpanOf(Body.front()).Begin, "("));
    Enclosed.push_back(In.insert(SpanOf(Body.back()).End, ")"));
  }
  if (!Enclosed.empty())
    Out.add(std::move(Enclosed),
            concat("the macro ", quote(Macro.Name->getName()),
                   " needs parentheses"),
            0.5 * Weight);
}

static void changeMacro(const Site &At, Proposals &Out) {
  for (const MacroDefined &Macro : At.Index.Defines) {
    const std::optional<unsigned> End =
        Macro.In->offset(Macro.Info->getDefinitionEndLoc());
    const bool Here = Macro.In == &At.In && End && Macro.Line <= At.Line &&
                      At.Line <= At.In.lineOf(*End);
    const bool Used = Macro.Info->getNumTokens() <= 24 &&
                      llvm::any_of(At.Expressions, [&](const Node *Use) {
                        return Use->Macro == Macro.Name->getName();
                      });
    // A macro that is right everywhere else is seldom wrong.
    const double Uses = At.Index.usage().linesOf(Macro.Name->getName()).size();
    if (Here || Used)
      changeDefinition(Macro, Here ? 1 : 0.1 / Uses, Out);
  }
}
REGISTER_FIX_PATTERN(
    changeMacro, .Name = "macro-definition", .Share = 20, .Limit = 24,
    .Summary = "Changes a number or an operator in a macro's definition, or "
               "adds the parentheses that it lacks.",
    .Before = "#define SQUARE(x) x * x",
    .After = "#define SQUARE(x) ((x) * (x))");

} // namespace repair::fix
