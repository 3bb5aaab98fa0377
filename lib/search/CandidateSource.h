// Where candidates come from. Fix patterns, lint fix-its, the change and
// siblings are all sources, and a plugin can add its own:
//
//   class Timeouts : public CandidateSource {
//   public:
//     using CandidateSource::CandidateSource;
//     std::vector<Candidate> proposeAt(const Location &Line,
//                                      const Deadline &Until) override;
//   };
//   REGISTER_CANDIDATE_SOURCE(Timeouts, "timeouts");
//
// A source only proposes. The search drops what may not be edited, orders the
// rest by their priors and the suspicion of their lines, and validates them.
#pragma once

#include "core/Candidate.h"
#include "core/Report.h"
#include "support/Deadline.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <functional>

namespace repair {

class ParsedFile;
struct Options;
namespace change {
struct Blame;
} // namespace change

/// What the sources know of one repair. It outlives them.
struct CandidateRequest {
  const Options &Opts;
  const SourceFiles &Sources;
  /// The files of the code under test, sorted.
  std::vector<std::string> EditableFiles;
  /// The names that `--patterns` selects.
  std::vector<std::string> Patterns;
  /// What the failing tests print, and their source around the failure.
  std::string FailureText;
  /// What the static checks find on the lines that the failing tests run.
  std::vector<Fix> Findings;
  /// Whether code may be copied from a file.
  std::function<bool(StringRef File)> IsDonorFile;
  /// Null if Clang cannot parse the file in time. Safe on any thread. Each
  /// `Copy`, from 0, is an AST with a lock of its own.
  std::function<std::shared_ptr<const ParsedFile>(unsigned Copy, StringRef File,
                                                  const Deadline &)>
      Parse;
  /// The fix-its of the compiler and of clang-tidy in a file, which cost about
  /// two compiles.
  std::function<std::vector<Fix>(StringRef File, const Deadline &)> StockFixIts;
  /// The user's change; null if none is known.
  const change::Blame *Blamed = nullptr;
  /// The innermost line of the code under test on the stack of each crash.
  std::vector<Location> Crashes;
};

/// An edit that does elsewhere what another does.
struct SiblingEdit : Candidate {
  /// Where no failing test shows the need for it, this decides what is done.
  enum Resemblance {
    /// The code may be alike by chance, so the edit is dropped.
    Slight,
    /// The same statement in other surroundings, which the fix points out.
    SameStatement,
    /// A copy of the mistake, which the fix includes.
    Clone,
  };
  Resemblance Kind = Slight;
};

/// Override the ways of proposing that apply. The same request has to give the
/// same candidates in the same order, or runs cannot be repeated. A candidate
/// without `Patterns` gets the source's name.
class CandidateSource {
public:
  explicit CandidateSource(const CandidateRequest &Request)
      : Request(Request) {}
  virtual ~CandidateSource() = default;

  /// The candidates for a suspect line, asked for when the search gets to it.
  /// Several threads ask at once, also for lines of one file.
  virtual std::vector<Candidate> proposeAt(const Location & /*Line*/,
                                           const Deadline & /*Until*/) {
    return {};
  }

  /// Candidates for the failure as a whole, asked for once. The best 500 are
  /// tried in the first round, whatever lines they edit. An error ends the run.
  virtual Expected<std::vector<Candidate>>
  propose(ArrayRef<Suspect> /*BestFirst*/, const Deadline & /*Until*/) {
    return std::vector<Candidate>();
  }

  /// Has `propose` wait until the first rounds have found no fix.
  virtual bool isCostly() const { return false; }

  /// The edits that go with `Origin`, at those places in `Files` that are
  /// `Wanted`.
  virtual std::vector<SiblingEdit>
  proposeSiblings(const Candidate & /*Origin*/, ArrayRef<std::string> /*Files*/,
                  llvm::function_ref<bool(const Location &)> /*Wanted*/) {
    return {};
  }

  /// What it has passed over and why, a line each, for the report.
  virtual std::vector<std::string> skipped() const { return {}; }

protected:
  const CandidateRequest &Request;
};

using CandidateSourceFactory =
    std::function<std::unique_ptr<CandidateSource>(const CandidateRequest &)>;

/// Adds a source to all later repairs. If the name is taken, they fail and say
/// so. Returns true, so that it can initialize a variable.
bool registerCandidateSource(StringRef Name, CandidateSourceFactory Create);

#define REGISTER_CANDIDATE_SOURCE(Class, Name)                                 \
  [[maybe_unused]] static const bool Registered##Class =                       \
      ::repair::registerCandidateSource(                                       \
          Name, [](const ::repair::CandidateRequest &Request) {                \
            return std::make_unique<Class>(Request);                           \
          })

} // namespace repair
