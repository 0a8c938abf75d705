#pragma once

// What a server's connections have in common.

#include <atomic>

#include "verifier/http/server.hpp"
#include "verifier/http/work_queue.hpp"

namespace kledger::net {

/// Adds to a counter for as long as it lives.
class Share : Pinned {
 public:
  Share(std::atomic<std::size_t>& total, std::size_t amount) : total_(total), amount_(amount) {
    total_ += amount_;
  }
  ~Share() { total_ -= amount_; }

 private:
  std::atomic<std::size_t>& total_;
  std::size_t amount_;
};

/// A server that is draining begins no request, and one that is closing hands none to a handler.
enum class Phase : std::uint8_t { serving, draining, closing };

struct Shared {
  ServerOptions options;
  const Router& router;
  ServerCounters counters{};
  std::atomic<Phase> phase = Phase::serving;
  WorkQueue* spills = nullptr;  ///< All three are set while the server runs.
  WorkQueue* pages = nullptr;
  WorkQueue* scans = nullptr;

  [[nodiscard]] WorkQueue& queue_of(Lane lane) const {
    if (lane == Lane::spill) return *spills;
    return lane == Lane::page ? *pages : *scans;
  }
};

}  // namespace kledger::net
