// `--cases`: a folder of inputs and the outputs that they should give.

#include "testing/Registry.h"

#include "support/Files.h"
#include "testing/Executables.h"
#include "testing/Judge.h"
#include "testing/Naming.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

namespace repair::suite {

static Expected<std::string> programForCases(const Survey &In) {
  std::vector<StringRef> Paths;
  for (const Program &Each : In.Proj.Programs)
    if (!Each.IsLibrary)
      Paths.push_back(Each.Path);
  if (Paths.size() > 1)
    llvm::erase_if(Paths, [&](StringRef Path) {
      return isTestName(llvm::sys::path::filename(Path)) ||
             In.Built.inspect(Path.str()).Dialect;
    });
  if (Paths.size() == 1)
    return Paths.front().str();
  return fail("--cases needs one program to run, but {0}; name its sources "
              "and put its flags after '--', or use --test-cmd",
              Paths.empty() ? "none is known"
                            : "the build makes " + llvm::join(Paths, ", "));
}

/// The names of the cases, with 2 ahead of 10.
static Expected<Arguments> caseNames(const std::string &Folder) {
  std::map<std::string, std::set<std::string>> Found;
  std::error_code Failed;
  for (llvm::sys::fs::directory_iterator It(Folder, Failed), End;
       !Failed && It != End; It.increment(Failed)) {
    const auto [Name, Kind] = llvm::sys::path::filename(It->path()).rsplit('.');
    if ((Kind == "in" || Kind == "out") && !Name.empty() && Name[0] != '.')
      Found[Name.str()].insert(Kind.str());
  }
  if (Failed)
    return fail("cannot read the --cases folder '{0}': {1}", Folder,
                Failed.message());
  Arguments Names;
  for (const auto &[Name, Kinds] : Found) {
    if (Kinds.contains("in") && !Kinds.contains("out"))
      return fail("'{0}/{1}.in' has no '{1}.out' beside it; add the output "
                  "that it should give",
                  Folder, Name);
    // `a.out` is more likely a program than half of a case.
    if (!Kinds.contains("in") && Name != "a")
      return fail("'{0}/{1}.out' has no '{1}.in' beside it; add the input, "
                  "even if it is empty",
                  Folder, Name);
    if (Kinds.contains("in"))
      Names.push_back(Name);
  }
  if (Names.empty())
    return fail("there are no cases in '{0}'; each is a pair of files, NAME.in "
                "and NAME.out",
                Folder);
  llvm::sort(Names,
             [](StringRef A, StringRef B) { return A.compare_numeric(B) < 0; });
  return Names;
}

/// The file's text. An editor's byte order mark is no part of it.
static Expected<std::string> readCaseFile(const std::string &Path) {
  constexpr uint64_t LargestCase = 256 << 20;
  std::string Bytes = TRY(readFile(Path, LargestCase));
  if (StringRef(Bytes).starts_with(ByteOrderMark))
    return Bytes.substr(ByteOrderMark.size());
  const ArrayRef<char> Raw(Bytes.data(), Bytes.size());
  std::string Text;
  if (llvm::hasUTF16ByteOrderMark(Raw) && Raw.size() % 2 == 0 &&
      llvm::convertUTF16ToUTF8String(Raw, Text))
    return Text;
  return Bytes;
}

Expected<Entries> inputOutputEntries(const Survey &In) {
  Entries All;
  if (In.Opts.Cases.empty())
    return All;
  const Arguments Names = TRY(caseNames(In.Opts.Cases));
  const std::string Path = TRY(programForCases(In));
  for (const std::string &Name : Names) {
    const std::string Stem = joinPath(In.Opts.Cases, Name);
    std::string Input = TRY(readCaseFile(Stem + ".in"));
    const std::string Output = TRY(readCaseFile(Stem + ".out"));
    All.push_back({.Name = Name,
                   .Cmd = {.Args = {Path},
                           .Directory = In.Proj.Root,
                           .Env = In.Env,
                           .Input = std::move(Input)},
                   .Judged = {.Stdout = withoutTrailingSpace(Output)}});
  }
  return All;
}

} // namespace repair::suite
