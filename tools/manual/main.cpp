// Writes the man page and the Bash completion into the folder that is named.
#include "config/CommandLine.h"
#include "config/OptionTable.h"
#include "support/Files.h"
#include "llvm/Support/raw_ostream.h"

namespace repair {

/// Text that roff prints as it stands, on one input line.
static std::string roff(StringRef Text) {
  static const std::map<char, StringRef> Escapes = {
      {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'\n', " "}};
  std::string Escaped = "\\&";
  for (const char Byte : Text.trim())
    Escaped +=
        Escapes.contains(Byte) ? Escapes.at(Byte).str() : std::string(1, Byte);
  return Escaped;
}

static std::string manEntry(const Option &Row) {
  std::string Entry = ".TP\n";
  if (!Row.Letter.empty())
    Entry += repair::format("\\fB\\-{0}\\fR, ", Row.Letter);
  Entry += repair::format("\\fB\\-\\-{0}\\fR", roff(Row.Name));
  if (Row.Value.Kind != Binding::Switch)
    Entry += repair::format("=\\fI{0}\\fR", roff(Row.Value.Placeholder));
  Entry += "\n" + roff(Row.Help) + "\n";

  std::vector<StringRef> Takers;
  for (const CommandInfo &Subcommand : repairProgram().Commands)
    if (Row.Subcommands & Subcommand.Bit)
      Takers.push_back(Subcommand.Name.empty() ? "a repair" : Subcommand.Name);
  if (Takers.size() < repairProgram().Commands.size())
    Entry += "For " + llvm::join(Takers, ", ") + ".\n";
  return Entry;
}

static std::string manPage(const OptionTable &Table) {
  std::string Page = R"(.TH CLANG\-REPAIR 1 "" "clang\-repair )" REPAIR_VERSION
                     R"(" "User Commands"
.ad l
.nh
.SH NAME
clang\-repair \- find, confirm and rank fixes for failing C and C++ tests
.SH SYNOPSIS
\fBclang\-repair\fR [\fICOMMAND\fR] [\fIOPTION\fR...] [\fIPATH\fR...] [\fB\-\-\fR \fIFLAGS\fR]
.SH DESCRIPTION
Runs a project's tests, tries small edits where the failing ones point, and
prints those that make every test pass, best first.
It builds and tests in a private workspace.
Only \fB\-\-fix\fR, \fBapply\fR and the outputs that you name write to your files.
.SH COMMANDS
)";
  for (const CommandInfo &Subcommand : repairProgram().Commands)
    Page += repair::format(".TP\n\\fBclang\\-repair{0}{1}\\fR {2}\n{3}\n",
                           Subcommand.Name.empty() ? "" : " ", Subcommand.Name,
                           roff(Subcommand.Operands), roff(Subcommand.Summary));
  Page += ".SH OPTIONS\n";
  StringRef Section;
  for (const Option &Row : Table) {
    if (std::exchange(Section, Row.Section) != Row.Section)
      Page += ".SS " + Section.str() + "\n";
    Page += manEntry(Row);
  }
  return Page + ".SH EXIT STATUS\n" +
         roff(repairProgram().Epilogue.split("Exit status:").second) + R"(
.SH FILES
.TP
.I .clang\-repair
Settings in YAML, found by walking up from the sources.
The keys are the options in CamelCase, such as \fBMaxFixes\fR. Flags win.
.SH EXAMPLES
.nf
clang\-repair \-p build \-\-fix
clang\-repair prog.c \-\-cases=tests \-\- \-lm
clang\-repair lint \-\-since=main \-\-warnings\-as\-errors
.fi
.SH SEE ALSO
.BR clang\-tidy (1),
.BR clang\-apply\-replacements (1)
)";
}

static std::string bashCompletion(const OptionTable &Table) {
  std::string Commands, Flags, Values;
  for (const CommandInfo &Subcommand :
       llvm::reverse(repairProgram().Commands)) {
    Commands += Subcommand.Name.empty() ? "" : " " + Subcommand.Name.str();
    Flags += repair::format("    {0}) words='",
                            Subcommand.Name.empty() ? "*" : Subcommand.Name);
    for (const Option &Row : Table)
      if (Row.Subcommands & Subcommand.Bit)
        Flags += repair::format(" --{0}{1}", Row.Name,
                                Row.Value.Kind == Binding::Switch ? "" : "=");
    Flags += "' ;;\n";
  }
  for (const Option &Row : Table) {
    std::string Choices = Row.Value.Placeholder;
    std::ranges::replace(Choices, '|', ' ');
    if (Choices != Row.Value.Placeholder)
      Values +=
          repair::format("    --{0}) words='{1}' ;;\n", Row.Name, Choices);
  }
  return repair::format(
      R"sh(# Bash completion for clang-repair. Where it offers nothing, Bash offers files.
_clang_repair() {{
  local current=${{COMP_WORDS[COMP_CWORD]} flag=${{COMP_WORDS[COMP_CWORD-1]} commands='{0} '
  local command='' words='' word
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ -z $command && $commands == *" $word "* ]] && command=$word
  done
  # Bash makes a word of the '=' in --flag=value.
  [[ $flag == = ]] && flag=${{COMP_WORDS[COMP_CWORD-2]}
  [[ $current == = ]] && current=''

  if [[ $current == -* ]]; then
    case $command in
{1}    esac
  else
    case $flag in
{2}    -*) ;;
    *) [[ -n $command ]] || words=$commands ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  [[ ${{COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _clang_repair clang-repair
)sh",
      Commands, Flags, Values);
}

static Error writeManual(StringRef Folder) {
  Options Defaults;
  const OptionTable Table = optionTable(Defaults);
  TRY(writeFile(joinPath(Folder, "clang-repair.1"), manPage(Table)));
  return writeFile(joinPath(Folder, "clang-repair.bash"),
                   bashCompletion(Table));
}

} // namespace repair

int main(int Count, char **Values) {
  llvm::ExitOnError Exit("write-manual: ");
  Exit(Count == 2 ? repair::writeManual(Values[1])
                  : repair::fail("name one folder to write to"));
}
