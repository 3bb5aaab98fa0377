#include "testing/FileRoles.h"

#include "support/Files.h"
#include "testing/Naming.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"
#include <set>

namespace repair {

using namespace suite;

static bool isUnderAny(ArrayRef<std::string> Folders, StringRef File) {
  return llvm::any_of(Folders, [&](StringRef Folder) {
    return Folder.empty() || relativePath("/" + Folder.str(), "/" + File.str());
  });
}

/// A glob takes a file by its path or by one of its folders. One that starts
/// with `-` leaves files out, and the last that matches decides.
static bool matchesSources(ArrayRef<std::string> Globs, StringRef File) {
  bool Taken = false;
  for (StringRef Glob : Globs) {
    const bool Takes = !Glob.consume_front("-");
    Glob.consume_front("./");
    // `**/` may also stand for no folder at all.
    const auto [Head, Tail] = Glob.split("**/");
    for (const std::string &Text : {Glob.rtrim('/').str(), (Head + Tail).str()})
      if (const auto Pattern =
              llvm::expectedToOptional(llvm::GlobPattern::create(Text)))
        for (StringRef Path = File; !Path.empty();
             Path = llvm::sys::path::parent_path(Path))
          if (Pattern->match(Path) || Text == ".")
            Taken = Takes;
  }
  return Taken;
}

namespace {

/// Weighs what the build, the tests, the folders and the texts say of each
/// file. Where they leave doubt it takes a file for a test, since a repair that
/// edits a test is worse than none.
class RoleFinder {
public:
  RoleFinder(const Project &Proj, const Suite *Tests,
             const SourceFiles &Sources)
      : Proj(Proj), Sources(Sources) {
    for (const auto &[Index, Unit] : llvm::enumerate(Proj.Units)) {
      if (const auto File = relativePath(Proj.Root, Unit.File))
        Readers[*File].insert(Index);
      for (const std::string &File : Unit.Reads)
        Readers[File].insert(Index);
    }
    for (const auto &[File, Units] : Readers)
      if (!isHeader(File) && definesMain(textOf(File)))
        for (const size_t Index : Units)
          MainsOf[Index].push_back(File);
    if (Tests)
      for (const Test &Test : Tests->tests())
        markTest(Test);
    for (const Program &Program : Proj.Programs)
      markProgram(Program);
  }

  using RoleMap = std::map<std::string, FileRole, std::less<>>;

  RoleMap roles() const {
    RoleMap Roles;
    for (const auto &[File, Units] : Readers)
      Roles[File] = isForeign(File) ? FileRole::Foreign
                    : isTest(File)  ? FileRole::Test
                                    : FileRole::Editable;
    std::vector<std::string> Support;
    bool HasOtherCode = false;
    for (const auto &[File, Role] : Roles)
      if (Role == FileRole::Editable && isSupport(File, Roles))
        Support.push_back(File);
      else if (Role == FileRole::Editable)
        HasOtherCode |= !isHeader(File) || returnsSomething(textOf(File));
    // What looks like support but is all there is, is what the tests are about.
    if (HasOtherCode)
      for (const std::string &File : Support)
        Roles[File] = FileRole::Test;
    return Roles;
  }

private:
  static bool isHeader(StringRef File) {
    return llvm::sys::path::extension(File).starts_with_insensitive(".h");
  }

  StringRef textOf(StringRef File) const {
    const auto Source = llvm::expectedToOptional(Sources.get(File));
    return Source ? StringRef((*Source)->Text) : "";
  }

  /// The files that may give a program its `main`.
  std::vector<std::string> mainsOf(const Program &Linked) const {
    std::vector<std::string> Files;
    for (const size_t Index : Linked.Units)
      if (const auto Found = MainsOf.find(Index); Found != MainsOf.end())
        llvm::append_range(Files, Found->second);
    // A library may have a `main` for trying it out, under a macro.
    if (Files.size() > 1 && llvm::any_of(Files, isNamedAsTest))
      llvm::erase_if(Files, std::not_fn(isNamedAsTest));
    return Files;
  }

  static bool isNamedAsTest(StringRef File) {
    return inTestFolder(File) || mayBeTestName(llvm::sys::path::filename(File));
  }

