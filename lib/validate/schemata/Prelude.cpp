#include "validate/schemata/Prelude.h"

#include "runtime/schemata/ControlBlock.h"
#include "support/Error.h"

namespace repair::schemata {

/// Valid as C89 and as C++98. It includes nothing, since it stands ahead of the
/// file's feature-test macros, and needs nothing linked. It calls only names
/// that no program defines for itself, which `open`, `read` and `sprintf` are
/// not.
///
/// A process whose environment was cleared finds the control block in the
/// environment that it or an ancestor started with. A static one has no loader,
/// auxiliary value 7, and so can only say which sites it reached.
static constexpr const char *CommonPrelude = R"text(
struct __cr_calls {
  int (*reach)(int); void (*announce)(int); int (*attach)(const char *);
  int (*variant)(int); void (*open)(int);
  int (*next)(int, const void *, int); int (*guard)(void *); void *buffer;
  int (*flip)(unsigned, unsigned);
};
extern char *__cr_getenv(const char *) __asm__("getenv");
extern unsigned long __cr_getauxval(unsigned long) __asm__("getauxval");
extern int *__cr_errno(void) __asm__("__errno_location");
extern void *__cr_dlopen(const char *, int) __asm__("dlopen");
extern void *__cr_dlsym(void *, const char *) __asm__("dlsym");
extern void *__cr_fopen(const char *, const char *) __asm__("fopen");
extern int __cr_fscanf(void *, const char *, ...) __asm__("fscanf");
extern int __cr_fgetc(void *) __asm__("fgetc");
extern int __cr_fseek(void *, long, int) __asm__("fseek");
extern int __cr_fputc(int, void *) __asm__("fputc");
extern int __cr_fclose(void *) __asm__("fclose");
static char __cr_control[4096];
static char *__cr_copy(char *to, const char *from) {
  int size = 0;
  while (size < 4095 && *from) to[size++] = *from++;
  to[size] = 0;
  return to + size;
}
static void __cr_search(void *file) {
  const char *name = __CR_VARIABLE "=";
  int byte, at = 0, size = 0;
  while ((byte = __cr_fgetc(file)) > 0 || (byte == 0 && !size))
    if (!byte) at = 0;
    else if (at >= 0 && name[at]) at = byte == name[at] ? at + 1 : -1;
    else if (at >= 0 && size < 4095) __cr_control[size++] = (char)byte;
  __cr_fclose(file);
}
static void *__cr_proc(const char *process, const char *name) {
  char path[40];
  __cr_copy(__cr_copy(__cr_copy(path, "/proc/"), process), name);
  return __cr_fopen(path, "r");
}
static void __cr_find(void) {
  char process[12] = "self";
  void *file;
  while (process[0] != '0' && !__cr_control[0]) {
    if ((file = __cr_proc(process, "/environ"))) __cr_search(file);
    file = __cr_proc(process, "/stat");
    process[0] = '0';
    if (file) {
      __cr_fscanf(file, "%*[^)]) %*c %11s", process);
      __cr_fclose(file);
    }
  }
}
static int __cr_missed(int site) {
  static char told[__CR_SITES];
  if (__cr_control[0] && !told[site]) {
    int saved = *__cr_errno();
    void *file = __cr_fopen(__cr_control, "r+");
    told[site] = 1;
    if (file) { __cr_fseek(file, site, 0); __cr_fputc(1, file); __cr_fclose(file); }
    *__cr_errno() = saved;
  }
  return 0;
}
static void __cr_ignore(int site) {}
static struct __cr_calls *__cr_load(void) {
  static struct __cr_calls off = {__cr_missed, __cr_ignore};
  struct __cr_calls *found = 0;
  char path[4100];
  int saved = *__cr_errno();
  const char *block = __cr_getenv(__CR_VARIABLE);
  if (block) __cr_copy(__cr_control, block); else __cr_find();
  __cr_copy(__cr_copy(path, __cr_control), ".so");
  if (__cr_control[0] && __cr_getauxval(7))
    found = (struct __cr_calls *)__cr_dlsym(__cr_dlopen(path, 2),
                                            "ClangRepairSwitches");
  if (!found || !found->attach(__cr_control)) found = &off;
  *__cr_errno() = saved;
  return found;
}
static struct __cr_calls *__cr(void) {
  static struct __cr_calls *calls;
  if (!calls) calls = __cr_load();
  return calls;
}
)text";

std::string preludeFor(unsigned FirstSite) {
  return format(R"(#ifndef CLANG_REPAIR_SCHEMA
#define CLANG_REPAIR_SCHEMA
#define __CR_VARIABLE "{0}"
#define __CR_SITES {1}{2}#endif
#ifndef CLANG_REPAIR_SCHEMA_{3}
#define CLANG_REPAIR_SCHEMA_{3}
__attribute__((constructor)) static void __cr_announce{3}(void) {{
  __cr()->announce({3});
}
#endif
#line 1
)",
                control::ControlVariable, control::MaxSites, CommonPrelude,
                FirstSite);
}

} // namespace repair::schemata
