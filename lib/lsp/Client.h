// Talking to the editor.
#pragma once

#include "lsp/Wire.h"
#include "support/Progress.h"
#include <mutex>

namespace repair::lsp {

enum ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  NotInitialized = -32002,
  RequestCancelled = -32800,
  RequestFailed = -32803,
};

enum class Urgency { Error = 1, Warning, Info, Log };

/// Safe on any thread.
class Client {
public:
  explicit Client(std::function<void(StringRef)> Write)
      : Write(std::move(Write)) {}

  void notify(StringRef Method, json::Object Params);
  void request(json::Value Id, StringRef Method, json::Object Params);
  void reply(json::Value Id, json::Value Result);
  void refuse(json::Value Id, ErrorCode Code, StringRef Why);
  /// Puts a message before the user.
  void show(Urgency Level, StringRef Text);
  /// Puts it in the editor's log only.
  void log(Urgency Level, StringRef Text);

private:
  void send(json::Object Message);

  std::function<void(StringRef)> Write;
  std::mutex Lock;
};

/// A repair's phases, as the editor's progress display.
class EditorProgress : public Progress {
public:
  explicit EditorProgress(Client &Editor) : Editor(Editor) {}

  /// Nothing is shown until the editor has granted a token, nor after `end`.
  void begin(json::Value Granted);
  void end();

  void phase(StringRef Name, size_t Count) override;
  void advance(size_t Count) override;
  void note(StringRef Text) override { Editor.log(Urgency::Info, Text); }

private:
  void send(json::Object Value);
  unsigned percentage() const;

  Client &Editor;
  std::mutex Lock;
  std::optional<json::Value> Token;
  bool Ended = false;
  std::string Phase;
  size_t Finished = 0, Total = 0;
};

} // namespace repair::lsp
