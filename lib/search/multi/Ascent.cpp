#include "search/multi/Ascent.h"

#include "search/Siblings.h"
#include "search/multi/Pairs.h"

namespace repair {

/// Survivors that go on to meet every failing test.
static constexpr size_t MostLeads = 48;
/// Edits whose siblings are looked for.
static constexpr size_t SiblingOrigins = 1500;
/// Pairs come after this many rounds of single edits. The last size repeats.
static constexpr unsigned RoundsBeforePairs = 2;
static constexpr size_t PairRoundSizes[] = {2'000, 6'000, 24'000};

std::set<Location> linesOfSuspects(ArrayRef<Suspect> Suspects) {
  std::set<Location> Found;
  for (const Suspect &Each : Suspects)
    Found.insert({Each.Where.File, Each.Where.Line});
  return Found;
}

std::optional<Parts> withSiblings(const Toolkit &Kit, const Part &Origin,
                                  const std::set<Location> &Reached) {
  std::vector<std::string> Files;
  for (auto It = Reached.begin(); It != Reached.end();
       It = Reached.upper_bound({It->File, UINT_MAX}))
    Files.push_back(It->File);
  Parts All = {Origin};
  for (const Sibling &Each :
       siblingsOf(Origin, Kit.Index, Files, [&](const Location &Where) {
         return Reached.contains({Where.File, Where.Line});
       }))
    if (Kit.Context.Space.mayEdit(Each.Same.What))
      All = stacked(All, Each.Same);
  return All.size() > 1 ? std::optional(All) : std::nullopt;
}

/// Judges each patch together with the base, through the search's own ledger.
class Ascent::Stacking : public Validator {
public:
  Stacking(SearchContext &Outer, const Combination &Given) : Outer(Outer) {
    // On a base that cannot be woven, every patch would need its own build.
    if (!Given.Out.Rebuilt || Outer.Opts.Validate == ValidatorKind::Plain)
      Base = Given;
  }

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches, const Goal &Aim,
                                       const Deadline &Until) override {
    std::vector<Verdict> Verdicts(Patches.size(), {Verdict::Fails});
    std::vector<Patch> Stacks;
    std::vector<Verdict *> Into;
    for (auto [Change, Out] : llvm::zip(Patches, Verdicts)) {
      if (const Verdict *Known = recall(Change, Aim)) {
        Out = *Known;
      } else if (std::optional<Patch> Both = stack(Change)) {
        Stacks.push_back(std::move(*Both));
        Into.push_back(&Out);
      }
    }
    if (!Base.Edits.empty() && !Start) {
      Stacks.push_back(*patchOf(Base.Edits));
      Into.push_back(&Start.emplace());
    }
    // The validator takes what the base mends for failing, as it does
    // unpatched.
    Goal Wider = Aim;
    Wider.WantedAfter = nullptr;
    llvm::append_range(Wider.Failing, Base.Out.Mends);
    auto Judged = TRY(Outer.Book.probe(Stacks, Wider, Until));
    for (auto [Out, Seen] : llvm::zip(Into, Judged)) {
      *Out = std::move(Seen);
      llvm::erase_if(Out->Mends,
                     [&](TestId Id) { return Id != Aim.Failing.front(); });
      if (Out->Result == Verdict::Partial)
        Out->Result = Verdict::Fails;
    }
    return Verdicts;
  }

  /// How the target fails with the base alone.
  Symptom start() const { return Start ? Start->Still : Symptom(); }

private:
  /// What the search for a complete edit has shown of it, if that settles it.
  const Verdict *recall(const Patch &Change, const Goal &Aim) const {
    const Attempt *Tried = Outer.Book.find(Change);
    if (!Tried || Tried->Out.Result == Verdict::Untried || !Base.Edits.empty())
      return nullptr;
    const Verdict &Out = Tried->Out;
    const bool Settles =
        Out.Result == Verdict::DoesNotBuild ||
        (Out.Mends.empty() && (Aim.Shortcuts || !Out.Presumed) &&
         Aim.Failing.front() == Outer.Book.whole().Failing.front());
    return Settles ? &Out : nullptr;
  }

  std::optional<Patch> stack(const Patch &Top) const {
    Patch Below;
    for (const Part &Each : Base.Edits)
      if (combine(Each.What.Change, Top))
        Below = combine(Below, Each.What.Change).value_or(Below);
    return combine(Below, Top);
  }

  SearchContext &Outer;
  Combination Base;
  std::optional<Verdict> Start;
};

/// Stands in for plain builds: only the finished combination needs one.
class Ascent::Trusting : public Validator {
public:
  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches, const Goal &Aim,
                                       const Deadline &) override {
    return std::vector<Verdict>(Patches.size(), {Verdict::Passes, Aim.Failing});
  }
};

