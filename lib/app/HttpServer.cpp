#include "app/HttpServer.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include <microhttpd.h>
#include <netdb.h>

namespace repair::app {
namespace {

constexpr size_t LargestBody = 1U << 20;
/// Further connections wait in the kernel's queue.
constexpr unsigned MostConnections = 256, IdleSeconds = 5;

MHD_Result sendReply(MHD_Connection *Connection, HttpReply Reply) {
  Reply.Text += '\n';
  MHD_Response *Response = MHD_create_response_from_buffer(
      Reply.Text.size(), Reply.Text.data(), MHD_RESPMEM_MUST_COPY);
  MHD_add_response_header(Response, MHD_HTTP_HEADER_CONTENT_TYPE,
                          "text/plain; charset=utf-8");
  // An idle connection would hold a place that another delivery waits for.
  MHD_add_response_header(Response, MHD_HTTP_HEADER_CONNECTION, "close");
  const MHD_Result Result =
      MHD_queue_response(Connection, Reply.Status, Response);
  MHD_destroy_response(Response);
  return Result;
}

/// Called when the headers have come, then with each piece of the body, and
/// once more at its end. `State` keeps the body.
MHD_Result continueRequest(void *Answer, MHD_Connection *Connection,
                           const char *Path, const char *Method, const char *,
                           const char *Piece, size_t *PieceSize, void **State) {
  IncomingRequest Incoming{Method, Path, "", Connection};
  if (!*State) {
    if (uint64_t Size = 0;
        !Incoming.header("Content-Length").getAsInteger(10, Size) &&
        Size > LargestBody)
      return sendReply(
          Connection,
          {413, format("the body is larger than {0} MiB", LargestBody >> 20)});
    *State = new std::string;
    return MHD_YES;
  }
  std::string &Body = *static_cast<std::string *>(*State);
  if (*PieceSize == 0) {
    Incoming.Body = Body;
    return sendReply(Connection,
                     (*static_cast<HttpServer::Handler *>(Answer))(Incoming));
  }
  // No reply can be sent in the middle of a chunked body.
  if (Body.size() + *PieceSize > LargestBody)
    return MHD_NO;
  Body.append(Piece, std::exchange(*PieceSize, 0));
  return MHD_YES;
}

void endRequest(void *, MHD_Connection *, void **State,
                MHD_RequestTerminationCode) {
  delete static_cast<std::string *>(std::exchange(*State, nullptr));
}

} // namespace

StringRef IncomingRequest::header(const char *Name) const {
  const char *Value =
      MHD_lookup_connection_value(Connection, MHD_HEADER_KIND, Name);
  return Value ? Value : "";
}

Expected<std::unique_ptr<HttpServer>>
HttpServer::start(StringRef Host, uint16_t Port, Handler Answer) {
  const addrinfo Hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo *Address = nullptr;
  if (const int Code =
          getaddrinfo(Host.trim("[]").str().c_str(),
                      std::to_string(Port).c_str(), &Hints, &Address))
    return fail("cannot listen on {0}:{1}: {2}", Host, Port,
                gai_strerror(Code));
  const auto Release = llvm::make_scope_exit([&] { freeaddrinfo(Address); });

  std::unique_ptr<HttpServer> Server(new HttpServer(std::move(Answer)));
  unsigned Flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC;
  if (Address->ai_family == AF_INET6)
    Flags |= MHD_USE_DUAL_STACK;
  Server->Daemon = MHD_start_daemon(
      Flags, Port, nullptr, nullptr, continueRequest, &Server->Answer,
      MHD_OPTION_SOCK_ADDR, Address->ai_addr,           //
      MHD_OPTION_CONNECTION_LIMIT, MostConnections,     //
      MHD_OPTION_CONNECTION_TIMEOUT, IdleSeconds,       //
      MHD_OPTION_NOTIFY_COMPLETED, endRequest, nullptr, //
      MHD_OPTION_END);
  if (!Server->Daemon)
    return fail(
        "cannot listen on {0}:{1}: {2}; choose another address with --listen",
        Host, Port, llvm::sys::StrError());
  Server->Port =
      MHD_get_daemon_info(Server->Daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
  return Server;
}

HttpServer::~HttpServer() {
  if (Daemon)
    MHD_stop_daemon(Daemon);
}

} // namespace repair::app