  /// A program that a test starts is the test, unless its output is what is
  /// judged and it has no checks of its own.
  void markTest(const Test &Test) {
    if (!Test.Where.File.empty())
      KnownTests.insert(Test.Where.File);
    if (!Test.Starts || !Marked.insert({*Test.Starts, Test.Started}).second)
      return;
    const Program &Started = Proj.Programs[*Test.Starts];
    if (Test.Started == Subject::Checker)
      TestPrograms.insert(&Started);
    for (const std::string &File : mainsOf(Started))
      if (Test.Started == Subject::Checker ||
          (Test.Started == Subject::Unknown &&
           (isNamedAsTest(File) || checksResults(textOf(File)))))
        KnownTests.insert(File);
  }

  void markProgram(const Program &Linked) {
    if (Linked.IsLibrary)
      return;
    const std::vector<std::string> Mains = mainsOf(Linked);
    const bool IsExample = llvm::any_of(Mains, inExampleFolder);
    const bool IsTest =
        TestPrograms.contains(&Linked) || Mains.empty() ||
        isTestName(llvm::sys::path::filename(Linked.Path)) ||
        llvm::any_of(Mains, [&](const std::string &File) {
          return KnownTests.contains(File) || inTestFolder(File) ||
                 isTestName(llvm::sys::path::filename(File)) ||
                 isFrameworkFile(File) || usesFramework(textOf(File));
        });
    std::vector<size_t> Units = Linked.Units;
    for (const size_t Library : Linked.Libraries)
      llvm::append_range(Units, Proj.Programs[Library].Units);
    if (!IsExample || IsTest)
      OutsideExamples.insert(Units.begin(), Units.end());
    if (!IsExample && !IsTest)
      InProduct.insert(Units.begin(), Units.end());
  }

  bool readBy(const std::string &File, const std::set<size_t> &Units) const {
    return llvm::any_of(Readers.at(File),
                        [&](size_t Index) { return Units.contains(Index); });
  }

  bool isForeign(const std::string &File) const {
    const std::string Path = joinPath(Proj.Root, File);
    const bool BuiltApart =
        !Proj.BuildDir.empty() && !relativePath(Proj.BuildDir, Proj.Root);
    if (BuiltApart && relativePath(Proj.BuildDir, Path))
      return true;
    for (StringRef Folder = llvm::sys::path::parent_path(File); !Folder.empty();
         Folder = llvm::sys::path::parent_path(Folder))
      if (llvm::sys::fs::exists(joinPath(Proj.Root, Folder) + "/.git"))
        return true;
    return inVendorFolder(File) || isGenerated(textOf(File)) ||
           (isFrameworkFile(File) && !readBy(File, InProduct)) ||
           // In a build among the sources, CMake makes `x.h` of `x.h.in`.
           (!BuiltApart && llvm::sys::fs::exists(Path + ".in"));
  }

  bool isTest(const std::string &File) const {
    const StringRef Text = textOf(File);
    if (KnownTests.contains(File) || usesFramework(Text))
      return true;
    if (readBy(File, InProduct))
      return false;
    if (inTestFolder(File) ||
        (inExampleFolder(File) && !Proj.Programs.empty() &&
         !readBy(File, OutsideExamples) && !isHeader(File)))
      return true;
    // `hit_test.c` may be about hits.
    const StringRef Name = llvm::sys::path::filename(File);
    const bool Checks = checksResults(Text) || definesMain(Text);
    if (isTestName(Name))
      return Checks || Name.starts_with_insensitive("test");
    return mayBeTestName(Name) && Checks && onlyTestsRead(File);
  }

  bool onlyTestsRead(const std::string &File) const {
    return llvm::all_of(Readers.at(File), [&](size_t Index) {
      const std::string Main =
          relativePath(Proj.Root, Proj.Units[Index].File).value_or("");
      return Main == File ? MainsOf.contains(Index)
                          : KnownTests.contains(Main) || isNamedAsTest(Main);
    });
  }

  /// It has what only tests need, or a check that is not for its own use alone.
  bool servesTests(StringRef File, const RoleMap &Roles) const {
    const StringRef Text = textOf(File);
    return supportsTests(Text) ||
           llvm::any_of(checkMacrosIn(Text), [&](StringRef Opener) {
             return Text.count(Opener) == 1 ||
                    llvm::any_of(Roles, [&](const auto &Other) {
                      return Other.second == FileRole::Test &&
                             textOf(Other.first).contains(Opener);
                    });
           });
  }

  static StringRef stemOf(StringRef File) {
    return llvm::sys::path::stem(File);
  }

