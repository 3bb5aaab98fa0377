#include "testing/discovery/Executables.h"

#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace repair::suite {

/// The named sections of an ELF file, joined.
static std::string sectionsOf(const llvm::object::ObjectFile &File,
                              ArrayRef<StringRef> Names) {
  std::string Bytes;
  for (const llvm::object::SectionRef &Section : File.sections())
    if (llvm::is_contained(
            Names, llvm::expectedToOptional(Section.getName()).value_or("")))
      Bytes += llvm::expectedToOptional(Section.getContents()).value_or("");
  return Bytes;
}

static bool continuesPath(char C) {
  return llvm::isAlnum(C) || StringRef("_-./").contains(C);
}

/// Whether `Name` stands in `Text` as the end of a path, after text that
/// `Fits`.
static bool endsAPath(StringRef Text, StringRef Name,
                      llvm::function_ref<bool(StringRef)> Fits) {
  for (size_t Pos = 0; (Pos = Text.find(Name, Pos)) != StringRef::npos; ++Pos)
    if (const size_t End = Pos + Name.size();
        (End == Text.size() || !continuesPath(Text[End])) &&
        Fits(Text.take_front(Pos)))
      return true;
  return false;
}

/// Whether `Name` stands in `Text` as the whole of a file's name.
static bool namesFile(StringRef Text, StringRef Name, bool NeedsFolder) {
  return endsAPath(Text, Name, [&](StringRef Before) {
    return Before.ends_with("/") ||
           (!NeedsFolder && (Before.empty() || !continuesPath(Before.back())));
  });
}

/// A URL, or a path among a test's data, often ends in the project's name too.
/// So the folder has to be the program's own, or one that is filled in later.
static bool mayStart(StringRef Literals, StringRef Program) {
  using namespace llvm::sys::path;
  return endsAPath(Literals, filename(Program), [&](StringRef Before) {
    if (!Before.consume_back("/"))
      return false;
    StringRef Lead = Before;
    while (!Lead.empty() && Lead.back() != '/' && continuesPath(Lead.back()))
      Lead = Lead.drop_back();
    const StringRef Folder = Before.substr(Lead.size());
    return Folder.ltrim('.').empty() || Lead.ends_with("%") ||
           Lead.ends_with("$") || Folder == filename(parent_path(Program));
  });
}

static bool isPlugin(const Project &Proj, size_t Index) {
  return Proj.Programs[Index].IsLibrary &&
         llvm::none_of(Proj.Programs, [&](const Program &Other) {
           return llvm::is_contained(Other.Libraries, Index);
         });
}

bool Executables::exists(StringRef Path) const {
  return llvm::sys::fs::exists(Built.locate(Path));
}

std::string Executables::startedBy(const Command &Cmd) const {
  if (Cmd.Args.empty() || !StringRef(Cmd.Args.front()).contains('/'))
    return "";
  std::string Path = canonicalPath(Cmd.Directory, Cmd.Args.front());
  const bool Ours =
      programAt(Path) || relativePath(Proj.Root, Path) ||
      (!Proj.BuildDir.empty() && relativePath(Proj.BuildDir, Path));
  return Ours ? Path : "";
}

std::optional<size_t> Executables::programAt(StringRef Path) const {
  for (const auto &[Index, Program] : llvm::enumerate(Proj.Programs))
    if (Program.Path == Path)
      return Index;
  return std::nullopt;
}

const Executable &Executables::inspect(const std::string &Path) {
  const auto [Place, IsNew] = Seen.try_emplace(Path);
  Executable &Facts = Place->second;
  if (!IsNew || Path.empty())
    return Facts;
  const std::string Copy = Built.locate(Path);
  const auto File = llvm::expectedToOptional(
      llvm::object::ObjectFile::createObjectFile(Copy));
  if (!File)
    return Facts;
  const std::string Literals = sectionsOf(*File->getBinary(), {".rodata"});
  const std::string Imports = sectionsOf(*File->getBinary(), {".dynstr"});
  const std::string Strings =
      Literals + Imports + sectionsOf(*File->getBinary(), {".strtab"});

  Facts.Compiled = true;
  Facts.NamesUnbuilt = unbuiltNamedIn(Literals);
  Facts.Framework = frameworkOf(Strings);
  Facts.UsesUnity = StringRef(Strings).contains("UnityEnd");
  if (Copy != Path) {
    const auto Theirs = llvm::MemoryBuffer::getFile(Path);
    Facts.Rebuilt =
        !Theirs || (*Theirs)->getBuffer() != File->getBinary()->getData();
  }
  const bool Opens = StringRef(Imports).contains("dlopen");
  for (const auto &[Index, Other] : llvm::enumerate(Proj.Programs)) {
    if (Opens && isPlugin(Proj, Index))
      Facts.Loads.push_back(Index);
    else if (!Other.IsLibrary && Other.Path != Path &&
             mayStart(Literals, Other.Path))
      Facts.Starts.push_back(Index);
  }
  return Facts;
}

