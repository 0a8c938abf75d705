#pragma once

#include "ledger/index/snapshot.hpp"

namespace kledger {

/// How much of which log a cache has taken in.
struct CachedExtent {
  std::uint64_t size = 0;
  Hash last_leaf{};

  static CachedExtent of(const Snapshot& log) {
    return {log.size(), log.subtree_hash(0, log.size() - 1)};
  }

  /// Another process may have rebuilt the index from other files.
  [[nodiscard]] bool is_foreign_to(const Snapshot& log) const {
    return size > 0 && size <= log.size() && log.subtree_hash(0, size - 1) != last_leaf;
  }
};

}  // namespace kledger
