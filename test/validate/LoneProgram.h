// A program of one file on which to try the fast validator.
#pragma once

#include "ast/Parser.h"
#include "core/Counter.h"
#include "harness/Folder.h"
#include "localize/Localize.h"
#include "validate/FastValidator.h"
#include <gmock/gmock.h>

namespace repair::test {

struct Change {
  /// Text that stands once in the source, and what replaces it.
  std::vector<std::pair<StringRef, StringRef>> Parts;
  Verdict::Kind Expected;
};

/// A lone program whose one test fails.
class LoneProgram {
public:
  LoneProgram(StringRef Name, StringRef Code, StringRef Wanted,
              StringRef Compiler, std::vector<std::string> Flags = {},
              StringRef Header = "")
      : Name(Name), Code(Code) {
    Dir.write(Name, Code);
    Dir.write("a.h", Header);
    Dir.write("cases/a.in", "3 4\n");
    Dir.write("cases/a.out", Wanted);
    Opts = {.Directory = Dir.path(),
            .Env = Dir.environment(),
            .Paths = {Dir.path(Name)},
            .CompilerFlags = std::move(Flags),
            .Cases = Dir.path("cases"),
            .TestTimeout = Seconds(20)};
    Opts.Env["CC"] = Opts.Env["CXX"] = Compiler.str();
    Space = must(Workspace::open(Opts, {}, Quiet));
    Tests = must(Suite::discover(*Space, Opts, {}, Quiet));
    Before = must(Tests->measure({}, Quiet));
    Syntax = Parser::create(Space->project(), Sources, {});
    Fast = makeFastValidator({*Space, *Tests, Before, Sources, Quiet, 1},
                             *Syntax, nullptr);
  }

  /// Each change must get its verdict without a build of its own.
  void expectInSchema(ArrayRef<Change> Changes) {
    std::vector<Patch> Patches;
    for (const Change &Edited : Changes)
      Patches.push_back(patchOf(Edited));
    resetCounters();
    const auto Verdicts = must(Fast->judge(
        Patches, {.Failing = Before.Failing, .Budget = 8, .MaxRebuilds = 0},
        {}));
    for (auto [Edited, Validation] : llvm::zip(Changes, Verdicts))
      EXPECT_EQ(Validation.Result, Edited.Expected)
          << Edited.Parts.front().second.str() << "\n"
          << Validation.Diagnostics;
  }

  /// The verdicts where the test is said to have this slice.
  std::vector<Verdict> judgeBehind(TestSlice Slice, ArrayRef<Change> Changes,
                                   size_t LongRuns = SIZE_MAX) {
    struct Sliced : Coverage {
      std::optional<std::vector<TestId>> testsAt(StringRef,
                                                 unsigned) const override {
        return std::nullopt;
      }
      std::optional<std::vector<size_t>>
      unitsFor(StringRef, unsigned, ArrayRef<TestId>) const override {
        return std::nullopt;
      }
      const TestSlice *sliceOf(TestId) const override { return &Slice; }
      TestSlice Slice;
    } Covered;
    Covered.Slice = std::move(Slice);
    std::vector<Patch> Patches;
    for (const Change &Edited : Changes)
      Patches.push_back(patchOf(Edited));
    resetCounters();
    const Testbed Env{*Space, *Tests, Before, Sources, Quiet, 1};
    return must(makeFastValidator(Env, *Syntax, &Covered)
                    ->judge(Patches,
                            {.Failing = Before.Failing,
                             .MaxLongRuns = LongRuns,
                             .MaySkipRuns = true},
                            {}));
  }

  Footprint footprintOf(const Change &Edited) {
    return must(Fast->judge({patchOf(Edited)}, {.Failing = Before.Failing}, {}))
        .front()
        .Acts;
  }

  /// The test stands in for a passing one too, which is never run.
  Verdict::Kind resultIfStoppedAfterFailingTests(const Change &Edited) {
    struct Stopping : Progress {
      void advance(size_t) override { Stopped = true; }
      std::atomic<bool> Stopped = false;
    } Status;
    const Testbed Env{*Space, *Tests, Before, Sources, Status, 1};
    return must(makeFastValidator(Env, *Syntax, nullptr)
                    ->judge({patchOf(Edited)},
                            {.Failing = Before.Failing,
                             .Passing = Before.Failing,
                             .Patient = true},
                            Deadline(Status.Stopped)))
        .front()
        .Result;
  }

private:
  /// As small as the patterns make them.
  Patch patchOf(const Change &From) const {
    std::vector<Edit> Edits;
    for (auto [Old, New] : From.Parts) {
      size_t Pos = Code.find(Old);
      EXPECT_EQ(Code.count(Old), 1U) << Old.str();
      for (; !Old.empty() && New.starts_with(Old.take_front()); ++Pos)
        Old = Old.drop_front(), New = New.drop_front();
      while (!Old.empty() && New.ends_with(Old.take_back()))
        Old = Old.drop_back(), New = New.drop_back();
      Edits.push_back({Name.str(), static_cast<unsigned>(Pos),
                       static_cast<unsigned>(Old.size()), New.str()});
    }
    return *makePatch(Edits);
  }

  StringRef Name, Code;
  Folder Dir;
  Options Opts;
  Progress Quiet;
  SourceFiles Sources{Dir.path()};
  std::unique_ptr<Workspace> Space;
  std::unique_ptr<Suite> Tests;
  Baseline Before;
  std::unique_ptr<Parser> Syntax;
  std::unique_ptr<Validator> Fast;
};

inline constexpr auto Passes = Verdict::Passes, Fails = Verdict::Fails,
                      Refused = Verdict::DoesNotBuild,
                      Hangs = Verdict::Undecided,
                      Separate = Verdict::NeedsBuild;

} // namespace repair::test
