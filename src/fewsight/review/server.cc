#include "fewsight/review/server.h"

#include <httplib.h>

#include <random>

#include "embedded_review.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/os/process.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/digest.h"
#include "fewsight/formats/json.h"
#include "fewsight/pipeline/outcome.h"
#include "fewsight/review/session.h"

namespace fewsight {
namespace {

using httplib::Request;
using httplib::Response;
using Outcome = httplib::Server::HandlerResponse;

// httplib compresses only the types that it knows by their bare names, which on loopback would just cost
// time.
constexpr const char* kJson = "application/json; charset=utf-8";
constexpr const char* kBytes = "application/octet-stream";

std::string NewToken() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

// By their hashes, so that the time taken tells nothing of the token.
bool StartsWithToken(const std::string& path, const std::string& token) {
  return Sha256(path.substr(0, token.size() + 2)) == Sha256("/" + token + "/");
}

// Any port, because a tunnel may change it.
bool IsFromOwnPage(const Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  return (name == "127.0.0.1" || name == "localhost") &&
         (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
}

void AddRoutes(httplib::Server& server, const std::string& base, Session& session, int threads) {
  const auto guarded = [threads](auto work) {
    return [=](const Request& request, Response& response) {
      try {
        WithThreads(threads, [&] { work(request, response); });
      } catch (const std::exception& error) {
        const auto* const own = dynamic_cast<const Error*>(&error);
        response.status = (own != nullptr && own->kind() == Error::Kind::kInput) ||
                                  dynamic_cast<const nlohmann::json::exception*>(&error) != nullptr
                              ? 400
                              : 500;
        response.set_content(EscapeBytes(error.what()), "text/plain; charset=utf-8");
      }
    };
  };
  for (const auto& [name, text, type] : {std::tuple("", kReviewHtml, "html"),
                                         {"review.css", kReviewCss, "css"},
                                         {"review.js", kReviewJs, "javascript"}}) {
    server.Get(base + name, [body = text, kind = fmt::format("text/{}; charset=utf-8", type)](
                                const Request&, Response& response) {
      response.set_content(body.data(), body.size(), kind);
    });
  }
  server.Get(base + "state", guarded([&](const Request& request, Response& response) {
               response.set_content(session.State(request.get_param_value("known")), kBytes);
             }));
  server.Get(base + "suggestions", guarded([&](const Request&, Response& response) {
               response.set_content(session.Suggestions().dump(), kJson);
             }));
  server.Get(base + R"((tile|around)/(\d{1,9}))", guarded([&](const Request& request, Response& response) {
               const Index card = std::stol(request.matches[2]);
               if (card >= session.reviewed().size()) throw InputError("There is no such card.");
               const int side = request.matches[1] != "tile" ? 1600 : session.reviewed().of_boxes ? 400 : 192;
               response.set_content(session.reviewed().Jpeg(card, side, request.matches[1] == "around"),
                                    "image/jpeg");
               response.set_header("Cache-Control", "private, max-age=86400");
             }));
  server.Post(base + "details", guarded([&](const Request& request, Response& response) {
                response.set_content(session.Details(ParseJson(request.body, "The request")).dump(), kJson);
              }));
  server.Post(base + "answers", guarded([&](const Request& request, Response& response) {
                session.Change(ParseJson(request.body, "The request"));
                response.set_content(session.State(""), kBytes);
              }));
  server.Post(base + "learn", guarded([&](const Request&, Response& response) {
                session.LearnAgain();
                response.set_content(session.State(""), kBytes);
              }));
}

void Configure(httplib::Server& server) {
  server.new_task_queue = [] { return new httplib::ThreadPool(32); };  // Each tab holds six connections open.
  server.set_tcp_nodelay(true)
      .set_keep_alive_max_count(1000)
      .set_keep_alive_timeout(1)
      .set_payload_max_length(limits::kRequestBytes);
  server.set_socket_options(KeepSocketPrivate);
  server.set_default_headers({{"Content-Security-Policy",
                               "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action "
                               "'none'; frame-ancestors 'none'"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Referrer-Policy", "same-origin"},
                              {"Cross-Origin-Resource-Policy", "same-origin"}});
}

}  // namespace

void Review(const ReviewOptions& options, const Path& out,
            const std::function<void(const std::string&)>& ready, Progress& progress) {
  Validate(options);
  const Path folder = out.empty() ? options.input.path : out;
  if (out.empty() && std::filesystem::exists(folder)) RecordOf(folder);
  Session session(options, folder, progress);
  const std::string token = NewToken();
  // Other users can read the browser's command line, so that gets a ticket that works once.
  const std::string ticket = NewToken();
  std::atomic<bool> ticket_used = !options.browser;

  httplib::Server server;
  Configure(server);
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    if (IsFromOwnPage(request) && StartsWithToken(request.path, token) &&
        !request.has_header("Transfer-Encoding") && !request.has_header("Content-Encoding"))
      return Outcome::Unhandled;
    if (IsFromOwnPage(request) && StartsWithToken(request.path, ticket) && !ticket_used.exchange(true)) {
      response.set_redirect("/" + token + "/");
    } else {
      response.status = 403;
      response.set_content("Open the address that fewsight review printed.\n", "text/plain; charset=utf-8");
    }
    return Outcome::Handled;
  });
  AddRoutes(server, "/" + token + "/", session, ThreadCount());
  const int port = options.port == 0                                ? server.bind_to_any_port("127.0.0.1")
                   : server.bind_to_port("127.0.0.1", options.port) ? options.port
                                                                    : -1;
  if (port < 0) throw InputError("The port {} cannot be used. Give another --port, or none.", options.port);

  std::thread serving([&] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();
  progress.Note(fmt::format("Answers go to {}. Open this address; Ctrl-C ends the review.",
                            (folder / kLabelsFile).string()));
  ready(fmt::format("http://127.0.0.1:{}/{}/", port, token));
  if (options.browser) OpenInBrowser(fmt::format("http://127.0.0.1:{}/{}/", port, ticket));
  while (!progress.cancelled()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  server.stop();
  serving.join();
  session.Finish();
  throw Error(Error::Kind::kInterrupted, "The review has ended, and your answers are saved.");
}

}  // namespace fewsight
