#include "checks/Cases.h"
#include <gtest/gtest.h>

namespace repair::test {

TEST(Check, InvalidDereference) {
  expectFindings(
      {"repair-invalid-dereference",
       {"int f(Item *p) { if (p [[===>!=]] nullptr) return p->n; return 0; }",
        "int f(Item *p) { if ([[!=>]]p) return (*p).n; return 0; }",
        "int f(Item *p) { if ([[=>!]]p) return 0; return p->n + p->n; }",
        "bool f(Item *p) { return p [[||=>&&]] p->n > 0; }",
        "void f(Item *p) { if (!p [[&&=>||]] p->n == 0) return; use(1); }",
        "int f(std::unique_ptr<Item> p) { return [[!=>]]p ? p->n : 0; }",
        "int f(Item &i) { if (i.next [[===>!=]] NULL) return i.next->n; return "
        "0; }",
        R"(int f(Table &t) { auto i = t.find(1); if (i [[!==>==]] t.end()) return 0; return i->second; })",
        R"(void f(Ints &v) { auto i = v.begin(); while ([[*i > 0=>i != v.end()]] && [[i != v.end()=>*i > 0]]) ++i; })",
        "int f(Ints &v) { return *[[v.end()=>std::prev(v.end())]]; }",
        "int f(Table &t, int k) { return [[t.find(k)->second=>t.at(k)]]; }",
        R"(int f(const Table &t, int k) {
    auto i = t.find(k);
    [[=>if (i == t.end())
        return 0;
    ]]return i->second;
})",
        R"(int f(Item *p) {
  [[=>if (!p) return -1;
  ]]int n = p->n;
[[  if (!p) return -1;
=>]]  return n;
})",
        R"(int f(Item *p) {
  if (!p) { puts("none"); }
  [[=>if (!p)
    return 0;
  ]]return p->n;
})",
        R"(void f(std::vector<Item> &all) {
  Item *last = nullptr;
  for (Item &i : all) if (i.n) last = &i;
  [[=>if (!last)
    return;
  ]]last->send();
})",
        R"(Item *find(Item *p, int k) { for (; p; p = p->next) if (p->n == k) return p; return nullptr; }
void f(Item *all, Ints &keys) {
  for (int k : keys) {
    Item *p = find(all, k);
    [[=>if (!p)
      continue;
    ]]p->send();
  }
})"},
       {"int f(Item *p) { if (!p) p = new Item; return p->n; }",
        "int f(Item *p) { if (!p) { p = new Item; return p->n; } return 0; }",
        "void make(Item **); int f(Item *p) { if (!p) { make(&p); return p->n; "
        "} return 0; }",
        "struct S { Item *p; void make(); int f() { if (!p) { make(); return "
        "p->n; } return 0; } };",
        "int f(Item *p) { auto make = [&] { p = new Item; }; if (!p) { make(); "
        "return p->n; } return 0; }",
        "int f(std::unique_ptr<Item> p) { if (!p) { p.reset(new Item); return "
        "p->n; } return 0; }",
        "size_t f(Item *p) { return !p ? sizeof(*p) : 0; }",
        "bool f(Item *p) { return !p || p->n == 0; }",
        "void die(); int f(Item *p) { if (!p) die(); return p->n; }",
        "int f(Item *p, bool c) { Item *q = 0; if (c) q = p; return c ? q->n : "
        "0; }",
        "int f(Item *p, bool c) { Item *q = 0; if (c) q = p; else return 0; "
        "return q->n; }",
        "void f(Item *p) { while (p->n && (p = p->next)) use(p); }",
        "int f(Table &t, int k) { if (!t.count(k)) return 0; return "
        "t.find(k)->second; }",
        "int f(Table &t, int k) { auto i = t.find(k); assert(i != t.end()); "
        "return i->second; }",
        "bool has(int); int f(Table &t, int k) { return has(k) ? "
        "t.find(k)->second : 0; }",
        "int f(Ints &v) { return *(v.end() - 1); }",
        "int *f(Ints &v) { return &*v.end(); }",
        "int f(Item *p) { if (!p) return p->n; // NOLINT\n return 0; }"}});
}

