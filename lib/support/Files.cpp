#include "support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"

namespace repair {

Expected<std::string> readFile(StringRef Path, uint64_t MaxBytes) {
  llvm::sys::fs::file_status Status;
  if (std::error_code Code = llvm::sys::fs::status(Path, Status))
    return fail("cannot read '{0}': {1}", Path, Code.message());
  if (!is_regular_file(Status))
    return fail("cannot read '{0}': it is not a regular file", Path);
  if (Status.getSize() > MaxBytes)
    return fail("cannot read '{0}': it has {1} bytes, and the limit is {2}",
                Path, Status.getSize(), MaxBytes);
  auto Buffer = llvm::MemoryBuffer::getFileAsStream(Path);
  if (!Buffer)
    return fail("cannot read '{0}': {1}", Path, Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

std::string readFileOrEmpty(StringRef Path, uint64_t MaxBytes) {
  return expectedToOptional(readFile(Path, MaxBytes)).value_or("");
}

Error writeFile(StringRef Path, StringRef Bytes) {
  std::error_code Code;
  if (StringRef Folder = llvm::sys::path::parent_path(Path); !Folder.empty())
    Code = llvm::sys::fs::create_directories(Folder);
  int Descriptor = -1;
  if (!Code)
    Code = llvm::sys::fs::openFileForWrite(Path, Descriptor);
  if (!Code) {
    llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
    Out << Bytes;
    Out.close();
    Code = Out.error();
    Out.clear_error();
  }
  if (Code)
    return fail("cannot write '{0}': {1}", Path, Code.message());
  return Error::success();
}

Error replaceFile(StringRef Path, StringRef Bytes) {
  // `llvm::writeToOutput` would replace the program's signal handlers.
  const std::string Draft = format("{0}.{1}.tmp", Path, llvm::get_threadid());
  const auto Remove =
      llvm::make_scope_exit([&] { std::remove(Draft.c_str()); });
  TRY(writeFile(Draft, Bytes));
  if (const std::error_code Code = llvm::sys::fs::rename(Draft, Path))
    return fail("cannot write '{0}': {1}", Path, Code.message());
  return Error::success();
}

Expected<std::vector<std::string>> listFolder(StringRef Folder) {
  std::vector<std::string> Paths;
  std::error_code Code;
  for (llvm::sys::fs::directory_iterator It(Folder, Code), End;
       !Code && It != End; It.increment(Code))
    Paths.push_back(It->path());
  if (Code)
    return fail("cannot read the folder '{0}': {1}", Folder, Code.message());
  llvm::sort(Paths);
  return Paths;
}

static llvm::SmallString<256> appendPath(StringRef Base, StringRef Path) {
  llvm::SmallString<256> Joined(Path.starts_with("/") ? "" : Base);
  llvm::sys::path::append(Joined, Path);
  return Joined;
}

std::string joinPath(StringRef Base, StringRef Path) {
  llvm::SmallString<256> Joined = appendPath(Base, Path);
  llvm::sys::path::remove_dots(Joined, /*remove_dot_dot=*/true);
  return std::string(Joined);
}

std::string canonicalPath(StringRef Base, StringRef Path) {
  // `..` after a link leaves the link's target, so resolve before tidying.
  llvm::SmallString<256> Joined = appendPath(Base, Path);
  llvm::SmallString<256> Real;
  for (StringRef Head = Joined; !Head.empty();
       Head = llvm::sys::path::parent_path(Head))
    if (!llvm::sys::fs::real_path(Head, Real))
      return joinPath(Real, Joined.substr(Head.size()).ltrim('/'));
  return joinPath(Base, Path);
}

std::optional<std::string> relativePath(StringRef Folder, StringRef Path) {
  if (!Path.consume_front(Folder.rtrim('/')) ||
      !(Path.empty() || Path.starts_with("/")))
    return std::nullopt;
  return Path.ltrim('/').str();
}

std::string hashOf(StringRef Bytes) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(Bytes)),
                     /*LowerCase=*/true);
}

} // namespace repair
