#include "app/Credentials.h"

#include "review/Api.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include <array>
#include <openssl/hmac.h>
#include <openssl/pem.h>

namespace repair::app {

static std::string base64Url(StringRef Bytes) {
  std::string Text = llvm::encodeBase64(Bytes);
  std::erase(Text, '=');
  std::ranges::replace(Text, '+', '-');
  std::ranges::replace(Text, '/', '_');
  return Text;
}

static Expected<std::shared_ptr<EVP_PKEY>> readPrivateKey(StringRef Path) {
  const std::string Pem = TRY(readFile(Path, /*MaxBytes=*/1U << 20));
  const std::unique_ptr<BIO, decltype(&BIO_free)> Input(
      BIO_new_mem_buf(Pem.data(), Pem.size()), BIO_free);
  // Without a callback, OpenSSL would prompt for an encrypted key's passphrase.
  auto NoPassphrase = [](char *, int, int, void *) { return -1; };
  std::shared_ptr<EVP_PKEY> Key(
      PEM_read_bio_PrivateKey(Input.get(), nullptr, NoPassphrase, nullptr),
      EVP_PKEY_free);
  if (!Key || !EVP_PKEY_is_a(Key.get(), "RSA"))
    return fail("'{0}' is not an unencrypted RSA private key in PEM; generate "
                "one in the App's settings",
                Path);
  return Key;
}

Expected<AppCredentials>
AppCredentials::fromEnvironment(const Environment &Env) {
  AppCredentials Credentials;
  Credentials.AppId = review::variable(Env, "GITHUB_APP_ID").trim();
  if (Credentials.AppId.empty() ||
      !llvm::all_of(Credentials.AppId, llvm::isPrint))
    return fail("set GITHUB_APP_ID to the App's ID, or its client ID");
  Credentials.WebhookSecret = review::variable(Env, "GITHUB_WEBHOOK_SECRET");
  if (Credentials.WebhookSecret.empty())
    return fail("set GITHUB_WEBHOOK_SECRET to the secret of the App's webhook");
  const StringRef Path = review::variable(Env, "GITHUB_APP_PRIVATE_KEY_FILE");
  // An error quotes the path, so that must not be the key itself.
  if (Path.empty() || Path.contains("PRIVATE KEY"))
    return fail(
        "set GITHUB_APP_PRIVATE_KEY_FILE to the path of the App's private key");
  auto Key = readPrivateKey(Path);
  if (!Key)
    return fail("GITHUB_APP_PRIVATE_KEY_FILE: {0}", toString(Key.takeError()));
  Credentials.PrivateKey = std::move(*Key);
  return Credentials;
}

bool AppCredentials::signatureMatches(StringRef Body,
                                      StringRef Signature) const {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> Digest{};
  if (!HMAC(EVP_sha256(), WebhookSecret.data(), WebhookSecret.size(),
            Body.bytes_begin(), Body.size(), Digest.data(), nullptr))
    return false;
  const std::string Right = "sha256=" + llvm::toHex(Digest, /*LowerCase=*/true);
  return Signature.size() == Right.size() &&
         CRYPTO_memcmp(Signature.data(), Right.data(), Right.size()) == 0;
}

Expected<std::string> AppCredentials::makeJwt() const {
  // GitHub allows ten minutes. A minute at each end is for clocks that differ.
  const int64_t Now = std::time(nullptr);
  llvm::json::Object Claims{
      {"iat", Now - 60}, {"exp", Now + 540}, {"iss", AppId}};
  if (int64_t Number = 0; !StringRef(AppId).getAsInteger(10, Number))
    Claims["iss"] = Number;
  const std::string Signed =
      base64Url(R"({"alg":"RS256","typ":"JWT"})") + "." +
      base64Url(format("{0}", llvm::json::Value(std::move(Claims))));

  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> Context(
      EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::vector<uint8_t> Signature(EVP_PKEY_get_size(PrivateKey.get()));
  size_t Size = Signature.size();
  if (!Context ||
      EVP_DigestSignInit(Context.get(), nullptr, EVP_sha256(), nullptr,
                         PrivateKey.get()) != 1 ||
      EVP_DigestSign(Context.get(), Signature.data(), &Size,
                     StringRef(Signed).bytes_begin(), Signed.size()) != 1)
    return fail(
        "OpenSSL cannot sign with the key in GITHUB_APP_PRIVATE_KEY_FILE");
  return Signed + "." +
         base64Url(llvm::toStringRef(Signature).take_front(Size));
}

} // namespace repair::app
