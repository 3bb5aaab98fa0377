// Finding the fixes in the artifacts of a GitHub workflow run. A fork writes
// those, so one that is too large or damaged is passed over with a note.
#pragma once

#include "review/Collect.h"
#include "review/GitHubRepository.h"

namespace repair::review {

struct RunArtifact {
  std::string Name;
  int64_t Id = 0;
};

/// Those that match the globs and can be read, by name. Of several with one
/// name, as from the attempts of a run, the newest.
Expected<std::vector<RunArtifact>>
listArtifacts(const GitHubRepository &Repository, uint64_t RunId,
              StringRef Globs);

/// Their reports, fixes YAML and diffs. `Workflow` is the same for each run of
/// a workflow.
Expected<std::vector<FixInput>>
readArtifacts(const GitHubRepository &Repository,
              ArrayRef<RunArtifact> Artifacts, StringRef Workflow);

} // namespace repair::review
