#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "ledger/index/findings.hpp"
#include "ledger/index/ledger.hpp"
#include "ledger/log/trust.hpp"

namespace kledger {

/// The daemon's background work: it audits the whole ledger again and again, keeps the packs few,
/// and on a ledger that something else writes, keeps the index up to date.
class BackgroundWork : Pinned {
 public:
  struct Options {
    Milliseconds audit_interval = std::chrono::minutes(10);
    bool is_writer = false;
  };

  struct Status {
    std::optional<Time> audited_at;
    std::uint64_t audited_size = 0;
    std::optional<Error> failure;  ///< Proof that the ledger is damaged or false.
    std::optional<Error> trouble;  ///< Why the last audit or repack could not be done.
    std::vector<Finding> failures;
    std::optional<Error> withheld{};
  };

  struct Listener {
    std::function<void(const std::optional<Error>&)> on_verdict;
    std::function<void()> on_index_damaged;
  };

  /// `trust` reads the trust file anew, so that a rotated log key is followed.
  BackgroundWork(const Ledger& ledger, std::function<Trust()> trust, const Options& options,
                 Listener listener);

  [[nodiscard]] Status status() const;

 private:
  void keep_auditing(const std::stop_token& stop);
  void audit_once(const std::stop_token& stop);
  void keep_house(const std::stop_token& stop);
  bool attempt(const std::function<void()>& chore);

  const Ledger& ledger_;
  std::function<Trust()> trust_;
  Options options_;
  Listener listener_;
  mutable std::mutex mutex_;  // Guards `status_`, which both threads write and requests read.
  Status status_;
  std::jthread auditor_;
  std::jthread housekeeper_;
};

}  // namespace kledger
