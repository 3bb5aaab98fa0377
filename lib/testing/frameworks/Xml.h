// Picking elements out of XML that may be cut off, or mixed with what the
// tests printed. A strict parser would refuse both.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair::suite {

/// `Text` from the first start tag called `Name` on, or nothing. Comments and
/// CDATA sections hold no tags.
StringRef xmlFind(StringRef Text, StringRef Name);

/// For each start tag called `Name`, the text from there to the next such tag.
std::vector<StringRef> xmlSplit(StringRef Text, StringRef Name);

/// `Element` without what follows its end tag, if it has one.
StringRef xmlUpToEnd(StringRef Element);

/// An attribute of the start tag that `Element` begins with, or "".
std::string xmlAttribute(StringRef Element, StringRef Key);

/// The text after the start tag that `Element` begins with, up to the next tag.
std::string xmlText(StringRef Element);

/// The text between all the tags of `Element`, each piece on lines of its own.
std::string xmlContent(StringRef Element);

/// An attribute that holds a number, or 0.
double xmlNumber(StringRef Element, StringRef Key);

} // namespace repair::suite
