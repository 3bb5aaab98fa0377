// The fix patterns, as a source of candidates.
#pragma once

#include "config/Options.h"
#include "generate/Generator.h"
#include "search/CandidateSource.h"
#include <set>

namespace repair {

class PatternSource : public CandidateSource {
public:
  explicit PatternSource(const CandidateRequest &Request)
      : CandidateSource(Request),
        Generating{Request.Patterns, Request.FailureText, Request.IsDonorFile,
                   /*KeepFacts=*/!Request.Opts.DumpFacts.empty(),
                   Request.Crashes} {}

  std::vector<Candidate> proposeAt(const Location &Line,
                                   const Deadline &Until) override;
  std::vector<std::string> skipped() const override;

private:
  const GenerateRequest Generating;
  mutable std::mutex Lock;
  std::set<std::pair<std::string, unsigned>> InUse;
  /// For each line, how many places could not be edited, by reason.
  std::map<Location, std::map<std::string, size_t>> Uneditable;
};

} // namespace repair
