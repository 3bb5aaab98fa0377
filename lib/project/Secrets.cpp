#include "project/Secrets.h"

#include "llvm/Support/Regex.h"

namespace repair {

Environment withoutSecrets(Environment Env, ArrayRef<std::string> Passed) {
  const llvm::Regex SecretName(
      "TOKEN($|[^I])|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|ACCESSKEY|"
      "PRIVATE|WEBHOOK|COOKIE|ASKPASS|AUTHORI[ZS]ATION|CONNECTION_?STRING|"
      "(^|_)(KEYS?|PASS|PAT|O?AUTH|JWT|DSN|CREDS|BEARER|SESSION|NETRC)($|_)|"
      "_PWD$|^(AWS|AZURE|ACTIONS|VAULT|SSH|GPG)_|^KUBECONFIG$",
      llvm::Regex::IgnoreCase);
  const llvm::Regex SecretValue(
      "://[^/@ :]*:[^/@ ]+@|-----BEGIN [A-Z ]*PRIVATE KEY|"
      "(^|[^A-Za-z0-9])(gh[pousr]_|github_pat_|glpat-|glcbt-|xox[abprs]-|"
      "npm_|pypi-|hf_|sk-|sk_live_|AKIA|eyJ)[A-Za-z0-9_-]{16}");
  std::erase_if(Env, [&](const auto &Variable) {
    const auto &[Name, Value] = Variable;
    return !llvm::is_contained(Passed, Name) &&
           (SecretName.match(Name) ||
            (!StringRef(Value).starts_with("/") && SecretValue.match(Value)));
  });
  return Env;
}

} // namespace repair
