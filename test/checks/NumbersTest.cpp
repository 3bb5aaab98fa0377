#include "checks/Cases.h"
#include <gtest/gtest.h>

namespace repair::test {

TEST(Check, PastTheEnd) {
  expectFindings(
      {"repair-past-the-end",
       {"void f(Ints &v) { for (size_t i = 0; i [[<==><]] v.size(); ++i) "
        "use(v[i], v[i]); }",
        "void f(Ints &v) { int n = v.size(); for (int i = 0; i [[<==><]] n; "
        "++i) use(v.at(i)); }",
        "void f() { int a[4]; for (int i = 0; 4 [[>==>>]] i; ++i) a[i] = 0; }",
        "void f(int n) { Ints v(n); for (int i = 0; i [[<==><]] n; ++i) v[i] = "
        "i; }",
        "void f(int *a, int n) { for (int i = 0; i [[<==><]] n; i += 1) "
        "use(a[i]); }",
        "int f(Ints &v) { return v[v.size()[[=> - 1]]]; }",
        "int f(Ints &v, int i) { if (i < 0 || i [[>=>>=]] (int)v.size()) "
        "return 0; return v[i]; }",
        "void f(Ints &v) { for (size_t i = 0; i[[=> + 1]] < v.size(); ++i) "
        "use(v[i + 1]); }",
        "void f(Ints &v) { for (size_t i = v.size(); i > 0; --i) use(v[i[[=> - "
        "1]]]); }",
        "void f(Ints &v) { for (int i = v.size()[[=> - 1]]; i >= 0; --i) "
        "use(v[i]); }",
        "void f(Ints &v) { for (size_t i = 1; i <= v.size(); ++i) use(i, "
        "v[i[[=> - 1]]]); }",
        R"(template <class T> struct S { std::vector<T> v; void f() { for (size_t i = 0; i [[<==><]] v.size(); ++i) use(v[i]); } };
template struct S<int>; template struct S<char>;)"},
       {"void f(Ints &v) { for (size_t i = 1; i <= v.size(); ++i) use(v[i - "
        "1]); }",
        "void f(Ints &v) { for (size_t i = 0; i <= v.size(); ++i) use(i < "
        "v.size() ? v[i] : 0); }",
        "void f(Ints &v) { for (size_t i = 0; i <= v.size(); ++i) { bool last "
        "= i == v.size(); if (!last) use(v[i]); } }",
        "void f(std::string &s) { for (size_t i = 0; i <= s.size(); ++i) "
        "use(s[i]); }",
        "void f(Table &t) { t[t.size()] = 1; }",
        "void f(int *a, int last) { for (int i = 0; i <= last; ++i) use(a[i]); "
        "}",
        "void f(Ints &v) { for (size_t i = 0; i < v.size(); i += 2) use(v[i + "
        "1]); }",
        "void f(Ints &v) { for (size_t i = 0; i < v.size(); ++i) if (v[i] == "
        "'%') use(v[i + 1]); }",
        "void f(Ints &v) { size_t n = v.size(); v.push_back(1); use(v[n]); }",
        "void f(int n) { Ints v(n + 1); for (int i = 0; i <= n; ++i) v[i] = i; "
        "}",
        "int *f() { static int a[4]; return &a[4]; }"}});
}

TEST(Check, UnsignedWrap) {
  expectFindings(
      {"repair-unsigned-wrap",
       {"void f(Ints &v) { for (size_t i = [[v.size() - 1; i >= 0; "
        "--i=>v.size(); i-- > 0;]]) use(v[i]); }",
        "void f(unsigned i) { while ([[--i >= 0=>i-- > 0]]) use(i); }",
        "void f(unsigned i) { while (i [[>= 0=>+ 1 > 0]]) { use(i); i--; } }",
        "void f(Ints &v) { for (size_t i = 0; [[i < v.size() - 1=>i + 1 < "
        "v.size()]]; ++i) use(v[i]); }",
        "void f(Ints &v) { for (size_t i = 0; [[i <= v.size() - 1=>i < "
        "v.size()]]; ++i) use(v[i]); }",
        "void f(Ints &v) { auto n = v.size(); for (size_t i = 0; [[i < n - "
        "2=>i + 2 < n]]; ++i) use(v[i]); }"},
       {"void f(int n) { for (int i = n - 1; i >= 0; --i) use(i); }",
        "void f(Ints &v) { if (v.empty()) return; for (size_t i = 0; i < "
        "v.size() - 1; ++i) use(v[i]); }",
        "void f(Ints &v) { v.push_back(1); for (size_t i = 0; i < v.size() - "
        "1; ++i) use(v[i]); }",
        "void f() { Ints v{1, 2}; for (size_t i = 0; i < v.size() - 1; ++i) "
        "use(v[i]); }",
        "void f(Ints &v) { for (int i = 0; i < (int)v.size() - 1; ++i) "
        "use(v[i]); }"}});
}

TEST(Check, IntegerDivision) {
  expectFindings({"repair-integer-division",
                  {"double f(int s, Ints &v) { return "
                   "[[s=>static_cast<double>(s)]] / v.size(); }",
                   "double f(int a, int b) { return (a + b) / 2[[=>.0]]; }",
                   "double f(double c) { return c * (9 / 5[[=>.0]]) + 32; }",
                   "float f(int a, int b) { return [[(a + "
                   "1)=>static_cast<float>(a + 1)]] / b * 100; }",
                   "double f(int a, int b) { return static_cast<double>([[a / "
                   "b)=>a) / b]]; }"},
                  {"double f(int a, int b) { return double(a) / b; }",
                   "double f() { return 10 / 2; }",
                   "double f(int a, int b) { return a / b * b; }",
                   "double f(int a) { return a / 60 + a % 60 / 60.0; }",
                   "double f(int a, int b) { return (a + b - 1) / b; }",
                   "double f(int a) { return (a / 10) / 10.0; }",
                   "void move(double); void f(int w) { move(w / 2); }",
                   "template <class T> double f(T a, T b) { return a / b; } "
                   "double g() { return f(1, 2); }"}});
}

} // namespace repair::test
