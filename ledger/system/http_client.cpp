#include "ledger/system/http_client.hpp"

#include <array>

#include <curl/curl.h>
#include <dlfcn.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"

namespace kledger {
namespace {

// libcurl brings thirty libraries with it, and loading them takes longer than verifying a proof.
// So it is loaded when first needed.
class Curl {
  void* library_ = ::dlopen("libcurl.so.4", RTLD_NOW);

  template <class Function>
  Function* find(const char* name) const {
    if (library_ == nullptr) throw uncheckable("NETWORK_ERROR", "libcurl is not installed");
    return reinterpret_cast<Function*>(::dlsym(library_, name));
  }

 public:
  Curl() {
    if (find<decltype(curl_global_init)>("curl_global_init")(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
      throw uncheckable("NETWORK_ERROR", "libcurl did not start");
    }
  }

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define KLEDGER_CURL(name) decltype(curl_##name)* name = find<decltype(curl_##name)>("curl_" #name)
  KLEDGER_CURL(easy_init);
  KLEDGER_CURL(easy_cleanup);
  KLEDGER_CURL(easy_setopt);
  KLEDGER_CURL(easy_perform);
  KLEDGER_CURL(easy_getinfo);
  KLEDGER_CURL(easy_reset);
  KLEDGER_CURL(slist_append);
  KLEDGER_CURL(slist_free_all);
#undef KLEDGER_CURL
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

struct Sink {
  std::string& body;
  std::size_t limit;

  static std::size_t take(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& sink = *static_cast<Sink*>(self);
    if (sink.body.size() + size > sink.limit) return 0;
    sink.body.append(data, size);
    return size;
  }
};

}  // namespace

bool is_url(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://");
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = is_alnum(c) || contains("-._~:", {&c, 1});
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

HttpClient::HttpClient(std::string base_url, std::chrono::milliseconds time_limit,
                       std::size_t reply_limit)
    : base_url_(std::move(base_url)), time_limit_(time_limit), reply_limit_(reply_limit) {
  while (base_url_.ends_with('/')) base_url_.pop_back();
}

HttpClient::~HttpClient() {
  for (CURL* handle : idle_handles_) curl().easy_cleanup(handle);
}

HttpClient::Reply HttpClient::send(const std::string& target, std::optional<std::string_view> body,
                                   const char* type) const {
  std::unique_lock lock(mutex_);
  if (idle_handles_.empty()) idle_handles_.push_back(curl().easy_init());
  std::unique_ptr<CURL, void (*)(CURL*)> handle(idle_handles_.back(), curl().easy_cleanup);
  idle_handles_.pop_back();
  lock.unlock();

  const auto set = [&](CURLoption option, auto value) {
    curl().easy_setopt(handle.get(), option, value);
  };
  const std::string url = base_url_ + target;
  const std::shared_ptr<curl_slist> headers(
      curl().slist_append(curl().slist_append(nullptr, "Expect:"),
                          fmt::format("Content-Type: {}", type).c_str()),
      curl().slist_free_all);
  Reply reply;
  Sink sink{reply.body, reply_limit_};
  std::array<char, CURL_ERROR_SIZE> detail{};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_USERAGENT, "kledger");
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(time_limit_.count()));
  set(CURLOPT_FOLLOWLOCATION, body ? 0L : 1L);
  set(CURLOPT_MAXREDIRS, 5L);
  set(CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https") ? "https" : "http,https");
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_WRITEFUNCTION, &Sink::take);
  set(CURLOPT_WRITEDATA, &sink);
  if (const char* authorities = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities);
  if (body) {
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body->size()));
    set(CURLOPT_POSTFIELDS, body->empty() ? "" : &body->front());
  }
  if (const CURLcode result = curl().easy_perform(handle.get()); result != CURLE_OK) {
    throw uncheckable("NETWORK_ERROR", "cannot reach {}: {}", url,
                      result == CURLE_WRITE_ERROR ? "the reply is too large" : detail.data());
  }
  curl().easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  curl().easy_reset(handle.get());

  lock.lock();
  idle_handles_.push_back(handle.release());
  return reply;
}

}  // namespace kledger
