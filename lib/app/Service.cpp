#include "app/Service.h"

#include "app/DeliveryHandler.h"
#include "app/DeliveryQueue.h"
#include "app/HttpServer.h"
#include "report/Wording.h"
#include <thread>

namespace repair::app {
namespace {

/// Within the time that `main` gives to clean up.
constexpr Seconds TimeToDrain{20};
constexpr Seconds TokenLifetime{3600};

/// Lines that are about one thing. They may quote a stranger.
class ServiceLog : public Progress {
public:
  ServiceLog(llvm::raw_ostream &Out, std::string Prefix)
      : Out(Out), Prefix(std::move(Prefix)) {}

  void note(StringRef Text) override {
    constexpr size_t LongestLine = 2000;
    const std::string Line =
        asPrintable(Prefix + Text.take_front(LongestLine).str());
    static std::mutex Lock;
    const std::lock_guard Guard(Lock);
    (Out << "clang-repair: " + Line + "\n").flush();
  }

private:
  llvm::raw_ostream &Out;
  std::string Prefix;
};

HttpReply answerWebhook(const IncomingRequest &Incoming,
                        const AppCredentials &Credentials,
                        DeliveryQueue &Queue) {
  if (Incoming.Path != "/")
    return {404, "webhooks go to /"};
  if (Incoming.Method == "GET" || Incoming.Method == "HEAD")
    return {200, "ready"};
  if (Incoming.Method != "POST")
    return {405, "webhooks come by POST"};
  if (!Credentials.signatureMatches(Incoming.Body,
                                    Incoming.header("X-Hub-Signature-256")))
    return {401, "the signature does not match; the webhook's secret must be "
                 "GITHUB_WEBHOOK_SECRET"};
  Expected<std::optional<Delivery>> Parsed =
      parseDelivery(Incoming.header("X-GitHub-Event"),
                    Incoming.header("X-GitHub-Delivery"), Incoming.Body);
  if (!Parsed)
    return {400, toString(Parsed.takeError())};
  if (!*Parsed)
    return {200, "nothing to do for this event"};
  if (!Queue.push(std::move(**Parsed)))
    return {503, "the queue is full; redeliver this later"};
  return {202, "queued"};
}

void workOnDeliveries(DeliveryQueue &Queue, const DeliveryHandler &Handler,
                      const std::atomic<bool> &GiveUp, llvm::raw_ostream &Out) {
  while (const std::optional<Delivery> Job = Queue.pop()) {
    ServiceLog Log(Out, format("{0} {1}: ", Job->Id, Job->Repository));
    const Deadline Until = Deadline(GiveUp).within(
        std::min(Handler.Opts.TimeLimit, TokenLifetime));
    if (Error Why = GiveUp ? fail("the service stopped")
                           : Handler.handle(*Job, Until, Log))
      Log.note("failed: " + toString(std::move(Why)));
    else
      Log.note("done");
    Queue.finish(*Job);
  }
}

void sleepUntil(llvm::function_ref<bool()> Done) {
  while (!Done())
    std::this_thread::sleep_for(Seconds(0.1));
}

} // namespace

Error serveWebhooks(const Options &Opts, std::string Program,
                    const Deadline &Stop, llvm::raw_ostream &Out) {
  ServiceLog Log(Out, "");
  const AppCredentials Credentials =
      TRY(AppCredentials::fromEnvironment(Opts.Env));
  const DeliveryHandler Handler{Opts, Credentials, std::move(Program)};
  const std::string Name = TRY(Handler.appName(Stop, Log));

  DeliveryQueue Queue;
  std::unique_ptr<HttpServer> Server = TRY(
      HttpServer::start(Opts.Review.ListenHost, Opts.Review.ListenPort,
                        [&](const IncomingRequest &Incoming) {
                          return answerWebhook(Incoming, Credentials, Queue);
                        }));
  Log.note(format("the App '{0}' listens on http://{1}:{2}/", Name,
                  Opts.Review.ListenHost, Server->port()));

  std::atomic<bool> GiveUp = false;
  std::vector<std::thread> Workers;
  for (unsigned Count = 0; Count < Opts.Jobs; ++Count)
    Workers.emplace_back(
        [&] { workOnDeliveries(Queue, Handler, GiveUp, Out); });
  sleepUntil([&] { return Stop.cancelled(); });

  // GitHub sends no delivery again by itself.
  Server.reset();
  Queue.close();
  const Deadline Drained = Deadline().within(TimeToDrain);
  sleepUntil([&] { return Queue.idle() || Drained.expired(); });
  GiveUp = true;
  for (std::thread &Worker : Workers)
    Worker.join();
  return Error::success();
}

} // namespace repair::app
