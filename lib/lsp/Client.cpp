#include "lsp/Client.h"

#include "report/Wording.h"
#include "support/Masking.h"

namespace repair::lsp {

void Client::send(json::Object Message) {
  const std::scoped_lock Guard(Lock);
  Write(framed(std::move(Message)));
}

void Client::notify(StringRef Method, json::Object Params) {
  send(json::Object{{"method", Method}, {"params", std::move(Params)}});
}

void Client::request(json::Value Id, StringRef Method, json::Object Params) {
  send(json::Object{{"id", std::move(Id)},
                    {"method", Method},
                    {"params", std::move(Params)}});
}

void Client::reply(json::Value Id, json::Value Result) {
  send(json::Object{{"id", std::move(Id)}, {"result", std::move(Result)}});
}

void Client::refuse(json::Value Id, ErrorCode Code, StringRef Why) {
  send(json::Object{
      {"id", std::move(Id)},
      {"error", json::Object{{"code", static_cast<int>(Code)},
                             {"message", asUtf8(maskSecrets(Why))}}}});
}

void Client::show(Urgency Level, StringRef Text) {
  notify(
      "window/showMessage",
      json::Object{{"type", static_cast<int>(Level)},
                   {"message", "clang-repair: " + asUtf8(maskSecrets(Text))}});
}

void Client::log(Urgency Level, StringRef Text) {
  notify("window/logMessage",
         json::Object{{"type", static_cast<int>(Level)},
                      {"message", asUtf8(maskSecrets(Text))}});
}

void EditorProgress::send(json::Object Value) {
  if (Token && !Ended)
    Editor.notify("$/progress",
                  json::Object{{"token", *Token}, {"value", std::move(Value)}});
}

void EditorProgress::begin(json::Value Granted) {
  const std::scoped_lock Guard(Lock);
  Token = std::move(Granted);
  send(json::Object{{"kind", "begin"},
                    {"title", "Repairing"},
                    {"message", Phase},
                    {"cancellable", true}});
}

void EditorProgress::end() {
  const std::scoped_lock Guard(Lock);
  send(json::Object{{"kind", "end"}});
  Ended = true;
}

unsigned EditorProgress::percentage() const {
  return Total ? std::min(Finished, Total) * 100 / Total : 0;
}

void EditorProgress::phase(StringRef Name, size_t Count) {
  const std::scoped_lock Guard(Lock);
  Phase = asUtf8(maskSecrets(Name));
  Finished = 0;
  Total = Count;
  if (!Phase.empty())
    send(json::Object{{"kind", "report"}, {"message", Phase}});
}

void EditorProgress::advance(size_t Count) {
  const std::scoped_lock Guard(Lock);
  const unsigned Before = percentage();
  Finished += Count;
  // The protocol's own percentage must only rise, and ours is for each phase.
  if (percentage() != Before)
    send(json::Object{{"kind", "report"},
                      {"message", repair::format("{0}: {1} of {2}", Phase,
                                                 Finished, Total)}});
}

} // namespace repair::lsp