/// The other edits of a combination may be in any shard.
static Options withoutShards(Options Opts) {
  Opts.Shard = Opts.Shards = 1;
  return Opts;
}

static std::vector<Suspect> suspectsOn(const Combination &Base, TestId Target,
                                       const SearchContext &Context) {
  return Base.Edits.empty() ? Context.Space.suspects(Target)
                            : Context.Space.suspectsWith(*patchOf(Base.Edits),
                                                         Target, Context.Until);
}

Ascent::Ascent(const Toolkit &Kit, Combination From, TestId Target)
    : Kit(Kit), Base(std::move(From)), Target(Target),
      Unsharded(withoutShards(Kit.Context.Opts)),
      Screening(std::make_unique<Stacking>(Kit.Context, Base)),
      Confirming(std::make_unique<Trusting>()),
      Book(*Screening, *Confirming,
           {{Target}, Kit.Context.Book.whole().Passing}, Quiet),
      Inner{Unsharded, Kit.Context.Space, Book,
            Quiet,     Kit.Context.Until, Kit.Context.ConfirmUntil},
      Singles(Inner, Book.whole(), suspectsOn(Base, Target, Kit.Context)),
      HasPairs(Kit.Combines) {
  for (const Part &Each : Kit.Reverts)
    Singles.seed(Each.What, Each.Suspicion);
}

Ascent::~Ascent() = default;

Parts Ascent::onBase(ArrayRef<Part> Edits) const {
  Parts All = Base.Edits;
  for (const Part &Each : Edits)
    All = stacked(All, Each);
  return All;
}

Combination Ascent::mending(ArrayRef<Part> Edits) const {
  Combination Made{onBase(Edits)};
  // Else it was screened without the base.
  if (!Base.Out.Rebuilt) {
    Made.Out = {Verdict::Partial, Base.Out.Mends};
    Made.Out.Mends.insert(llvm::upper_bound(Made.Out.Mends, Target), Target);
  }
  return Made;
}

Attempts Ascent::failed() {
  Attempts All = Book.with(Verdict::Fails);
  llvm::append_range(All, Book.with(Verdict::Undecided));
  std::ranges::stable_sort(All, std::greater<>(), &Attempt::promise);
  return All;
}

Combinations Ascent::survivors() {
  Combinations Found;
  for (const Rivals &Group : rankSurvivors(Book.with(Verdict::Passes)))
    if (Found.size() < MostLeads && Returned.insert(&Group.best()).second)
      Found.push_back(mending(Part(Group.best())));
  return Found;
}

Expected<Combinations> Ascent::tryTogether(ArrayRef<Parts> All) {
  std::vector<Patch> Patches;
  std::vector<const Parts *> Tried;
  std::set<Patch> Seen;
  for (const Parts &Edits : All)
    if (auto Change = patchOf(Edits); Change && Seen.insert(*Change).second) {
      Patches.push_back(std::move(*Change));
      Tried.push_back(&Edits);
    }
  Goal Aim = Book.whole();
  Aim.MaxRebuilds = 0;
  Aim.Shortcuts = Singles.reliesOnExcerpt();
  const auto Verdicts = TRY(Screening->judge(Patches, Aim, Inner.Until));
  Combinations Found;
  for (auto [Edits, Out] : llvm::zip(Tried, Verdicts))
    if (Out.survives() && Found.size() < MostLeads)
      Found.push_back(mending(*Edits));
  return Found;
}