/// The programs that a command's arguments and variables name. If there are
/// any, also those that its scripts name.
std::vector<size_t> Executables::mentionedBy(const Command &Cmd) const {
  constexpr uint64_t LargestScript = 1 << 20;
  const ArrayRef<std::string> Rest = ArrayRef(Cmd.Args).drop_front();
  std::string Text = llvm::join(Rest, " ");
  for (const auto &[Name, Value] : Cmd.Env)
    if (Name != "_" && !StringRef(Name).ends_with("PWD"))
      Text += " " + Value;
  const auto Named = [&](bool NeedsFolder) {
    std::vector<size_t> Found;
    for (const auto &[Index, Program] : llvm::enumerate(Proj.Programs))
      if (namesFile(Text, llvm::sys::path::filename(Program.Path), NeedsFolder))
        Found.push_back(Index);
    return Found;
  };
  if (Named(true).empty())
    return {};
  for (const std::string &Arg : Cmd.Args) {
    const std::string Script =
        readFileOrEmpty(joinPath(Cmd.Directory, Arg), LargestScript);
    if (!StringRef(Script).contains('\0'))
      Text += " " + Script;
  }
  return Named(false);
}

void Executables::findPrograms(TestEntry &Entry) {
  if (Entry.Cmd.Args.empty())
    return;
  const std::optional<size_t> Started = programAt(startedBy(Entry.Cmd));
  llvm::SetVector<size_t> Found;
  if (Started)
    Found.insert(*Started);
  for (const size_t Index : mentionedBy(Entry.Cmd))
    Found.insert(Index);
  for (size_t I = 0; I < Found.size(); ++I) {
    const Executable &Facts = inspect(Proj.Programs[Found[I]].Path);
    Found.insert(Facts.Starts.begin(), Facts.Starts.end());
    Found.insert(Facts.Loads.begin(), Facts.Loads.end());
  }
  Entry.Programs.assign(Found.begin(), Found.end());
  Entry.Starts = Started;
  Entry.Spawns = llvm::count_if(Found, [&](size_t Index) {
                   return !Proj.Programs[Index].IsLibrary;
                 }) > 1;
}

std::vector<size_t>
Executables::withLibraries(ArrayRef<size_t> Programs) const {
  std::vector<size_t> All = Programs;
  for (const size_t Index : Programs)
    llvm::append_range(All, Proj.Programs[Index].Libraries);
  return All;
}

/// A bare name will do, as it may be looked up on a path.
std::vector<size_t> Executables::unbuiltNamedIn(StringRef Text) const {
  std::vector<size_t> Named;
  llvm::copy_if(Unbuilt, std::back_inserter(Named), [&](size_t Index) {
    return namesFile(Text, llvm::sys::path::filename(Proj.Programs[Index].Path),
                     false);
  });
  return Named;
}

void Executables::findUnbuilt(TestEntry &Entry) {
  if (allAreBuilt())
    return;
  llvm::SetVector<size_t> Awaited;
  const auto Await = [&](ArrayRef<size_t> Programs) {
    Awaited.insert(Programs.begin(), Programs.end());
  };
  // CTest does not tell the command of a test whose program is missing.
  Await(unbuiltNamedIn(
      Entry.Cmd.Args.empty() ? Entry.Name : llvm::join(Entry.Cmd.Args, " ")));
  for (const size_t Index : withLibraries(Entry.Programs))
    if (llvm::is_contained(Unbuilt, Index))
      Awaited.insert(Index);
    else
      Await(inspect(Proj.Programs[Index].Path).NamesUnbuilt);
  Entry.Awaits.assign(Awaited.begin(), Awaited.end());
  Entry.Unbuilt = Entry.Programs.empty() || !Awaited.empty();
}

int64_t Executables::lastBuilt(ArrayRef<size_t> Programs) {
  const auto [Known, IsNew] = BuildTimes.try_emplace(Programs.vec());
  int64_t &Latest = Known->second;
  if (!IsNew)
    return Latest;
  const auto Note = [&](const std::string &Path) {
    Latest = std::max(Latest,
                      stampOf(Built.locate(Path)).value_or(Stamp{}).Modified);
  };
  for (const size_t Index : withLibraries(Programs))
    Note(Proj.Programs[Index].Path);
  if (Programs.empty())
    for (const Unit &Compiled : Proj.Units)
      Note(Compiled.Object);
  return Latest;
}

} // namespace repair::suite
