// The files that a report can be written as. The JSON is in Json.h.
#pragma once

#include "report/Outputs.h"

namespace repair {

/// The chosen fixes as `clang-apply-replacements` reads them.
Expected<std::string> fixesYaml(const Report &Result,
                                const SourceFiles &Sources);

/// The files in which `clang-apply-replacements` would not give the patched
/// text, because it tidies commas and namespaces around each edit.
Expected<std::vector<std::string>>
filesThatWouldBeTidied(const Patch &Change, const SourceFiles &Sources);

Expected<std::string> sarifLog(const Report &Result,
                               const SourceFiles &Sources);

/// One page that needs no network and runs no script.
Expected<std::string> htmlPage(const Report &Result, const SourceFiles &Sources,
                               ReportKind Kind);

} // namespace repair
