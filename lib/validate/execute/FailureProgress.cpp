#include "validate/execute/FailureProgress.h"

#include "llvm/ADT/StableHashing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace repair {
namespace {

/// What a test says of its checks, whatever its framework. `failureMessagesIn`
/// reads more strictly; with it, edits that get nowhere can seem to progress.
struct CheckTally {
  unsigned Passes = 0, Failures = 0;
  bool Asserts = false;
  /// The first place that a failure message names.
  StringRef File;
  unsigned Line = 0;
};

bool startsAWord(StringRef Line, std::initializer_list<StringRef> Stems) {
  return llvm::any_of(Stems, [&](StringRef Stem) {
    for (size_t Pos = Line.find(Stem); Pos != StringRef::npos;
         Pos = Line.find(Stem, Pos + 1))
      if (Pos == 0 || !(llvm::isAlnum(Line[Pos - 1]) || Line[Pos - 1] == '_'))
        return true;
    return false;
  });
}

/// Finds "FILE:12", "FILE(12)" or "line 12". `Line` is in lower case, and
/// `Written` is the same as it was printed.
void notePlace(StringRef Line, StringRef Written, CheckTally &Into) {
  for (size_t Pos = 1; Pos + 1 < Line.size() && !Into.Line; ++Pos) {
    if (!llvm::isDigit(Line[Pos + 1]))
      continue;
    const StringRef Before = Line.take_front(Pos);
    const StringRef Name = Before.substr(Before.find_last_of(" /") + 1);
    const bool InFile =
        (Line[Pos] == ':' || Line[Pos] == '(') && Name.contains('.');
    StringRef Number = Line.substr(Pos + 1);
    if ((InFile || (Line[Pos] == ' ' && Name == "line")) &&
        !Number.consumeInteger(10, Into.Line))
      Into.File = Written.take_front(Pos).take_back(InFile ? Name.size() : 0);
  }
}

/// Each candidate's output is read, so of a huge one only the two ends are.
std::vector<StringRef> linesToRead(StringRef Output) {
  constexpr size_t EndBytes = 1U << 20;
  std::vector<StringRef> Lines;
  if (Output.size() > 2 * EndBytes) {
    llvm::append_range(Lines, llvm::split(Output.take_front(EndBytes), '\n'));
    Output = Output.take_back(EndBytes).split('\n').second;
  }
  llvm::append_range(Lines, llvm::split(Output, '\n'));
  return Lines;
}

CheckTally tallyChecks(StringRef Output) {
  constexpr size_t LongestLine = 300;
  CheckTally Tally;
  for (StringRef Written : linesToRead(Output)) {
    const std::string Line = Written.take_front(LongestLine).lower();
    const bool Asserts = startsAWord(Line, {"assert"});
    const bool Passes = startsAWord(Line, {"pass", "ok"});
    if (Passes && !startsAWord(Line, {"fail", "not ok"})) {
      ++Tally.Passes;
    } else if (Asserts ||
               startsAWord(Line, {"fail", "not ok", "error", "expected",
                                  "mismatch", "wrong"})) {
      ++Tally.Failures;
      Tally.Asserts |= Asserts;
      notePlace(Line, Written, Tally);
    }
  }
  return Tally;
}

/// The words that are where they should be, less those that are not.
int64_t agreementOf(StringRef Printed, StringRef Wanted) {
  int64_t Score = 0;
  while (!Printed.empty()) {
    StringRef Line, Model;
    std::tie(Line, Printed) = Printed.split('\n');
    std::tie(Model, Wanted) = Wanted.split('\n');
    while (!Line.trim().empty()) {
      StringRef Word, Right;
      std::tie(Word, Line) = llvm::getToken(Line);
      std::tie(Right, Model) = llvm::getToken(Model);
      // Printing nothing is no better than printing the wrong word.
      Score += Right.empty() ? -1 : Word == Right;
    }
  }
  return Score;
}

/// Leaves out the lines that differ from run to run.
uint64_t digestOfRun(const TestResult &Ran) {
  uint64_t Digest = static_cast<uint64_t>(Ran.Result);
  for (StringRef Line : linesToRead(Ran.Output))
    if (!Line.starts_with("==") && !Line.contains("0x") &&
        !startsAWord(Line, {"ms", "sec", "seed", "duration"}))
      Digest = llvm::stable_hash_combine(Digest, llvm::xxh3_64bits(Line));
  return Digest;
}

} // namespace

FailureProgress::FailureProgress(const std::optional<std::string> &Stdout,
                                 const TestResult &Before)
    : Stdout(Stdout), CheckFile(tallyChecks(Before.Output).File) {
  Base = {standingOf(Before), digestOfRun(Before)};
}

/// More checks passed, then a calmer end, then fewer failure messages, then a
/// later first failure message.
int64_t FailureProgress::standingOf(const TestResult &Ran) const {
  constexpr int64_t Endings = 3, Range = 1 << 16;
  const bool Exited = Ran.Result == Outcome::Failed;
  if (Stdout)
    return 2 * agreementOf(Ran.Output, *Stdout) + Exited;
  const CheckTally Tally = tallyChecks(Ran.Output);
  const int64_t Ending = Exited ? 2 : Tally.Asserts;
  const int64_t Line =
      CheckFile.empty() || Tally.File == CheckFile ? Tally.Line : 0;
  return ((Tally.Passes * Endings + Ending) * Range - Tally.Failures) * Range +
         std::min(Line, Range - 1);
}

Symptom FailureProgress::read(const TestResult &Ran) const {
  if (Ran.passed() || Ran.Result == Outcome::Cancelled)
    return {};
  const uint64_t Digest = digestOfRun(Ran);
  if (Digest == Base.Digest)
    return {};
  return {standingOf(Ran) - Base.Progress, Digest};
}

} // namespace repair
