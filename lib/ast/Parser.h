// Parsing the project's sources, once each.
#pragma once

#include "project/Project.h"
#include "support/Deadline.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include <any>

namespace clang {
class ASTUnit;
class FileID;
} // namespace clang
namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace repair {

class ModuleFiles;

/// A source or header, within the AST of one unit that reads it. Clang's ASTs
/// are not safe on several threads: hold `lock()` while using one.
class ParsedFile {
public:
  virtual ~ParsedFile() = default;

  /// Its path from the project root.
  virtual const std::string &name() const = 0;
  virtual const SourceFile &source() const = 0;
  /// With its preprocessor and Sema.
  virtual clang::ASTUnit &ast() const = 0;
  /// The file within `ast()`; its first inclusion if there are several.
  virtual clang::FileID id() const = 0;
  /// The path from the project root of any file of `ast()` that lies under it.
  virtual std::optional<std::string> nameOf(clang::FileID File) const = 0;
  /// The first errors that Clang recovered from, as in code that only GCC
  /// takes. Where there are any, parts of the AST are missing or invalid.
  virtual const std::string &errors() const = 0;
  /// For each file of the unit, a line on each kind of code that `ast()` lacks
  /// because it is too deep or too large.
  virtual const std::multimap<std::string, std::string> &omitted() const = 0;
  /// The files of one unit share an AST and its lock, so hold one at a time.
  virtual std::unique_lock<std::mutex> lock() const = 0;

  /// What the generator has learnt of the file, kept for as long as its AST.
  /// Guarded by `lock()`.
  virtual std::any &donorCache() const = 0;
};

/// Parses a text on its own, as C or C++ by the name's extension. Any error in
/// it fails.
Expected<std::shared_ptr<const ParsedFile>>
parseSnippet(StringRef Code, StringRef Name = "input.cpp",
             ArrayRef<std::string> Flags = {});

/// Keeps the most recently used ASTs, within a bound. Safe on any thread.
class Parser {
public:
  using MakeFileSystem =
      std::function<llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>()>;

  /// Where several units read a header, the first of `Preferred` that does is
  /// parsed: name those that feed the failing tests. An empty `Files` means
  /// the real disk. The bodies of functions in system headers are skipped.
  /// `Modules` are those that units may import, by default the ones of `Proj`.
  static std::unique_ptr<Parser>
  create(const Project &Proj, const SourceFiles &Sources, MakeFileSystem Files,
         std::vector<size_t> Preferred = {},
         std::shared_ptr<ModuleFiles> Modules = {});
  virtual ~Parser() = default;

  /// An error says why Clang cannot parse the file, or that time ran out.
  /// Each `Copy` is an AST of its own, for threads that work on one file.
  virtual Expected<std::shared_ptr<const ParsedFile>>
  parseCopy(StringRef File, unsigned Copy, const Deadline &Until) = 0;
  Expected<std::shared_ptr<const ParsedFile>>
  parse(StringRef File, const Deadline &Until = {}) {
    return parseCopy(File, 0, Until);
  }
};

} // namespace repair