TEST(Check, UncheckedDynamicCast) {
  expectFindings(
      {"repair-unchecked-dynamic-cast",
       {R"(struct B { virtual ~B(); }; struct D : B { int n; };
bool f(B *b) {
  if (!b) return false;
  auto *d = dynamic_cast<D *>(b);
  [[=>if (!d)
    return false;
  ]]return d->n > 0;
})",
        R"(struct B { virtual ~B(); }; struct D : B { int n; };
void f(std::shared_ptr<B> b) {
  auto d = std::dynamic_pointer_cast<D>(b);
  [[=>if (!d)
    return;
  ]]d->n = 1;
})",
        R"(struct B { virtual ~B(); }; struct D : B { int n; };
int f(B *b) { return dynamic_cast<D [[*>(b)->=>&>(*b).]]n; })",
        R"(struct B { virtual ~B(); }; struct D : B { int n; };
int &f(B *b) { D *d = [[dynamic_cast<D *>(b)=>&dynamic_cast<D &>(*b)]]; return d->n; })"},
       {R"(struct B { virtual int kind(); int m; }; struct D : B { int n; };
int f(B *b) { if (auto *d = dynamic_cast<D *>(b)) return d->n; return 0; }
int g(B *b) { auto *d = dynamic_cast<D *>(b); return d ? d->n : 0; }
int h(B *b) { return b->kind() == 1 ? dynamic_cast<D *>(b)->n : 0; }
int i(B *b) { assert(dynamic_cast<D *>(b)); return dynamic_cast<D *>(b)->n; }
int j(D *d) { return dynamic_cast<B *>(d)->m; }
int k() { B *b = new D; return dynamic_cast<D *>(b)->n; })"}});
}

TEST(Check, UseAfterErase) {
  expectFindings(
      {"repair-use-after-erase",
       {R"(void f(Ints &v) {
  for (auto i = v.begin(); i != v.end();[[ ++i=>]]) {
    if (*i < 0) {
      [[=>i = ]]v.erase(i);
      use(1);
    }[[=> else {
      ++i;
    }]]
  }
})",
        R"(void f(Table &t) {
  for (auto i = t.begin(); i != t.end();[[ i++=>]])
    if (i->second)
      [[=>i = ]]t.erase(i);[[=>
    else
      i++;]]
})",
        R"(void f(Ints &v) {
  for (auto i = v.begin(); i != v.end();[[ ++i=>]]) {
    if (*i < 0) {
      [[=>i = ]]v.erase(i);
      continue;
    }
    use(*i);[[=>
    ++i;]]
  }
})",
        R"(void f(Ints &v, Ints::iterator i) {
  while (i != v.end()) {
    if (*i < 0) [[=>i = ]]v.erase(i);
    [[=>else ]]++i;
  }
})",
        R"(void f(Ints &v, Ints::iterator i) { while (i != v.end()) { if (*i) [[=>i = ]]v.erase(i); else ++i; } })",
        R"(int f(Table &t, Table::iterator i) {
  [[=>auto erased = i->second;
  ]]t.erase(i);
  return [[i->second=>erased]];
})",
        R"(void f(Table &t, Table::iterator i) {
[[  t.erase(i);
=>]]  use(i->second);[[=>
  t.erase(i);]]
})"},
       {"void f(Ints &v) { for (auto i = v.begin(); i != v.end(); ++i) if (*i) "
        "{ v.erase(i); break; } }",
        "void f(Table &t) { for (auto i = t.begin(); i != t.end();) if "
        "(i->second) t.erase(i++); else ++i; }",
        "void f(Table &t) { for (auto i = t.begin(); i != t.end();) { auto n = "
        "std::next(i); t.erase(i); i = n; } }",
        "void f(Table &t) { for (auto i = t.begin(); i != t.end(); i = "
        "t.begin()) t.erase(i); }",
        "void f(Table &t) { for (int k = 0; k < 3; ++k) t.erase(k); }",
        "void f(Table &t) { while (!t.empty()) { auto i = t.begin(); "
        "t.erase(i); } }"}});
}

TEST(Check, FixItsInCAreC) {
  expectFindings(
      {"repair-*",
       {"double mean(int sum, int n) { return [[=>(double)]]sum / n; }",
        "int first(int *p) { if (p [[===>!=]] 0) return p[0]; return 0; }",
        R"(void *malloc(unsigned long);
void fill(int n) { int *a = malloc(n * sizeof *a); for (int i = 0; i [[<==><]] n; i++) a[i] = 0; })",
        "int late(int *p) {\r\n\t[[=>if (!p) return 0;\r\n\t]]int n = "
        "*p;\r\n[[\tif (!p) return 0;\r\n=>]]\treturn n;\r\n}"},
       {"#define HALF(x) ((x) / 2)\ndouble half(int n) { return HALF(n); }"},
       "input.c"});
}

} // namespace repair::test
