#include "generate/Generator.h"

#include "generate/Matching.h"
#include "generate/Plausibility.h"
#include "generate/Traits.h"
#include "rank/Ranker.h"
#include "rank/Scorer.h"
#include "rewrite/Tidy.h"
#include "clang/Frontend/ASTUnit.h"
#include <cmath>

namespace repair {
namespace fix {
namespace {

/// A candidate while its facts can be read.
struct Draft : Candidate {
  Facts Why;

  void state(const Facts &More) {
    Why += More;
    Prior = Why.score();
  }
};

/// Turns the proposals for one line into its candidates.
class Collector {
public:
  explicit Collector(const SuspectLine &Line) : Line(Line), Reader(Line) {}

  void run(const RegisteredPattern &Pattern);
  void countHidden();
  Generated finish(bool KeepFacts, bool CrashesHere);

private:
  std::optional<Draft> candidateOf(Proposal Offer, StringRef Pattern);
  bool isSuppressed(const Edit &Change, StringRef Pattern) const;
  bool weakensAssertion(const Edit &Change) const;
  bool needsWholeBuild(const Edit &Change) const;
  void merge(Draft New);
  void dropCostlyBuilds();
  void rerank(bool KeepFacts);

  const SuspectLine &Line;
  const Plausibility Reader;
  std::vector<Draft> Drafts;
  Generated Result;
  /// By outcome: the candidate's index, and the most that one pattern gave it.
  llvm::StringMap<std::pair<size_t, double>> Outcomes;
};

} // namespace

bool Collector::isSuppressed(const Edit &Change, StringRef Pattern) const {
  const Document &File = Line.Index.documentNamed(Change.File);
  const unsigned First = File.lineOf(Change.Offset);
  // A new line changes neither neighbour, but it must not part a marker from
  // its line.
  if (Change.Length == 0 && File.Index.startOf(First) == Change.Offset)
    return File.Marks.covers(First, Pattern) &&
           (File.Marks.covers(First - 1, Pattern) ||
            File.Index.text(First - 1).contains("NOLINTNEXTLINE"));
  const unsigned Last = File.lineOf(Change.end() - (Change.Length > 0));
  for (unsigned Number = First; Number <= Last; ++Number)
    if (File.Marks.covers(Number, Pattern))
      return true;
  return false;
}

bool Collector::weakensAssertion(const Edit &Change) const {
  return Change.File == Line.File.Name &&
         llvm::any_of(Line.Expressions, [&](const Node *Use) {
           return Use->isAssertion() && Change.Offset < Use->Bytes.End &&
                  Use->Bytes.Begin < Change.end();
         });
}

bool Collector::needsWholeBuild(const Edit &Change) const {
  return Change.File != Line.File.Name ||
         llvm::none_of(Line.Bodies, [&](const Body *Code) {
           return Code->function() && !Code->Roots.empty() &&
                  Code->Roots.back()->Bytes.contains(
                      {Change.Offset, Change.end()});
         });
}

std::optional<Draft> Collector::candidateOf(Proposal Offer, StringRef Pattern) {
  const std::optional<Facts> Plausible = Reader.of(Offer.Changes);
  for (Edit &Change : Offer.Changes)
    tidy(Change, Line.Index.documentNamed(Change.File));
  if (Offer.Changes.empty() || !Plausible)
    return std::nullopt;
  Offer.Why += *Plausible;
  const Edit Main = Offer.Changes.front();
  std::optional<Patch> Change = makePatch(std::move(Offer.Changes));
  if (!Change)
    return std::nullopt;
  if (llvm::any_of(*Change, [&](const Edit &Part) {
        return isSuppressed(Part, Pattern);
      })) {
    Result.Skipped["under NOLINT"] = 1;
    return std::nullopt;
  }
  if (weakensAssertion(Main)) {
    Offer.Smell.DropsExit = true;
    Offer.Why += "edit.weakens-an-assertion";
  }
  const Document &File = Line.Index.documentNamed(Main.File);
  unsigned Shown = Main.Offset;
  if (Main.Length > 0 && File.Index.columnOf(Shown) == 1)
    Shown += File.indentAt(Shown).size();
  return Draft{{std::move(*Change),
                {Main.File, File.lineOf(Shown), File.Index.columnOf(Shown)},
                {Pattern.str()},
                std::move(Offer.Message),
                Offer.Why.score(),
                Offer.Smell,
                Offer.Natural},
               Offer.Why};
}

void Collector::merge(Draft New) {
  std::string Outcome;
  for (ArrayRef<Edit> Changes : editsByFile(New.Change))
    Outcome += outcomeOf(Changes,
                         Line.Index.documentNamed(Changes.front().File).text());
  if (Outcome.empty())
    return;
  const auto [Found, IsNew] =
      Outcomes.try_emplace(Outcome, Drafts.size(), New.Prior);
  if (IsNew)
    return Drafts.push_back(std::move(New));
  auto &[Index, Most] = Found->second;
  Draft &Old = Drafts[Index];
  const double Sum = Old.Prior + New.Prior;
  if (New.Prior > Most) {
    Most = New.Prior;
    Old = std::move(New);
  }
  Old.state(measure("edit.found-again", Sum / Old.Prior));
}

void Collector::run(const RegisteredPattern &Pattern) {
  std::vector<Proposal> All = proposalsOf(Pattern.Rules, Line);
  llvm::stable_sort(All, [](const Proposal &A, const Proposal &B) {
    return A.Why.score() > B.Why.score();
  });
  All.resize(std::min(All.size(), Pattern.Info.Limit));

  // Code that the file already has is likelier, within the pattern's prior.
  double Before = 0, After = 0;
  for (Proposal &Offer : All) {
    Before += Offer.Why.score();
    if (!Offer.Changes.empty() &&
        Offer.Changes.front().File == Line.File.Name) {
      Edit Change = Offer.Changes.front();
      tidy(Change, Line.File);
      const Facts Natural = measure(
          "edit.familiarity", std::exp(Line.Index.usage().familiarity(Change)));
      Offer.Natural = Natural.score();
      Offer.Why += Natural;
    }
    After += Offer.Why.score();
  }
  const std::string Prior = concat("pattern.", Pattern.Info.Name);
  const Facts OfPattern = {
      Prior, when(!Scorer::builtIn().knows(Prior), "pattern.without-a-weight"),
      measure("edit.rivals-of-its-pattern",
              After / std::min<double>(Before, 1))};
  for (Proposal &Offer : All) {
    Offer.Why += OfPattern;
    Offer.Natural *= Before / After;
    if (std::optional<Draft> New =
            candidateOf(std::move(Offer), Pattern.Info.Name))
      merge(std::move(*New));
  }
}

void Collector::countHidden() {
  for (const Node *Use : Line.Expressions)
    if (!Use->Macro.empty() && !Use->isConstant())
      ++Result.Skipped["in a macro's body"];
}

/// Keeps the likeliest of those that need a build of their own.
void Collector::dropCostlyBuilds() {
  constexpr size_t MostWholeBuilds = 64;
  size_t WholeBuilds = 0;
  for (Draft &Proposed : Drafts)
    Proposed.OutsideBodies =
        llvm::any_of(Proposed.Change, [&](const Edit &Change) {
          return needsWholeBuild(Change);
        });
  llvm::erase_if(Drafts, [&](const Draft &Next) {
    return Next.OutsideBodies && ++WholeBuilds > MostWholeBuilds;
  });
}

/// The ranker moves chances between the candidates, and leaves their sum.
void Collector::rerank(bool KeepFacts) {
  const Traits Shapes(Line);
  Ranker::Query Trees(Ranker::builtIn());
  llvm::StringMap<unsigned> Ahead;
  double Before = 0, After = 0;
  for (Draft &Next : Drafts) {
    const auto State = [&](StringRef Name, double Size) {
      Trees.add(Name, Size);
      if (KeepFacts)
        Next.Stated.push_back({Name.str(), Size});
    };
    Next.Why.forEach(State);
    Shapes.of(Next.Change, State);
    State("scorer.log-prior", std::log(Next.Prior));
    State("scorer.ahead-in-its-pattern", Ahead[Next.Patterns.front()]++);
    Before += Next.Prior;
    Next.Prior *= Trees.takeCorrection();
    After += Next.Prior;
  }
  for (Draft &Next : Drafts)
    Next.Prior *= Before / After;
}

static bool testsForNull(const Draft &Proposed) {
  bool Tests = false;
  Proposed.Why.forEach([&](StringRef Name, double) {
    Tests |=
        Name.starts_with("clause.null-") || Name.starts_with("pattern.null-");
  });
  return Tests;
}

Generated Collector::finish(bool KeepFacts, bool CrashesHere) {
  std::ranges::stable_sort(Drafts, std::greater<>(), &Draft::Prior);
  dropCostlyBuilds();
  double Sum = 0;
  for (const Draft &Next : Drafts)
    Sum += Next.Prior;
  // A line that few patterns apply to keeps some chance of having no fix.
  const Facts OfLine =
      measure("edit.rivals-on-its-line",
              std::max(Sum, weigh("edit.least-rivals-on-its-line")));
  for (Draft &Next : Drafts)
    Next.state(OfLine);
  rerank(KeepFacts);
  // The ranker has learnt from fixes without their failures.
  for (Draft &Next : Drafts)
    if (CrashesHere && testsForNull(Next))
      Next.Prior *= weigh("edit.tests-for-null-at-the-crash");

  std::vector<Draft *> Order(llvm::pointer_iterator(Drafts.begin()),
                             llvm::pointer_iterator(Drafts.end()));
  std::ranges::stable_sort(Order, std::greater<>(), &Draft::Prior);
  Result.Candidates.reserve(Order.size());
  for (Draft *Next : Order)
    Result.Candidates.push_back(std::move(*Next));
  return std::move(Result);
}

static const FileIndex &indexOf(const ParsedFile &Parsed,
                                const GenerateRequest &Request) {
  using Kept = std::shared_ptr<const FileIndex>;
  std::any &Cache = Parsed.donorCache();
  if (!Cache.has_value())
    Cache = Kept(std::make_shared<FileIndex>(Parsed, Request.IsDonorFile));
  return *std::any_cast<const Kept &>(Cache);
}

} // namespace fix

Generated generate(const ParsedFile &Parsed, unsigned Number,
                   const GenerateRequest &Request, const Deadline &Until) {
  // Patterns pair a line's expressions with each other and with every donor.
  constexpr size_t MaxExpressions = 500;
  if (Number == 0 || Number > Parsed.source().Index.count() || Until.expired())
    return {};
  const auto Guard = Parsed.lock();
  const Facts::Recording Recording;
  const fix::FileIndex &Index = fix::indexOf(Parsed, Request);
  const fix::Hints Failure(Request.FailureText);
  const fix::SuspectLine Line(Index, Number, Failure);
  if (Line.Expressions.size() > MaxExpressions)
    return {
        .Skipped = {{repair::format("on a line of more than {0} expressions",
                                    MaxExpressions),
                     1}}};
  fix::Collector Found(Line);
  bool Suppressed = false;
  for (const fix::RegisteredPattern &Pattern : fix::registeredPatterns()) {
    if (!llvm::is_contained(Request.Patterns, Pattern.Info.Name))
      continue;
    if (Until.expired())
      return {};
    if (Line.File.Marks.covers(Number, Pattern.Info.Name))
      Suppressed = true;
    else
      Found.run(Pattern);
  }
  Found.countHidden();
  Generated Result = Found.finish(
      Request.KeepFacts,
      llvm::is_contained(Request.Crashes, Location{Line.File.Name, Number}));
  if (Suppressed)
    Result.Skipped["under NOLINT"] = 1;
  if (Line.Expressions.empty() && Line.Statements.empty() &&
      !Parsed.errors().empty())
    Result.Skipped[fix::concat("in a file that Clang parses only in part (",
                               StringRef(Parsed.errors()).split('\n').first,
                               ")")] = 1;
  return Result;
}

} // namespace repair
