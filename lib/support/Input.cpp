#include "support/Input.h"

#include "support/Files.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace repair {

Expected<std::string> readInput(StringRef Path) {
  namespace fs = llvm::sys::fs;
  constexpr uint64_t Largest = 256U << 20;
  if (Path != "-" && fs::get_file_type(Path) != fs::file_type::fifo_file)
    return readTextFile(Path, Largest);
  auto Buffer = Path == "-" ? llvm::MemoryBuffer::getSTDIN()
                            : llvm::MemoryBuffer::getFileAsStream(Path);
  if (!Buffer)
    return fail("cannot read '{0}': {1}", Path, Buffer.getError().message());
  return decodeText((*Buffer)->getBuffer().str(), Path);
}

Expected<llvm::json::Value> parseJsonText(StringRef Text) {
  constexpr int Deepest = 100;
  int Depth = 0;
  bool InString = false;
  for (size_t Pos = 0; Pos < Text.size(); ++Pos) {
    const char Byte = Text[Pos];
    if (Byte == '"')
      InString = !InString;
    else if (InString)
      Pos += Byte == '\\' ? 1 : 0;
    else if (Byte == ']' || Byte == '}')
      --Depth;
    else if ((Byte == '[' || Byte == '{') && ++Depth > Deepest)
      return fail("it nests more than {0} deep", Deepest);
  }
  return llvm::json::parse(Text);
}

} // namespace repair
