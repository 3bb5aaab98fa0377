#include "change/Liveness.h"

#include "core/Counter.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace repair::change {

static Counter NumTraps("change.traps");

/// Without what it leaves as it is at both ends.
static Edit narrowed(Edit Whole, StringRef Text) {
  const StringRef Old = Text.substr(Whole.Offset, Whole.Length);
  const std::vector<StringRef> Was = wordsOf(Old), Is = wordsOf(Whole.Text);
  size_t Head = 0, Tail = 0, First = 0;
  const size_t Most = std::min(Was.size(), Is.size());
  for (; First < Most && Was[First] == Is[First]; ++First)
    Head += Was[First].size();
  for (size_t Back = 1;
       First + Back <= Most && Was[Was.size() - Back] == Is[Is.size() - Back];
       ++Back)
    Tail += Was[Was.size() - Back].size();
  Whole.Offset += Head;
  Whole.Length -= Head + Tail;
  Whole.Text = Whole.Text.substr(Head, Whole.Text.size() - Head - Tail);
  return Whole;
}

Edit Liveness::Switch::off() const {
  return {File->Name, Bytes.Begin, Bytes.size(),
          !Constant   ? ";"
          : *Constant ? "1"
                      : "0"};
}

bool Liveness::Switch::isEditedBy(const Patch &Fix) const {
  return llvm::any_of(Fix, [&](const Edit &Whole) {
    if (Whole.File != File->Name)
      return false;
    const Edit Own = narrowed(Whole, File->New.text());
    return Own.Offset < Bytes.End && Bytes.Begin < Own.end();
  });
}

std::optional<Patch> Liveness::Switch::trapUnder(const Patch &Fix) const {
  std::vector<Edit> Edits;
  if (Constant)
    Edits.push_back({File->Name, Bytes.Begin, 0, "(("});
  for (const Edit &Whole : Fix)
    Edits.push_back(Whole.File == File->Name ? narrowed(Whole, File->New.text())
                                             : Whole);
  if (Constant)
    Edits.push_back({File->Name, Bytes.End, 0,
                     *Constant ? ") ? 1 : (__builtin_trap(), 0))"
                               : ") ? (__builtin_trap(), 1) : 0)"});
  else
    Edits.push_back(
        {File->Name, Bytes.Begin, 0, "if (__builtin_trap(), 0) {} else "});
  return makePatch(std::move(Edits));
}

std::vector<Liveness::Switch> Liveness::possibleSwitches() const {
  constexpr size_t Most = 120;
  const CodeChange &Code = Known.code();
  std::vector<Switch> All;
  for (const unsigned Index : Known.Involved) {
    const Part &Own = Code[Index];
    const Version &Now = Own.File->New;
    const std::string Old = joined(Own.oldTokens());
    for (const Statement &Each : Own.New.in(Now.statements())) {
      const bool Returns = Each.isSimple() && Each.Tokens.front() == "return";
      const std::vector<Words> Clauses = clausesOf(
          Returns ? Each.Tokens.drop_front().drop_back() : Each.condition());
      for (const Words Clause : Clauses)
        if ((!Returns || Clauses.size() > 1) &&
            !StringRef(Old).contains(joined(Clause)))
          for (const bool Value : {false, true})
            All.push_back({Own.File, Now.bytesOf(Clause), Value});
      if (Each.isSimple() && declaredIn(Each.Tokens).empty() &&
          (Own.Old.empty() || Own.New.size() > 1))
        All.push_back({Own.File, Now.bytesOf(Each.Tokens)});
    }
  }
  All.resize(std::min(All.size(), Most));
  return All;
}

Expected<std::vector<Verdict>> Liveness::judge(ArrayRef<Patch> Patches,
                                               const Deadline &Until) const {
  constexpr unsigned Budget = 4, RunCredit = 32;
  if (Patches.empty())
    return std::vector<Verdict>();
  TestGoal Goal{.Failing = Known.Tests,
                .Passing = With.Whole.Passing,
                .Budget = Budget,
                .MaxRebuilds = 0,
                .MaySkipRuns = With.hasSlice(Known.Tests.front())};
  if (Goal.MaySkipRuns && With.RunCost > 0) {
    Goal.MaxLongRuns = llvm::divideCeil(RunCredit, With.RunCost);
    Goal.WantedAfter = [](size_t) { return SIZE_MAX; };
  }
  return With.Fast.judge(Patches, Goal, Until);
}

Expected<std::vector<Life>> Liveness::under(ArrayRef<Patch> Fixes,
                                            const Deadline &Until) {
  constexpr size_t MostSwitches = 6;
  With.Env.Status.phase("checking that the change stays alive", 0);
  if (!Switches) {
    const std::vector<Switch> Possible = possibleSwitches();
    std::vector<Patch> Offs;
    for (const Switch &Each : Possible)
      Offs.push_back({Each.off()});
    const std::vector<Verdict> Verdicts = TRY(judge(Offs, Until));
    Switches.emplace();
    KnowsAllSwitches = !llvm::is_contained(
        llvm::map_range(Verdicts, std::mem_fn(&Verdict::Result)),
        Verdict::Untried);
    for (const auto [Each, Validation] : llvm::zip(Possible, Verdicts))
      if (Validation.Result == Verdict::Passes &&
          Switches->size() < MostSwitches)
        Switches->push_back(Each);
  }

  std::vector<Life> Lives(Fixes.size(),
                          KnowsAllSwitches ? Life::Alive : Life::Unknown);
  std::vector<Patch> Traps;
  std::vector<size_t> Owners;
  for (const auto [Index, Fix] : llvm::enumerate(Fixes))
    for (const Switch &Each : *Switches) {
      std::optional<Patch> Trap = Each.trapUnder(Fix);
      // A statement that may as well be deleted can be edited into doing
      // nothing, and still be run.
      if (!Trap || (!Each.Constant && Each.isEditedBy(Fix)))
        Lives[Index] = Life::Unknown;
      if (Trap) {
        Traps.push_back(std::move(*Trap));
        Owners.push_back(Index);
      }
    }
  NumTraps += Traps.size();
  const std::vector<Verdict> Verdicts = TRY(judge(Traps, Until));
  for (const auto [Index, Validation] : llvm::zip(Owners, Verdicts))
    if (Validation.Result == Verdict::Passes)
      Lives[Index] = Life::Dead;
    else if ((Validation.Result != Verdict::Fails &&
              Validation.Result != Verdict::Partial) &&
             Lives[Index] != Life::Dead)
      Lives[Index] = Life::Unknown;
  if (Until.expired())
    std::ranges::replace(Lives, Life::Alive, Life::Unknown);
  return Lives;
}

} // namespace repair::change