  /// Whether the unit is compiled for a target that is named as a test. CMake
  /// and Meson keep each target's objects in a folder of its name.
  bool isInTestTarget(size_t Index) const {
    const StringRef Object = Proj.Units[Index].Object;
    const size_t End = std::min(Object.rfind(".dir/"), Object.rfind(".p/"));
    if (End == StringRef::npos)
      return false;
    const StringRef Target = llvm::sys::path::filename(Object.take_front(End));
    return isTestName(Target) ||
           llvm::any_of(TestPrograms, [&](const Program *Test) {
             return llvm::sys::path::filename(Test->Path) == Target;
           });
  }

  /// Checks, mocks and fixtures that lie among the code under test. That code
  /// does not use them, and no test is named after them.
  bool isSupport(const std::string &File, const RoleMap &Roles) const {
    if (readBy(File, InProduct))
      return false;
    const bool IsNamed = isSupportName(llvm::sys::path::filename(File));
    const bool InTestTargets = llvm::all_of(
        Readers.at(File), [&](size_t Index) { return isInTestTarget(Index); });
    if (!IsNamed &&
        !((InTestTargets || isHeader(File)) && servesTests(File, Roles)))
      return false;
    for (const auto &[Other, Role] : Roles) {
      if (Role == FileRole::Test && !IsNamed && !isHeader(Other) &&
          stemOf(Other).contains_insensitive(stemOf(File)))
        return false;
      if (stemOf(Other) == stemOf(File) && isUsedByCode(Other, Roles))
        return false;
    }
    return true;
  }

  /// Whether code under test other than its own source includes the file.
  bool isUsedByCode(StringRef File, const RoleMap &Roles) const {
    const StringRef Name = llvm::sys::path::filename(File);
    for (const size_t Index : Readers.at(File.str()))
      for (const std::string &Other : Proj.Units[Index].Reads)
        if (Roles.at(Other) == FileRole::Editable &&
            stemOf(Other) != stemOf(File) &&
            !isSupportName(llvm::sys::path::filename(Other)) &&
            includes(textOf(Other), Name) && !servesTests(Other, Roles))
          return true;
    return false;
  }

  const Project &Proj;
  const SourceFiles &Sources;
  /// The units that read each file, and the files of each unit with a `main`.
  std::map<std::string, std::set<size_t>> Readers;
  std::map<size_t, std::vector<std::string>> MainsOf;
  std::set<std::string> KnownTests;
  std::set<std::pair<size_t, Subject>> Marked;
  std::set<const Program *> TestPrograms;
  /// The units in programs that are no example, and that are no test either.
  std::set<size_t> OutsideExamples, InProduct;
};

} // namespace

FileRoles::FileRoles(const Project &Proj, const Suite *Tests,
                     const SourceFiles &Sources, const Options &Opts)
    : Roles(RoleFinder(Proj, Tests, Sources).roles()), Globs(Opts.Sources) {
  for (const std::string &Given : Opts.Paths) {
    const std::string Path = canonicalPath(Opts.Directory, Given);
    Paths.push_back(relativePath(Path, Proj.Root)
                        ? ""
                        : relativePath(Proj.Root, Path).value_or(Path));
  }
  // Whatever a lone file is called, it is what the user wants fixed.
  if (Proj.System == BuildSystem::LoneFiles && Proj.Units.size() == 1 &&
      llvm::none_of(Roles, [&](const auto &Known) {
        return roleOf(Known.first) == FileRole::Editable;
      }))
    if (const auto File = relativePath(Proj.Root, Proj.Units.front().File))
      Roles[*File] = FileRole::Editable;
}

FileRole FileRoles::roleOf(StringRef File) const {
  if (llvm::sys::path::is_absolute(File) || File.starts_with("../"))
    return FileRole::Foreign;
  const auto Known = Roles.find(File);
  FileRole Found = Known != Roles.end() ? Known->second
                   : inVendorFolder(File) || isFrameworkFile(File)
                       ? FileRole::Foreign
                   : inTestFolder(File) ? FileRole::Test
                                        : FileRole::Editable;
  if (!Globs.empty() && matchesSources(Globs, File))
    Found = FileRole::Editable;
  else if (!Globs.empty() && Found == FileRole::Editable)
    Found = FileRole::Foreign;
  if (Found == FileRole::Editable && !Paths.empty() && !isUnderAny(Paths, File))
    return FileRole::Excluded;
  return Found;
}

} // namespace repair
