#include "project/Secrets.h"

#include "support/Masking.h"
#include "support/SecretShapes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

namespace repair {

Environment withoutSecrets(Environment Env, ArrayRef<std::string> Passed) {
  const llvm::Regex SecretName(
      "TOKEN($|[^I])|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|ACCESSKEY|"
      "PRIVATE|WEBHOOK|COOKIE|ASKPASS|AUTHORI[ZS]ATION|CONNECTION_?STRING|"
      "(^|_)(KEYS?|PASS|PAT|O?AUTH|JWT|DSN|CREDS|BEARER|SESSION|NETRC)($|_)|"
      "_PWD$|^(AWS|AZURE|ACTIONS|VAULT|SSH|GPG)_|^KUBECONFIG$",
      llvm::Regex::IgnoreCase);
  // A variable with any password in a URL is no loss to a test.
  const llvm::Regex UrlWithPassword("://[^/@ :]*:[^/@ ]+@");
  std::erase_if(Env, [&](const auto &Variable) {
    const auto &[Name, Value] = Variable;
    return !llvm::is_contained(Passed, Name) &&
           (SecretName.match(Name) ||
            (!Value.starts_with('/') &&
             (UrlWithPassword.match(Value) ||
              StringRef(Value).contains("PRIVATE KEY-----") ||
              !findSecretShapes(Value).empty())));
  });
  return Env;
}

static bool isPathValue(StringRef Value) {
  // A key in base64 can start with a slash too.
  if (Value.starts_with("/"))
    return !looksRandom(Value) ||
           llvm::sys::fs::exists(Value.take_front(Value.find('/', 1)));
  return Value.starts_with("~/") || Value.starts_with("./") ||
         Value.starts_with("../") || Value.starts_with("unix:") ||
         llvm::sys::fs::exists(Value);
}

static bool isPlainWord(StringRef Value) {
  constexpr size_t LongestWord = 15;
  return Value.size() <= LongestWord && llvm::isAlpha(Value.front()) &&
         (llvm::all_of(Value.drop_front(), llvm::isLower) ||
          llvm::all_of(Value, llvm::isUpper));
}

void rememberSecretVariables(const Environment &Env,
                             ArrayRef<std::string> Passed) {
  constexpr size_t ShortestSecret = 8;
  const Environment Public = withoutSecrets(Env, {});
  for (const auto &[Name, Whole] : Env) {
    if (Public.contains(Name) && !llvm::is_contained(Passed, Name))
      continue;
    StringRef Value = StringRef(Whole).trim();
    // Code may well name the scheme and the host of a URL, or a key's markers.
    if (const std::vector<StringRef> Parts = findSecretShapes(Value);
        !Parts.empty() && (Value.contains("://") || Value.contains("-----"))) {
      llvm::for_each(Parts, rememberSecret);
      continue;
    }
    if (Value.contains("://"))
      Value = Value.split("://").second.split('/').second;
    if (Value.size() >= ShortestSecret && !isPathValue(Value) &&
        !isPlainWord(Value))
      rememberSecret(Value);
  }
}

} // namespace repair
