#include "review/PullRequest.h"

#include "support/DiffParser.h"
#include "support/Files.h"

namespace repair::review {

Expected<ChangedFiles> changesBetween(const Git &Repository, StringRef Base,
                                      StringRef Head) {
  const std::string From = TRY(Repository.resolve(Base));
  const std::string To = TRY(Repository.resolve(Head));
  const std::optional<std::string> Fork =
      llvm::expectedToOptional(Repository.run({"merge-base", From, To}));
  if (!Fork)
    return fail("'{0}' and '{1}' share no history in this clone; fetch more of "
                "it, as with 'git fetch --unshallow'",
                Base, Head);
  const std::string Text = TRY(Repository.run(
      {"diff-tree", "-r", "--patch", "--unified=3", "--find-renames",
       "--ignore-submodules", StringRef(*Fork).trim().str(), To}));
  ChangedFiles Changed;
  for (FileDiff &File : TRY(parseUnifiedDiff(Text)))
    if (File.Kind != FileDiff::Deletes)
      Changed[StringRef(File.NewPath).substr(2).str()] = std::move(File.Hunks);
  return Changed;
}

HeadFiles::HeadFiles(const PullRequest &Pull, const std::string &Root,
                     const Environment &Env)
    : Pull(Pull), Repository(Root, Env),
      InClone(!Pull.Head.empty() &&
              !errorToBool(Repository.resolve(Pull.Head).takeError())),
      Sources(Root) {}

Expected<std::optional<std::string>> HeadFiles::read(StringRef File) {
  if (Pull.Head.empty())
    return llvm::expectedToOptional(readFile(joinPath(Sources.root(), File)));
  std::optional<std::string> Text;
  if (InClone)
    Text = llvm::expectedToOptional(Repository.fileAt(Pull.Head, File));
  // A partial clone has the commit without all its files.
  if (Text || !Pull.Fetch)
    return Text;
  // The names come from the input, which must not use up the token's requests.
  constexpr size_t MostFetches = 500;
  if (++Fetches > MostFetches)
    return fail("the fixes name more than {0} files that are not in this "
                "clone; check out the pull request's head",
                MostFetches);
  return Pull.Fetch(File);
}

bool HeadFiles::has(StringRef File) {
  const auto [Entry, First] = Known.try_emplace(File.str(), false);
  if (!First || File.empty() || !Failure.empty())
    return Entry->second;
  Expected<std::optional<std::string>> Text = read(File);
  if (!Text) {
    Failure = toString(Text.takeError());
  } else if (*Text) {
    Sources.add(File, std::move(**Text));
    Entry->second = true;
  }
  return Entry->second;
}

Error HeadFiles::check() const {
  return Failure.empty() ? Error::success() : fail("{0}", Failure);
}

Expected<bool> HeadFiles::differsInMerge(const std::string &File) {
  if (!Pull.FetchFromMerge || File.empty())
    return false;
  if (!Differs.contains(File))
    Differs[File] =
        TRY(Pull.FetchFromMerge(File)) != TRY(Sources.get(File))->Text;
  return Differs[File];
}

bool HeadFiles::isCheckedOut() const {
  if (Pull.Head.empty())
    return true;
  if (llvm::expectedToOptional(Repository.resolve("HEAD")) == Pull.Head)
    return true;
  // The commit names its parents even where a shallow clone lacks them.
  const std::string Commit =
      llvm::expectedToOptional(Repository.run({"cat-file", "commit", "HEAD"}))
          .value_or("");
  return StringRef(Commit).split("\n\n").first.contains("\nparent " +
                                                        Pull.Head);
}

} // namespace repair::review
