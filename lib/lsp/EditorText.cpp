#include "lsp/EditorText.h"

#include "report/Wording.h"

namespace repair::lsp {

std::string editorText(StringRef Bytes, StringRef LineEnd) {
  Bytes.consume_front("\xEF\xBB\xBF");
  std::string Text;
  char Previous = 0;
  for (const char Byte : asUtf8(Bytes)) {
    if (Byte != '\r' && Byte != '\n')
      Text += Byte;
    else if (Byte == '\r' || Previous != '\r')
      Text += LineEnd;
    Previous = Byte;
  }
  return Text;
}

EditorPosition positionOf(StringRef Bytes, size_t Offset) {
  EditorPosition Cursor;
  for (const unsigned char Byte : editorText(Bytes.take_front(Offset), "\n")) {
    if (Byte == '\n')
      Cursor = {Cursor.Line + 1, 0};
    else if ((Byte & 0xC0) != 0x80)
      Cursor.Character += Byte >= 0xF0 ? 2 : 1;
  }
  return Cursor;
}

bool sameText(StringRef A, StringRef B) {
  auto Plain = [](StringRef Bytes) {
    std::string Text = editorText(Bytes, "\n");
    if (Text.ends_with('\n'))
      Text.pop_back();
    return Text;
  };
  return A == B || Plain(A) == Plain(B);
}

} // namespace repair::lsp
