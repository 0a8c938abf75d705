#pragma once

#include <cstddef>
#include <thread>

#include "ledger/index/snapshot.hpp"

namespace kledger {

/// While it lives, the pages of an index that the process has touched are let go whenever mapped
/// files take more than `most_bytes`. They stay in the kernel's cache, and come back when touched.
///
/// The kernel maps dozens of pages around each one that is read, so a large batch, which reads all
/// over the index, would otherwise make most of it resident.
class ResidentLimit {
 public:
  /// `index` must outlive this.
  ResidentLimit(const QueryIndex& index, std::size_t most_bytes);

 private:
  std::jthread watcher_;
};

}  // namespace kledger
