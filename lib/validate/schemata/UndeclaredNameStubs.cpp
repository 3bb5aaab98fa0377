#include "validate/schemata/UndeclaredNameStubs.h"

#include "core/Counter.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::schemata {

static Counter NumStubbedBuilds("schema.builds-with-stubs");

void UndeclaredNameStubs::addTo(FileTexts &Files) const {
  if (Names.empty())
    return;
  ++NumStubbedBuilds;
  // Hidden, so that taking the address of one fails in a shared library too.
  const std::string Lines = format(
      "#ifndef __cplusplus\nextern __attribute__((visibility(\"hidden\"))) "
      "struct __cr_undeclared {0};\n#endif\n",
      llvm::join(Names, ", "));
  for (std::string &Text : llvm::make_second_range(Files))
    Text.insert(0, Lines);
}

bool UndeclaredNameStubs::learn(StringRef Diagnostics) {
  const size_t Clashes = std::erase_if(Names, [&](const std::string &Name) {
    return Diagnostics.contains("previous declaration of '" + Name + "'") &&
           Clashing.insert(Name).second;
  });
  for (StringRef Line : llvm::split(Diagnostics, '\n')) {
    const auto [Name, Rest] = Line.split("error: '").second.split('\'');
    if (Rest.starts_with(" undeclared (first use") && !Withdrawn &&
        !Clashing.contains(Name.str()))
      Names.insert(Name.str());
  }
  return Clashes == 0;
}

bool UndeclaredNameStubs::withdraw() {
  Withdrawn = true;
  return !std::exchange(Names, {}).empty();
}

} // namespace repair::schemata
