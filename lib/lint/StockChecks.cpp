#include "lint/StockChecks.h"

#include "config/Option.h"
#include "lint/Checks.h"
#include "lint/Finding.h"
#include "project/database/LlvmTools.h"
#include "support/Files.h"
#include "support/TemporaryFolder.h"
#include "clang/Format/Format.h"
#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

namespace repair {

static Expected<ProcessResult> runClangTidy(std::vector<std::string> Args,
                                            const Options &Opts,
                                            const Deadline &Until) {
  const std::string Program = llvmToolsDir() + "/clang-tidy";
  if (!llvm::sys::fs::can_execute(Program))
    return fail("checks other than repair-* need '{0}'; install clang-tidy-{1}",
                Program, LLVM_VERSION_MAJOR);
  Args.insert(Args.begin(), Program);
  return runProcess(
      {.Args = std::move(Args), .Directory = Opts.Directory, .Env = Opts.Env},
      Until);
}

static Expected<std::vector<std::string>> stockCheckNames(const Options &Opts) {
  const ProcessResult Listed =
      TRY(runClangTidy({"--list-checks", "--config={Checks: '*'}"}, Opts, {}));
  if (!Listed.succeeded())
    return fail("clang-tidy cannot list its checks: {0}", Listed.Err);
  std::vector<std::string> Names;
  for (StringRef Line : llvm::split(Listed.Out, '\n'))
    if (Line.starts_with(" "))
      Names.push_back(Line.trim().str());
  return Names;
}

Expected<ChosenChecks> chooseChecks(const Options &Opts) {
  llvm::SmallVector<StringRef> Added;
  llvm::SplitString(Opts.Lint.Checks, Added, ", \t\r\n");
  llvm::erase_if(Added, [](StringRef Glob) { return Glob.starts_with("-"); });

  std::vector<std::string> Known = builtInChecks();
  Known.emplace_back(FormatCheck);
  if (llvm::any_of(Added, [](StringRef Glob) {
        return !Glob.starts_with("repair-") && Glob != FormatCheck;
      }))
    llvm::append_range(Known, TRY(stockCheckNames(Opts)));
  for (StringRef Glob : Added) {
    if (llvm::any_of(Known, [&](StringRef Name) {
          return isChosen(Name, "-*," + Glob.str());
        }))
      continue;
    if (std::string Nearest = nearestSpelling(Glob, Known); !Nearest.empty())
      return fail("no check matches '{0}'; did you mean '{1}'?", Glob, Nearest);
    return fail(
        "no check matches '{0}'; \"--list-checks --checks='*'\" lists them all",
        Glob);
  }

  ChosenChecks Chosen;
  for (const std::string &Name : Known) {
    if (!isChosen(Name, Opts.Lint.Checks))
      continue;
    Chosen.Names.push_back(Name);
    Chosen.Format |= Name == FormatCheck;
    Chosen.Stock |= Name != FormatCheck && !Name.starts_with("repair-");
  }
  llvm::sort(Chosen.Names);
  return Chosen;
}

static Expected<std::vector<clang::tooling::Diagnostic>>
stockDiagnostics(const Unit &Entry, std::vector<std::string> Flags,
                 const Options &Opts, const Deadline &Until) {
  const auto Temporary = TRY(TemporaryFolder::make("clang-repair-lint"));
  const std::string &Folder = Temporary->path();

  llvm::json::Value Database =
      llvm::json::Array{llvm::json::Object{{"directory", Entry.Directory},
                                           {"file", Entry.File},
                                           {"arguments", Entry.ClangArgs}}};
  TRY(writeFile(joinPath(Folder, "compile_commands.json"),
                repair::format("{0}", Database)));
  const std::string Fixes = joinPath(Folder, "fixes.yaml");
  llvm::append_values(Flags, "-p", Folder, "--quiet", "--header-filter=.*",
                      "--warnings-as-errors=-*", "--export-fixes=" + Fixes,
                      Entry.File);
  const ProcessResult Proc = TRY(runClangTidy(std::move(Flags), Opts, Until));
  if (!Proc.succeeded())
    return fail("clang-tidy fails on '{0}':\n{1}", Entry.File,
                StringRef(Proc.Err + Proc.Out).take_front(2000).trim());

  clang::tooling::TranslationUnitDiagnostics Parsed;
  if (!llvm::sys::fs::exists(Fixes))
    return Parsed.Diagnostics;
  const std::string Yaml = TRY(readFile(Fixes));
  llvm::yaml::Input Reader(Yaml);
  Reader >> Parsed;
  if (Reader.error())
    return fail("cannot read what clang-tidy found in '{0}'", Entry.File);
  return Parsed.Diagnostics;
}

static std::vector<Fix>
findingsOf(ArrayRef<clang::tooling::Diagnostic> Diagnostics, const Unit &Entry,
           const SourceFiles &Sources) {
  auto Find = [&](StringRef Path) -> NamedLines {
    const std::string Full = canonicalPath(Entry.Directory, Path);
    const std::optional<std::string> Name = relativePath(Sources.root(), Full);
    const SourceFile *Source =
        Name ? llvm::expectedToOptional(Sources.get(*Name)).value_or(nullptr)
             : nullptr;
    // Offsets into the file on disk mean nothing in an editor's buffer.
    if (!Source || llvm::expectedToOptional(readFile(Full)) != Source->Text)
      return {};
    return {*Name, &Source->Index};
  };
  std::vector<Fix> Findings;
  for (const clang::tooling::Diagnostic &Diag : Diagnostics)
    if (std::optional<Fix> Finding = findingFrom(Diag, Find))
      Findings.push_back(std::move(*Finding));
  return Findings;
}

Expected<std::vector<Fix>> stockFindings(const Unit &Entry,
                                         const SourceFiles &Sources,
                                         const Options &Opts,
                                         const Deadline &Until) {
  return findingsOf(
      TRY(stockDiagnostics(Entry, {"--checks=-*," + Opts.Lint.Checks}, Opts,
                           Until)),
      Entry, Sources);
}

Expected<std::vector<Fix>> stockFixIts(const Unit &Entry,
                                       const SourceFiles &Sources,
                                       const Options &Opts,
                                       const Deadline &Until) {
  // With `--config`, nothing that the project's `.clang-tidy` says is done.
  const auto Found = TRY(stockDiagnostics(
      Entry,
      {"--config={Checks: '-*,clang-diagnostic-*,bugprone-*,"
       "-bugprone-reserved-identifier,-bugprone-easily-swappable-parameters,"
       "-bugprone-exception-escape,-bugprone-unchecked-optional-access'}",
       "--extra-arg=-Wall", "--extra-arg=-Wextra", "--extra-arg=-Wno-unused",
       "--extra-arg=-Wunused-value"},
      Opts, Until));
  // Where it is not sure, the compiler offers its fix-its in notes.
  std::vector<clang::tooling::Diagnostic> Offers = Found;
  for (const clang::tooling::Diagnostic &Diag : Found)
    for (const clang::tooling::DiagnosticMessage &Note : Diag.Notes)
      Offers.emplace_back(Diag).Message.Fix = Note.Fix;
  std::vector<Fix> Findings = findingsOf(Offers, Entry, Sources);
  std::erase_if(Findings,
                [](const Fix &Finding) { return Finding.Change.empty(); });
  return Findings;
}

Expected<std::vector<Fix>> formatFindings(StringRef File,
                                          const SourceFiles &Sources) {
  const SourceFile &Source = *TRY(Sources.get(File));
  const std::string Path = joinPath(Sources.root(), File);
  auto Style = clang::format::getStyle("file", Path, "LLVM", Source.Text);
  if (!Style)
    return fail("cannot use the .clang-format for '{0}': {1}", File,
                toString(Style.takeError()));

  std::vector<Fix> Findings;
  unsigned LastLine = 0;
  for (const clang::tooling::Replacement &Replacement : clang::format::reformat(
           *Style, Source.Text, clang::tooling::Range(0, Source.Text.size()),
           Path)) {
    const Edit Edit{File.str(), Replacement.getOffset(),
                    Replacement.getLength(),
                    Replacement.getReplacementText().str()};
    if (Source.Text.substr(Edit.Offset, Edit.Length) == Edit.Text)
      continue;
    // Indentation is white space that starts on the line before.
    const unsigned Line = Source.Index.lineOf(Edit.end());
    if (Findings.empty() || Line > LastLine + 1)
      Findings.push_back(
          {.Where = {Edit.File, Line, Source.Index.columnOf(Edit.end())},
           .Message = "code should be clang-formatted",
           .Check = FormatCheck.str()});
    Findings.back().Change.push_back(Edit);
    LastLine = Line;
  }
  return Findings;
}

} // namespace repair
