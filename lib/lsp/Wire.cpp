#include "lsp/Wire.h"

#include "report/Wording.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::lsp {

Expected<std::optional<std::string>> MessageReader::next() {
  constexpr size_t MaxHeader = 4096, MaxBody = 256U << 20;
  const size_t HeaderSize = Pending.find("\r\n\r\n");
  if (HeaderSize == std::string::npos && Pending.size() <= MaxHeader)
    return std::nullopt;
  size_t Length = SIZE_MAX;
  for (StringRef Line :
       llvm::split(StringRef(Pending).take_front(HeaderSize), "\r\n"))
    if (Line.consume_front_insensitive("content-length:") &&
        Line.trim().getAsInteger(10, Length))
      Length = SIZE_MAX;
  if (HeaderSize > MaxHeader || Length > MaxBody)
    return fail("the input has no valid Content-Length header; 'lsp' is for an "
                "editor to start");
  const size_t Start = HeaderSize + 4;
  if (Pending.size() < Start + Length)
    return std::nullopt;
  std::string Body = Pending.substr(Start, Length);
  Pending.erase(0, Start + Length);
  return Body;
}

std::string framed(json::Object Message) {
  Message["jsonrpc"] = "2.0";
  const std::string Body =
      repair::format("{0}", json::Value(std::move(Message)));
  return repair::format("Content-Length: {0}\r\n\r\n{1}", Body.size(), Body);
}

const json::Value *valueAt(const json::Value &From, ArrayRef<StringRef> Keys) {
  const json::Value *Member = &From;
  for (StringRef Key : Keys)
    Member = Member && Member->getAsObject() ? Member->getAsObject()->get(Key)
                                             : nullptr;
  return Member;
}

StringRef stringAt(const json::Value &From, ArrayRef<StringRef> Keys) {
  const json::Value *Member = valueAt(From, Keys);
  return Member ? Member->getAsString().value_or("") : "";
}

std::optional<int64_t> integerAt(const json::Value &From,
                                 ArrayRef<StringRef> Keys) {
  const json::Value *Member = valueAt(From, Keys);
  return Member ? Member->getAsInteger() : std::nullopt;
}

bool flagAt(const json::Value &From, ArrayRef<StringRef> Keys) {
  const json::Value *Member = valueAt(From, Keys);
  return Member && Member->getAsBoolean() == true;
}

std::string pathOfUri(StringRef Uri) {
  if (!Uri.consume_front_insensitive("file:"))
    return "";
  if (Uri.consume_front("//"))
    Uri = Uri.substr(Uri.find('/'));
  std::string Path;
  for (; !Uri.empty(); Uri = Uri.drop_front()) {
    uint8_t Byte = Uri.front();
    if (Byte == '%' && Uri.size() > 2 &&
        llvm::tryGetHexFromNibbles(Uri[1], Uri[2], Byte))
      Uri = Uri.drop_front(2);
    Path += static_cast<char>(Byte);
  }
  return Path.starts_with('/') ? canonicalPath("/", Path) : "";
}

std::string uriOfPath(StringRef Path) {
  return "file://" + percentEncoded(Path);
}

} // namespace repair::lsp
