// Weimer, Forrest, Le Goues and Nguyen, ICSE 2009.

#include "search/evolution/Evolution.h"

#include "validate/schemata/Outline.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

constexpr size_t GenProgPopulation = 40, GenProgPopulations = 4;
/// A trial starts afresh, as edit lists only grow.
constexpr unsigned GenProgGenerations = 10, GenProgTrials = 10;
/// The weight of a statement that passing tests run too.
constexpr double SharedPathWeight = 0.1;
/// What a mended test is worth, in passing tests that are kept.
constexpr double MendedWorth = 10;
/// A statement that is picked at random is seldom the fix.
constexpr double StatementPrior = 1e-3;

struct WholeStatement {
  const std::string *File;
  const SourceFile *Source;
  woven::ByteSpan Span;
  /// It is not the lone body of a branch or loop.
  bool Braced;
  /// The outermost block round it.
  woven::ByteSpan Body;

  StringRef text() const { return Span.in(Source->Text); }
  unsigned line() const { return Source->Index.lineOf(Span.Begin); }
  StringRef indent() const {
    const StringRef Line = Source->Index.text(line());
    return Line.drop_back(Line.ltrim().size());
  }
};

/// Makes random edits along the path of the failing tests.
class PathMutator {
public:
  PathMutator(SearchContext &Context, Dice &Rolls)
      : Context(Context), Rolls(Rolls), Suspects(suspectsToEvolve(Context)) {
    std::vector<Location> Places;
    for (const Suspect &Each : Suspects) {
      Places.push_back(Each.Where);
      if (Files.insert(Each.Where.File).second)
        addStatements(*Files.find(Each.Where.File));
    }
    auto Proposed = Context.Opts.GenProgPatterns
                        ? Context.Space.candidatesAt(Places, Context.Until)
                        : std::vector<std::vector<Candidate>>(Places.size());
    for (auto [Each, Patterns] : llvm::zip(Suspects, Proposed))
      addToPath(Each, std::move(Patterns));
  }

  bool hasPath() const { return !Path.empty(); }

  Parts mutated(const Parts &Edits) {
    const Stop &At = Rolls.weighted(Path, &Stop::Weight);
    const Candidate What =
        !At.Patterns.empty() && (At.Statements.empty() || Rolls.below(2))
            ? Rolls.weighted(At.Patterns, &Candidate::Prior)
            : editOf(Statements[Rolls.among(At.Statements)]);
    if (What.Change.empty() || !Context.Space.mayEdit(What))
      return Edits;
    return stacked(Edits, Part(What, At.From->Score));
  }

  /// The edits of `First` up to a place on the path, and `Second`'s from there.
  std::pair<Parts, Parts> crossed(const Parts &First, const Parts &Second) {
    const Location &Cut = Rolls.among(Path).From->Where;
    std::pair<Parts, Parts> Children;
    for (const Parts *Parent : {&First, &Second})
      for (const Part &Each : *Parent) {
        Parts &Child = (Each.What.Where < Cut) == (Parent == &First)
                           ? Children.first
                           : Children.second;
        Child = stacked(Child, Each);
      }
    return Children;
  }

private:
  /// A line of the path.
  struct Stop {
    const Suspect *From;
    double Weight;
    std::vector<size_t> Statements;
    std::vector<Candidate> Patterns;
  };

  void addStatements(const std::string &File) {
    const auto Parsed = Context.Space.parse(File);
    const auto Source =
        llvm::expectedToOptional(Context.Space.sources().get(File));
    if (!Parsed || !Source)
      return;
    std::vector<woven::Block> Blocks = woven::outlineOf(*Parsed).Blocks;
    std::ranges::stable_sort(Blocks, {}, [](const woven::Block &Each) {
      return std::pair(Each.Span.Begin, ~Each.Span.End);
    });
    woven::ByteSpan Body;
    for (const woven::Block &Each : Blocks) {
      Body = Body.holds(Each.Span) ? Body : Each.Span;
      for (const woven::Block::Item &Item : Each.Items)
        if (Item.Kind == woven::Block::Item::Statement)
          Statements.push_back({&File, *Source, Item.Span, Each.Braced, Body});
    }
  }

  void addToPath(const Suspect &Line, std::vector<Candidate> Patterns) {
    const std::vector<TestId> &Failing = Context.Book.whole().Failing;
    const auto Tests = Context.Space.testsAt(Line.Where);
    const bool OnlyFailing = Tests && llvm::all_of(*Tests, [&](TestId Id) {
                               return llvm::is_contained(Failing, Id);
                             });
    Stop Made{
        &Line, OnlyFailing ? 1 : SharedPathWeight, {}, std::move(Patterns)};
    for (auto [Index, Each] : llvm::enumerate(Statements))
      if (*Each.File == Line.Where.File && Each.line() == Line.Where.Line)
        Made.Statements.push_back(Index);
    if (!Made.Statements.empty() || !Made.Patterns.empty())
      Path.push_back(std::move(Made));
  }

  /// From anywhere, but mostly from the same function, whose names are in
  /// scope.
  const WholeStatement &donorFor(const WholeStatement &Target) {
    const double Elsewhere = 2.0 / Statements.size();
    return Rolls.weighted(Statements, [&](const WholeStatement &Each) {
      return Each.File == Target.File && Each.Body == Target.Body ? 1
                                                                  : Elsewhere;
    });
  }

  static std::string textAt(const WholeStatement &Donor,
                            const WholeStatement &Place) {
    std::string Text;
    for (StringRef Row : llvm::split(Donor.text(), '\n')) {
      if (!Text.empty())
        Text += lineEndOf(Place.Source->Text);
      if (!Text.empty() && Row.consume_front(Donor.indent()))
        Text += Place.indent();
      Text += Row.rtrim('\r');
    }
    return Text;
  }

