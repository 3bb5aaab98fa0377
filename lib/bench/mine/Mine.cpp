#include "bench/mine/Mine.h"

#include "bench/Compare.h"
#include "bench/mine/Examples.h"
#include "bench/mine/GuessedBuild.h"
#include "bench/mine/KnownEdit.h"
#include "bench/mine/SmallFixes.h"
#include "generate/Generator.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "support/TemporaryFolder.h"
#include "llvm/Support/Regex.h"

namespace repair::bench {
namespace {

class Miner {
public:
  Miner(Checkout &Tree, std::string Stubs, std::vector<std::string> Patterns,
        const BenchContext &Ctx)
      : Tree(Tree), Build(Tree, std::move(Stubs), Ctx.Opts.RepairArgs),
        Ctx(Ctx), TestFiles(Ctx.Opts.TestFiles),
        Request{.Patterns = std::move(Patterns),
                .IsDonorFile =
                    [this](StringRef File) { return !TestFiles.match(File); },
                .KeepFacts = !Ctx.Opts.DumpFacts.empty()} {}

  Error add(const SmallFix &Fix);

  Mined Found;
  /// A line for each fix that is reached.
  std::string Examples;

private:
  MinedFix rank(const SmallFix &Fix, const ParsedFile &Parsed,
                ArrayRef<Location> Lines);

  Checkout &Tree;
  GuessedBuild Build;
  const BenchContext &Ctx;
  const llvm::Regex TestFiles;
  const GenerateRequest Request;
};

} // namespace

MinedFix Miner::rank(const SmallFix &Fix, const ParsedFile &Parsed,
                     ArrayRef<Location> Lines) {
  const KnownEdit Known(Fix.Old, Fix.New);
  const auto IsRight = [&](const Candidate &Ours) {
    return Ours.Change.front().File == Fix.File &&
           Ours.Change.back().File == Fix.File && Known.isMadeBy(Ours.Change);
  };
  MinedFix Best{Fix.Commit.Commit.substr(0, 12), Fix.Commit.Subject, Fix.File,
                asUtf8(unifiedDiff(Fix.File, Fix.Old, Fix.New))};
  std::vector<Candidate> AtBest;
  for (const Location &Line : Lines) {
    std::vector<Candidate> All =
        generate(Parsed, Line.Line, Request, Ctx.Until).Candidates;
    const auto Right = llvm::find_if(All, IsRight);
    const size_t Rank = Right == All.end() ? 0 : Right - All.begin() + 1;
    if (Best.Candidates && (!Rank || (Best.Rank && Best.Rank <= Rank)))
      continue;
    Best.Line = Line.Line;
    Best.Candidates = All.size();
    Best.Rank = Rank;
    Best.Pattern = Rank ? Right->Patterns.front() : "";
    AtBest = std::move(All);
  }
  if (Best.Rank && Request.KeepFacts)
    Examples += exampleOf(Best.Commit, AtBest, IsRight);
  return Best;
}

Error Miner::add(const SmallFix &Fix) {
  TRY(Tree.moveTo(Fix.Commit.parent()));
  SourceFiles Sources(Tree.folder());
  Sources.add(Fix.File, Fix.Old);
  std::vector<Location> Lines = TRY(changedLines(
      {{Fix.File, 0, unsigned(Fix.Old.size()), Fix.New}}, Sources));
  Lines.erase(llvm::unique(Lines), Lines.end());
  auto Parsed = Build.parse(Fix.File, *TRY(Sources.get(Fix.File)), Ctx.Until);
  MinedFix Result;
  if (Parsed && *Parsed)
    Result = rank(Fix, **Parsed, Lines);
  if (Result.Candidates) {
    Found.Fixes.push_back(std::move(Result));
    Ctx.Status.advance(1);
    return Error::success();
  }
  ++Found.Unparsed;
  Ctx.Status.detail(format("{0}: no candidate in {1}: {2}", Fix.Commit.Commit,
                           Fix.File,
                           !Parsed   ? toString(Parsed.takeError())
                           : *Parsed ? (*Parsed)->errors()
                                     : ""));
  return Error::success();
}

Expected<Mined> mineFixes(const History &Past, ArrayRef<std::string> Revisions,
                          const BenchContext &Ctx) {
  const BenchOptions &Opts = Ctx.Opts;
  const auto Temporary = TRY(TemporaryFolder::make("clang-repair-mine"));
  const std::string Scratch = canonicalPath("/", Temporary->path());
  const auto Tree =
      TRY(Checkout::open(Past.git(), joinPath(Scratch, "tree"), Opts.Env));
  // Sources, headers, their templates, and headers without an extension.
  TRY(Tree->narrowTo(
      "*\n!*.*\n*.[chi]\n*.[chit][chpx]*\n*.in*\n*.cmake\n*.def\n"));
  Miner Mining(*Tree, joinPath(Scratch, "stubs"), TRY(selectPatterns("*")),
               Ctx);
  Ctx.Status.phase("ranking past fixes", Opts.Limit);
  TRY(forEachSmallFix(
      Past, Revisions, Opts, [&](const SmallFix &Fix) -> Expected<bool> {
        TRY(Mining.add(Fix));
        return !Opts.Limit || Mining.Found.Fixes.size() < Opts.Limit;
      }));
  if (Ctx.Until.expired())
    return fail("interrupted");
  if (Mining.Found.Fixes.empty())
    return fail("no commit there says that it fixes a bug, in at most {0} "
                "lines of one file that Clang can parse; see --max-lines and "
                "--verbose",
                Opts.MaxLines);
  if (!Opts.DumpFacts.empty())
    TRY(writeFile(Opts.DumpFacts, Mining.Examples));
  return std::move(Mining.Found);
}

std::string minedTable(const Mined &Found) {
  std::string Table = format("{0,-34}{1,6}\n", "fixes", Found.Fixes.size());
  const auto Row = [&](StringRef Name, size_t Worst) {
    const size_t Count = llvm::count_if(Found.Fixes, [&](const MinedFix &Fix) {
      return Fix.Rank && Fix.Rank <= Worst;
    });
    Table += format("{0,-34}{1,6} {2,4:p0}\n", Name, Count,
                    double(Count) / double(Found.Fixes.size()));
  };
  Row("their edit is a candidate", SIZE_MAX);
  Row("  in the top 100 at its line", 100);
  Row("  in the top 10", 10);
  Row("  the first", 1);
  return Table + format("{0,-34}{1,6}\n", "left out: no candidate at all",
                        Found.Unparsed);
}

llvm::json::Object minedJson(const Mined &Found) {
  llvm::json::Array Fixes;
  for (const MinedFix &Fix : Found.Fixes) {
    llvm::json::Object Fields{
        {"commit", Fix.Commit},     {"subject", Fix.Subject},
        {"file", asUtf8(Fix.File)}, {"line", Fix.Line},
        {"diff", Fix.Diff},         {"candidates", Fix.Candidates}};
    if (Fix.Rank) {
      Fields["rank"] = Fix.Rank;
      Fields["pattern"] = Fix.Pattern;
    }
    Fixes.push_back(std::move(Fields));
  }
  return llvm::json::Object{{"fixes", std::move(Fixes)},
                            {"unparsed", Found.Unparsed}};
}

} // namespace repair::bench
