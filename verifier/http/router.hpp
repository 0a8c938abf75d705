#pragma once

// Requests and responses, with no socket in sight: the daemon and the command line share them.

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kledger/error.hpp"
#include "ledger/json/plain_fwd.hpp"
#include "ledger/json/schema.hpp"

namespace kledger {

class Process;

using Parameters = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string method;
  std::string path;
  Parameters parameters{};  ///< The query's, and once routed the path's.
  Parameters headers{};     ///< Names in lower case.
  std::string body{};
  std::string client{};
  std::vector<std::pair<std::string, std::string>> query{};  ///< As sent: in order, with repeats.

  /// How many bytes a handler may read, and how many it may answer with, before it must throw
  /// NotQuick. The router lowers it while the request is on a socket's thread.
  std::size_t allowance = SIZE_MAX;

  /// A parameter, or an empty text. flag() and number() throw a usage error for a bad value.
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name) const;
  [[nodiscard]] std::string header(std::string_view name) const;

  /// Whether the client says that it has the bytes with this digest already.
  [[nodiscard]] bool has_cached(const Digest& digest) const;
};

struct Response {
  using Reply = std::function<void(Response)>;

  unsigned status = 200;
  std::string type{};
  std::string body{};
  std::vector<std::pair<std::string, std::string>> headers{};

  /// If set, the body goes on with this program's output.
  std::shared_ptr<Process> stream{};

  /// If set, this is no answer yet: it is called once, and passes the answer on, from any thread.
  std::function<void(Reply)> later{};
};

constexpr const char* json_type = "application/json";
constexpr const char* problem_type = "application/problem+json";
constexpr const char* text_type = "text/plain; charset=utf-8";
constexpr const char* binary_type = "application/octet-stream";

Response json_response(const PlainJson& value);

/// An answer that will never change, and that any cache may keep.
Response immutable_response(const char* type, std::string bytes);

/// Likewise, for bytes whose digest is known.
Response immutable_response(const char* type, std::string bytes, const Digest& digest);

unsigned status_of(const Error& error);

/// An RFC 9457 problem, and the way back from one.
PlainJson problem_of(const Error& error);
Response problem_response(const Error& error);
std::optional<Error> error_in(std::string_view problem);

/// Runs `handler`, and turns whatever it throws into a problem.
Response guarded(const std::function<Response()>& handler);

struct Parameter {
  const char* name;
  const char* description;
  Schema schema;
};

/// Where a server runs a handler. Each lane has threads of its own, so none waits for a slower one.
enum class Lane : std::uint8_t {
  quick,  ///< On the socket's thread: a few lookups.
  spill,  ///< What proved too large for a socket's thread, such as a proof with many policies.
  page,   ///< Work of a bounded size, which takes milliseconds.
  scan,   ///< Work that grows with the ledger, or with a large file.
};

/// Thrown by a quick handler that has used up its request's allowance, and has changed nothing.
/// The router then runs it again in the spill lane.
struct NotQuick : std::exception {};

/// Picks a request's lane. It runs on the socket's thread.
using LanePicker = std::function<Lane(const Request&)>;

struct Route {
  const char* method;
  std::string_view pattern;  ///< `{name}` takes one segment; `{path}` takes all the rest.
  const char* summary;
  std::function<Response(const Request&)> handler;
  std::vector<Parameter> query{};
  const char* type = json_type;
  const Schema* reply = nullptr;
  const Schema* body = nullptr;
};

/// Thread-safe once its routes are added.
class Router {
 public:
  /// Gives the response of a handler that is not quick, perhaps as one that comes later.
  using Deferrer = std::function<Response(Lane, std::function<Response()> handler)>;

  /// Answers a request that has failed.
  using ErrorHandler = std::function<Response(const Request&, const Error&)>;

  void add(Route route, LanePicker lane) {
    routes_.emplace_back(std::move(route), std::move(lane));
  }
  void add(Route route, Lane lane = Lane::quick) {
    add(std::move(route), [lane](const Request&) { return lane; });
  }

  /// HEAD is answered as GET is. Throws what the handler throws, but a deferred one's error goes to
  /// answer_error(). Without `defer`, every handler runs at once.
  [[nodiscard]] Response handle(Request request, const Deferrer& defer = {}) const;

  /// A server calls answer_error() with what it meets before or in handle(). That gives a problem,
  /// unless another handler has been set.
  void set_error_handler(ErrorHandler handler) { error_handler_ = std::move(handler); }
  [[nodiscard]] Response answer_error(const Request& request, const Error& error) const {
    return error_handler_ ? error_handler_(request, error) : problem_response(error);
  }

  [[nodiscard]] bool has_route(const std::string& path) const;

  /// OpenAPI 3.1.
  [[nodiscard]] PlainJson describe() const;

 private:
  std::vector<std::pair<Route, LanePicker>> routes_;
  ErrorHandler error_handler_;
};

}  // namespace kledger
