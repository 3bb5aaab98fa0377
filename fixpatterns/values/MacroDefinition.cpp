#include "generate/FixPattern.h"
#include "clang/Lex/MacroInfo.h"

namespace repair::fix {
namespace {

class MacroDefinition : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "macro-definition",
            .Summary =
                "Changes a number or an operator in a macro's definition, or "
                "adds the parentheses that it lacks.",
            .Before = "#define SQUARE(x) x * x",
            .After = "#define SQUARE(x) ((x) * (x))",
            .Limit = 24};
  }

  RewriteRules rules() const override {
    return {onExpression(isMacroUse(), changeUsed).orMacroUse(),
            onLine(changeDefined)};
  }

  static bool isDefinedOnLine(const Match &M, const MacroDefined &Macro) {
    const std::optional<unsigned> End =
        Macro.File->offset(Macro.Info->getDefinitionEndLoc());
    return Macro.File == &M.File && End && Macro.Line <= M.Line.Number &&
           M.Line.Number <= M.File.lineOf(*End);
  }

  static void changeDefined(const Match &M, Proposals &Out) {
    for (const MacroDefined &Macro : M.Index.Defines)
      if (isDefinedOnLine(M, Macro))
        change(Macro, {}, Out);
  }

  static void changeUsed(const Match &M, Proposals &Out) {
    const StringRef Name = M.root().Macro;
    if (*llvm::find_if(M.Line.Expressions, [&](const Node *Use) {
          return Use->Macro == Name;
        }) != &M.root())
      return;
    // A macro that is right everywhere else is seldom wrong.
    const Facts Why =
        measure("macro-definition.uses", M.Index.usage().linesOf(Name).size());
    for (const MacroDefined &Macro : M.Index.Defines)
      if (Macro.Name->getName() == Name && Macro.Info->getNumTokens() <= 24)
        change(Macro, Why, Out);
  }

  static Span spanOf(const MacroDefined &Macro, const Token &Part) {
    return Macro.File->tokenAt(
        Macro.File->offset(Part.getLocation()).value_or(0));
  }

  static void change(const MacroDefined &Macro, const Facts &Why,
                     Proposals &Out) {
    for (const Token &Part : Macro.Info->tokens())
      for (const Donor &New :
           otherTokens(Macro.File->text(spanOf(Macro, Part))))
        Out.replace(*Macro.File, spanOf(Macro, Part), New, Why);
    if (Edits Enclosed = parenthesized(Macro); !Enclosed.empty())
      Out.add(std::move(Enclosed),
              concat("the macro ", quote(Macro.Name->getName()),
                     " needs parentheses"),
              {Why, "macro-definition.parentheses"});
  }

  static Donors otherTokens(StringRef Old) {
    static constexpr std::pair<StringRef, StringRef> Slips[] = {
        {"<", "<="}, {"<=", "<"}, {">", ">="},  {">=", ">"},
        {"<", ">"},  {">", "<"},  {"==", "!="}, {"!=", "=="},
        {"+", "-"},  {"-", "+"},  {"&&", "||"}, {"||", "&&"}};
    Donors Found;
    for (const auto &[From, To] : Slips)
      if (Old == From)
        Found.push_back({{To.str()}, "macro-definition.operator"});
    int64_t Value = 0;
    if (Old.getAsInteger(0, Value) || Value > 1LL << 48)
      return Found;
    const auto Add = [&](int64_t New, const char *Fact) {
      Found.push_back({{std::to_string(New)}, Fact});
    };
    Add(Value + 1, "macro-definition.plus-one");
    Add(Value - 1, "macro-definition.minus-one");
    Add(Value * 2, Value >= 10 ? "macro-definition.large-doubled"
                               : "macro-definition.doubled");
    if (Value >= 10) {
      Add(Value * 10, "macro-definition.large-tenfold");
      Add(Value * 100, "macro-definition.large-hundredfold");
    }
    Add(Value / 2, "macro-definition.halved");
    return Found;
  }

  /// The parentheses that a macro lacks which computes a value.
  static Edits parenthesized(const MacroDefined &Macro) {
    const Document &File = *Macro.File;
    const ArrayRef<Token> Body = Macro.Info->tokens();
    if (llvm::none_of(Body,
                      [](const Token &Part) {
                        return Part.isOneOf(tok::plus, tok::minus, tok::star,
                                            tok::lessless);
                      }) ||
        llvm::any_of(Body,
                     [](const Token &Part) { return Part.is(tok::semi); }))
      return {};
    Edits Enclosed;
    for (const auto &[Index, Part] : llvm::enumerate(Body)) {
      const bool Bare = Index == 0 || Index + 1 == Body.size() ||
                        Body[Index - 1].isNot(tok::l_paren) ||
                        Body[Index + 1].isNot(tok::r_paren);
      if (Bare && Part.getIdentifierInfo() &&
          Macro.Info->getParameterNum(Part.getIdentifierInfo()) >= 0)
        Enclosed.push_back(
            File.replace(spanOf(Macro, Part),
                         concat("(", File.text(spanOf(Macro, Part)), ")")));
    }
    if (Body.front().isNot(tok::l_paren) || Body.back().isNot(tok::r_paren)) {
      Enclosed.push_back(File.insert(spanOf(Macro, Body.front()).Begin, "("));
      Enclosed.push_back(File.insert(spanOf(Macro, Body.back()).End, ")"));
    }
    return Enclosed;
  }
};

REGISTER_FIX_PATTERN(MacroDefinition);

} // namespace
} // namespace repair::fix
