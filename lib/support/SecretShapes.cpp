#include "support/SecretShapes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// No value is followed further, which keeps the time linear.
constexpr size_t LongestSecret = 16 << 10, LongestPassword = 256;

constexpr StringRef TokenPrefixes[] = {
    "ghp_",        "gho_",   "ghu_",     "ghs_",           "ghr_",
    "github_pat_", "glpat-", "glcbt-",   "glrt-",          "gldt-",
    "glptt-",      "xoxa-",  "xoxb-",    "xoxp-",          "xoxr-",
    "xoxs-",       "xapp-",  "sk_live_", "sk_test_",       "AKIA",
    "rk_live_",    "whsec_", "sk-ant-",  "sk-proj-",       "dckr_pat_",
    "AIza",        "ya29.",  "dop_v1_",  "shpat_",         "lin_api_",
    "GOCSPX-",     "ATATT",  "pypi-Ag",  "AGE-SECRET-KEY-"};
/// Names in code start with these too.
constexpr StringRef WeakTokenPrefixes[] = {"npm_", "pypi-", "hf_", "sk-",
                                           "eyJ",  "ASIA",  "SG.", "hvs."};

bool isTokenCharacter(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '-';
}

bool isBase64Character(char C) {
  return llvm::isAlnum(C) || C == '+' || C == '/' || C == '=';
}

StringRef longestRun(StringRef Text, bool (*Belongs)(char)) {
  StringRef Longest;
  while (!(Text = Text.drop_until(Belongs)).empty()) {
    const StringRef Run = Text.take_while(Belongs);
    if (Run.size() > Longest.size())
      Longest = Run;
    Text = Text.drop_front(Run.size());
  }
  return Longest;
}

/// The token that `Text` starts with, or "".
StringRef leadingToken(StringRef Text) {
  auto PrefixIn = [&](ArrayRef<StringRef> Prefixes) -> size_t {
    for (StringRef Prefix : Prefixes)
      if (Prefix[0] == Text[0] && Text.starts_with(Prefix))
        return Prefix.size();
    return 0;
  };
  const size_t Strong = PrefixIn(TokenPrefixes);
  const size_t Prefix = Strong ? Strong : PrefixIn(WeakTokenPrefixes);
  if (!Prefix)
    return "";
  const bool Dotted = Text.starts_with("eyJ") || Text[Prefix - 1] == '.';
  auto InBody = [&](char C) {
    return isTokenCharacter(C) || (Dotted && C == '.');
  };
  const StringRef Head = Text.substr(Prefix, 64).take_while(InBody);
  const StringRef Run = longestRun(Head, llvm::isAlnum);
  const bool Digits = llvm::any_of(Run, llvm::isDigit);
  const bool IsToken =
      Strong ? Head.size() >= 10 && (Digits || Run.size() >= 16 ||
                                     llvm::any_of(Head, llvm::isUpper))
             : Run.size() >= 16 && (Digits || randomnessOf(Run) > 0.25 ||
                                    llvm::none_of(Run, llvm::isLower));
  if (!IsToken)
    return "";
  return Text.take_front(Prefix +
                         Text.substr(Prefix).take_while(InBody).size());
}

/// What follows a key's "PRIVATE KEY". Code that only names the marker has no
/// key after it.
StringRef privateKeyBody(StringRef Text) {
  constexpr size_t Headers = 160, Row = 20;
  Text.consume_front(" BLOCK");
  if (!Text.consume_front("-----"))
    return "";
  auto UpToEnd = [&](size_t Most) {
    return Text.take_front(Most).split("-----").first.take_until(
        [](char C) { return StringRef(";(){}").contains(C); });
  };
  if (longestRun(UpToEnd(Headers), isBase64Character).size() < Row)
    return "";
  return UpToEnd(LongestSecret).trim(" \t\r\n\"");
}

/// In what follows a URL's "://".
StringRef passwordInUrl(StringRef Text) {
  const StringRef Authority =
      Text.take_front(LongestPassword).take_until([](char C) {
        return llvm::isSpace(C) || C == '/' || C == '"';
      });
  if (!Authority.contains('@'))
    return "";
  const StringRef Password = Authority.rsplit('@').first.split(':').second;
  const bool IsPlaceholder = Password.size() < 6 ||
                             Password.find_first_of("%${<") == 0 ||
                             Password.equals_insensitive("password");
  return IsPlaceholder ? "" : Password;
}

bool endsInOneOf(StringRef Name, std::initializer_list<StringRef> Words) {
  return !Name.empty() && llvm::any_of(Words, [&](StringRef Word) {
    return llvm::toLower(Name.back()) == Word.back() &&
           Name.ends_with_insensitive(Word);
  });
}

