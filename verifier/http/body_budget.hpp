#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "ledger/base/limits.hpp"
#include "ledger/base/owned.hpp"

namespace kledger {

/// Bounds the memory of the responses that are being sent. It must outlive what it gives out.
/// Thread-safe.
class BodyBudget : Pinned {
 public:
  /// A smaller body is not counted, since each connection has at most one.
  static constexpr std::size_t smallest_counted = 64 * limits::kib;

  explicit BodyBudget(std::size_t bytes) : most_(bytes) {}

  /// Counts `body` for as long as the result lives, or returns null if the budget is spent. Bodies
  /// with one `name`, unless that is empty, must be equal, and share one copy. A body of over 2 MiB
  /// is refused once two thirds are spent, so that downloads leave room for pages and proofs.
  std::shared_ptr<const std::string> hold(std::string body, const std::string& name);

  [[nodiscard]] std::size_t held() const;

 private:
  std::size_t most_;
  mutable std::mutex mutex_;  // Guards the two below.
  std::size_t held_ = 0;
  std::map<std::string, std::weak_ptr<const std::string>> named_;
};

}  // namespace kledger
