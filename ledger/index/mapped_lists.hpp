#pragma once

#include <unordered_map>

#include "ledger/index/tables.hpp"
#include "ledger/map/checked_map.hpp"

namespace kledger {

/// Gives up to `most` of the positions that `table` has under `key`, from `from` on. Nothing shows
/// that none is missing.
Positions scan_positions(const Transaction& rows, Table table, const std::string& key,
                         Position from = 0, std::size_t most = SIZE_MAX);

/// A table that lists positions under keys, and the Merkle map that vouches for it. A checksum
/// shows that a row is sound, but only the map shows that no row is missing or out of date.
///
/// Additions and changed pages are held in memory, and reach the table together and in order. That
/// costs far less than a write for each, and a small audit never writes them at all.
class MappedLists final : public PageReader, private PageWriter, Pinned {
 public:
  MappedLists(Transaction& rows, Table table) : stored_(rows, table) {}

  /// Says what the map's root is, when the log has `size` entries. Only lookup_unchecked() works
  /// without that.
  void start_at(const Hash& root, std::uint64_t size);

  [[nodiscard]] const Hash& root() const { return root_; }

  /// Returns all that is under `key`, whose hash is `hash`. Throws `INDEX_DAMAGED` if the table
  /// disagrees with the map.
  Positions lookup(const std::string& key, const Hash& hash);

  /// As lookup(), but nothing shows that none is missing.
  [[nodiscard]] Positions lookup_unchecked(const std::string& key) const;

  void add(const std::string& key, const Hash& hash, Position position);

  /// Puts what has been added into the map, for a log that now has `size` entries.
  void seal(std::uint64_t size);

  /// Writes out all that is held, and returns the transaction, in which the table is then whole.
  const Transaction& written();

  void check_pages_under(const std::string& name) { stored_map_.check_pages_under(name); }

  [[nodiscard]] std::optional<std::string_view> page(std::string_view name) const override;
  [[nodiscard]] Error damage(std::string_view sign) const override { return stored_.damage(sign); }

 private:
  struct Stored final : PageReader {
    Stored(Transaction& its_rows, Table its_table) : rows(its_rows), table(its_table) {}

    [[nodiscard]] std::optional<std::string_view> page(std::string_view name) const override;
    [[nodiscard]] Error damage(std::string_view sign) const override {
      return rows.database().damaged(sign);
    }
    [[nodiscard]] std::string page_key(std::string_view name) const {
      return static_cast<char>(table) + std::string(name);
    }

    Transaction& rows;
    Table table;
  };

  void put_page(std::string_view name, std::string_view page) override;
  [[nodiscard]] Positions stored_under(const std::string& key) const;
  [[nodiscard]] Positions with_held(Positions stored, const std::string& key) const;
  [[nodiscard]] bool may_be_stored(const std::string& key) const;

  Stored stored_;
  CheckedMap stored_map_{stored_, Hash()};
  std::uint64_t stored_size_ = UINT64_MAX;  // Rows from here on are not in the stored map.
  Hash root_{};
  std::uint64_t sealed_size_ = 0;
  std::unordered_multimap<std::string, Position> held_;  // What the stored map lacks.
  Position unwritten_from_ = UINT64_MAX;  // The table lacks the held rows from this position on.
  std::vector<MapAddition> unsealed_;
  std::unordered_map<std::string, std::string> unwritten_pages_;
  // Set only if the table began empty. Each key that has since been stored has set a bit, so a new
  // key, as most are, needs no search.
  std::optional<std::vector<bool>> stored_bits_;
};

}  // namespace kledger
