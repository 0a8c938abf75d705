#include "verifier/client/connection.hpp"

#include <thread>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "ledger/store/consolidate.hpp"
#include "ledger/system/log.hpp"
#include "verifier/api/read_routes.hpp"
#include "verifier/mirror/fetch.hpp"

namespace kledger {
namespace {

constexpr std::size_t packs_tolerated = 32;
constexpr std::chrono::seconds lock_patience(60);
constexpr std::chrono::minutes erasure_patience(30);

// Returns if the reply is not one of kledger's problems.
void throw_if_problem(const HttpClient::Reply& reply) {
  if (const auto error = reply.status >= 400 ? error_in(reply.body) : std::nullopt) throw *error;
}

Error bad_answer(const HttpClient& server, const HttpClient::Reply& reply) {
  return uncheckable(code::server_error, "{} gave no usable answer: status {}, {}",
                     server.base_url(), reply.status,
                     reply.body.empty() ? "and nothing else" : excerpt(reply.body));
}

Error read_only_copy(const Location& location) {
  return refused(code::read_only,
                 "{} is a copy of the ledger; pass its daemon's URL to --ledger, or write the "
                 "submission with -o FILE",
                 location.name());
}

// Whether the host has a ledger's files and no daemon. One that fails says nothing either way.
bool is_static_copy(const HttpClient& server) {
  const HttpClient::Reply status = server.get("/v1/status");
  return status.status < 500 && !is_daemons_status(status) && StaticHost::find(server.base_url());
}

std::optional<std::string> running_daemon(const LedgerFolder& folder) {
  const auto url = read_file_if_any(folder.daemon_address());
  if (!url || url->empty() || try_lock(folder.daemon_address())) return std::nullopt;
  return std::string(trim(*url));
}

}  // namespace

const Ledger& Connection::open_ledger() {
  if (!ledger_) ledger_ = std::make_unique<Ledger>(location_);
  return *ledger_;
}

const Ledger& Connection::ledger() {
  if (!is_fresh_) open_ledger().refresh();
  is_fresh_ = true;
  return *ledger_;
}

std::optional<std::string> Connection::ask_server(const std::string& path,
                                                  const Parameters& query) {
  if (!server_) server_ = std::make_unique<HttpClient>(location_.name());
  std::string target = path;
  for (const auto& [name, value] : query)
    target += fmt::format("{}{}={}", target == path ? '?' : '&', name, percent_encode(value));
  HttpClient::Reply reply = server_->get_patiently(target);
  // A daemon that has no status there was given one of its pages.
  if (!is_daemon_ && reply.status == 404 && error_in(reply.body)) {
    const HttpClient::Reply status = server_->get_patiently("/v1/status");
    is_daemon_ = is_daemons_status(status);
    if (status.status == 404 && error_in(status.body))
      throw uncheckable(code::not_a_ledger,
                        "{} is within a ledger's site; give the address of its front page",
                        location_.name());
  }
  throw_if_problem(reply);
  const bool is_api = path.starts_with("/v1/");
  const bool is_answer = reply.status == 200 && !reply.body.empty() &&
                         !(is_api && reply.type.starts_with("text/html"));
  // A static host may answer an unknown path with anything. A proof shows a daemon at no cost.
  if (is_answer && is_api && !is_daemon_)
    is_daemon_ = contains(reply.body, R"("checkpoint":)") ||
                 is_daemons_status(server_->get_patiently("/v1/status"));
  if (is_answer && (is_daemon_ || !is_api)) return std::move(reply.body);
  if (!is_daemon_ && (reply.status < 500 || fails_only_what_it_lacks(*server_)))
    static_host_ = StaticHost::find(location_.name());
  if (static_host_) return std::nullopt;
  if (is_answer) return std::move(reply.body);
  if (!is_daemon_ && reply.status == 404)
    throw uncheckable(code::server_error,
                      "{} has neither a ledger's daemon nor a static copy: status 404",
                      location_.name());
  throw bad_answer(*server_, reply);
}

bool Connection::is_daemon() {
  if (!location_.is_remote() || static_host_) return false;
  return is_daemon_ = is_daemon_ ||
                      is_daemons_status(HttpClient(location_.name()).get_patiently("/v1/status"));
}

std::string Connection::get(const std::string& path, const Parameters& query) {
  std::optional<std::string> body;
  if (location_.is_remote() && !static_host_) body = ask_server(path, query);
  if (static_host_) body = static_host_->get({"GET", path, query});
  if (body) return std::move(*body);
  if (static_host_ && !static_host_->has_proofs() && !is_fresh_)
    log_line("{} has no proofs/ for its checkpoint, so the whole log is fetched and audited",
             location_.name());
  const Ledger& opened = ledger();
  if (!router_) add_read_routes(router_.emplace(), opened, search_.emplace(opened.index()));
  return router_->handle({"GET", path, query}).body;
}

Json Connection::get_json(const std::string& path, const Parameters& query) {
  const std::string body = get(path, query);
  try {
    return parse_json(body);
  } catch (const Error& error) {
    throw uncheckable(code::server_error, "{} did not answer with JSON: {}", location_.name(),
                      error.what());
  }
}

void Connection::read_pages(const std::string& path, Parameters& query,
                            const std::function<bool(const Json& page)>& visit) {
  for (std::string& cursor = query["cursor"] = "0"; !cursor.empty();) {
    const Json page = get_json(path, query);
    cursor = visit(page) && page["next"].text() != cursor ? page["next"].text() : "";
  }
}

void Connection::begin_writing() {
  if (server_ || lock_) return;
  if (location_.is_remote()) {
    server_ = std::make_unique<HttpClient>(location_.name());
    return;
  }
  const auto& folder = location_.folder();
  if (!folder || !folder->has_secrets()) throw read_only_copy(location_);
  for (const auto deadline = now() + lock_patience; !lock_;) {
    if (const auto url = running_daemon(*folder)) {
      server_ = std::make_unique<HttpClient>(*url);
      server_->avoid_proxies();
      return;
    }
    try {
      lock_.emplace(*folder, Milliseconds(100));
    } catch (const Error& error) {
      if (error.code() != code::ledger_busy || now() > deadline) throw;
    }
  }
  use_writer(writer_, open_ledger(), *lock_);
  is_fresh_ = true;
}

std::vector<Receipt> Connection::send(std::span<const Submission> submissions) {
  begin_writing();
  std::vector<Receipt> receipts;
  if (lock_) {
    std::vector<Placement> placements;
    use_writer(writer_, *ledger_, *lock_, [&](Writer& writer) {
      placements = writer.append(submissions, Writer::OnRefusal::write_nothing);
    });
    use_writer(writer_, *ledger_, *lock_, &Writer::await_busy_witnesses);
    const Snapshot log(ledger_->index());
    for (const Submission& submission : submissions) {
      receipts.push_back(Receipt::make(log, std::get<Placed>(placements[receipts.size()]).position,
                                       submission.statement.digest));
    }
    return receipts;
  }
  is_fresh_ = false;
  for (const Submission& submission : submissions) {
    const HttpClient::Reply reply = server_->post("/v1/entries", canonical(submission.json()));
    throw_if_problem(reply);
    const auto receipt = parse_json_quickly(reply.body);
    if (reply.status / 100 != 2 || !receipt)
      throw is_static_copy(*server_) ? read_only_copy(location_) : bad_answer(*server_, reply);
    receipts.push_back(Receipt::read(*receipt));
  }
  return receipts;
}

bool Connection::append_heartbeat() {
  begin_writing();
  if (!lock_) return false;
  use_writer(writer_, *ledger_, *lock_, &Writer::heartbeat);
  use_writer(writer_, *ledger_, *lock_, &Writer::await_busy_witnesses);
  return true;
}

void Connection::await_erasure() {
  if (server_) {
    for (const auto deadline = now() + erasure_patience;
         parse_json(server_->get_patiently("/v1/status").body)["erasing"].is_true();) {
      if (now() > deadline)
        throw uncheckable(
            code::erasure_under_way,
            "the erasure is logged, but the daemon has yet to delete the bytes; see its log");
      std::this_thread::sleep_for(Milliseconds(100));
    }
  } else if (needs_sweeping(location_.repository().value())) {
    sweep(*location_.repository());
  }
}

void Connection::finish_writing() {
  if (!lock_) return;
  const Path repository = lock_->folder().repository();
  writer_.reset();
  lock_.reset();
  try {
    consolidate(repository, packs_tolerated);
  } catch (const Error& error) {
    log_line("the write is safe, but repacking failed: {}", error.what());
  }
}

}  // namespace kledger
