#include "generate/FixPattern.h"
#include "generate/donors/Values.h"
#include "types/Conversions.h"

namespace repair::fix {
namespace {

class FormatString : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "format-string",
            .Summary = "Makes a `printf` or `scanf` format agree with "
                       "its arguments, or changes its precision or notation.",
            .Before = "printf(\"%d\\n\", total);",
            .After = "printf(\"%lld\\n\", total);",
            .Limit = 24};
  }

  RewriteRules rules() const override {
    const auto Format = stringLiteral(writtenAs(isFormat));
    return {onExpression(Format, matchTypes), onExpression(Format, changeWidth),
            onExpression(Format, changeNotation),
            onExpression(Format, addConversion),
            onExpression(Format, passAddress)};
  }

  /// Whether `printf` and `scanf` treat the two alike on a 64-bit system.
  static bool isAsGood(StringRef Has, StringRef Right, bool Scans) {
    const auto Normal = [&](StringRef Kind) {
      const StringRef Length = Kind.drop_back();
      const bool Real = StringRef("feEgG").contains(Kind.back());
      const bool Long =
          Length == "l" || Length == "ll" || Length == "z" || Length == "j";
      return concat(Real && !Scans && Length == "l" ? ""
                    : Long                          ? "l"
                                                    : Length,
                    Real                                        ? "f"
                    : StringRef("diuxXo").contains(Kind.back()) ? "d"
                    : Kind.back() == '['                        ? "s"
                                         : Kind.take_back());
    };
    return !Has.empty() && Normal(Has) == Normal(Right);
  }

  /// A literal is one token, so an edit must hold all of it.
  static Edit withinFormat(const Match &M, ArrayRef<Edit> Changes) {
    return M.File.replace(M.root().Bytes, applyEdits(M.root().text(), Changes,
                                                     M.root().Bytes.Begin));
  }

  static void offer(const Match &M, const Conversion &Slot, const Edit &Change,
                    const Facts &Why, Proposals &Out) {
    const StringRef Old =
        M.File.text({Slot.Bytes.Begin, std::max(Slot.Bytes.End, Change.end())});
    Out.add({withinFormat(M, Change)},
            concat(quote(Old), " should be ",
                   quote(applyEdits(Old, Change, Slot.Bytes.Begin))),
            Why);
  }

  static void matchTypes(const Match &M, Proposals &Out) {
    Edits All;
    for (const Conversion &Slot : conversionsOf(M.root())) {
      const std::string Right = conversionFor(Slot.type(), Slot.Scans);
      if (Right.empty())
        continue;
      const StringRef Has = M.File.text(Slot.Kind);
      // What follows a slip such as "%i64d" is no longer a conversion.
      const bool Slipped =
          M.File.text({Slot.Kind.End, M.root().Bytes.End}).starts_with("64d");
      const Edit Change = M.File.replace(
          {Slot.Kind.Begin, Slot.Kind.End + (Slipped ? 3 : 0)}, Right);
      if (Slipped || !isAsGood(Has, Right, Slot.Scans)) {
        const bool Character = !Slot.Scans && (Has == "c" || Right == "c");
        offer(M, Slot, Change,
              when(Character, "format-string.character-or-number"), Out);
        if (!Character)
          All.push_back(Change);
      } else if (Has != Right && (Right.ends_with("u") || Has.ends_with("u"))) {
        offer(M, Slot, Change, "format-string.sign", Out);
      }
    }
    if (All.size() > 1)
      Out.add({withinFormat(M, All)},
              "the conversions do not match the types of the arguments",
              "format-string.all-types");
  }

  static void changeWidth(const Match &M, Proposals &Out) {
    for (const Conversion &Slot : conversionsOf(M.root())) {
      const Span Width = {Slot.Bytes.Begin + 1, Slot.Kind.Begin};
      if (!Slot.Scans && sortOf(Slot.type()) == Sort::Real)
        for (const char *Digits :
             {".0", ".1", ".2", ".3", ".6", ".9", ".10", ".12"})
          offer(M, Slot, M.File.replace(Width, Digits),
                "format-string.precision", Out);
      if (!Slot.Scans && sortOf(Slot.type()) == Sort::Integer)
        offer(M, Slot, M.File.replace(Width, Width.size() == 0 ? "02" : ""),
              "format-string.padding", Out);
    }
  }

  /// All conversions of one kind change together.
  static void changeNotation(const Match &M, Proposals &Out) {
    for (const StringRef Swap : {"xX", "Xx", "fg", "gf", "eg", "ge"}) {
      Edits All;
      for (const Conversion &Slot : conversionsOf(M.root()))
        if (!Slot.Scans && M.File.text(Slot.Kind).ends_with(Swap.take_front()))
          All.push_back(M.File.replace({Slot.Kind.End - 1, Slot.Kind.End},
                                       Swap.take_back().str()));
      if (!All.empty())
        Out.add({withinFormat(M, All)},
                concat("'%", Swap.take_front(), "' should be '%",
                       Swap.take_back(), "'"),
                "format-string.notation");
    }
  }

  /// For an argument that no conversion prints: one before or after the others.
  static void addConversion(const Match &M, Proposals &Out) {
    const Node &Format = M.root();
    const Call Called = *callOf(*Format.Parent);
    const size_t Values =
        Called.Arguments.end() - llvm::find(Called.Arguments, &Format) - 1;
    const StringRef Text = Format.text();
    if (Values != conversionsOf(Format).size() + 1 || Text.contains('*'))
      return;
    const auto Offer = [&](size_t Offset, const std::string &New) {
      Out.add(
          {withinFormat(M, M.File.insert(Format.Bytes.Begin + Offset, New))},
          "an argument has no conversion in the format", "format-string.adds");
    };
    const bool Scans = Called.name().contains("scanf");
    const std::string Last = conversionFor(
        Conversion{.Argument = Called.Arguments.back(), .Scans = Scans}.type(),
        Scans);
    if (!Last.empty())
      Offer(Text.size() - (Text.ends_with("\\n\"") ? 3 : 1),
            concat(Text.contains('%') ? " %" : "%", Last));
    for (size_t Offset = 1; Offset + 1 < Text.size(); ++Offset)
      if (StringRef("dscfl").contains(Text[Offset]) &&
          StringRef("\" ").contains(Text[Offset - 1]))
        Offer(Offset, "%");
  }

  static void passAddress(const Match &M, Proposals &Out) {
    for (const Conversion &Slot : conversionsOf(M.root()))
      if (Slot.Scans && Slot.Argument && isNumber(Slot.Argument->type()) &&
          cast<Expr>(Slot.Argument->Syntax)->isLValue())
        Out.replace(
            *Slot.Argument,
            {{"&" + Slot.Argument->code().in(Prec::Unary), Prec::Unary}});
  }
};

REGISTER_FIX_PATTERN(FormatString);

} // namespace
} // namespace repair::fix
