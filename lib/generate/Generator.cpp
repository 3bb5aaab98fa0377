#include "generate/Generator.h"

#include "generate/FixPattern.h"
#include "generate/Plausibility.h"
#include "rewrite/Tidy.h"
#include "clang/Frontend/ASTUnit.h"
#include <cmath>

namespace repair {
namespace fix {
namespace {

/// Turns the proposals for one line into its candidates.
class Collector {
public:
  explicit Collector(const Site &At) : At(At), Reader(At) {}

  void run(const FixPattern &Pattern);
  void countHidden();
  Generated finish();

private:
  std::optional<Candidate> candidateOf(Proposal Made,
                                       const FixPattern &Pattern);
  bool isSuppressed(const Edit &Change, StringRef Pattern) const;
  bool weakensAssertion(const Edit &Change) const;
  bool needsWholeBuild(const Edit &Change) const;
  void merge(Candidate New);

  const Site &At;
  const Plausibility Reader;
  Generated Result;
  /// By outcome: the candidate's index, and the most that one pattern gave it.
  llvm::StringMap<std::pair<size_t, double>> Outcomes;
};

} // namespace

bool Collector::isSuppressed(const Edit &Change, StringRef Pattern) const {
  const Document &In = At.Index.documentNamed(Change.File);
  const unsigned First = In.lineOf(Change.Offset);
  // A new line changes neither neighbour, but it must not part a marker from
  // its line.
  if (Change.Length == 0 && In.Index.startOf(First) == Change.Offset)
    return In.Marks.covers(First, Pattern) &&
           (In.Marks.covers(First - 1, Pattern) ||
            In.Index.text(First - 1).contains("NOLINTNEXTLINE"));
  const unsigned Last = In.lineOf(Change.end() - (Change.Length > 0));
  for (unsigned Line = First; Line <= Last; ++Line)
    if (In.Marks.covers(Line, Pattern))
      return true;
  return false;
}

bool Collector::weakensAssertion(const Edit &Change) const {
  return Change.File == At.In.Name &&
         llvm::any_of(At.Expressions, [&](const Node *Use) {
           return Use->Macro.contains_insensitive("assert") &&
                  Change.Offset < Use->Bytes.End &&
                  Use->Bytes.Begin < Change.end();
         });
}

bool Collector::needsWholeBuild(const Edit &Change) const {
  return Change.File != At.In.Name ||
         llvm::none_of(At.Bodies, [&](const Body *Code) {
           return Code->function() && !Code->Roots.empty() &&
                  Code->Roots.back()->Bytes.contains(
                      {Change.Offset, Change.end()});
         });
}

std::optional<Candidate> Collector::candidateOf(Proposal Made,
                                                const FixPattern &Pattern) {
  Made.Weight *= Reader.of(Made.Changes);
  for (Edit &Change : Made.Changes)
    tidy(Change, At.Index.documentNamed(Change.File));
  if (Made.Changes.empty() || Made.Weight == 0)
    return std::nullopt;
  const Edit Main = Made.Changes.front();
  std::optional<Patch> Change = makePatch(std::move(Made.Changes));
  if (!Change)
    return std::nullopt;
  if (llvm::any_of(*Change, [&](const Edit &Next) {
        return isSuppressed(Next, Pattern.Name);
      })) {
    Result.Skipped["under NOLINT"] = 1;
    return std::nullopt;
  }
  if (weakensAssertion(Main)) {
    Made.Smell.DropsExit = true;
    Made.Weight *= 0.02;
  }
  const Document &In = At.Index.documentNamed(Main.File);
  unsigned Shown = Main.Offset;
  if (Main.Length > 0 && In.Index.columnOf(Shown) == 1)
    Shown += In.indentAt(Shown).size();
  return Candidate{std::move(*Change),
                   {Main.File, In.lineOf(Shown), In.Index.columnOf(Shown)},
                   {Pattern.Name.str()},
                   std::move(Made.Message),
                   Made.Weight,
                   Made.Smell,
                   Made.Natural};
}

void Collector::merge(Candidate New) {
  std::string Outcome;
  for (ArrayRef<Edit> Changes : editsByFile(New.Change))
    Outcome +=
        outcomeOf(Changes, At.Index.documentNamed(Changes.front().File).text());
  if (Outcome.empty())
    return;
  const auto [Found, IsNew] =
      Outcomes.try_emplace(Outcome, Result.Candidates.size(), New.Prior);
  if (IsNew)
    return Result.Candidates.push_back(std::move(New));
  auto &[Index, Most] = Found->second;
  Candidate &Old = Result.Candidates[Index];
  const double Sum = Old.Prior + New.Prior;
  if (New.Prior > Most) {
    Most = New.Prior;
    Old = std::move(New);
  }
  Old.Prior = Sum;
}

void Collector::run(const FixPattern &Pattern) {
  Proposals Out(At.Form);
  Pattern.Propose(At, Out);
  const auto Heavier = [](const Proposal &A, const Proposal &B) {
    return A.Weight > B.Weight;
  };
  llvm::stable_sort(Out.All, Heavier);
  Out.All.resize(std::min(Out.All.size(), Pattern.Limit));

  // Code that the file already has is likelier, within the pattern's share.
  double Before = 0, After = 0;
  for (Proposal &Next : Out.All) {
    Before += Next.Weight;
    if (!Next.Changes.empty() && Next.Changes.front().File == At.In.Name) {
      Edit Change = Next.Changes.front();
      tidy(Change, At.In);
      Next.Natural = std::exp(1.6 * At.Index.usage().familiarity(Change));
      Next.Weight *= Next.Natural;
    }
    After += Next.Weight;
  }
  for (Proposal &Next : Out.All) {
    Next.Weight *= Pattern.Share / 100 * std::min(Before, 1.0) / After;
    Next.Natural *= Before / After;
    if (std::optional<Candidate> New = candidateOf(std::move(Next), Pattern))
      merge(std::move(*New));
  }
}

void Collector::countHidden() {
  for (const Node *Use : At.Expressions)
    if (!Use->Macro.empty() && !Use->isConstant())
      ++Result.Skipped["in a macro's body"];
}

Generated Collector::finish() {
  constexpr size_t MostWholeBuilds = 64;
  // A line that few patterns apply to keeps some chance of having no fix.
  constexpr double LeastSum = 0.35;
  std::vector<Candidate> &All = Result.Candidates;
  llvm::stable_sort(All, [](const Candidate &A, const Candidate &B) {
    return A.Prior > B.Prior;
  });
  size_t WholeBuilds = 0;
  for (Candidate &Next : All)
    Next.OutsideBodies = llvm::any_of(Next.Change, [&](const Edit &Change) {
      return needsWholeBuild(Change);
    });
  llvm::erase_if(All, [&](const Candidate &Next) {
    return Next.OutsideBodies && ++WholeBuilds > MostWholeBuilds;
  });
  double Sum = 0;
  for (const Candidate &Next : All)
    Sum += Next.Prior;
  for (Candidate &Next : All)
    Next.Prior /= std::max(Sum, LeastSum);
  return std::move(Result);
}

static const FileIndex &indexOf(const ParsedFile &File,
                                const GenerateRequest &Request) {
  using Kept = std::shared_ptr<const FileIndex>;
  std::any &Cache = File.donorCache();
  if (!Cache.has_value())
    Cache = Kept(std::make_shared<FileIndex>(File, Request.IsDonorFile));
  return *std::any_cast<const Kept &>(Cache);
}

} // namespace fix

Generated generate(const ParsedFile &File, unsigned Line,
                   const GenerateRequest &Request, const Deadline &Until) {
  // Patterns pair a line's expressions with each other and with every donor.
  constexpr size_t MaxExpressions = 500;
  if (Line == 0 || Line > File.source().Index.count() || Until.expired())
    return {};
  const auto Guard = File.lock();
  const fix::FileIndex &Index = fix::indexOf(File, Request);
  const fix::Hints Failure(Request.FailureText);
  const fix::Site At(Index, Line, Failure);
  if (At.Expressions.size() > MaxExpressions)
    return {
        .Skipped = {{repair::format("on a line of more than {0} expressions",
                                    MaxExpressions),
                     1}}};
  fix::Collector Found(At);
  bool Suppressed = false;
  for (const fix::FixPattern &Pattern : fix::registeredPatterns()) {
    if (!Pattern.Propose || !llvm::is_contained(Request.Patterns, Pattern.Name))
      continue;
    if (Until.expired())
      return {};
    if (At.In.Marks.covers(Line, Pattern.Name))
      Suppressed = true;
    else
      Found.run(Pattern);
  }
  Found.countHidden();
  Generated Result = Found.finish();
  if (Suppressed)
    Result.Skipped["under NOLINT"] = 1;
  if (At.Expressions.empty() && At.Statements.empty() && !File.errors().empty())
    Result
        .Skipped[fix::concat("in a file that Clang parses only in part (",
                             StringRef(File.errors()).split('\n').first, ")")] =
        1;
  return Result;
}

} // namespace repair
