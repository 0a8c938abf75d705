#pragma once

#include "ledger/index/ledger.hpp"

namespace kledger {

struct Exported {
  std::uint64_t size = 0;
  std::size_t written = 0;
};

/// Writes or updates a plain copy of the ledger's files, each checked on the way, the checkpoint
/// last. `folder` must be new, empty, or an earlier export of the same log.
Exported export_files(const Ledger& ledger, const Path& folder);

}  // namespace kledger
