// Weimer, Forrest, Le Goues and Nguyen, ICSE 2009.

#include "search/evolution/Evolution.h"

#include "rank/Scorer.h"
#include "validate/schemata/SwitchPoints.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

constexpr size_t GenProgPopulation = 40, GenProgPopulations = 4;
/// A trial starts afresh, as edit lists only grow.
constexpr unsigned GenProgGenerations = 10, GenProgTrials = 10;
/// The weight of a statement that passing tests run too.
constexpr double SharedPathWeight = 0.1;
/// What a fixed test is worth, in passing tests that are kept.
constexpr double FixedTestWorth = 10;

struct WholeStatement {
  const std::string *File;
  const SourceFile *Source;
  schemata::ByteSpan Span;
  /// It is not the lone body of a branch or loop.
  bool Braced;
  /// The outermost block around it.
  schemata::ByteSpan Body;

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
  PathMutator(SearchContext &Context, Random &Rng)
      : Context(Context), Rng(Rng), Suspects(suspectsToEvolve(Context)) {
    std::vector<Location> Places;
    for (const Suspect &Suspected : Suspects) {
      Places.push_back(Suspected.Where);
      if (Files.insert(Suspected.Where.File).second)
        addStatements(*Files.find(Suspected.Where.File));
    }
    auto Proposed =
        Context.Opts.GenProgPatterns
            ? Context.Space.candidateSources().proposeAt(Places, Context.Until)
            : std::vector<std::vector<Candidate>>(Places.size());
    for (auto [Line, Patterns] : llvm::zip(Suspects, Proposed))
      addToPath(Line, std::move(Patterns));
  }

  bool hasPath() const { return !Path.empty(); }

  PatchParts mutated(const PatchParts &Edits) {
    const PathLine &Line = Rng.weighted(Path, &PathLine::Weight);
    const Candidate Proposed =
        !Line.Patterns.empty() && (Line.Statements.empty() || Rng.below(2))
            ? Rng.weighted(Line.Patterns, &Candidate::Prior)
            : editOf(Statements[Rng.among(Line.Statements)]);
    if (Proposed.Change.empty() || !Context.Space.mayEdit(Proposed))
      return Edits;
    return stacked(Edits, PatchPart(Proposed, Line.From->Score));
  }

  /// The edits of `First` up to a place on the path, and `Second`'s from there.
  std::pair<PatchParts, PatchParts> crossed(const PatchParts &First,
                                            const PatchParts &Second) {
    const Location &Cut = Rng.among(Path).From->Where;
    std::pair<PatchParts, PatchParts> Children;
    for (const PatchParts *Parent : {&First, &Second})
      for (const PatchPart &Part : *Parent) {
        PatchParts &Child = (Part.Where < Cut) == (Parent == &First)
                                ? Children.first
                                : Children.second;
        Child = stacked(Child, Part);
      }
    return Children;
  }

private:
  /// A line of the path.
  struct PathLine {
    const Suspect *From;
    double Weight;
    std::vector<size_t> Statements;
    std::vector<Candidate> Patterns;
  };

  void addStatements(const std::string &File) {
    const auto Parsed = Context.Space.request().Parse(0, File, Context.Until);
    const auto Source =
        llvm::expectedToOptional(Context.Space.sources().get(File));
    if (!Parsed || !Source)
      return;
    std::vector<schemata::Block> Blocks =
        schemata::findSwitchPoints(*Parsed).Blocks;
    std::ranges::stable_sort(Blocks, {}, [](const schemata::Block &Body) {
      return std::pair(Body.Span.Begin, ~Body.Span.End);
    });
    schemata::ByteSpan Body;
    for (const schemata::Block &Block : Blocks) {
      Body = Body.holds(Block.Span) ? Body : Block.Span;
      for (const schemata::Block::Item &Item : Block.Items)
        if (Item.Kind == schemata::Block::Item::Statement)
          Statements.push_back({&File, *Source, Item.Span, Block.Braced, Body});
    }
  }

  void addToPath(const Suspect &Line, std::vector<Candidate> Patterns) {
    const std::vector<TestId> &Failing = Context.Store.whole().Failing;
    const auto Tests = Context.Space.testsAt(Line.Where);
    const bool OnlyFailing = Tests && llvm::all_of(*Tests, [&](TestId Id) {
                               return llvm::is_contained(Failing, Id);
                             });
    PathLine Step{
        &Line, OnlyFailing ? 1 : SharedPathWeight, {}, std::move(Patterns)};
    for (auto [Index, Stmt] : llvm::enumerate(Statements))
      if (*Stmt.File == Line.Where.File && Stmt.line() == Line.Where.Line)
        Step.Statements.push_back(Index);
    if (!Step.Statements.empty() || !Step.Patterns.empty())
      Path.push_back(std::move(Step));
  }

