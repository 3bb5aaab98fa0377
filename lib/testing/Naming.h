// What the names and the texts of files say of their purpose.
#pragma once

#include "support/Error.h"

namespace repair::suite {

/// `tests`, `unit_tests`, `ParserTest`, `xmltest`; not `latest`. An extension
/// is ignored.
bool isTestName(StringRef Name);
/// The same, and `check`, `spec` and the like, which product code uses too.
bool mayBeTestName(StringRef Name);

/// `mock_clock`, `FakeStore`, `assertions`.
bool isSupportName(StringRef Name);

/// These take a path from the project root, and look at its folders.
bool inTestFolder(StringRef File);
/// Examples, benchmarks, fuzzers and documentation.
bool inExampleFolder(StringRef File);
bool inVendorFolder(StringRef File);

/// A file of a well-known test framework.
bool isFrameworkFile(StringRef File);

/// These take a source's text.
bool definesMain(StringRef Text);
/// It includes a well-known test framework, or defines a case as they do.
bool usesFramework(StringRef Text);
/// It includes a file of this name, from any folder.
bool includes(StringRef Text, StringRef Name);
/// It has the words of code that checks results.
bool checksResults(StringRef Text);
/// It reports or counts failed checks, or defines a test double or a function
/// that checks.
bool supportsTests(StringRef Text);
/// How a use starts of each macro that it defines and names like a check:
/// "EXPECT(". A parser may have those too.
std::vector<StringRef> checkMacrosIn(StringRef Text);
/// It has a `return` outside comments.
bool returnsSomething(StringRef Text);
/// Its first lines say that a program wrote it.
bool isGenerated(StringRef Text);

} // namespace repair::suite
