#include "driver/CheckCounters.h"

#include "core/Patch.h"
#include "localize/Tokens.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair {

// It includes nothing, since it comes ahead of the unit's feature macros.
const StringRef CounterHeader = R"(#pragma GCC system_header
#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C" {
#endif
char *repair_getenv(const char *) __asm__("getenv");
int repair_open(const char *, int, ...) __asm__("open");
long repair_lseek(int, long, int) __asm__("lseek");
void *repair_mmap(void *, __SIZE_TYPE__, int, int, int, long) __asm__("mmap");
int repair_close(int) __asm__("close");
int repair_getpid(void) __asm__("getpid");
__attribute__((weak, visibility("default"))) __UINT64_TYPE__ *repair_counts;
__attribute__((weak, visibility("default"))) int repair_test_process;
#ifdef __cplusplus
}
#endif
__attribute__((constructor(101))) static void repair_map_counts(void) {
  const char *path = repair_getenv("CLANG_REPAIR_COUNTS");
  int file = path && !repair_counts ? repair_open(path, 2) : -1;
  if (file >= 0) {
    void *counts = repair_mmap(0, repair_lseek(file, 0, 2), 3, 1, file, 0);
    if (counts != (void *)-1)
      repair_counts = (__UINT64_TYPE__ *)counts;
    repair_close(file);
  }
}
static __inline__ int repair_count(unsigned counter) {
  if (repair_counts)
    __sync_fetch_and_add(repair_counts + counter, 1);
  return 0;
}
static __inline__ int repair_count_exit(void) {
  return repair_test_process == repair_getpid() ? repair_count(0) : 0;
}
#endif
)";

namespace {

/// Only the process that a test program starts as counts: its children may well
/// be meant to exit.
constexpr StringRef MarkTestProcess = R"(
#ifndef REPAIR_TEST_PROCESS
#define REPAIR_TEST_PROCESS
__attribute__((constructor)) static void repair_mark_test_process(void) {
  repair_test_process = repair_getpid();
}
#endif
)";

using Tokens = ArrayRef<Lexeme>;

StringRef textAt(Tokens Code, size_t Index) {
  return Index < Code.size() ? Code[Index].Text : "";
}

bool isExit(StringRef Name) {
  return llvm::is_contained({"exit", "_exit", "_Exit", "quick_exit"}, Name);
}

bool isZero(StringRef Text) {
  return llvm::is_contained({"0", "false", "FALSE", "EXIT_SUCCESS"}, Text);
}

bool mentionsAny(StringRef Name, std::initializer_list<StringRef> Words) {
  return llvm::any_of(
      Words, [&](StringRef Word) { return Name.contains_insensitive(Word); });
}

/// Elsewhere, as in a callback or a runner, an `if` that looks like a check
/// seldom is one.
bool isTest(StringRef Function) {
  return Function == "main" ||
         (mentionsAny(Function, {"test", "check", "verify", "expect"}) &&
          !Function.starts_with_insensitive("run"));
}

/// It runs only after a failure. A case may well be named after one.
bool reportsFailure(StringRef Function) {
  return mentionsAny(Function, {"fail", "report", "print", "dump"}) &&
         !Function.starts_with_insensitive("test");
}

/// Finds the statements of a test's source that are checks: the calls that are
/// named as one, each `if` that leads to a failure, and a result that `main`
/// works out. What runs only after a failure is none, as a fix rightly skips
/// it.
class CheckFinder {
public:
  explicit CheckFinder(Tokens Code) : Code(Code), Partner(Code.size()) {
    llvm::SmallVector<size_t> Unclosed;
    for (const auto &[Index, Token] : llvm::enumerate(Code)) {
      Partner[Index] = Index;
      if (Token.Text == "(" || Token.Text == "{")
        Unclosed.push_back(Index);
      else if ((Token.Text == ")" || Token.Text == "}") && !Unclosed.empty())
        Partner[Unclosed.pop_back_val()] = Index;
    }
  }

  /// The index of each one's first token.
  std::vector<size_t> find() const {
    std::vector<size_t> Checks;
    size_t BodyEnd = 0;
    StringRef Function;
    for (size_t Pos = 0; Pos < Code.size(); ++Pos) {
      if (Pos >= BodyEnd) {
        if (Code[Pos].Is == Lexeme::Name && at(Pos + 1) == "(") {
          Function = at(Pos);
          Pos = skip(Pos + 1) - 1;
          continue;
        }
        // In a function, or in a case that a macro opens.
        if (at(Pos) == "{" && llvm::is_contained(BodyOpeners, at(Pos - 1)))
          BodyEnd = skip(Pos);
        continue;
      }
      if (!startsStatement(Pos) || reportsFailure(Function))
        continue;
      if (isCheckCall(Pos) || (Function == "main" && returnsResult(Pos))) {
        Checks.push_back(Pos);
        Pos = endOfStatement(Pos) - 1;
      } else if (isTest(Function) && at(Pos) == "if" && at(Pos + 1) == "(" &&
                 failsIn(skip(Pos + 1))) {
        Checks.push_back(Pos);
        Pos = endOfStatement(skip(Pos + 1)) - 1;
      }
    }
    return Checks;
  }

