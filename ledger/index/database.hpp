#pragma once

// LMDB, with a checksum on every row, which covers its table and key. All in it is derived from the
// repository, so commits are not synced: after a power cut, or any sign of damage, it starts again
// from nothing.

#include <array>
#include <atomic>
#include <functional>
#include <optional>
#include <string_view>

#include "ledger/index/page_guard.hpp"
#include "ledger/system/files.hpp"

struct MDB_env;
struct MDB_txn;

namespace kledger {

/// Each user of a database numbers its own tables, from 0.
enum class Table : std::uint8_t {};
constexpr std::size_t table_count = 12;

/// Open a folder at most once in a process. Thread-safe.
class Database : Pinned {
 public:
  enum class Life : bool { lasting, scratch };

  /// A scratch database is this process's alone, and leaves nothing in `folder`.
  explicit Database(Path folder, Life life = Life::lasting);
  ~Database();

  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] bool is_damaged() const { return damaged_; }
  [[nodiscard]] bool is_scratch() const { return life_ == Life::scratch; }

  /// The file whose presence has the next process that opens `folder` start afresh.
  static Path damage_mark(const Path& folder);

  /// Has the next process that opens it start afresh, and returns `INDEX_DAMAGED`.
  [[nodiscard]] Error damaged(std::string_view sign) const;

 private:
  friend class Transaction;

  void open();
  void open_tables(bool is_new);
  void discard() const;
  void check(int result) const;

  Path folder_;
  Life life_;
  MDB_env* environment_ = nullptr;
  std::array<unsigned, table_count> tables_{};
  mutable std::atomic<bool> written_ = false;
  mutable std::atomic<bool> damaged_ = false;
};

/// A consistent view. A reading one should be short, since it keeps old pages from reuse; a
/// writing one excludes other writers, in any process, and must end on the thread that began it.
class Transaction : Pinned {
 public:
  enum class Access : bool { read, write };

  /// Returns false to stop.
  using Visitor = std::function<bool(std::string_view key, std::string_view value)>;

  Transaction(const Database& database, Access access);
  ~Transaction();

  [[nodiscard]] const Database& database() const { return database_; }

  /// Views are valid until the next write.
  [[nodiscard]] std::optional<std::string_view> find(Table table, std::string_view key) const;
  [[nodiscard]] std::string_view get(Table table, std::string_view key) const;
  [[nodiscard]] std::optional<std::string_view> last(Table table) const;
  [[nodiscard]] std::uint64_t count(Table table) const;
  void scan(Table table, std::string_view from, const Visitor& visit) const;

  void put(Table table, std::string_view key, std::string_view value) {
    write(table, key, value, 0);
  }

  /// put(), for a key above all in the table.
  void append(Table table, std::string_view key, std::string_view value);

  void clear();

  /// Ends the transaction. Without it, nothing is written.
  void commit();

 private:
  void begin(Access access);
  void write(Table table, std::string_view key, std::string_view value, unsigned flags);
  [[nodiscard]] unsigned handle(Table table) const {
    return database_.tables_[static_cast<std::size_t>(table)];
  }
  [[nodiscard]] std::string_view checked(Table table, std::string_view key,
                                         std::string_view row) const;

  const Database& database_;
  MDB_txn* transaction_ = nullptr;
  std::optional<PageGuard> guard_;  // For a write to a file that others may have damaged.
  std::size_t bytes_written_ = 0;
  std::size_t rows_written_ = 0;
};

}  // namespace kledger
