#pragma once

// Which of KernelIndex's exports a publication came from. The publication's nonce says so, which
// makes it signed, and known to every copy of the ledger.

#include <optional>
#include <string>

#include "ledger/index/snapshot.hpp"
#include "ledger/rules/view.hpp"

namespace kledger {

struct ExportStamp {
  Digest file;                    ///< Of the bytes as they arrived, as in `latest.json`.
  std::optional<Time> generated;  ///< Only `latest.json` tells this.
  std::optional<Time> newest_row;

  /// False also if the dates do not settle it.
  [[nodiscard]] bool is_older_than(const ExportStamp& other) const;

  /// Returns a nonce that has never been used, and that stamp_of() reads back.
  [[nodiscard]] std::string new_nonce() const;

  /// "sha256:0022af0bfbed, generated 2026-08-16T15:58:34.248Z"
  [[nodiscard]] std::string str() const;
};

std::optional<ExportStamp> stamp_of(const Statement& publication);

struct ImportedExport {
  ExportStamp stamp;
  Position position;  ///< Of its last publication.
  Time at;
};

/// Finds the export of the last stamped publication that no revocation voids.
std::optional<ImportedExport> last_export_in(const Snapshot& ledger);

}  // namespace kledger
