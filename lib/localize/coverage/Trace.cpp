#include "localize/coverage/Trace.h"
#include "diagnose/Places.h"

namespace repair {

FileTable FileTable::of(const Project &Proj, const FileRoles &Roles) {
  std::vector<std::string> All;
  for (const Unit &U : Proj.Units)
    llvm::append_range(All, U.Reads);
  sortUnique(All);
  FileTable Table;
  for (std::string &Name : All) {
    FileRole Is = Roles.roleOf(Name);
    if (Is != FileRole::Editable && Is != FileRole::Test)
      continue;
    Table.Names.push_back(std::move(Name));
    Table.Editable.push_back(Is == FileRole::Editable);
  }
  return Table;
}

std::optional<unsigned> FileTable::find(StringRef Name) const {
  auto It = llvm::lower_bound(Names, Name, std::less<StringRef>());
  if (It == Names.end() || *It != Name)
    return std::nullopt;
  return It - Names.begin();
}

std::optional<unsigned> FileTable::guess(StringRef Path) const {
  return guessFile(Names, Path);
}

} // namespace repair
