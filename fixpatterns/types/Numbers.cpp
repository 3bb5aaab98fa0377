#include "types/Numbers.h"

#include "ast/TypeFit.h"

namespace repair::fix {

Donors otherTypes(const ASTContext &Context, QualType Old, StringRef Spelling) {
  Donors Found;
  if (!isNumber(Old) || Old->isDependentType())
    return Found;
  const bool Fixed = Spelling.ends_with("_t") && Spelling.contains("int") &&
                     !Spelling.contains("ptr");
  const uint64_t Bits = Context.getTypeSize(Old);
  const bool Unsigned = isUnsigned(Old);
  const auto Add = [&](QualType New, const char *Fact) {
    if (Context.getTypeSize(New) == Bits &&
        New->isIntegerType() == Old->isIntegerType() &&
        isUnsigned(New) == Unsigned)
      return;
    std::string Name =
        New == Context.UnsignedIntTy ? "unsigned" : New.getAsString();
    if (Fixed && New->isIntegerType())
      Name = concat(Spelling.starts_with("std::") ? "std::" : "",
                    isUnsigned(New) ? "uint" : "int",
                    std::to_string(Context.getTypeSize(New)), "_t");
    Found.push_back({{std::move(Name)}, Fact, New});
  };
  if (sortOf(Old) == Sort::Real) {
    Add(Context.DoubleTy, "type.real-to-double");
    Add(Context.LongDoubleTy, "type.real-to-long-double");
    Add(Context.LongLongTy, "type.real-to-integer");
  } else if (Bits < 32) {
    Add(Context.IntTy, "type.small-to-int");
    Add(Context.getIntTypeForBitwidth(Bits, /*Signed=*/Unsigned),
        "type.small-to-other-sign");
  } else {
    Add(Unsigned ? Context.UnsignedLongLongTy : Context.LongLongTy,
        "type.wider");
    if (Unsigned)
      Add(Bits > 32 ? Context.LongLongTy : Context.IntTy, "type.signed");
    else
      Add(Bits > 32 ? Context.UnsignedLongLongTy : Context.UnsignedIntTy,
          "type.unsigned");
    Add(Context.DoubleTy, "type.integer-to-real");
  }
  return Found;
}

} // namespace repair::fix
