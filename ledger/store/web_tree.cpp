// A ledger's files on a web server. Hosts and networks fail in many ways that say nothing about
// the ledger, so only a whole reply that can be the file is ever handed on to be judged.

#include <atomic>
#include <thread>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/log/layout.hpp"
#include "ledger/store/file_tree.hpp"
#include "ledger/system/http_client.hpp"

namespace kledger {
namespace {

// Each wait is twice the last, so these take 0.3 s and 1.5 s.
constexpr int tries_if_optional = 3;
constexpr int tries_if_required = 5;

// An index, login or error page in place of the file. Only an artifact may be markup itself.
bool is_hosts_page(const std::string& path, const HttpClient::Reply& reply) {
  if (!path.ends_with(".bin")) return starts_as_markup(reply.body);
  return reply.type.starts_with("text/html") && starts_as_markup(reply.body) &&
         digest_in_path(path) != Digest::of(reply.body);
}

// Whether `body` ends before a file of its kind can, as when that is being uploaded in place.
bool is_unfinished(const std::string& path, const std::string& body) try {
  if (path.ends_with(".json"))
    return !body.starts_with('{') || first_json_value(body + ' ').size() > body.size();
  if (const auto tile = Tile::parse(path)) {
    return tile->of_entries ? split_bundle(body).size() < tile->width
                            : body.size() < tile->width * sizeof(Hash);
  }
  if (path.starts_with(checkpoint_path)) return !body.ends_with('\n') || !contains(body, "\n\n—");
  return path == attributes_path ? std::string_view(attributes_content).starts_with(body)
                                 : body.empty();
} catch (const Error&) {
  return true;
}

// Whether `body` is plainly not the file.
bool looks_wrong(const std::string& path, const std::string& body) {
  if (const auto digest = digest_in_path(path)) return Digest::of(body) != *digest;
  if (path.starts_with("proofs/root/")) return !body.starts_with("lookups ");
  if (path.starts_with("proofs/")) return !path.ends_with(Digest::of(body).hex());
  if (path == attributes_path) return body != attributes_content;
  if (is_unfinished(path, body)) return true;
  const auto tile = Tile::parse(path);
  return tile && (tile->of_entries ? split_bundle(body).size() > tile->width
                                   : body.size() > tile->width * sizeof(Hash));
}

// A path that no ledger has, in the folder and with the ending that a host's rules may go by.
std::string absent_sibling(const Path& path) {
  return '/' + (path.parent_path() / Digest().hex()).string() + path.extension().string();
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
                      client_.base_url(), path, answer.instead);
  }

  void list(const Visitor& /*visit*/) const override {}

 private:
  struct Answer {
    long status = 0;
    std::optional<std::string> file{};
    std::string instead{};  // What came, if the file did not.
  };

  Answer ask(const std::string& path, bool is_required) const {
    for (int tries = 1;; ++tries) {
      HttpClient::Reply reply = client_.get_patiently('/' + path);
      if (reply.status == 200 && !is_hosts_page(path, reply) && !looks_wrong(path, reply.body))
        return {reply.status, std::move(reply.body)};
      const bool is_last = tries >= (is_required ? tries_if_required : tries_if_optional);
      if (auto instead = stand_in(path, reply, is_required)) {
        const bool may_come = is_required || (reply.status == 403 && !denies_what_it_lacks_);
        if (is_last || !may_come) return {reply.status, std::nullopt, std::move(*instead)};
      } else if (tries >= tries_if_optional && reply.is_framed) {
        // What the host keeps sending, and says is all of the file, is the file that it has.
        return {reply.status, std::move(reply.body)};
      } else if (is_last) {
        throw uncheckable(code::network_error, "{}/{} keeps coming cut short", client_.base_url(),
                          path);
      }
      std::this_thread::sleep_for(HttpClient::wait_after(tries));
    }
  }

  // Says what the host sent in place of a file, or nothing if `reply` may be that file, changed.
  // Hosts have many ways to say that they lack a file, so this asks for one that cannot exist.
  [[nodiscard]] std::optional<std::string> stand_in(const std::string& path,
                                                    const HttpClient::Reply& reply,
                                                    bool is_required) const {
    const long status = reply.status;
    if (status == 403 || status == 404 || status == 410) return std::to_string(status);
    if (status != 200) {
      const bool is_failing = status == 429 || (status >= 500 && is_required);
      if (is_failing || client_.get(absent_sibling(path)).status != status)
        throw uncheckable(code::server_error, "{}/{} answered {}", client_.base_url(), path,
                          status);
      return std::to_string(status);
    }
    if (is_hosts_page(path, reply)) return "with a web page";
    if (reply.body.empty()) return "with nothing";
    const HttpClient::Reply absent = client_.get_patiently(absent_sibling(path));
    if (absent.status == 200 && absent.body == reply.body)
      return fmt::format("with {}, as it does for any such path", excerpt(trim(reply.body)));
    if (is_unfinished(path, reply.body)) return "with less than a whole file";
    // A path does not give an artifact's size, so a part of one cannot be told from another file.
    if (path.ends_with(".bin")) return "with other bytes than the artifact's, or only some of them";
    return std::nullopt;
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
