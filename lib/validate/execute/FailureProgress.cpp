#include "validate/execute/FailureProgress.h"

#include "localize/signals/FailureMessages.h"
#include "localize/signals/Words.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace repair {
namespace {

/// Each candidate's output is read, so of a huge one only the two ends are.
std::string endsOf(StringRef Output) {
  constexpr size_t EndBytes = 1U << 20;
  return (Output.take_front(EndBytes) +
          Output.substr(EndBytes).take_back(EndBytes))
      .str();
}

/// The first that a failure message names.
PrintedPlace firstPlaceIn(ArrayRef<FailureMessage> Messages) {
  const std::vector<PrintedPlace> Places =
      placesIn(Messages.empty() ? "" : Messages.front().Text);
  return Places.empty() ? PrintedPlace() : Places.front();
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

bool startsAWord(StringRef Line, std::initializer_list<StringRef> Stems) {
  return llvm::any_of(Stems, [&](StringRef Stem) {
    for (size_t Pos = Line.find(Stem); Pos != StringRef::npos;
         Pos = Line.find(Stem, Pos + 1))
      if (Pos == 0 || !(llvm::isAlnum(Line[Pos - 1]) || Line[Pos - 1] == '_'))
        return true;
    return false;
  });
}

/// Leaves out the lines that differ from run to run.
uint64_t digestOfRun(const TestResult &Ran) {
  uint64_t Digest = static_cast<uint64_t>(Ran.Result);
  const std::string Output = endsOf(Ran.Output);
  for (StringRef Line : llvm::split(Output, '\n'))
    if (!Line.starts_with("==") && !Line.contains("0x") &&
        !startsAWord(Line, {"ms", "sec", "seed"}))
      Digest = llvm::stable_hash_combine(Digest, llvm::xxh3_64bits(Line));
  return Digest;
}

} // namespace

FailureProgress::FailureProgress(const std::optional<std::string> &Stdout,
                                 const TestResult &Before)
    : Stdout(Stdout),
      CheckFile(
          firstPlaceIn(failureMessagesIn(endsOf(Before.Output), {})).Path) {
  Base = {standingOf(Before), digestOfRun(Before)};
}

/// More checks passed, then a calmer end, then fewer failure messages, then a
/// later first failure message.
int64_t FailureProgress::standingOf(const TestResult &Ran) const {
  constexpr int64_t Endings = 3, Range = 1 << 16;
  const bool Exited = Ran.Result == Outcome::Failed;
  if (Stdout)
    return 2 * agreementOf(Ran.Output, *Stdout) + Exited;
  const std::string Output = endsOf(Ran.Output);
  const std::vector<FailureMessage> Failures = failureMessagesIn(Output, {});
  const int64_t Passes = countPasses(Output), Count = Failures.size();
  const int64_t Ending =
      Exited ? 2
             : !Failures.empty() &&
                   Failures.back().Text.contains_insensitive("assert");
  const auto [File, Line] = firstPlaceIn(Failures);
  const int64_t Reached = CheckFile.empty() || File == CheckFile ? Line : 0;
  return ((Passes * Endings + Ending) * Range - Count) * Range +
         std::min(Reached, Range - 1);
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
