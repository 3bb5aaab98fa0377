// What sanitizers and the C++ runtime print.
#include "diagnose/Readers.h"
#include "llvm/ADT/STLExtras.h"

namespace repair::diagnose {

static bool isStackFrame(StringRef Line) {
  return Line.ltrim().starts_with('#');
}

/// The report whose headline is on that line, with its first stack.
static TestFailure sanitizerReport(const Printed &Output, size_t Index,
                                   StringRef Headline) {
  constexpr size_t MostBeforeStack = 6;
  TestFailure Failed{.Kind = FailureKind::Sanitizer,
                     .Where = Output.Paths.placeIn(Output.Lines[Index]).Where};
  // The registers differ between runs, and tell the reader nothing.
  Failed.Message = Output.message(Headline.split(" at pc ")
                                      .first.split(" (pc ")
                                      .first.split(" (pid=")
                                      .first,
                                  Index, [](StringRef Line) {
                                    return Line.starts_with("SUMMARY: ") ||
                                           Line.starts_with("=====");
                                  });
  size_t Next = Index + 1;
  while (Next < Index + MostBeforeStack && !isStackFrame(Output.line(Next)))
    ++Next;
  for (; isStackFrame(Output.line(Next)); ++Next)
    if (const PlaceInLine Frame = Output.Paths.placeIn(Output.Lines[Next]))
      Failed.Frames.push_back({Frame.Where.File, Frame.Where.Line});
  if (Failed.Where.File.empty() && !Failed.Frames.empty())
    Failed.Where = Failed.Frames.front();
  return Failed;
}

static Reading firstReport(const Printed &Output, ArrayRef<StringRef> Marks) {
  for (const auto &[Index, Line] : llvm::enumerate(Output.Lines))
    for (StringRef Mark : Marks)
      if (const size_t Pos = Line.find(Mark); Pos != StringRef::npos)
        return sanitizerReport(Output, Index,
                               Line.substr(Pos).split(": ").second);
  return std::nullopt;
}

Reading readFatalReport(const Printed &Output) {
  return firstReport(
      Output,
      {"ERROR: AddressSanitizer: ", "ERROR: HWAddressSanitizer: ",
       "ERROR: UndefinedBehaviorSanitizer: ", "ERROR: ThreadSanitizer: ",
       "WARNING: ThreadSanitizer: ", "WARNING: MemorySanitizer: "});
}

Reading readSideReport(const Printed &Output) {
  return firstReport(Output, {"ERROR: LeakSanitizer: ", ": runtime error: "});
}

Reading readUncaughtException(const Printed &Output) {
  for (const auto &[Index, Line] : llvm::enumerate(Output.Lines))
    for (StringRef Mark :
         {"terminate called after throwing", "terminating due to uncaught",
          "terminating with uncaught"})
      if (const size_t Pos = Line.find(Mark); Pos != StringRef::npos)
        return TestFailure{.Kind = FailureKind::Exception,
                           .Message = Output.message(
                               Line.substr(Pos), Index, [](StringRef Next) {
                                 return !Next.starts_with("  what():");
                               })};
  return std::nullopt;
}

} // namespace repair::diagnose
