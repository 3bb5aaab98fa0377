#include "vcs/Git.h"
#include "harness/Folder.h"
#include "gmock/gmock.h"

namespace repair::test {
namespace {

TEST(Git, ReadsChangesFromASubfolderAndWritesNothing) {
  const Folder Project;
  // A file that is only touched makes `git diff` rewrite the index.
  Project.check(R"(
    git init -q; git config user.name t; git config user.email t@localhost
    git config diff.noprefix true; git config color.ui always
    git config diff.external false
    mkdir sub; seq 5 > 'sub/é a.c'; seq 3 > sub/touched.c; seq 3 > outside.c
    git add .; git commit -qm one
    sed -i -e 2d -e 's/5/x/' 'sub/é a.c'; echo 4 >> outside.c
    touch -d yesterday sub/touched.c)");
  const auto Before = Project.snapshot();
  const Git Repository(Project.path("sub"), Project.environment());

  EXPECT_TRUE(Repository.isRepository());
  EXPECT_EQ(must(Repository.changesSince("HEAD")),
            (std::map<std::string, std::vector<LineChange>>{
                {"é a.c", {{2, 1, 2, 0}, {5, 1, 4, 1}}}}));
  EXPECT_EQ(must(Repository.fileAt("HEAD", "é a.c")), "1\n2\n3\n4\n5\n");
  EXPECT_EQ(workTreeOf(Project.path("sub")), Project.path());
  EXPECT_THAT(errorOf(Repository.changesSince("--output=written")),
              testing::HasSubstr("git knows no commit '--output=written'"));
  EXPECT_EQ(Project.snapshot(), Before);
}

TEST(Git, SaysWhenThereIsNoRepository) {
  const Folder Project;
  Environment Env = Project.environment();
  Env["LC_ALL"] = "C";
  const Git Repository(Project.path(), Env);
  EXPECT_FALSE(Repository.isRepository());
  EXPECT_THAT(errorOf(Repository.changesSince("HEAD")),
              testing::HasSubstr("not a git repository"));
}

} // namespace
} // namespace repair::test
