// `clang-repair validate`: judge patches from anywhere.

#include "Subcommand.h"
#include "driver/ValidatePatches.h"
#include "project/database/Flags.h"
#include "report/PatchFile.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

struct NamedPatches {
  std::vector<std::string> Names;
  std::vector<Patch> Patches;
};

/// A file is one patch, but for a report, whose fixes are rivals.
Error readPatches(const std::string &Path, const Options &Opts,
                  const SourceFiles &Sources, NamedPatches &Out) {
  const std::string Name = relativePath(Opts.Directory, Path).value_or(Path);
  const PatchFile Read = TRY(readPatchFile(Path, Sources));
  if (!Read.Refused.empty())
    return fail("{0}", Read.Refused.front());
  Patch Whole;
  for (auto [Index, Fix] : llvm::enumerate(Read.Fixes)) {
    if (Read.Alternatives) {
      Out.Names.push_back(format("{0}, fix {1}", Name, Index + 1));
      Out.Patches.push_back(Fix.Change);
    } else if (std::optional<Patch> Both = combine(Whole, Fix.Change)) {
      Whole = std::move(*Both);
    } else {
      return fail("'{0}' holds edits that overlap, so they cannot be applied "
                  "together; give each in a file of its own",
                  Name);
    }
  }
  if (Read.Alternatives && !Read.Fixes.empty())
    return Error::success();
  if (Whole.empty())
    return fail("'{0}' holds no edit", Name);
  Out.Names.push_back(Name);
  Out.Patches.push_back(std::move(Whole));
  return Error::success();
}

Expected<NamedPatches> readPatches(const Options &Opts,
                                   const SourceFiles &Sources) {
  if (Opts.Paths.empty())
    return fail("name a patch to judge: clang-repair validate PATCH...");
  NamedPatches Read;
  for (const std::string &Path : Opts.Paths)
    TRY(readPatches(Path, Opts, Sources, Read));
  return Read;
}

void printVerdict(const RepairSession &Project, StringRef Name,
                  const Patch &Change, const Verdict &Out) {
  constexpr size_t DiagnosticLines = 20;
  const StringRef Word = Out.Result == Verdict::Passes    ? "passes"
                         : Out.Result == Verdict::Partial ? "partial"
                         : Out.Result == Verdict::Fails   ? "fails"
                         : Out.Result == Verdict::DoesNotBuild
                             ? "does not build"
                             : "not judged within the time limit";
  llvm::outs() << asPrintable(Name) << ": " << Word << '\n';
  auto List = [&](StringRef Verb, ArrayRef<TestId> Ids) {
    for (const std::string &Test : Project.namesOf(Ids))
      llvm::outs() << "  " << Verb << ' ' << asPrintable(Test) << '\n';
  };
  List("fixes", Out.Fixed);
  List("breaks", Out.Broken);
  if (Out.Result >= Verdict::Fails)
    List("flaky, so not judged:", Project.Before.Flaky);
  if (Out.Result >= Verdict::Fails) {
    std::vector<TestId> Left = Project.Before.Failing;
    llvm::erase_if(
        Left, [&](TestId Id) { return llvm::is_contained(Out.Fixed, Id); });
    List("still fails", Left);
  }
  llvm::SmallVector<StringRef> ErrorLines;
  StringRef(Out.Diagnostics).split(ErrorLines, '\n', -1, /*KeepEmpty=*/false);
  for (StringRef Line : ArrayRef(ErrorLines).take_front(DiagnosticLines))
    llvm::outs() << "  " << asPrintable(Line) << '\n';
  for (ArrayRef<Edit> Edits : editsByFile(Change)) {
    const std::string &File = Edits.front().File;
    if (Project.Roles->roleOf(File) == FileRole::Test)
      llvm::outs() << "  note: it edits test code, in " << asPrintable(File)
                   << '\n';
    else if (Project.Space->project().unitsReading(File).empty())
      llvm::outs() << "  note: no compile reads " << asPrintable(File) << '\n';
  }
}

Expected<ExitStatus> validateCommand(const Invocation &Call) {
  const Deadline Until = Call.Until.within(Call.Opts.TimeLimit);
  // The arguments are patches, but for the lone sources of a project.
  Options Opts = Call.Opts, Given = Call.Opts;
  const auto IsSource = [](StringRef Path) {
    return languageOf(Path) != Language::Other;
  };
  llvm::erase_if(Opts.Paths, std::not_fn(IsSource));
  llvm::erase_if(Given.Paths, IsSource);
  // A patch that cannot be read should not wait for a build to say so.
  TRY(readPatches(Given, SourceFiles(TRY(loadProject(Opts)).Root)));

  const auto Project = TRY(RepairSession::open(Opts, Until, Call.Status));
  if (!Project->Before.Refused.empty())
    return fail("{0}", Project->describeRefusals());
  const NamedPatches Read = TRY(readPatches(Given, *Project->Sources));
  const auto Verdicts = TRY(validatePatches(*Project, Read.Patches, Until));
  if (Call.Until.cancelled())
    return CannotRun;
  Call.Status.phase("", 0);
  for (auto [Name, Change, Out] : llvm::zip(Read.Names, Read.Patches, Verdicts))
    printVerdict(*Project, Name, Change, Out);
  const bool SomePasses = llvm::any_of(Verdicts, [](const Verdict &Out) {
    return Out.Result == Verdict::Passes;
  });
  if (!SomePasses)
    return FixOffered;
  return Project->Before.Flaky.empty() ? Done : NoFix;
}

const Subcommand ValidateEntry("validate", validateCommand);

} // namespace
} // namespace repair
