// An HTTP server for small requests that are quick to answer.
#pragma once

#include "support/Error.h"
#include <functional>
#include <memory>

struct MHD_Connection;
struct MHD_Daemon;

namespace repair::app {

struct IncomingRequest {
  StringRef Method, Path, Body;
  MHD_Connection *Connection;

  /// "" if it has none.
  StringRef header(const char *Name) const;
};

struct HttpReply {
  unsigned Status = 200;
  /// One line of plain text.
  std::string Text;
};

/// Serves on a thread of its own until it is destroyed. It bounds the size of a
/// body and the number of connections, and so its memory.
class HttpServer {
public:
  using Handler = std::function<HttpReply(const IncomingRequest &)>;

  /// `Host` is a name or an address; IPv6 may be in brackets.
  static Expected<std::unique_ptr<HttpServer>>
  start(StringRef Host, uint16_t Port, Handler Answer);
  HttpServer(const HttpServer &) = delete;
  ~HttpServer();

  /// The one that it got, where 0 was asked for.
  uint16_t port() const { return Port; }

private:
  explicit HttpServer(Handler Answer) : Answer(std::move(Answer)) {}

  Handler Answer;
  MHD_Daemon *Daemon = nullptr;
  uint16_t Port = 0;
};

} // namespace repair::app
