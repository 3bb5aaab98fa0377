#include "project/backends/Builder.h"

#include "project/database/ClangFlags.h"
#include "support/Files.h"

namespace repair {

Error BuilderSetup::updateBaseline(
    llvm::function_ref<Error(const BuildContext &)> Work) const {
  const std::unique_ptr<SandboxFS> FS = TRY(Sandboxes.open(Baseline));
  Error Failure = Work(BuildContext(Tools, *FS, Until));
  if (Until.expired()) {
    consumeError(std::move(Failure));
    return Until.cancelled()
               ? fail("interrupted while building the project")
               : fail("the time limit came before the project was built; build "
                      "it first, or raise --time-limit");
  }
  TRY(std::move(Failure));
  Baseline = Baseline.with(TRY(FS->takeWrites()));
  return Error::success();
}

void BuilderSetup::setReads(size_t Unit, ArrayRef<std::string> Reads) const {
  std::set<std::string> Sorted;
  for (const std::string &Path : Reads)
    if (std::optional<std::string> Name = relativePath(Proj.Root, Path);
        Name && !isModuleFile(Path))
      Sorted.insert(std::move(*Name));
  Proj.Units[Unit].Reads.assign(Sorted.begin(), Sorted.end());
}

bool BuilderSetup::isNewer(const std::string &Path, const Stamp &Object) const {
  const bool IsOurs = isWithin(Tools.Trees, Path);
  const std::optional<Stamp> File =
      IsOurs ? Baseline.stamp(Path) : stampOf(Path);
  if (!File || File->Modified > Object.Modified)
    return true;
  // `mv` and `cp -p` keep an old time, which fools make. The time of the last
  // change shows them, unless the object was itself restored from elsewhere.
  // Configuring again changes that time of the files that it leaves as they
  // are.
  constexpr int64_t Second = 1'000'000'000;
  const bool IsGenerated = relativePath(Proj.BuildDir, Path) &&
                           !relativePath(Proj.BuildDir, Proj.Root);
  return IsOurs && !IsGenerated && Object.Changed - Object.Modified < Second &&
         File->Changed > Object.Changed;
}

Arguments argumentsFor(const BuildRequest &Request, const Project &Proj,
                       const Unit &Unit, ArrayRef<std::string> BuildArgs) {
  Arguments Args =
      Request.UseClang ? Unit.ClangArgs : withoutOutputs(BuildArgs);
  // A precompiled header serves only the flags that it was made with.
  if (!Request.UseClang && !Request.CompileFlags.empty())
    Args = withoutPrecompiled(Args, Unit.Directory, Proj.Precompiled);
  llvm::append_range(Args, Request.CompileFlags);
  return Args;
}

} // namespace repair
