// `--cases`: a folder of inputs and the outputs that they should give.

#include "testing/discovery/Registry.h"

#include "support/Files.h"
#include "support/Text.h"
#include "testing/Naming.h"
#include "testing/discovery/CaseFiles.h"
#include "testing/discovery/Executables.h"
#include "testing/run/Judge.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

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

/// As a program on Linux expects it, whatever saved it. Data with a zero byte
/// is not text, and keeps its line ends.
static Expected<std::string> readCaseFile(StringRef Folder, StringRef File) {
  constexpr uint64_t LargestCase = 256 << 20;
  std::string Text = TRY(readTextFile(joinPath(Folder, File), LargestCase));
  return StringRef(Text).contains('\0') ? Text : withLineFeeds(Text);
}

static void noteLeftOutFiles(ArrayRef<std::string> Files, Progress &Status) {
  constexpr size_t Named = 20;
  if (Files.empty())
    return;
  Status.note(format(
      "--cases: left out, as no part of a case: {0}{1}",
      llvm::join(Files.take_front(Named), ", "),
      Files.size() > Named
          ? format(" and {0} more, which --verbose lists", Files.size() - Named)
          : ""));
  for (const std::string &File :
       Files.drop_front(std::min(Files.size(), Named)))
    Status.detail("--cases: left out: " + File);
}

Expected<Entries> inputOutputEntries(const Survey &In) {
  Entries All;
  if (In.Opts.Cases.empty())
    return All;
  const CaseFiles Files = TRY(findCaseFiles(In.Opts.Cases));
  noteLeftOutFiles(Files.LeftOut, In.Status);
  const std::string Path = TRY(programForCases(In));
  for (const CasePair &Pair : Files.Pairs) {
    std::string Input = TRY(readCaseFile(In.Opts.Cases, Pair.Input));
    const std::string Output = TRY(readCaseFile(In.Opts.Cases, Pair.Output));
    All.push_back({.Name = Pair.Name,
                   .Cmd = {.Args = {Path},
                           .Directory = In.Proj.Root,
                           .Env = In.Env,
                           .Input = std::move(Input)},
                   .Judged = {.Stdout = withoutTrailingSpace(Output)}});
  }
  return All;
}

} // namespace repair::suite
