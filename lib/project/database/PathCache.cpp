#include "project/database/PathCache.h"

#include "support/Files.h"

namespace repair {

std::string PathCache::real(const Layers &Files, StringRef Base,
                            StringRef Path) {
  const std::string Whole =
      Path.starts_with("/") ? Path.str() : (Base + "/" + Path).str();
  {
    const std::lock_guard Guard(Lock);
    if (const auto Found = Known.find(Whole); Found != Known.end())
      return Found->second;
  }
  const auto [Folder, Name] = StringRef(Whole).rsplit('/');
  std::string Real =
      Files.realPath(Folder.empty() ? "/" : real(Files, "/", Folder), Name);
  const std::lock_guard Guard(Lock);
  return Known[Whole] = std::move(Real);
}

std::string PathCache::entry(const Layers &Files, StringRef Base,
                             StringRef Path) {
  const size_t Start = Path.rfind('/') + 1;
  if (Start == 0)
    return joinPath(Base, Path);
  return joinPath(real(Files, Base, Path.take_front(Start)),
                  Path.substr(Start));
}

} // namespace repair
