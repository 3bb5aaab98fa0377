#include "bench/Stored.h"
#include "bench/mine/KnownEdit.h"
#include "bench/mine/SmallFixes.h"
#include "harness/Folder.h"
#include <gmock/gmock.h>

namespace repair::bench {
namespace {

/// Whether writing `Ours` for `Old` in a function is like writing `Theirs`.
bool isSameEdit(StringRef Old, StringRef Ours, StringRef Theirs) {
  const std::string Head = "/* It's\n   long. */\nint f(int *p, int n) {\n  ",
                    Tail = "\n  return n;\n}\n", Was = Head + Old.str() + Tail,
                    Is = Head + Theirs.str() + Tail;
  return KnownEdit(Was, Is).isMadeBy(
      Edit{"a.c", unsigned(Head.size()), unsigned(Old.size()), Ours.str()});
}

TEST(KnownEdit, OverlooksOnlyWhatDoesNotMatter) {
  EXPECT_TRUE(isSameEdit("n++;", "n += 2;", "n+=2; // twice"));
  EXPECT_TRUE(isSameEdit("", "if (!p) return 0;",
                         "if (p == NULL) {\n    return 0;\n  }"));
  EXPECT_TRUE(isSameEdit("if (p) n++;", "if (p && n > 1) n++;",
                         "if ((p != 0) && (n > 1)) n++;"));

  EXPECT_FALSE(isSameEdit("n++;", "n += 2;", "n -= 2;"));
  EXPECT_FALSE(isSameEdit("", "if (p) return 0;", "if (p == NULL) return 0;"));
  EXPECT_FALSE(
      isSameEdit("n++; n++;", "if (p) n++; n++;", "if (p) { n++; n++; }"));
  EXPECT_FALSE(isSameEdit("n = 1;", "n = n + 1 * 2;", "n = (n + 1) * 2;"));
  EXPECT_FALSE(isSameEdit("if (p) n++;", "if (n && p || *p) n++;",
                          "if (n && (p || *p)) n++;"));
}

TEST(SmallFixes, AreToldByTheirSubjects) {
  EXPECT_TRUE(soundsLikeAFix("parser: Fix crash on empty input"));
  EXPECT_FALSE(soundsLikeAFix("Fix a warning"));
  EXPECT_FALSE(soundsLikeAFix("Add a prefix option"));
}

TEST(Mine, RanksPastFixesOfATreeThatWasNeverConfigured) {
  const test::Folder Project;
  const auto Commit = [&](StringRef Body, StringRef Subject) {
    Project.write("shop/src/fee.c",
                  format("#include \"config.h\"\n#include <shop/fee.h>\n"
                         "int fee(Cents total) {{\n  {0}\n  return 5;\n}\n",
                         Body));
    Project.check(format("cd shop; git init -q; git add -A; git -c user.name=t "
                         "-c user.email=t@localhost commit -qm '{0}'",
                         Subject));
  };
  Project.write("shop/include/shop/fee.h", "typedef int Cents;\n");
  Commit("if (total > 50) return 0;", "Start");
  Commit("if (total >= 50) return 0;", "Fix the threshold");
  Commit("if (total >= 60) return 0;", "Raise the threshold");
  Commit("if (total >= 60) return 0; /* free */", "Fix what it says");
  Commit("for (; total > 9; total /= 7) total -= 3;", "Fix it all");

  EXPECT_THAT(
      Project.check("clang-repair-bench mine shop --json=mined.json "
                    "--dump-facts=facts.jsonl"),
      testing::ContainsRegex("fixes +2\ntheir edit is a candidate +1 "));
  const auto Stored = test::must(readStored(Project.path("mined.json")));
  const llvm::json::Array &Fixes = *Stored.getAsObject()->getArray("fixes");
  ASSERT_EQ(Fixes.size(), 2U);
  EXPECT_FALSE(Fixes[0].getAsObject()->get("rank"));
  EXPECT_EQ(Fixes[1].getAsObject()->getString("pattern"),
            "relational-operator");
  EXPECT_EQ(StringRef(Project.read("facts.jsonl")).count("\"right\":true"), 1U);
  EXPECT_EQ(Project.check("git -C shop status --porcelain"), "");

  EXPECT_THAT(Project.shell("clang-repair-bench mine shop HEAD~3..HEAD~1").Err,
              testing::HasSubstr("no commit there says that it fixes a bug"));
}

} // namespace
} // namespace repair::bench
