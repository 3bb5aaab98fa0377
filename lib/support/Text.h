// From the bytes that people's tools save to text. Sources keep their bytes,
// and never come through here.
#pragma once

#include "support/Error.h"

namespace repair {

/// UTF-8 without a byte order mark. A mark names the encoding, and bytes with
/// none stay as they are. Errors call the text `Name`.
Expected<std::string> decodeText(std::string Bytes, StringRef Name);

/// `decodeText` of `readFile`.
Expected<std::string> readTextFile(StringRef Path,
                                   uint64_t MaxBytes = 1U << 30);

/// With LF for each CRLF, and for each CR in a text that has no LF.
std::string withLineFeeds(StringRef Text);

} // namespace repair
