// The App's secrets: how it knows GitHub, and how GitHub knows it.
#pragma once

#include "sandbox/Process.h"

struct evp_pkey_st;

namespace repair::app {

class AppCredentials {
public:
  static Expected<AppCredentials> fromEnvironment(const Environment &Env);

  /// Checks an `X-Hub-Signature-256` header, in constant time.
  bool signatureMatches(StringRef Body, StringRef Signature) const;
  /// A JSON Web Token that stands for the App in the next few minutes.
  Expected<std::string> makeJwt() const;

private:
  std::string AppId, WebhookSecret;
  std::shared_ptr<evp_pkey_st> PrivateKey;
};

} // namespace repair::app
