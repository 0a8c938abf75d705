#pragma once

// An export has no trailer, so one that is cut between two lines is still valid JSON Lines. But its
// tables come in a fixed order, and early rows promise later ones: a source its runs, a run its
// measurements. A file that ends before a promise is kept has been cut.

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ledger/base/time.hpp"
#include "ledger/json/json.hpp"

namespace kledger {

/// Something in an input that an import leaves out.
struct Skipped {
  enum class Why : std::uint8_t { no_manifest, unknown_table, unsigned_note };

  std::string what;  ///< A table's name, or `attestations`.
  Why why;

  auto operator<=>(const Skipped&) const = default;
};

using SkippedCounts = std::map<Skipped, std::size_t>;

/// A table of KernelIndex's catalog export.
struct ExportTable {
  std::string_view name;
  bool has_manifests = false;
  std::string_view digest_column{};  ///< Has the digest of the row's own manifest.
};

/// Returns null for a table that this release does not know.
const ExportTable* find_export_table(std::string_view name);

/// What some consecutive rows of an export show of the whole.
class ExportRows {
 public:
  void add(std::string_view table, const Json& row);
  void absorb(ExportRows later);

  [[nodiscard]] bool empty() const { return first_table_.empty(); }
  [[nodiscard]] bool starts_as_export() const { return first_table_ == "sources"; }
  [[nodiscard]] std::optional<Time> newest() const { return newest_; }

  /// Says what is missing, if the rows start as an export does and end too soon.
  [[nodiscard]] std::optional<std::string> sign_of_cut() const;

 private:
  std::string first_table_;
  const ExportTable* furthest_ = nullptr;
  std::optional<Time> newest_;
  /// By the id or digest that a later row must name: the last table in which it may.
  std::unordered_map<std::string, const ExportTable*> promised_;
  std::vector<std::string> kept_;  ///< May answer the promises of earlier rows, in absorb().
};

}  // namespace kledger
