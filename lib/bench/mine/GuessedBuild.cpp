#include "bench/mine/GuessedBuild.h"

#include "ast/UnitAst.h"
#include "project/database/Flags.h"
#include "project/database/LlvmTools.h"
#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace repair::bench {

/// What a configure script finds on any Linux machine.
constexpr StringRef UsualFindings =
    "ARPA_INET_H ASSERT_H CTYPE_H DIRENT_H ERRNO_H FCNTL_H INTTYPES_H LIMITS_H "
    "MATH_H NETDB_H NETINET_IN_H SIGNAL_H STDARG_H STDBOOL_H STDDEF_H STDINT_H "
    "STDIO_H STDLIB_H STRINGS_H STRING_H SYS_SELECT_H SYS_SOCKET_H SYS_STAT_H "
    "SYS_TIME_H SYS_TYPES_H TIME_H UNISTD_H WCHAR_H";

static bool isInCxx(StringRef File, ArrayRef<Checkout::Entry> Files) {
  const auto Count = [&](Language Which) {
    return llvm::count_if(Files, [&](const Checkout::Entry &Other) {
      return languageOf(Other.Path) == Which;
    });
  };
  const Language Own = languageOf(File);
  return Own == Language::Cxx ||
         (Own != Language::C && Count(Language::Cxx) > Count(Language::C));
}

std::vector<std::string>
GuessedBuild::commandFor(const std::string &File,
                         ArrayRef<Checkout::Entry> Files) const {
  const bool Cxx = isInCxx(File, Files);
  std::vector<std::string> Args = {clangDriver(Cxx), Cxx ? "-xc++" : "-xc",
                                   Cxx ? "-std=gnu++17" : "-std=gnu17",
                                   "-D_GNU_SOURCE", "-DHAVE_CONFIG_H"};
  for (const StringRef Found : llvm::split(UsualFindings, ' '))
    Args.push_back(format("-DHAVE_{0}", Found));
  llvm::append_range(Args, Flags);
  for (const std::string &Folder : Folders)
    Args.push_back("-I" + joinPath(Tree.folder(), Folder));
  llvm::append_range(Args,
                     ArrayRef<std::string>{"-idirafter", Stubs,
                                           joinPath(Tree.folder(), File)});
  return Args;
}

/// A template's text without what a build would put in it.
static std::string configured(StringRef Template) {
  static const llvm::Regex Blank("@[A-Za-z0-9_]+@|\\$\\{[A-Za-z0-9_]+\\}");
  std::string Text;
  for (const StringRef Line : llvm::split(Template, '\n'))
    if (!Line.contains("cmakedefine") && !Line.starts_with("#undef"))
      Text += Blank.sub("1", Line) + "\n";
  return Text;
}

Error GuessedBuild::supply(StringRef Header, ArrayRef<Checkout::Entry> Files) {
  const std::string Ending = "/" + Header.str();
  std::string Template;
  std::optional<std::string> Nearest;
  for (const Checkout::Entry &Known : Files) {
    const std::string Path = "/" + Known.Path;
    StringRef Folder = Path;
    if (Folder.consume_back(Ending)) {
      if (!Nearest || Folder.size() < Nearest->size())
        Nearest = "." + Folder.str();
    } else if (Folder.ends_with(Ending + ".in") ||
               Folder.ends_with(Ending + ".cmake")) {
      Template = readFileOrEmpty(joinPath(Tree.folder(), Known.Path));
    }
  }
  // A configuration that is checked in is usually another system's.
  if (Nearest && (Header != "config.h" || Template.empty()) &&
      !llvm::is_contained(Folders, *Nearest)) {
    Folders.push_back(*Nearest);
    return Error::success();
  }
  const std::string Stub = joinPath(Stubs, Header);
  if (!relativePath(Stubs, Stub) || stampOf(Stub))
    return fail("'{0}' is missing", Header);
  return writeFile(Stub, configured(Template));
}

Expected<std::shared_ptr<const ParsedFile>>
GuessedBuild::parse(const std::string &File, const SourceFile &Source,
                    const Deadline &Until) {
  constexpr unsigned MostMissingHeaders = 20;
  static const llvm::Regex Missing("'([^']+)' file not found$");
  const std::vector<Checkout::Entry> Files = TRY(Tree.entries());
  for (unsigned Try = 0;; ++Try) {
    auto Unit = parseUnit(commandFor(File, Files), Tree.folder(), Tree.folder(),
                          llvm::vfs::createPhysicalFileSystem(),
                          {{File, Source.Text}}, Until);
    if (Unit)
      return fileOfUnit(std::move(*Unit), File, Source);
    const std::string Why = toString(Unit.takeError());
    llvm::SmallVector<StringRef, 2> Parts;
    if (Try == MostMissingHeaders || !Missing.match(Why, &Parts))
      return fail("{0}", Why);
    TRY(supply(Parts[1], Files));
  }
}

} // namespace repair::bench
