// One reader for each way in which a program tells of a failure.
#pragma once

#include "diagnose/Places.h"

namespace repair::diagnose {

struct Printed {
  StringRef Text;
  /// Of that text, without their ends. A very long one is cut.
  std::vector<StringRef> Lines;
  const ProjectPaths &Paths;
  const SourceFiles &Sources;

  /// "" past the end.
  StringRef line(size_t Index) const {
    return Index < Lines.size() ? Lines[Index] : "";
  }
  /// `First`, and the lines after `Index` up to one that `Ends` the message.
  std::string message(StringRef First, size_t Index,
                      llvm::function_ref<bool(StringRef)> Ends) const;
};

using Reading = std::optional<TestFailure>;

/// The first failure in the XML of Catch2 or doctest.
Reading readXmlReport(const Printed &Output);
/// The first in the text of a framework that we know, or of `assert`.
Reading readFrameworkText(const Printed &Output);
/// A line that names a place of the project and says that something failed.
Reading readHomeMadeCheck(const Printed &Output);
/// A last line that only starts with a place, as from a macro that then exits.
Reading readPartingWords(const Printed &Output);
/// The first line that says that something failed, with those that follow it.
Reading readComplaint(const Printed &Output);

/// A sanitizer's report after which the program cannot pass.
Reading readFatalReport(const Printed &Output);
/// One of a leak or undefined behaviour, which a failed check may come with.
Reading readSideReport(const Printed &Output);
/// What the C++ runtime says as it gives up.
Reading readUncaughtException(const Printed &Output);

} // namespace repair::diagnose
