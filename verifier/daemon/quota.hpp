#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "kledger/digest.hpp"

namespace kledger {

/// How much keys outside the policy may post in an hour. Thread-safe.
class Quota {
 public:
  /// A statement counts as one note for each so many bytes that it takes to store, rounded up.
  static constexpr std::size_t bytes_in_a_note = 2048;

  struct Limits {
    std::size_t per_key = 1000;
    std::size_t per_address = 5000;
    std::size_t per_run = 5000;
  };

  struct Exceeded {
    std::string_view what;
    std::chrono::seconds wait;
  };

  explicit Quota(const Limits& limits) : limits_(limits) {}

  /// Counts one statement, unless that would pass a limit.
  std::optional<Exceeded> take(const std::string& key, const std::string& address,
                               const Digest& run, std::size_t bytes);

 private:
  Limits limits_;
  std::mutex mutex_;  // Makes checking and counting one step.
  std::chrono::steady_clock::time_point window_end_;
  std::unordered_map<Digest, std::size_t> counts_;
};

}  // namespace kledger
