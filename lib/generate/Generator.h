// From a suspect line to candidates.
#pragma once

#include "ast/Parser.h"
#include "core/Candidate.h"

namespace repair {

struct PatternInfo {
  /// As `--patterns` and `NOLINT` take it, without "repair-".
  StringRef Name;
  /// Its id in TBar's catalogue, such as "FP6.3", if it has one.
  StringRef TBarId;
  StringRef Summary, Before, After;
  /// The most proposals that it makes for one line.
  size_t Limit = 100;
};

/// Every registered pattern, by name.
std::vector<PatternInfo> listPatterns();

/// The names that a glob list such as "*,-FP15.*" selects. A glob that matches
/// no pattern is an error.
Expected<std::vector<std::string>> selectPatterns(StringRef Globs);

struct GenerateRequest {
  std::vector<std::string> Patterns;
  /// What the failing tests printed, and their source, to take literals from.
  std::string FailureText;
  /// Whether a file of the project may give donors. The answers of the first
  /// request for a file are kept. If empty, only the file itself gives any.
  std::function<bool(StringRef)> IsDonorFile;
  /// Fill in each candidate's `Stated`.
  bool KeepFacts = false;
  /// The lines at which failing tests crashed.
  std::vector<Location> Crashes;
};

struct Generated {
  /// Highest prior first, in an order that never varies; no two give one text.
  std::vector<Candidate> Candidates;
  /// How many places could not be edited, by reason.
  std::map<std::string, size_t> Skipped;
};

/// The candidates for what is written on one line: the statements that start
/// there, the gaps round them, and any condition, initialiser or part of a
/// longer statement. None touches a line under `NOLINT(repair-*)`. A few
/// edit a declaration that the line uses, which may be in another donor file.
/// Takes the file's lock itself. There are none if the deadline comes first.
Generated generate(const ParsedFile &Parsed, unsigned Number,
                   const GenerateRequest &Request, const Deadline &Until = {});

} // namespace repair
