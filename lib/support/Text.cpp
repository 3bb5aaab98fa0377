#include "support/Text.h"

#include "support/Files.h"
#include "llvm/Support/ConvertUTF.h"

namespace repair {

Expected<std::string> decodeText(std::string Bytes, StringRef Name) {
  const ArrayRef<char> Raw(Bytes.data(), Bytes.size());
  if (!llvm::hasUTF16ByteOrderMark(Raw))
    return std::move(Bytes.erase(0, Bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  std::string Text;
  if (Raw.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(Raw, Text) ||
      Text.starts_with('\0'))
    return fail("cannot read '{0}': it starts as UTF-16 does, but is not valid "
                "UTF-16; save it as UTF-8",
                Name);
  return Text;
}

Expected<std::string> readTextFile(StringRef Path, uint64_t MaxBytes) {
  return decodeText(TRY(readFile(Path, MaxBytes)), Path);
}

std::string withLineFeeds(StringRef Text) {
  const bool CrEndsLines = !Text.contains('\n');
  std::string Result;
  Result.reserve(Text.size());
  for (const char Byte : Text) {
    while (Byte == '\n' && Result.ends_with('\r'))
      Result.pop_back();
    Result += Byte == '\r' && CrEndsLines ? '\n' : Byte;
  }
  return Result;
}

} // namespace repair
