#include "review/Artifacts.h"

#include "review/Zip.h"
#include "support/Input.h"
#include "support/Text.h"
#include "llvm/Support/Path.h"

namespace repair::review {
namespace {

/// The first holds both as downloaded and as unpacked.
constexpr size_t LargestArtifact = 16U << 20, MostBytesOfARun = 32U << 20;
constexpr size_t MostArtifacts = 100, MostFilesOfARun = 2000;

void noteSkipped(const Api &Rest, StringRef Artifact, StringRef Why) {
  Rest.status().note(format("skipped the artifact '{0}': {1}", Artifact, Why));
}

bool mayHoldFixes(StringRef Name) {
  return llvm::is_contained({".json", ".yaml", ".yml", ".diff", ".patch"},
                            llvm::sys::path::extension(Name));
}

/// An empty YAML file or diff says that the earlier fixes are gone.
bool holdsFixes(StringRef Name, StringRef Text) {
  if (Name.ends_with(".yaml") || Name.ends_with(".yml"))
    return Text.trim().empty() || Text.contains("MainSourceFile");
  if (!Name.ends_with(".json"))
    return true;
  if (!Text.contains("\"fixes\""))
    return false;
  // A shard's best fix need not be the run's; the merged report has that.
  const auto Json = llvm::expectedToOptional(parseJsonText(Text));
  return !Json || valueAt(*Json, "shards").getAsInteger().value_or(1) == 1;
}

Expected<std::map<std::string, std::string>>
unpackArtifact(const RunArtifact &Artifact, HttpResponse Answer) {
  if (Answer.TooLarge)
    return fail("it is larger than {0} MiB", LargestArtifact >> 20);
  if (!Answer.succeeded())
    return fail("it has expired, or was deleted");
  if (StringRef(Answer.Body).starts_with("PK"))
    return unzip(Answer.Body, mayHoldFixes, LargestArtifact);
  // A single file may be uploaded as it is, and names the artifact.
  std::map<std::string, std::string> Files;
  if (mayHoldFixes(Artifact.Name))
    Files[Artifact.Name] = std::move(Answer.Body);
  return Files;
}

} // namespace

Expected<std::vector<RunArtifact>>
listArtifacts(const GitHubRepository &Repository, uint64_t RunId,
              StringRef Globs) {
  const Api &Rest = Repository.api();
  const llvm::json::Array Listed = TRY(Rest.list(
      format("{0}/actions/runs/{1}/artifacts", Repository.path(), RunId),
      {.Field = "artifacts"}));
  auto NumberAt = [](const llvm::json::Value &Item, StringRef Field) {
    return valueAt(Item, Field).getAsInteger().value_or(0);
  };
  std::map<std::string, const llvm::json::Value *> Newest;
  for (const llvm::json::Value &Item : Listed)
    if (auto &Kept = Newest[textAt(Item, "name")];
        !Kept || NumberAt(Item, "id") > NumberAt(*Kept, "id"))
      Kept = &Item;

  std::vector<RunArtifact> Chosen;
  for (const auto &[Name, Item] : Newest) {
    if (!TRY(globsAdmit("artifacts", Globs, StringRef(Name))))
      continue;
    if (valueAt(*Item, "expired").getAsBoolean().value_or(false))
      noteSkipped(Rest, Name, "it has expired");
    else if (NumberAt(*Item, "size_in_bytes") > int64_t{LargestArtifact})
      noteSkipped(Rest, Name,
                  format("it is larger than {0} MiB", LargestArtifact >> 20));
    else
      Chosen.push_back({Name, NumberAt(*Item, "id")});
  }
  if (Chosen.size() > MostArtifacts)
    return fail("the run has more than {0} artifacts; name those with fixes in "
                "--artifacts, or 'Artifacts' in "
                ".clang-repair",
                MostArtifacts);
  return Chosen;
}

Expected<std::vector<FixInput>>
readArtifacts(const GitHubRepository &Repository,
              ArrayRef<RunArtifact> Artifacts, StringRef Workflow) {
  const Api &Rest = Repository.api();
  std::vector<FixInput> Inputs;
  size_t Bytes = 0;
  for (const RunArtifact &Artifact : Artifacts) {
    HttpResponse Answer = TRY(Rest.followRedirect(
        format("{0}/actions/artifacts/{1}/zip", Repository.path(), Artifact.Id),
        LargestArtifact));
    if (!Answer.TooLarge && Answer.Status != 404 && Answer.Status != 410)
      TRY(Rest.check(Answer, format("send the artifact '{0}'", Artifact.Name)));
    auto Files = unpackArtifact(Artifact, std::move(Answer));
    if (!Files) {
      noteSkipped(Rest, Artifact.Name, toString(Files.takeError()));
      continue;
    }
    for (auto &[Name, Content] : *Files) {
      std::optional<std::string> Text =
          llvm::expectedToOptional(decodeText(std::move(Content), Name));
      if (!Text || !holdsFixes(Name, *Text))
        continue;
      Bytes += Text->size();
      Inputs.push_back({Artifact.Name + "/" + Name, std::move(*Text),
                        format("{0}/{1}/", Workflow, Artifact.Name)});
    }
    if (Bytes > MostBytesOfARun || Inputs.size() > MostFilesOfARun)
      return fail("the run's fixes take more than {0} MiB or {1} files",
                  MostBytesOfARun >> 20, MostFilesOfARun);
  }
  return Inputs;
}

} // namespace repair::review
