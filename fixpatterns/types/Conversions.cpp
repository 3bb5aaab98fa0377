#include "types/Conversions.h"

#include "generate/donors/Values.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

QualType Conversion::type() const {
  if (!Argument)
    return {};
  return Scans && !Argument->type()->isArrayType() ? pointeeOf(Argument->type())
                                                   : Argument->type();
}

std::vector<Conversion> conversionsOf(const Node &Literal) {
  std::vector<Conversion> Found;
  if (!Literal.is<StringLiteral>() || !isFormat(Literal))
    return Found;
  const Call Called = *callOf(*Literal.Parent);
  auto Argument = llvm::find(Called.Arguments, &Literal) + 1;
  const bool Scans = Called.name().contains("scanf");
  const StringRef Text = Literal.text();
  for (size_t Position = Text.find('%'); Position != StringRef::npos;) {
    const size_t Kind =
        Text.find_first_not_of("-+ #0123456789.*", Position + 1);
    const size_t Letter = Text.find_first_not_of("hlLqjztI643", Kind);
    if (Letter == StringRef::npos)
      break;
    const size_t End = Letter + (llvm::isAlpha(Text[Letter]) ||
                                 Text[Letter] == '%' || Text[Letter] == '[');
    const size_t Stars = Text.slice(Position, Kind).count('*');
    if (Text[Letter] != '%' && !(Scans && Stars > 0)) {
      Argument += std::min<size_t>(Stars, Called.Arguments.end() - Argument);
      const unsigned Base = Literal.Bytes.Begin;
      Found.push_back(
          {{unsigned(Base + Position), unsigned(Base + End)},
           {unsigned(Base + Kind), unsigned(Base + End)},
           Argument == Called.Arguments.end() ? nullptr : *Argument++,
           Scans});
    }
    Position = Text.find('%', End);
  }
  return Found;
}

std::string conversionFor(QualType Type, bool Scans) {
  if (isText(Type) && sortOf(Type) != Sort::Class)
    return "s";
  const auto *Builtin = Type.isNull() ? nullptr : Type->getAs<BuiltinType>();
  if (!Builtin)
    return sortOf(Type) == Sort::Enum ? "d" : "";
  const StringRef Letter = Builtin->isUnsignedInteger() ? "u" : "d";
  switch (Builtin->getKind()) {
  case BuiltinType::Float:
    return "f";
  case BuiltinType::Double:
    return Scans ? "lf" : "f";
  case BuiltinType::LongDouble:
    return "Lf";
  case BuiltinType::Short:
  case BuiltinType::UShort:
    return concat(Scans ? "h" : "", Letter);
  case BuiltinType::Long:
  case BuiltinType::ULong:
    return concat("l", Letter);
  case BuiltinType::LongLong:
  case BuiltinType::ULongLong:
    return concat("ll", Letter);
  default:
    return Type->isCharType() ? "c" : Builtin->isInteger() ? Letter.str() : "";
  }
}

} // namespace repair::fix
