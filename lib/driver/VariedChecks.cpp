#include "driver/VariedChecks.h"

#include "core/Counter.h"
#include "driver/VaryLiterals.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StableHashing.h"

namespace repair {
namespace {

Counter NumInputs("varied.inputs");
Counter NumTelling("varied.telling-inputs");

constexpr size_t MostInputs = 32, MostSurvivors = 24;
/// For the build of the test and for all its runs, in the unit of `Cost.h`.
constexpr double MostCost = 4 * cost::CxxCompile;

/// The innermost place of the failure that is in a test.
std::optional<Location> failedCheck(const RepairSession &Session,
                                    const TestFailure &Failed) {
  std::vector<Location> Places = Failed.Frames;
  Places.insert(Places.begin(), Failed.Where);
  for (const Location &Place : Places)
    if (Place.Line && Session.Roles->roleOf(Place.File) == FileRole::Test)
      return Place;
  return std::nullopt;
}

/// The verdicts on one input.
struct Trial {
  const VariedLiteral *Input;
  const Verdict *Original;
  /// In the order of the survivors.
  ArrayRef<Verdict> Patched;

  bool isJudged() const {
    return Original->Result >= Verdict::Fails &&
           llvm::all_of(Patched, [](const Verdict &Each) {
             return Each.Result >= Verdict::Undecided;
           });
  }
  /// Where all fail, it is the expected value that was varied.
  bool hasKnownAnswer() const {
    return Original->survives() &&
           llvm::any_of(Patched, std::mem_fn(&Verdict::survives));
  }
  uint64_t outcomeOf(size_t Survivor) const {
    return llvm::stable_hash_combine(Patched[Survivor].Result,
                                     Patched[Survivor].Remaining.Digest);
  }
};

void weighByTrials(const CandidateRecords &Survivors, ArrayRef<Trial> Trials) {
  for (const auto [Index, Survivor] : llvm::enumerate(Survivors))
    for (const Trial &Each : Trials) {
      Survivor->Overfitting.Inputs += Each.hasKnownAnswer();
      Survivor->Overfitting.Changed +=
          Each.hasKnownAnswer() && !Each.Patched[Index].survives();
    }
}

/// Text that has quotes of its own gets no more.
std::string asQuoted(StringRef Code) {
  const std::string Quoted = change::inQuotes(Code);
  return Code.find_first_of("'\"") == 0 ? Quoted.substr(1, Quoted.size() - 2)
                                        : Quoted;
}

std::string tellingNote(const Trial &Telling, size_t Best, size_t Rival,
                        const CandidateRecord &Other) {
  const auto ResultWith = [&](size_t Survivor) {
    return Telling.Patched[Survivor].survives() ? "passes" : "fails";
  };
  const VariedLiteral &Input = *Telling.Input;
  const StringRef Own = ResultWith(Best), Theirs = ResultWith(Rival);
  const StringRef Text = StringRef(Other.Change.back().Text).trim();
  return format("with {0} for {1} at {2}:{3}, the test {4} with this fix and "
                "{5}{6} with another ({7} at {8}:{9}); add such a test to "
                "choose between them",
                asQuoted(Input.New), asQuoted(Input.Old),
                Input.Change.front().File, Input.Line, Own, Theirs,
                Own == Theirs ? " in another way" : "",
                Text.empty() ? "a deletion" : asQuoted(Text), Other.Where.File,
                Other.Where.Line);
}

/// Names the likeliest rival that some input tells from the best, and by
/// preference an input with which one of the two passes.
void noteTellingLiteral(const CandidateRecords &Survivors,
                        ArrayRef<Trial> Trials) {
  auto Order = llvm::to_vector(llvm::seq(Survivors.size()));
  std::ranges::stable_sort(Order, std::greater<>(), [&](size_t Index) {
    return weightOf(*Survivors[Index]);
  });
  const size_t Best = Order.front();
  for (const size_t Rival : llvm::drop_begin(Order)) {
    std::vector<Trial> Telling;
    llvm::copy_if(Trials, std::back_inserter(Telling), [&](const Trial &Each) {
      return Each.outcomeOf(Best) != Each.outcomeOf(Rival);
    });
    if (Telling.empty())
      continue;
    NumTelling += Telling.size();
    std::ranges::stable_partition(Telling, [&](const Trial &Each) {
      return Each.Patched[Best].survives() || Each.Patched[Rival].survives();
    });
    Survivors[Best]->Notes.push_back(
        tellingNote(Telling.front(), Best, Rival, *Survivors[Rival]));
    return;
  }
}

} // namespace

Error compareOnVariedChecks(const RepairSession &Session,
                            const ProjectSpace &Space,
                            ArrayRef<TestFailure> Failures,
                            const CandidateRecords &Survivors,
                            const Deadline &Until) {
  const TestId First = Space.goal().Failing.front();
  const auto *Failed =
      std::ranges::find(Failures, Space.nameOf(First), &TestFailure::Test);
  const auto Check =
      Failed == Failures.end() ? std::nullopt : failedCheck(Session, *Failed);
  CandidateRecords Rivals = Survivors;
  llvm::erase_if(Rivals, [](const CandidateRecord *Record) {
    return Record->Validation.Rebuilt || Record->Base.mayUndo();
  });
  if (!Check || Rivals.size() < 2 || Until.expired())
    return Error::success();
  std::ranges::stable_sort(Rivals, std::greater<>(), [](const auto *Record) {
    return weightOf(*Record);
  });
  Rivals.resize(std::min(Rivals.size(), MostSurvivors));

  const change::Version Code(TRY(Session.Sources->get(Check->File))->Text);
  std::vector<VariedLiteral> Inputs =
      varyLiterals(Check->File, Code, Check->Line);
  Inputs.resize(std::min(Inputs.size(), MostInputs));
  const size_t Stride = Rivals.size() + 1;
  if (Inputs.empty() ||
      Space.schemaCost(*Check) + Space.runCost(First) * Stride * Inputs.size() >
          MostCost)
    return Error::success();

  std::vector<Patch> Patches;
  for (const VariedLiteral &Input : Inputs) {
    Patches.push_back(Input.Change);
    for (const CandidateRecord *Rival : Rivals)
      Patches.push_back(combine(Rival->Change, Input.Change).value_or(Patch()));
  }
  Session.Status.phase("trying the fixes on other inputs", Patches.size());
  const std::vector<Verdict> Verdicts = TRY(
      Session.fastValidator(Space.coverage())
          ->judge(Patches, {.Failing = {First}, .Budget = 16, .MaxRebuilds = 0},
                  Until));
  if (Until.expired())
    return Error::success();

  std::vector<Trial> Trials;
  for (const auto [Index, Input] : llvm::enumerate(Inputs)) {
    const auto Own = ArrayRef(Verdicts).slice(Index * Stride, Stride);
    if (const Trial Next{&Input, Own.begin(), Own.drop_front()};
        Next.isJudged())
      Trials.push_back(Next);
  }
  NumInputs += Trials.size();
  weighByTrials(Rivals, Trials);
  noteTellingLiteral(Rivals, Trials);
  return Error::success();
}

} // namespace repair
