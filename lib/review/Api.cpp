#include "review/Api.h"

#include "support/Input.h"
#include "llvm/ADT/StringExtras.h"
#include <thread>

namespace repair::review {
namespace {

constexpr unsigned MostAttempts = 4;
constexpr Seconds LongestWait{300};

/// How long the host asks us to wait; nothing if this is no rate limit.
std::optional<Seconds> rateLimitWait(const HttpResponse &Answer,
                                     unsigned Attempt) {
  if (Answer.Status != 403 && Answer.Status != 429)
    return std::nullopt;
  int64_t Number = 0;
  if (!Answer.header("retry-after").getAsInteger(10, Number))
    return Seconds(Number);
  for (const std::string Prefix : {"x-ratelimit-", "ratelimit-"})
    if (Answer.header(Prefix + "remaining") == "0" &&
        !Answer.header(Prefix + "reset").getAsInteger(10, Number))
      return std::max(Seconds(Number) - Seconds(std::time(nullptr)),
                      Seconds(1));
  if (Answer.Status == 429 ||
      StringRef(Answer.Body).contains_insensitive("rate limit"))
    return Seconds(60 << Attempt);
  return std::nullopt;
}

} // namespace

StringRef variable(const Environment &Env, const std::string &Name) {
  const auto Found = Env.find(Name);
  return Found == Env.end() ? StringRef() : Found->second;
}

const llvm::json::Value &valueAt(const llvm::json::Value &Json,
                                 StringRef Path) {
  static const llvm::json::Value Nothing = nullptr;
  const llvm::json::Value *Node = &Json;
  for (StringRef Key : llvm::split(Path, '.'))
    if (Node = Node->getAsObject() ? Node->getAsObject()->get(Key) : nullptr;
        !Node)
      return Nothing;
  return *Node;
}

std::string textAt(const llvm::json::Value &Json, StringRef Path) {
  const llvm::json::Value &Found = valueAt(Json, Path);
  if (const std::optional<int64_t> Number = Found.getAsInteger())
    return std::to_string(*Number);
  return Found.getAsString().value_or("").str();
}

Expected<Api> Api::open(ApiConfig Config, const Environment &Env,
                        const Deadline &Until, Progress &Status) {
  const StringRef Url = variable(Env, Config.UrlVariable).rtrim('/');
  if (!Url.starts_with("https://") && !Url.starts_with("http://"))
    return fail("set {0} to the URL of {1}'s API; its CI does so itself",
                Config.UrlVariable, Config.Host);
  const StringRef Token = Config.Token.empty()
                              ? variable(Env, Config.TokenVariable).trim()
                              : Config.Token;
  if (Token.empty() || !llvm::all_of(Token, llvm::isPrint))
    return fail("set {0} to a token with {1}", Config.TokenVariable,
                Config.Needs);
  Config.Headers.push_back(Config.TokenHeader + Token.str());
  Api Opened(std::move(Config), Until, Status);
  Opened.BaseUrl = Url;
  Opened.CaFile = variable(Env, "SSL_CERT_FILE");
  return Opened;
}

HttpRequest Api::request(StringRef Method, StringRef Path,
                         StringRef Accept) const {
  HttpRequest Request{Method.str(), BaseUrl + Path.str(), Config.Headers};
  Request.Headers.push_back("Accept: " + Accept.str());
  return Request;
}

Error Api::sleepFor(Seconds Span) const {
  for (const Deadline End = Until.within(Span); !End.expired();)
    std::this_thread::sleep_for(std::min(End.remaining(), Seconds(0.1)));
  return Until.expired() ? fail("stopped") : Error::success();
}

Expected<HttpResponse> Api::persist(const HttpRequest &Request,
                                    AlreadyDone Done) const {
  for (unsigned Attempt = 0;; ++Attempt) {
    HttpResponse Answer = sendHttp(Request, CaFile, Until);
    const std::optional<Seconds> Limited = rateLimitWait(Answer, Attempt);
    if (Answer.TooLarge ||
        (!Limited && Answer.Status != 0 && Answer.Status < 500))
      return Answer;
    const Seconds Wait = Limited.value_or(Seconds(1 << Attempt));
    const bool Last = Attempt + 1 == MostAttempts || Wait > LongestWait;
    if (!Last) {
      Status.note(format("{0}: {1}; waiting {2:F0} s", Config.Host,
                         errorMessageIn(Answer), Wait.count()));
      TRY(sleepFor(Wait));
    }
    if (!Limited && Done && TRY(Done()))
      return HttpResponse{.Status = 200};
    // The query of a redirect's URL is a credential.
    if (Last)
      return fail("{0} {1} {2} {3}: {4}; try again later", Config.Host,
                  Limited ? "limits the rate of" : "keeps failing on",
                  Request.Method, StringRef(Request.Url).split('?').first,
                  errorMessageIn(Answer));
  }
}

Expected<HttpResponse> Api::send(StringRef Method, StringRef Path,
                                 const llvm::json::Value &Body,
                                 AlreadyDone Done) const {
  HttpRequest Request = request(Method, Path, "application/json");
  if (!Body.getAsNull()) {
    Request.Body = format("{0}", Body);
    Request.Headers.emplace_back("Content-Type: application/json");
  }
  return persist(Request, Done);
}

Error Api::check(const HttpResponse &Answer, StringRef Doing) const {
  if (Answer.succeeded())
    return Error::success();
  const std::string Message = format("{0} refused to {1}: {2}", Config.Host,
                                     Doing, errorMessageIn(Answer));
  if (Answer.Status == 403 || Answer.Status == 404)
    return llvm::make_error<AccessDenied>(format(
        "{0}; {1} needs {2}", Message, Config.TokenVariable, Config.Needs));
  if (Answer.Status == 401)
    return fail("{0}; {1} is wrong or has expired, and needs {2}", Message,
                Config.TokenVariable, Config.Needs);
  if (Answer.Status / 100 == 3)
    return fail("{0}; no redirect is followed, so check {1} and the "
                "repository's name",
                Message, Config.UrlVariable);
  return fail("{0}", Message);
}

Expected<llvm::json::Value> Api::jsonOf(const HttpResponse &Answer,
                                        StringRef Path) const {
  TRY(check(Answer, "read " + Path.str()));
  if (auto Json = llvm::expectedToOptional(parseJsonText(Answer.Body)))
    return std::move(*Json);
  return fail("the answer from {0}{1} is not JSON; check {2}", BaseUrl, Path,
              Config.UrlVariable);
}

Expected<llvm::json::Value> Api::get(StringRef Path) const {
  return jsonOf(TRY(send("GET", Path)), Path);
}

Error Api::forEach(StringRef Path,
                   llvm::function_ref<Error(llvm::json::Value &)> Visit,
                   const Paging &Pages) const {
  for (unsigned Number = 1; Number <= Pages.MostPages; ++Number) {
    // The link only tells that there is more: its URL could lead anywhere.
    const HttpResponse Answer = TRY(send(
        "GET", format("{0}{1}per_page={2}&page={3}", Path,
                      Path.contains('?') ? '&' : '?', Pages.PerPage, Number)));
    llvm::json::Value Page = TRY(jsonOf(Answer, Path));
    llvm::json::Object *Wrapper = Page.getAsObject();
    llvm::json::Array *Items =
        Wrapper ? Wrapper->getArray(Pages.Field) : Page.getAsArray();
    if (!Items)
      return fail("the answer from {0}{1} is not a list", BaseUrl, Path);
    for (llvm::json::Value &Item : *Items)
      TRY(Visit(Item));
    if (!Answer.header("link").contains("rel=\"next\"") &&
        Answer.header("x-next-page").empty())
      return Error::success();
  }
  return fail("{0}{1} has more than {2} pages", BaseUrl, Path, Pages.MostPages);
}

Expected<llvm::json::Array> Api::list(StringRef Path,
                                      const Paging &Pages) const {
  llvm::json::Array All;
  auto Keep = [&](llvm::json::Value &Item) {
    All.push_back(std::move(Item));
    return Error::success();
  };
  TRY(forEach(Path, Keep, Pages));
  return All;
}

Expected<std::optional<std::string>>
Api::download(StringRef Path, StringRef Accept, size_t Largest) const {
  HttpRequest Request = request("GET", Path, Accept);
  Request.LargestAnswer = Largest;
  HttpResponse Answer = TRY(persist(Request, nullptr));
  if (Answer.TooLarge)
    return fail("cannot read {0}: {1}", Path, Answer.Body);
  if (Answer.Status == 404)
    return std::nullopt;
  if (Answer.Status == 403)
    return fail("{0} refused to read {1}; {2} also needs to read the "
                "repository's contents",
                Config.Host, Path, Config.TokenVariable);
  TRY(check(Answer, "read " + Path.str()));
  return std::move(Answer.Body);
}

Expected<HttpResponse> Api::followRedirect(StringRef Path,
                                           size_t Largest) const {
  HttpResponse Answer = TRY(send("GET", Path));
  if (Answer.Status != 302)
    return Answer;
  const StringRef Target = Answer.header("location");
  if (!Target.starts_with("https://") &&
      !(Target.starts_with("http://") && BaseUrl.starts_with("http://")))
    return fail("{0} redirects {1} to an address that is not HTTPS",
                Config.Host, Path);
  return persist(
      {.Method = "GET", .Url = Target.str(), .LargestAnswer = Largest},
      nullptr);
}

std::string Api::errorMessageIn(const HttpResponse &Answer) {
  constexpr size_t Longest = 300;
  if (Answer.Status == 0)
    return Answer.Body;
  std::string Words;
  if (const auto Json = llvm::expectedToOptional(parseJsonText(Answer.Body)))
    for (StringRef Key : {"message", "error", "errors"})
      if (const llvm::json::Value &Field = valueAt(*Json, Key);
          !Field.getAsNull())
        Words += " " + (Field.getAsString() ? Field.getAsString()->str()
                                            : format("{0}", Field));
  return format("{0}{1}", Answer.Status, Words.substr(0, Longest));
}

} // namespace repair::review
