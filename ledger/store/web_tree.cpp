// A ledger's files on a web server. Hosts and networks fail in many ways that say nothing about
// the ledger, so only a whole reply that can be the file is ever handed on to be judged.

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/log/layout.hpp"
#include "ledger/store/file_tree.hpp"
#include "ledger/system/http_client.hpp"

namespace kledger {
namespace {

// Each wait is twice the last, so these take 0.3 s and 1.5 s.
constexpr int tries_if_optional = 3;
constexpr int tries_if_required = 5;

bool starts_as_markup(std::string_view body) {
  constexpr std::array openings{"<!doctype", "<!--",   "<?xml",   "<html", "<head", "<body",
                                "<meta",     "<title", "<script", "<div",  "<h1>"};
  consume(body, "\xEF\xBB\xBF");
  const std::string start = to_lower(trim(body).substr(0, 16));
  return std::ranges::any_of(openings, [&](const char* tag) { return start.starts_with(tag); });
}

// An index, login or error page in place of the file. Only an artifact may be markup itself.
bool is_hosts_page(const std::string& path, const HttpClient::Reply& reply) {
  if (!path.ends_with(".bin")) return starts_as_markup(reply.body);
  return reply.type.starts_with("text/html") && starts_as_markup(reply.body) &&
         digest_in_path(path) != Digest::of(reply.body);
}

// Whether `body` is plainly not the file, as when it is cut short or is some other text.
bool looks_wrong(const std::string& path, std::string_view body) try {
  if (const auto digest = digest_in_path(path)) return Digest::of(body) != *digest;
  if (const auto tile = Tile::parse(path)) {
    return tile->of_entries ? split_bundle(body).size() != tile->width
                            : body.size() != tile->width * sizeof(Hash);
  }
  if (path == checkpoint_path) return !body.ends_with('\n') || !contains(body, "\n\n—");
  return path == attributes_path && body != attributes_content;
} catch (const Error&) {
  return true;
}

class WebTree final : public FileTree {
 public:
  explicit WebTree(const std::string& url) : client_(url, std::chrono::minutes(2), most_bytes) {}

  [[nodiscard]] std::optional<std::string> read(const std::string& path) const override {
    Answer answer = ask(path, false);
    if (answer.status == 403) denies_what_it_lacks_ = true;
    return std::move(answer.file);
  }

  [[nodiscard]] std::string require(const std::string& path) const override {
    Answer answer = ask(path, true);
    if (answer.file) return std::move(*answer.file);
    throw uncheckable(code::file_missing,
                      "{}/{} answered {}; an upload may be under way, or the host may want a login",
                      client_.base_url(), path,
                      answer.status == 200 ? "with a web page" : std::to_string(answer.status));
  }

  void list(const Visitor& /*visit*/) const override {}

 private:
  struct Answer {
    long status = 0;
    std::optional<std::string> file{};
  };

  enum class Got : std::uint8_t { file, doubtful_file, nothing };

  Answer ask(const std::string& path, bool is_required) const {
    for (int tries = 1;; ++tries) {
      HttpClient::Reply reply = client_.get_patiently('/' + path);
      const Got got = judge(path, reply);
      // What the host keeps sending, and says is all of the file, is the file that it has.
      const bool is_settled = tries >= tries_if_optional && reply.is_framed && !reply.body.empty();
      if (got == Got::file || (got == Got::doubtful_file && is_settled))
        return {reply.status, std::move(reply.body)};
      const bool is_last = tries >= (is_required ? tries_if_required : tries_if_optional);
      const bool may_come = is_required || (reply.status == 403 && !denies_what_it_lacks_);
      if (got == Got::nothing && (is_last || !may_come)) return {reply.status};
      if (is_last)
        throw uncheckable(code::network_error, "{}/{} keeps coming cut short", client_.base_url(),
                          path);
      std::this_thread::sleep_for(HttpClient::wait_after(tries));
    }
  }

  [[nodiscard]] Got judge(const std::string& path, const HttpClient::Reply& reply) const {
    if (reply.status == 403 || reply.status == 404 || reply.status == 410) return Got::nothing;
    if (reply.status != 200)
      throw uncheckable(code::server_error, "{}/{} answered {}", client_.base_url(), path,
                        reply.status);
    if (is_hosts_page(path, reply)) return Got::nothing;
    if (!looks_wrong(path, reply.body)) return Got::file;
    return answers_any_path_with(reply.body) ? Got::nothing : Got::doubtful_file;
  }

  [[nodiscard]] bool answers_any_path_with(const std::string& body) const {
    const HttpClient::Reply reply = client_.get_patiently("/no-such-file");
    return reply.status == 200 && reply.body == body;
  }

  HttpClient client_;
  // A bucket that may not be listed says 403 for what it lacks, and is not worth asking twice.
  mutable std::atomic<bool> denies_what_it_lacks_ = false;
};

}  // namespace

FileTreePtr web_tree(const std::string& url) {
  return std::make_shared<WebTree>(url);
}

}  // namespace kledger
