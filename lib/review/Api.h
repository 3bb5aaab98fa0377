// A code host's REST interface: paging, rate limits and bounded retries.
#pragma once

#include "review/Http.h"
#include "sandbox/Process.h"
#include "support/ErrorKind.h"
#include "support/Progress.h"
#include "llvm/Support/JSON.h"

namespace repair::review {

/// The token may not do what was asked.
struct AccessDenied : ErrorKind<AccessDenied> {
  using ErrorKind::ErrorKind;
};

/// A variable's value, or "".
StringRef variable(const Environment &Env, const std::string &Name);

/// The value at a path of keys, such as "head.sha"; null if there is none.
const llvm::json::Value &valueAt(const llvm::json::Value &Json, StringRef Path);
/// A string or a whole number there, as text; else "".
std::string textAt(const llvm::json::Value &Json, StringRef Path);

struct ApiConfig {
  /// For messages: "GitHub", and what its token needs.
  StringRef Host, Needs;
  /// The variables that hold the base URL and the token.
  std::string UrlVariable, TokenVariable;
  /// What goes before the token in its header.
  std::string TokenHeader;
  std::vector<std::string> Headers;
  /// If given, `TokenVariable` only names it in messages.
  std::string Token;
};

struct Paging {
  /// The field of each page that has the items; "" where the page is the list.
  StringRef Field;
  unsigned PerPage = 100, MostPages = 200;
};

class Api {
public:
  /// There is no default URL: a token goes only where the environment says.
  static Expected<Api> open(ApiConfig Config, const Environment &Env,
                            const Deadline &Until, Progress &Status);

  /// Asked before a request is sent again, where the host may have acted on it.
  using AlreadyDone = llvm::function_ref<Expected<bool>()>;

  /// Waits out rate limits and retries server errors. Any other status is for
  /// the caller to judge. `Path` starts with '/'.
  Expected<HttpResponse> send(StringRef Method, StringRef Path,
                              const llvm::json::Value &Body = nullptr,
                              AlreadyDone Done = nullptr) const;
  /// Fails unless the answer is a success: `AccessDenied` for 403 and 404.
  Error check(const HttpResponse &Answer, StringRef Doing) const;

  Expected<llvm::json::Value> get(StringRef Path) const;
  /// Visits the items of every page, and holds one page at a time.
  Error forEach(StringRef Path,
                llvm::function_ref<Error(llvm::json::Value &)> Visit,
                const Paging &Pages = {}) const;
  Expected<llvm::json::Array> list(StringRef Path,
                                   const Paging &Pages = {}) const;
  /// A file's bytes, or nothing for a 404. `Accept` is its media type.
  Expected<std::optional<std::string>>
  download(StringRef Path, StringRef Accept,
           size_t Largest = LargestHttpAnswer) const;
  /// The answer from where `Path` redirects to, which is not sent the token.
  /// An answer that is no redirect comes back as it is.
  Expected<HttpResponse> followRedirect(StringRef Path, size_t Largest) const;

  /// Fails if the deadline comes first.
  Error sleepFor(Seconds Span) const;

  /// The host's own words for a failure.
  static std::string errorMessageIn(const HttpResponse &Answer);
  Progress &status() const { return Status; }

private:
  Api(ApiConfig Config, const Deadline &Until, Progress &Status)
      : Config(std::move(Config)), Until(Until), Status(Status) {}

  HttpRequest request(StringRef Method, StringRef Path, StringRef Accept) const;
  Expected<HttpResponse> persist(const HttpRequest &Request,
                                 AlreadyDone Done) const;
  Expected<llvm::json::Value> jsonOf(const HttpResponse &Answer,
                                     StringRef Path) const;

  ApiConfig Config;
  const Deadline &Until;
  Progress &Status;
  std::string BaseUrl, CaFile;
};

} // namespace repair::review