  /// Otherwise it is all of the body of a loop or a branch.
  bool isInBlock(size_t Pos) const {
    return llvm::is_contained({";", "{", "}"}, at(Pos - 1));
  }

private:
  static constexpr StringRef BodyOpeners[] = {")", "const", "noexcept",
                                              "override", "try"};

  StringRef at(size_t Index) const { return textAt(Code, Index); }
  /// Past this token, and what it opens.
  size_t skip(size_t Pos) const {
    return Pos < Code.size() ? Partner[Pos] + 1 : Pos;
  }

  size_t endOfStatement(size_t Pos) const {
    if (at(Pos) == "{")
      return skip(Pos);
    while (Pos < Code.size() && at(Pos) != ";" && at(Pos) != "}")
      Pos = skip(Pos);
    return Pos + (at(Pos) == ";");
  }

  bool startsStatement(size_t Pos) const {
    return isInBlock(Pos) || at(Pos - 1) == ")" || at(Pos - 1) == "else";
  }

  bool isCheckCall(size_t Pos) const {
    static const llvm::Regex Name("(^|_)(assert|expect|check|require|verify)|^"
                                  "ok$|^test_(eq|ne|true|false)",
                                  llvm::Regex::IgnoreCase);
    if (Code[Pos].Is != Lexeme::Name || at(Pos + 1) != "(" ||
        !Name.match(at(Pos)) || at(Pos).contains_insensitive("static"))
      return false;
    const StringRef Next = at(skip(Pos + 1));
    // `assert(0)` and `assert(!"unreachable")` are failures.
    const bool AlwaysFails =
        (isZero(at(Pos + 2)) && (at(Pos + 3) == ")" || at(Pos + 3) == "&&")) ||
        (at(Pos + 2) == "!" && at(Pos + 3).starts_with("\""));
    return !AlwaysFails && (Next == ";" || Next == "<<");
  }

  bool returnsResult(size_t Pos) const {
    return at(Pos) == "return" && endOfStatement(Pos) > Pos + 4;
  }

  /// Whether the statement itself, short of any that it guards, reports a
  /// failure.
  bool failsIn(size_t Statement) const {
    const size_t End = endOfStatement(Statement);
    for (size_t Pos = Statement + (at(Statement) == "{"); Pos < End; ++Pos) {
      const StringRef Text = at(Pos);
      if (llvm::is_contained({"if", "for", "while", "switch"}, Text))
        return false;
      const bool ReturnsError =
          Text == "return" && !isZero(at(Pos + 1)) && Pos + 1 < End &&
          (Code[Pos + 1].Is == Lexeme::Constant || at(Pos + 1) == "-" ||
           reportsFailure(at(Pos + 1)));
      if (ReturnsError || Text == "abort" ||
          Text.contains_insensitive("fail") ||
          (isExit(Text) && !isZero(at(Pos + 2))))
        return true;
    }
    return false;
  }

  const Tokens Code;
  /// For an opening bracket the closing one, and for any other token itself.
  std::vector<size_t> Partner;
};

Edit insertBefore(const SourceFile &Source, const Lexeme &Token,
                  std::string Text) {
  return {.Offset =
              static_cast<unsigned>(Token.Text.data() - Source.Text.data()),
          .Text = std::move(Text)};
}

} // namespace

std::string countChecks(StringRef File, StringRef Text,
                        std::vector<CountedCheck> &Checks) {
  const SourceFile Source(Text.str());
  const std::vector<Lexeme> Code = lexemesOf(Source).Code;
  const CheckFinder Finder(Code);
  std::vector<Edit> Edits;
  for (const size_t Pos : Finder.find()) {
    Checks.push_back({{File.str(), Code[Pos].Line}, Code[Pos].Text != "if"});
    Edits.push_back(insertBefore(
        Source, Code[Pos],
        format(Finder.isInBlock(Pos) ? "repair_count({0}); "
                                     : "if (repair_count({0})) {{} else ",
               Checks.size())));
  }
  return applyEdits(Text, Edits) + "\n" + MarkTestProcess.str();
}

std::string countExits(StringRef Text) {
  const SourceFile Source(Text.str());
  Lexemes All = lexemesOf(Source);
  All.Macros.push_back(std::move(All.Code));
  std::vector<Edit> Edits;
  for (const Tokens Code : All.Macros)
    for (size_t Pos = 1; Pos + 2 < Code.size(); ++Pos) {
      const Lexeme &Before = Code[Pos - 1];
      // A name ahead of it makes it a declaration, unless that is a macro's.
      const bool IsCall =
          Before.Is == Lexeme::Name
              ? Before.Text == "else" || Before.Text == "return" ||
                    (Pos == 1 && Code.data() != All.Macros.back().data())
              : Before.Text != "." && Before.Text != "->" &&
                    (Before.Text != "::" || Pos < 2 ||
                     Code[Pos - 2].Is != Lexeme::Name ||
                     Code[Pos - 2].Text == "std");
      if (isExit(Code[Pos].Text) && IsCall && Code[Pos + 1].Text == "(" &&
          Code[Pos + 2].Text != ")")
        Edits.push_back(
            insertBefore(Source, Code[Pos + 2], "repair_count_exit() + "));
    }
  llvm::sort(Edits);
  return applyEdits(Text, Edits);
}

} // namespace repair
