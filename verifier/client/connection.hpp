#pragma once

#include <memory>

#include "ledger/system/http_client.hpp"
#include "ledger/writer/writer.hpp"
#include "verifier/api/receipt.hpp"
#include "verifier/client/static_host.hpp"
#include "verifier/http/router.hpp"
#include "verifier/search/search_index.hpp"

namespace kledger {

/// A ledger as the command line reaches it. Reads take the daemon's routes either way: over HTTP
/// for a daemon's URL, and in this process for a folder, a clone or a static web tree.
class Connection : Pinned {
 public:
  explicit Connection(const std::string& name) : location_(name) {}

  [[nodiscard]] const Location& location() const { return location_; }

  /// Whether proofs and refusals are a server's word, rather than read from an audited index.
  [[nodiscard]] bool asks_server() const {
    return location_.is_remote() && (!static_host_ || static_host_->has_proofs());
  }

  /// Whether a read has shown the URL to be a static host's.
  [[nodiscard]] bool is_static_host() const { return static_host_ != nullptr; }

  /// Asks, unless a read has shown it.
  bool is_daemon();

  /// Throws the problem that the route answers with.
  std::string get(const std::string& path, const Parameters& query = {});
  Json get_json(const std::string& path, const Parameters& query = {});

  /// Visits the pages of a list until `visit`, which may change `query`, returns false.
  void read_pages(const std::string& path, Parameters& query,
                  const std::function<bool(const Json& page)>& visit);

  /// An audited index of the whole ledger. For a URL that downloads it, once.
  const Ledger& ledger();

  /// Takes the folder's lock, unless its daemon has it. Until then another process may write.
  void begin_writing();

  /// Returns a receipt for each, which the caller must check. To a folder they go as one batch,
  /// all or none; to a daemon, one by one.
  std::vector<Receipt> send(std::span<const Submission> submissions);

  /// Commits a batch with only an `Index`. Returns false, and does nothing, if a daemon writes.
  bool append_heartbeat();

  /// Returns once the writer has deleted all that was erased from its disk.
  void await_erasure();

  /// Repacks a folder that this process has written to, if it is due.
  void finish_writing();

 private:
  std::optional<std::string> ask_server(const std::string& path, const Parameters& query);
  const Ledger& open_ledger();

  Location location_;
  std::unique_ptr<HttpClient> server_;
  bool is_daemon_ = false;
  std::unique_ptr<StaticHost> static_host_;
  std::unique_ptr<Ledger> ledger_;
  bool is_fresh_ = false;
  std::optional<SearchIndex> search_;
  std::optional<Router> router_;
  std::optional<WriterLock> lock_;
  std::unique_ptr<Writer> writer_;
};

}  // namespace kledger