/// The value that `Rest` gives to `Word`, if that ends the name of a secret.
StringRef valueOfSecretName(StringRef Before, StringRef Word, StringRef Rest) {
  const bool IsScheme = Word == "Bearer" || Word == "Basic";
  bool Surely = endsInOneOf(Word, {"password", "passwd", "passphrase", "secret",
                                   "credential", "credentials"});
  if (!Surely && !IsScheme) {
    if (!endsInOneOf(Word, {"token", "key"}))
      return "";
    const size_t Last = endsInOneOf(Word, {"key"}) ? 3 : 5;
    const StringRef Qualifier(Before.data(),
                              Before.size() + Word.size() - Last);
    Surely = endsInOneOf(Qualifier.take_back(8).rtrim("_-"),
                         {"api", "access", "secret", "auth"});
  }
  const bool IsFlag = Before.ends_with("-");
  Rest = Rest.take_front(LongestPassword);
  // A macro's value follows after a space too.
  if (IsScheme || (IsFlag && Rest.starts_with(" ")) ||
      Rest.starts_with(" \"")) {
    if (!Rest.consume_front(" "))
      return "";
  } else {
    Rest = Rest.ltrim("\\\"'[] ");
    if (!Rest.consume_front("=") && !Rest.consume_front(":"))
      return "";
  }
  Rest = Rest.ltrim(" \\");
  const bool Quoted = Rest.consume_front("\"") || Rest.consume_front("'");
  const StringRef Value = Rest.take_until([&](char C) {
    return !llvm::isPrint(C) ||
           StringRef(Quoted ? " \"'\\" : " \"'\\&;,()[]<>").contains(C);
  });
  if (Value.size() < 8 || Value.find_first_of("/$%=:") == 0 ||
      Value.starts_with("0x") || llvm::none_of(Value, llvm::isDigit) ||
      llvm::none_of(Value, llvm::isAlpha))
    return "";
  // Lexers have tokens, maps have keys, and code assigns names to any name.
  if ((Surely && Quoted) || ((IsFlag || IsScheme) && Value.size() >= 12))
    return Value;
  const StringRef Run = longestRun(Value, isBase64Character);
  if (Surely)
    return Run.size() >= 12 && randomnessOf(Run) > 0.25 ? Value : "";
  return Run.size() >= 16 && looksRandom(Run) ? Value : "";
}

/// Whether the word goes on after an escape such as `\n` or `%3D`, and how far
/// in.
size_t escapeLength(StringRef Text, size_t Pos) {
  if (Pos > 0 && Text[Pos - 1] == '\\')
    return 1;
  return Pos > 0 && Text[Pos - 1] == '%' ? 2 : 0;
}

} // namespace

double randomnessOf(StringRef Word) {
  auto ClassOf = [](char C) {
    return llvm::isDigit(C) ? 'd' : llvm::isUpper(C) ? 'u' : 'l';
  };
  size_t Changes = 0;
  for (size_t Pos = 1; Pos < Word.size(); ++Pos) {
    const char Before = ClassOf(Word[Pos - 1]), Here = ClassOf(Word[Pos]);
    Changes += Before != Here && (Before != 'u' || Here != 'l');
  }
  return static_cast<double>(Changes) / std::max<size_t>(Word.size(), 1);
}

bool looksRandom(StringRef Word) {
  return llvm::any_of(Word, llvm::isDigit) &&
         llvm::any_of(Word, llvm::isUpper) &&
         llvm::any_of(Word, llvm::isLower) && randomnessOf(Word) > 1.0 / 3;
}

std::vector<StringRef> findSecretShapes(StringRef Text) {
  std::vector<StringRef> Found;
  for (size_t Pos = 0; Pos < Text.size();) {
    if (!llvm::isAlnum(Text[Pos])) {
      ++Pos;
      continue;
    }
    const StringRef Word = Text.substr(Pos).take_while(llvm::isAlnum);
    const StringRef Before = Text.take_front(Pos);
    const StringRef Rest = Text.substr(Pos + Word.size());
    StringRef Secret = leadingToken(Text.substr(Pos));
    if (const size_t Escape = escapeLength(Text, Pos);
        Secret.empty() && Escape && Escape < Word.size())
      Secret = leadingToken(Text.substr(Pos + Escape));
    if (Secret.empty() && Rest.starts_with("://"))
      Secret = passwordInUrl(Rest.drop_front(3));
    if (Secret.empty() && Word == "KEY" && Before.ends_with("PRIVATE "))
      Secret = privateKeyBody(Rest);
    if (Secret.empty())
      Secret = valueOfSecretName(Before, Word, Rest);
    if (!Secret.empty())
      Found.push_back(Secret);
    Pos = (Secret.empty() ? Word : Secret).end() - Text.begin();
  }
  return Found;
}

} // namespace repair
