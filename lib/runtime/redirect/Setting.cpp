// Reading the sandbox's description, before the program can clear its
// environment.
#include "runtime/redirect/Calls.h"
#include "runtime/redirect/Redirect.h"
#include <algorithm>
#include <unistd.h>

namespace repair::redirect {
namespace {

constinit PathMap Paths;
constinit std::array<char, 16 << 10> Setting{};

[[gnu::constructor]] void readSettingEarly() { pathMap(); }

} // namespace

const PathMap &pathMap() {
  const std::string_view Name = Variable;
  for (char **Entry = environ; Paths.empty() && Entry && *Entry; ++Entry) {
    std::string_view Text = *Entry;
    if (!Text.starts_with(Name) || Text.size() >= Setting.size())
      continue;
    std::copy(Text.begin(), Text.end(), Setting.begin());
    Text.remove_prefix(Name.size() + 1);
    Paths.describe(Text);
  }
  return Paths;
}

const char *redirectSetting() {
  return pathMap().empty() ? nullptr : Setting.data();
}

} // namespace repair::redirect
