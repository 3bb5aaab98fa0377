#include "checks/Cases.h"
#include <gtest/gtest.h>

namespace repair::test {

TEST(Check, LostUpdate) {
  expectFindings(
      {"repair-lost-update",
       {"void f(Ints &v) { for (int [[=>&]]n : v) n = n * 2; }",
        "void f(std::vector<Item> &v) { for (auto [[=>&]]i : v) if (i.n > 0) "
        "++i.n; }",
        "void f(std::vector<Item> &v) { for (Item [[=>&]]i : v) i.set(1); }",
        "void f(std::vector<std::string> &v) { for (auto [[=>&]]s : v) s += "
        "'!'; }",
        "void f(Table &t) { for (auto [[=>&]][k, n] : t) n += k; }",
        "void f(Table &t) { for ([[std::pair<int, int> =>auto &]]p : t) "
        "p.second = 0; }"},
       {"void f(Ints &v) { for (int n : v) { n *= 2; use(n); } }",
        "void f(Ints &v) { for (int n : v) while (n > 0) { use(1); --n; } }",
        "void f(std::vector<Item *> &v) { for (auto p : v) p->n = 1; }",
        "void f(std::vector<Item> &v) { for (auto i : v) i.next->n = 1; }",
        "void f(std::vector<Item> &v) { for (auto i : v) i.send(); }",
        "void f(std::vector<bool> &v) { for (auto b : v) b = true; }",
        "struct H { H &operator=(int); }; void f(std::vector<H> &v) { for "
        "(auto h : v) h = 1; }"}});
}

TEST(Check, IncompleteCopy) {
  expectFindings(
      {"repair-incomplete-copy",
       {"struct S { int a, b, c; S(const S &o) : a(o.a), [[=>b(o.b), ]]c(o.c) "
        "{} };",
        "struct S { Ints a; std::string b; S(const S &o) : a(o.a)[[=>, "
        "b(o.b)]] {} };",
        R"(struct S {
  int a, b = 0;
  S &operator=(const S &o) {
    if (this != &o) {
      a = o.a;[[=>
      b = o.b;]]
    }
    return *this;
  }
};)",
        R"(struct B { virtual ~B(); void paint(int c) { colour = c; } private: int colour = 0; };
struct S : B { int r; S(int r) : r(r) {} std::unique_ptr<B> clone() const { return std::make_unique<S>([[r=>*this]]); } };)",
        R"(class S { int r; std::string s; S(int r, std::string s = "") : r(r), s(std::move(s)) {} S *clone() const { return new S([[r=>*this]]); } };)",
        R"(struct S {
  int a, b;
  S *clone() const {
    S *s = new S;
    s->a = a;[[=>
    s->b = b;]]
    return s;
  }
};)"},
       {"struct S { int a, b; S(const S &o) : a(o.a), b(0) {} };",
        "struct S { int a; mutable int b; Item *parent; int cached; S(const S "
        "&o) : a(o.a) {} };",
        "struct S { int a, b; void update(); S(const S &o) : a(o.a) { "
        "update(); } };",
        "struct S { int a, b; S(const S &o) : a(o.a) { *this = o; } };",
        "struct S { int a; std::vector<std::unique_ptr<int>> b; S(const S &o) "
        ": a(o.a) {} };",
        "struct S { int a, b; S *clone() const { return new S(*this); } };",
        "struct S { int r, d; S(int r) : r(r), d(2 * r) {} S *clone() const { "
        "return new S(r); } };"}});
}

} // namespace repair::test