Expected<Combinations> Ascent::trySiblings() {
  const std::set<Location> Reached = linesOfSuspects(Singles.suspects());
  const Attempts Origins = failed();
  std::vector<Parts> All;
  for (const Attempt *Each : ArrayRef(Origins).take_front(SiblingOrigins)) {
    const auto Family = withSiblings(Kit, Part(*Each), Reached);
    if (!Family || All.size() >= SiblingOrigins)
      continue;
    All.push_back(*Family);
    // The same code may be right in some of the places.
    for (const Part &Other : ArrayRef(*Family).drop_front())
      All.push_back({Family->front(), Other});
  }
  return tryTogether(All);
}

Expected<Combinations> Ascent::tryPairs() {
  const size_t Size = PairRoundSizes[std::min<size_t>(
      PairRounds++, std::size(PairRoundSizes) - 1)];
  std::vector<Parts> All;
  for (const auto &[A, B] :
       likeliestPairs(failed(), Kit.Index, Paired.size() + Size))
    if (All.size() < Size && !Paired.contains({B, A}) &&
        Paired.insert({A, B}).second)
      All.push_back({Part(*A), Part(*B)});
  HasPairs = All.size() == Size;
  return tryTogether(All);
}

Expected<Combinations> Ascent::nextRound() {
  HasEdits = TRY(Singles.nextRound());
  // One more round, as something untried may outrank the first survivor.
  if (HasEdits && Singles.hasFix())
    HasEdits = TRY(Singles.nextRound());
  Combinations Found = survivors();
  if (Found.empty() && Kit.TriesSiblings && Rounds < RoundsBeforePairs)
    Found = TRY(trySiblings());
  if (Found.empty() && HasPairs && Rounds >= RoundsBeforePairs)
    Found = TRY(tryPairs());
  ++Rounds;
  return Found;
}

Expected<Combinations> Ascent::headway() {
  constexpr size_t Checked = 64;
  const Symptom Start = Screening->start();
  Attempts Further = Book.with(Verdict::Fails);
  llvm::erase_if(Further, [&](const Attempt *Each) {
    const Symptom &Still = Each->Out.Still;
    return Still.Headway <= Start.Headway || !Still.Digest ||
           Followed.contains(Still.Digest);
  });
  std::ranges::stable_sort(Further, std::greater<>(),
                           [](const Attempt *Each) { return weightOf(*Each); });
  Further.resize(std::min(Further.size(), Checked));

  std::vector<Parts> Trials;
  for (const Attempt *Each : Further)
    Trials.push_back(onBase(Part(*Each)));
  const auto Verdicts = TRY(probeAll(Kit.Context, Trials,
                                     {.Failing = Base.Out.Mends,
                                      .Passing = Book.whole().Passing,
                                      .MaxRebuilds = 0}));
  Attempts Harmless;
  for (auto [Each, Out] : llvm::zip(Further, Verdicts))
    if (Out.Result == Verdict::Passes)
      Harmless.push_back(Each);
  if (Harmless.empty())
    return Combinations();

  // The likeliest edit, and the one that gets furthest.
  Combinations Found;
  for (const Attempt *Each :
       {Harmless.front(), std::ranges::max(Harmless, {}, [](const Attempt *Of) {
          return Of->Out.Still.Headway;
        })})
    if (Followed.insert(Each->Out.Still.Digest).second)
      Found.push_back({onBase(Part(*Each)), Base.Out});
  return Found;
}

} // namespace repair
