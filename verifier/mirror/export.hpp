#pragma once

#include "ledger/index/ledger.hpp"
#include "ledger/log/layout.hpp"

namespace kledger {

struct ExportOptions {
  bool proofs = false;                 ///< An export that has had proofs keeps them anyway.
  std::optional<std::string> trust{};  ///< The trust file's text, for the front page to offer.
};

struct Exported {
  std::uint64_t size = 0;
  std::size_t written = 0;
  std::size_t repaired = 0;    ///< Of those written, the ones that were there and damaged.
  std::uint64_t awaiting = 0;  ///< Entries that were left out, since they await their witnesses.
  bool is_outdated = false;    ///< One of those changes a verdict.
  std::optional<Content> withheld{};  ///< The first that neither the ledger nor the copy has.
};

/// Writes or updates a plain copy of the ledger's files, each checked on the way, the checkpoint
/// last. `folder` must be an earlier export of the same log, or have no more than a new repository
/// has.
Exported export_files(const Ledger& ledger, const Path& folder, const ExportOptions& options);

}  // namespace kledger
