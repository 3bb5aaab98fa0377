// Patterns that need more than a line to go by, which the search applies.
#include "generate/FixPattern.h"

namespace repair::fix {

[[maybe_unused]] static const bool RegisteredRevert = registerPattern(
    {.Name = "revert-change",
     .Summary = "Takes back a word, a line or a hunk of the change since "
                "`--since`, or of the uncommitted one.",
     .Before = "timeout = seconds * 100; // was * 1000",
     .After = "timeout = seconds * 1000;"});

[[maybe_unused]] static const bool RegisteredSiblings = registerPattern(
    {.Name = "siblings",
     .Summary = "Makes another pattern's edit at every place that has the same "
                "mistake.",
     .Before =
         "for (i = 0; i <= rows; i++)\n  ...\nfor (j = 0; j <= rows; j++)",
     .After = "for (i = 0; i < rows; i++)\n  ...\nfor (j = 0; j < rows; j++)"});

} // namespace repair::fix
