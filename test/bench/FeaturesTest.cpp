#include "bench/Features.h"
#include "harness/Results.h"
#include <gmock/gmock.h>

namespace repair::bench {
namespace {

using ::testing::IsSupersetOf;
using ::testing::UnorderedElementsAre;

std::set<std::string> featuresOf(StringRef Code, unsigned Line = 0) {
  const auto File = test::must(parseSnippet(Code, "input.cpp", {"-std=c++20"}));
  std::set<std::string> Names;
  for (const Feature &Feature : featuresAt(*File, Line))
    Names.emplace(Feature.Name);
  return Names;
}

/// Enough of a standard library to tell its parts by name.
constexpr llvm::StringLiteral SmallStd =
    R"(namespace std { inline namespace v1 {
  template <class T> struct vector { int size(); }; template <class T> struct unique_ptr {};
  template <class T> struct basic_string {}; using string = basic_string<char>;
  template <class T> struct optional {}; template <class T> struct function {};
  struct mutex {}; template <class T> void sort(T &); } }
)";

TEST(Features, EachIsFoundWhereItIsWritten) {
  const std::pair<const char *, std::vector<std::string>> Samples[] = {
      {"enum E { A }; int f(int *p, ...) { for (;;) if (p[0] + 1) *p += "
       "(int)A; }",
       {"enums", "variadics", "loops", "conditionals", "arrays", "arithmetic",
        "compound assignment", "casts", "primitives"}},
      {"void f() { try { throw 1; } catch (...) {} }", {"try/catch"}},
      {"struct A { virtual void f(); }; struct B {}; class C final : A, B { "
       "public: "
       "void f() override { this->g(1); } static void g(int); static void g(); "
       "struct N {}; C(int); C() : C(1) {} int C::*m; };",
       {"inheritance", "multiple inheritance", "final", "access", "overriding",
        "this", "static members", "overloading", "nested and local classes",
        "delegating constructors", "member pointers"}},
      {"struct F { void operator()(); }; void f(void (*p)(), F g, "
       "std::function<int()>) { [] {}(); g(); }",
       {"lambdas", "function pointers", "functors", "std::function"}},
      {"template <class T> concept C = true; template <template <class> class "
       "U> struct S {}; "
       "template <C... T> void f(T...) {} S<std::vector> s;",
       {"concepts", "class templates", "function templates", "packs",
        "template template parameters", "template instances"}},
      {"struct P { int a, b; }; auto f(auto x) { auto [a, b] = P(); "
       "decltype(a) c = 0; "
       "auto d = c; std::sort(d); return d; }",
       {"auto returns", "auto parameters", "auto variables",
        "structured bindings", "decltype", "deduced template arguments",
        "algorithms and ranges"}},
      {"struct A {}; struct B : A {}; using I = int; union U {}; A &f(B &b, "
       "std::optional<I>) { return b; } "
       "template <class T> typename T::x g();",
       {"subtyping", "aliases", "unions and variants", "optionals",
        "references", "dependent types"}},
      {"int f(std::vector<int> v, std::string, std::unique_ptr<int>, "
       "std::mutex &);",
       {"containers", "strings and streams", "smart pointers", "threads"}},
      {"struct P { int a; }; extern \"C\" { [[nodiscard]] inline double f(int "
       "x = 1) { "
       "constexpr P p{.a = __LINE__}; return x; } }",
       {"extern \"C\"", "attributes", "inline", "default arguments",
        "constexpr", "designated initialisers", "macros",
        "implicit conversions"}},
  };
  const unsigned Line = SmallStd.count('\n') + 1;
  for (const auto &[Code, Wanted] : Samples)
    EXPECT_THAT(featuresOf(SmallStd.str() + Code, Line), IsSupersetOf(Wanted))
        << Code;
}

TEST(Features, ALineStandsForItsFunctionAlone) {
  const char *Code = "namespace n { template <class T> struct S {\n"
                     "  void spin() { for (;;) {} }\n"
                     "  void pick(T x) {\n"
                     "    if (x) {}\n"
                     "  }\n"
                     "}; }\n";
  EXPECT_THAT(featuresOf(Code, 2),
              UnorderedElementsAre("loops", "class templates"));
  EXPECT_THAT(featuresOf(Code, 5),
              UnorderedElementsAre("conditionals", "class templates"));
}

} // namespace
} // namespace repair::bench