  static Edit replacing(const WholeStatement &Target, std::string Text) {
    return {*Target.File, Target.Span.Begin, Target.Span.size(),
            std::move(Text)};
  }

  static Edit deleting(const WholeStatement &Target) {
    const Lines &Index = Target.Source->Index;
    const unsigned Begin = Index.startOf(Target.line());
    const unsigned End = Index.startOf(Index.lineOf(Target.Span.End - 1) + 1);
    if (Target.Braced &&
        StringRef(Target.Source->Text).slice(Begin, End).trim() ==
            Target.text())
      return {*Target.File, Begin, End - Begin, ""};
    return replacing(Target, Target.Braced ? "" : "{}");
  }

  static Edit appending(const WholeStatement &Target, const std::string &Text) {
    if (!Target.Braced)
      return replacing(Target, "{ " + Target.text().str() + " " + Text + " }");
    const StringRef Source = Target.Source->Text;
    const Lines &Index = Target.Source->Index;
    const unsigned Next = Index.startOf(Index.lineOf(Target.Span.End - 1) + 1);
    if (!Source.slice(Target.Span.End, Next).trim().empty())
      return {*Target.File, Target.Span.End, 0, " " + Text};
    return {*Target.File, Next, 0,
            (Target.indent() + Text + lineEndOf(Source)).str()};
  }

  /// With no edits where the donor does not suit.
  Candidate editOf(const WholeStatement &Target) {
    enum Operator { Delete, Insert, Replace, Swap, Operators };
    const WholeStatement &Donor = donorFor(Target);
    const std::string Text = textAt(Donor, Target);
    const std::string Old = quotedCode(Target.text()), New = quotedCode(Text);
    Candidate Made{.Where = {*Target.File, Target.line(),
                             Target.Source->Index.columnOf(Target.Span.Begin)},
                   .Patterns = {"genprog"},
                   .Prior = StatementPrior};
    const size_t Chosen = Rolls.below(Operators);
    if (Chosen == Delete) {
      Made.Change = {deleting(Target)};
      Made.Message = "delete " + Old;
      Made.Smell.Deletes = true;
    } else if (Chosen == Insert) {
      Made.Change = {appending(Target, Text)};
      Made.Message = format("insert {0} after {1}", New, Old);
    } else if (Text != Target.text()) {
      std::vector<Edit> Edits = {replacing(Target, Text)};
      // A swap changes the donor's place too, which `--at` may not allow.
      const bool Swaps = Chosen == Swap && Context.Opts.At.empty();
      if (Swaps)
        Edits.push_back(replacing(Donor, textAt(Target, Donor)));
      Made.Change = makePatch(std::move(Edits)).value_or(Patch());
      Made.Message =
          format(Swaps ? "swap {0} with {1}" : "{0} should be {1}", Old, New);
    }
    return Made;
  }

  SearchContext &Context;
  Dice &Rolls;
  std::vector<Suspect> Suspects;
  std::set<std::string> Files;
  std::vector<WholeStatement> Statements;
  std::vector<Stop> Path;
};

double genProgFitness(const Individual &One) {
  return One.Kept + MendedWorth * One.Mended;
}

/// Stochastic universal sampling. Where none has any fitness, it gives the
/// unpatched program.
std::vector<Parts> sampleByFitness(ArrayRef<Individual> All, size_t Count,
                                   Dice &Rolls) {
  double Total = 0;
  for (const Individual &One : All)
    Total += genProgFitness(One);
  std::vector<Parts> Chosen;
  double Pointer = Rolls.fraction() * Total / Count;
  for (const Individual &One : All) {
    Pointer -= genProgFitness(One);
    while (Pointer < 0) {
      Chosen.push_back(One.Edits);
      Pointer += Total / Count;
    }
  }
  Chosen.resize(Count);
  for (size_t Index = Count; Index > 1; --Index)
    std::swap(Chosen[Index - 1], Chosen[Rolls.below(Index)]);
  return Chosen;
}

/// Half are chosen as parents. They and their children are each mutated.
std::vector<Individual> breed(ArrayRef<Individual> All, PathMutator &Mutator,
                              Dice &Rolls) {
  const auto Parents = sampleByFitness(All, GenProgPopulation / 2, Rolls);
  std::vector<Individual> Next;
  for (size_t Index = 0; Index < Parents.size(); Index += 2) {
    const Parts &Mother = Parents[Index], &Father = Parents[Index + 1];
    const auto [Son, Daughter] = Mutator.crossed(Mother, Father);
    for (const Parts *Edits : {&Mother, &Father, &Son, &Daughter})
      Next.push_back({Mutator.mutated(*Edits)});
  }
  return Next;
}

} // namespace

Error searchGenProg(SearchContext &Context, Findings &Found) {
  Dice Rolls(Context.Opts);
  PathMutator Mutator(Context, Rolls);
  Examiner Tests(Context, Found);
  Populations All(GenProgPopulations);
  for (unsigned Generation = 0;
       Mutator.hasPath() && !Tests.isOver() &&
       (Context.Opts.Exhaustive ||
        Generation < GenProgTrials * GenProgGenerations);
       ++Generation) {
    for (std::vector<Individual> &Members : All) {
      if (Generation % GenProgGenerations == 0)
        Members.clear();
      Members = breed(Members, Mutator, Rolls);
    }
    TRY(Tests.examine(All));
  }
  return Error::success();
}

} // namespace repair
