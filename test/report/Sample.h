// A small project with a result to show.
#pragma once

#include "harness/Folder.h"
#include "report/Disclosure.h"
#include "report/Outputs.h"
#include "gmock/gmock.h"

namespace repair::test {

using testing::HasSubstr;
using testing::Not;

inline constexpr StringRef ShippingFile = "src/shipping.cpp";
inline constexpr StringRef ShippingText = R"(int shipping(int total) {
  if (total > kFreeFrom) {
    return 0;
  }
  return kFlatRate;
}
)";

/// Replaces the first `Old` in `Text`.
inline Edit replacing(StringRef File, StringRef Text, StringRef Old,
                      StringRef New) {
  return {File.str(), static_cast<unsigned>(Text.find(Old)),
          static_cast<unsigned>(Old.size()), New.str()};
}

inline TestFailure shippingFailure() {
  return {.Test = "Shipping.FreeAtThreshold",
          .Kind = FailureKind::Check,
          .Where = {ShippingFile.str(), 5},
          .Message = "shipping(5000) == 0\n<img src=z>",
          .ExpectedValue = "0",
          .ActualValue = "<b>499",
          .Frames = {{ShippingFile.str(), 5}, {ShippingFile.str(), 1}}};
}

struct Sample {
  Sample() {
    Project.write(ShippingFile, ShippingText);
    Opts.Directory = Project.path();
  }

  /// Writes the outputs, and returns what was printed.
  std::string show(ReportKind Kind = ReportKind::Repair) const {
    std::string Printed;
    llvm::raw_string_ostream Out(Printed);
    const SourceFiles Sources(Project.path());
    must(writeOutputs(fitToShow(Result, Sources), Sources, Opts, Out, Kind));
    return Printed;
  }

  Folder Project;
  Options Opts;
  Report Result{
      .Result = Status::Fixed,
      .TotalTests = 24,
      .PassingTests = 23,
      .Failing = {"Shipping.FreeAtThreshold"},
      .Suspects = {{{ShippingFile.str(), 2},
                    0.93,
                    {"only failing tests go this way"}},
                   {{ShippingFile.str(), 5}, 0.4}},
      .Fixes = {{.Change = {replacing(ShippingFile, ShippingText, ">", ">=")},
                 .Where = {ShippingFile.str(), 2, 13},
                 .Message = "'>' should be '>='",
                 .Patterns = {"relational-operator"},
                 .Complete = true,
                 .Validated = true,
                 .Sure = Confidence::High,
                 .Reason = "the 3 other passing edits behave the same",
                 .Mends = {"Shipping.FreeAtThreshold"}},
                {.Change = {replacing(
                     ShippingFile, ShippingText, "  return k",
                     "  if (total == kFreeFrom)\n    return 0;\n"
                     "  return k")},
                 .Where = {ShippingFile.str(), 5, 3},
                 .Message = "return early",
                 .Patterns = {"guard"},
                 .Complete = true,
                 .Validated = true,
                 .Mends = {"Shipping.FreeAtThreshold"}}},
      .Counts = {.Candidates = 5120,
                 .DidNotBuild = 752,
                 .Undecided = 2,
                 .Partial = 48,
                 .Passed = 4,
                 .Lines = 36,
                 .Seconds = 11.4,
                 .ByPattern = {{"guard", 120}, {"variable", 5000}}}};
};

} // namespace repair::test
