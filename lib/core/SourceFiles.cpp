#include "core/SourceFiles.h"

#include "support/Files.h"

namespace repair {

Expected<const SourceFile *> SourceFiles::get(StringRef File) const {
  std::scoped_lock Guard(Lock);
  auto Found = Files.find(File);
  if (Found == Files.end()) {
    std::string Text = TRY(readFile(joinPath(Root, File)));
    Found = Files.try_emplace(File.str(), std::move(Text)).first;
  }
  return &Found->second;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved.
void SourceFiles::add(StringRef File, std::string Text) {
  std::scoped_lock Guard(Lock);
  Files.try_emplace(File.str(), std::move(Text));
}

Error SourceFiles::checkUnchanged() const {
  std::scoped_lock Guard(Lock);
  for (const auto &[Name, File] : Files)
    if (TRY(readFile(joinPath(Root, Name))) != File.Text)
      return fail("'{0}' changed during the run; run again", Name);
  return Error::success();
}

} // namespace repair
