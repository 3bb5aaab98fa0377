#include "testing/frameworks/Xml.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include <cmath>

namespace repair::suite {

/// What `&Name;` stands for, or "" if that is no entity.
static std::string entityText(StringRef Name) {
  if (!Name.consume_front("#"))
    return llvm::StringSwitch<std::string>(Name)
        .Case("lt", "<")
        .Case("gt", ">")
        .Case("amp", "&")
        .Case("quot", "\"")
        .Case("apos", "'")
        .Default("");
  const unsigned Radix = Name.consume_front("x") ? 16 : 10;
  unsigned Point = 0;
  char Bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char *End = Bytes;
  if (Name.getAsInteger(Radix, Point) ||
      !llvm::ConvertCodePointToUTF8(Point, End))
    return "";
  return {Bytes, End};
}

static std::string withoutEntities(StringRef Text) {
  constexpr size_t LongestEntity = 10;
  std::string Plain;
  for (size_t Pos; (Pos = Text.find('&')) != StringRef::npos;) {
    Plain += Text.take_front(Pos);
    Text = Text.drop_front(Pos + 1);
    const size_t End = Text.take_front(LongestEntity).find(';');
    const std::string Meaning =
        End == StringRef::npos ? "" : entityText(Text.take_front(End));
    Plain += Meaning.empty() ? "&" : Meaning;
    if (!Meaning.empty())
      Text = Text.drop_front(End + 1);
  }
  return Plain + Text.str();
}

static bool isXmlNameChar(char C) {
  return llvm::isAlnum(C) || StringRef("_-:.").contains(C);
}

/// `Unclosed` gathers the closers that the rest of the text lacks, so that each
/// is sought in vain only once.
static StringRef findElement(StringRef Text, StringRef Name,
                             llvm::SmallVectorImpl<StringRef> &Unclosed) {
  for (size_t Pos; (Pos = Text.find('<')) != StringRef::npos;) {
    const StringRef Tag = Text.drop_front(Pos);
    Text = Tag.drop_front();
    if (Text.starts_with(Name) &&
        (Text.size() == Name.size() || !isXmlNameChar(Text[Name.size()])))
      return Tag;
    const StringRef Closer = Text.starts_with("![CDATA[") ? "]]>"
                             : Text.starts_with("!--")    ? "-->"
                                                          : "";
    if (llvm::is_contained(Unclosed, Closer))
      continue;
    if (const size_t End = Text.find(Closer); End != StringRef::npos)
      Text = Text.drop_front(End);
    else
      Unclosed.push_back(Closer);
  }
  return {};
}

StringRef xmlFind(StringRef Text, StringRef Name) {
  llvm::SmallVector<StringRef, 2> Unclosed;
  return findElement(Text, Name, Unclosed);
}

std::vector<StringRef> xmlSplit(StringRef Text, StringRef Name) {
  std::vector<StringRef> Elements;
  llvm::SmallVector<StringRef, 2> Unclosed;
  for (Text = findElement(Text, Name, Unclosed); !Text.empty();) {
    const StringRef Next = findElement(Text.drop_front(), Name, Unclosed);
    Elements.push_back(Text.drop_back(Next.size()));
    Text = Next;
  }
  return Elements;
}

StringRef xmlUpToEnd(StringRef Element) {
  const std::string EndTag =
      format("</{0}>", Element.substr(1).take_while(isXmlNameChar));
  const size_t Pos = Element.rfind(EndTag);
  return Pos == StringRef::npos ? Element
                                : Element.take_front(Pos + EndTag.size());
}

std::string xmlAttribute(StringRef Element, StringRef Key) {
  StringRef Rest = Element.substr(1).drop_while(isXmlNameChar);
  while (true) {
    Rest = Rest.ltrim();
    const StringRef Name = Rest.take_while(isXmlNameChar);
    Rest = Rest.drop_front(Name.size()).ltrim();
    if (!Rest.consume_front("="))
      return "";
    Rest = Rest.ltrim();
    if (!Rest.starts_with("\"") && !Rest.starts_with("'"))
      return "";
    const auto [Value, After] = Rest.drop_front().split(Rest.front());
    if (Name == Key)
      return withoutEntities(Value);
    Rest = After;
  }
}

std::string xmlText(StringRef Element) {
  const auto [Tag, Content] = Element.split('>');
  return Tag.ends_with("/") ? "" : withoutEntities(Content.split('<').first);
}

std::string xmlContent(StringRef Element) {
  std::string Content;
  while (!Element.empty()) {
    const auto [Text, Rest] = Element.split('<');
    if (!Text.trim().empty())
      Content += withoutEntities(Text.trim()) + "\n";
    Element = Rest.split('>').second;
  }
  return Content;
}

double xmlNumber(StringRef Element, StringRef Key) {
  double Value = 0;
  return llvm::to_float(xmlAttribute(Element, Key), Value) &&
                 std::isfinite(Value)
             ? Value
             : 0;
}

} // namespace repair::suite