  /// From anywhere, but mostly from the same function, whose names are in
  /// scope.
  const WholeStatement &donorFor(const WholeStatement &Target) {
    const double Elsewhere = 2.0 / Statements.size();
    return Rng.weighted(Statements, [&](const WholeStatement &Stmt) {
      return Stmt.File == Target.File && Stmt.Body == Target.Body ? 1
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
    Candidate Proposed{
        .Where = {*Target.File, Target.line(),
                  Target.Source->Index.columnOf(Target.Span.Begin)},
        .Patterns = {"genprog"},
        .Prior = weigh("source.genprog-statement")};
    const size_t Chosen = Rng.below(Operators);
    if (Chosen == Delete) {
      Proposed.Change = {deleting(Target)};
      Proposed.Message = "delete " + Old;
      Proposed.Smell.Deletes = true;
    } else if (Chosen == Insert) {
      Proposed.Change = {appending(Target, Text)};
      Proposed.Message = format("insert {0} after {1}", New, Old);
    } else if (Text != Target.text()) {
      std::vector<Edit> Edits = {replacing(Target, Text)};
      // A swap changes the donor's place too, which `--at` may not allow.
      const bool Swaps = Chosen == Swap && Context.Opts.At.empty();
      if (Swaps)
        Edits.push_back(replacing(Donor, textAt(Target, Donor)));
      Proposed.Change = makePatch(std::move(Edits)).value_or(Patch());
      Proposed.Message =
          format(Swaps ? "swap {0} with {1}" : "{0} should be {1}", Old, New);
    }
    return Proposed;
  }

  SearchContext &Context;
  Random &Rng;
  std::vector<Suspect> Suspects;
  std::set<std::string> Files;
  std::vector<WholeStatement> Statements;
  std::vector<PathLine> Path;
};

double genProgFitness(const Individual &Member) {
  return Member.Kept + FixedTestWorth * Member.FixedCount;
}

/// Stochastic universal sampling. Where none has any fitness, it gives the
/// unpatched program.
std::vector<PatchParts> sampleByFitness(ArrayRef<Individual> All, size_t Count,
                                        Random &Rng) {
  double Total = 0;
  for (const Individual &Member : All)
    Total += genProgFitness(Member);
  std::vector<PatchParts> Chosen;
  double Pointer = Rng.fraction() * Total / Count;
  for (const Individual &Member : All) {
    Pointer -= genProgFitness(Member);
    while (Pointer < 0) {
      Chosen.push_back(Member.Edits);
      Pointer += Total / Count;
    }
  }
  Chosen.resize(Count);
  for (size_t Index = Count; Index > 1; --Index)
    std::swap(Chosen[Index - 1], Chosen[Rng.below(Index)]);
  return Chosen;
}

/// Half are chosen as parents. They and their children are each mutated.
std::vector<Individual> breed(ArrayRef<Individual> All, PathMutator &Mutator,
                              Random &Rng) {
  const auto Parents = sampleByFitness(All, GenProgPopulation / 2, Rng);
  std::vector<Individual> Next;
  for (size_t Index = 0; Index < Parents.size(); Index += 2) {
    const PatchParts &Mother = Parents[Index], &Father = Parents[Index + 1];
    const auto [Son, Daughter] = Mutator.crossed(Mother, Father);
    for (const PatchParts *Edits : {&Mother, &Father, &Son, &Daughter})
      Next.push_back({Mutator.mutated(*Edits)});
  }
  return Next;
}

} // namespace

Error searchGenProg(SearchContext &Context, CombinedFixes &Found) {
  Random Rng(Context.Opts);
  PathMutator Mutator(Context, Rng);
  FitnessEvaluator Tests(Context, Found);
  Populations All(GenProgPopulations);
  for (unsigned Generation = 0;
       Mutator.hasPath() && !Tests.isOver() &&
       (Context.Opts.Exhaustive ||
        Generation < GenProgTrials * GenProgGenerations);
       ++Generation) {
    for (std::vector<Individual> &Members : All) {
      if (Generation % GenProgGenerations == 0)
        Members.clear();
      Members = breed(Members, Mutator, Rng);
    }
    TRY(Tests.evaluate(All));
  }
  return Error::success();
}

} // namespace repair
