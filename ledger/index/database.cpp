#include "ledger/index/database.hpp"

#include <cstring>

#include <fcntl.h>
#include <lmdb.h>
#include <unistd.h>

#include "ledger/base/errors.hpp"
#include "ledger/system/compression.hpp"

namespace kledger {
namespace {

// Change the name when a table's layout changes, and an older index is rebuilt.
constexpr const char* data_file = "index-3.mdb";

// Present while all that was written is on the disk.
constexpr const char* synced_mark = "synced";
// Names the boot during which unsynced writes are safe in the kernel's cache.
constexpr const char* boot_mark = "boot";
constexpr const char* damaged_mark = "damaged";

constexpr std::size_t checksum_bytes = sizeof(std::uint32_t);
constexpr std::size_t large_commit_bytes = 16 * limits::mib;

// LMDB holds a transaction's pages in memory. A scratch database has no reader to see half of one.
constexpr std::size_t scratch_rows_per_commit = 131'072;

using Cursor = Owned<MDB_cursor, mdb_cursor_close>;

MDB_val to_value(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

std::string_view to_view(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

std::uint32_t checksum_of(Table table, std::string_view key, std::string_view value) {
  return crc32_of(value, crc32_of(key, static_cast<std::uint32_t>(table)));
}

void touch(const Path& path) {
  const Descriptor best_effort(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
}

}  // namespace

Path Database::damage_mark(const Path& folder) {
  return folder / damaged_mark;
}

Database::Database(Path folder, Life life) : folder_(std::move(folder)), life_(life) {
  make_folders(folder_);
  if (is_scratch()) {
    open();
    discard();
    return;
  }
  const auto opening = try_lock(folder_ / "open.lock", std::chrono::hours(1));
  const std::string boot = read_file_if_any("/proc/sys/kernel/random/boot_id").value_or("");
  const bool same_boot = !boot.empty() && read_file_if_any(folder_ / boot_mark) == boot;
  if (is_present(folder_ / damaged_mark) || !is_present(folder_ / data_file) ||
      (!same_boot && !is_present(folder_ / synced_mark)))
    discard();
  if (!same_boot) write_durably(folder_ / boot_mark, boot);
  try {
    open();
  } catch (const Error& error) {
    if (error.code() != code::index_damaged) throw;
    discard();
    damaged_ = false;
    open();
  }
}

Database::~Database() {
  MDB_txn* excluding_writers = nullptr;
  if (written_ && mdb_txn_begin(environment_, nullptr, 0, &excluding_writers) == 0) {
    if (mdb_env_sync(environment_, 1) == 0) touch(folder_ / synced_mark);
    mdb_txn_abort(excluding_writers);
  }
  mdb_env_close(environment_);
}

void Database::open() {
  const unsigned flags = MDB_NOSUBDIR | MDB_NOSYNC | MDB_NOTLS | (is_scratch() ? MDB_NOLOCK : 0);
  Owned<MDB_env, mdb_env_close> opened;
  int result = ENOMEM;
  // The size only reserves address space. Take less where that is limited.
  for (std::size_t size = 1ULL << 40; result == ENOMEM && size >= 64 * limits::mib; size /= 4) {
    opened.reset();
    check(mdb_env_create(&environment_));
    opened.reset(environment_);
    mdb_env_set_maxdbs(environment_, table_count);
    mdb_env_set_maxreaders(environment_, 1024);
    mdb_env_set_mapsize(environment_, size);
    result = mdb_env_open(environment_, (folder_ / data_file).c_str(), flags, 0666);
  }
  check(result);
  mdb_reader_check(environment_, nullptr);
  MDB_envinfo info{};
  MDB_stat stat{};
  mdb_env_info(environment_, &info);
  mdb_env_stat(environment_, &stat);
  // LMDB may leave its last few free pages unwritten; more than that is a file cut short.
  if (file_size(folder_ / data_file) / stat.ms_psize + 4 < info.me_last_pgno)
    throw damaged("it is cut short");
  open_tables(info.me_last_txnid == 0);
  environment_ = opened.release();
}

// Tables are made only in a new file. If an older one lacks any, it is damaged, and to write to it
// would have LMDB copy pages by sizes that are false.
void Database::open_tables(bool is_new) {
  MDB_txn* begun = nullptr;
  check(mdb_txn_begin(environment_, nullptr, is_new ? 0 : MDB_RDONLY, &begun));
  Owned<MDB_txn, mdb_txn_abort> opening(begun);
  for (std::size_t i = 0; i < table_count; ++i)
    check(mdb_dbi_open(begun, std::to_string(i).c_str(), is_new ? MDB_CREATE : 0, &tables_[i]));
  check(mdb_txn_commit(opening.release()));
}

// A database in a folder below was derived from this one, and so may hold its damage.
void Database::discard() const {
  ::unlink((folder_ / synced_mark).c_str());
  for (const auto& file : std::filesystem::directory_iterator(folder_)) {
    if (file.path().filename().string().starts_with("index-")) ::unlink(file.path().c_str());
    if (is_present(file.path() / boot_mark)) touch(file.path() / damaged_mark);
  }
  ::unlink((folder_ / damaged_mark).c_str());
}

Error Database::damaged(std::string_view sign) const {
  damaged_ = true;
  touch(folder_ / damaged_mark);
  return uncheckable(
      code::index_damaged,
      "the index in {} is damaged ({}); it is rebuilt when next opened, so try again",
      folder_.string(), sign);
}

void Database::check(int result) const {
  if (result == 0) return;
  if (result > 0) throw io_error("use the index in", folder_, result);
  if (result == MDB_MAP_FULL || result == MDB_READERS_FULL || result == MDB_TXN_FULL ||
      result == MDB_MAP_RESIZED) {
    throw uncheckable(code::io_error, "cannot use the index in {}: {}", folder_.string(),
                      mdb_strerror(result));
  }
  throw damaged(mdb_strerror(result));
}

Transaction::Transaction(const Database& database, Access access) : database_(database) {
  begin(access);
}

Transaction::~Transaction() {
  if (transaction_ != nullptr) mdb_txn_abort(transaction_);
}

void Transaction::begin(Access access) {
  MDB_txn* begun = nullptr;
  database_.check(mdb_txn_begin(database_.environment_, nullptr,
                                access == Access::read ? MDB_RDONLY : 0, &begun));
  Owned<MDB_txn, mdb_txn_abort> owned(begun);
  if (access == Access::write && !database_.is_scratch()) {
    database_.written_ = true;
    if (::unlink((database_.folder_ / synced_mark).c_str()) == 0) sync_folder(database_.folder_);
    int file = -1;
    MDB_stat stat{};
    mdb_env_get_fd(database_.environment_, &file);
    mdb_env_stat(database_.environment_, &stat);
    guard_.emplace(database_, file, stat.ms_psize, mdb_txn_id(begun));
  }
  transaction_ = owned.release();
}

std::string_view Transaction::checked(Table table, std::string_view key,
                                      std::string_view row) const {
  const std::string_view value = row.substr(std::min(row.size(), checksum_bytes));
  const std::uint32_t checksum = checksum_of(table, key, value);
  if (row.size() < checksum_bytes || std::memcmp(row.data(), &checksum, checksum_bytes) != 0) {
    throw database_.damaged("a checksum is wrong");
  }
  return value;
}

std::optional<std::string_view> Transaction::find(Table table, std::string_view key) const {
  MDB_val wanted = to_value(key);
  MDB_val row{};
  const int result = mdb_get(transaction_, handle(table), &wanted, &row);
  if (result == MDB_NOTFOUND) {
    scan(table, key,
         [](std::string_view /*next*/, std::string_view /*its value*/) { return false; });
    return std::nullopt;
  }
  database_.check(result);
  return checked(table, key, to_view(row));
}

std::string_view Transaction::get(Table table, std::string_view key) const {
  if (const auto value = find(table, key)) return *value;
  throw database_.damaged("a row is missing");
}

std::optional<std::string_view> Transaction::last(Table table) const {
  MDB_cursor* opened = nullptr;
  database_.check(mdb_cursor_open(transaction_, handle(table), &opened));
  const Cursor cursor(opened);
  MDB_val key{};
  MDB_val row{};
  const int result = mdb_cursor_get(opened, &key, &row, MDB_LAST);
  if (result == MDB_NOTFOUND) return std::nullopt;
  database_.check(result);
  return checked(table, to_view(key), to_view(row));
}

std::uint64_t Transaction::count(Table table) const {
  MDB_stat stat{};
  database_.check(mdb_stat(transaction_, handle(table), &stat));
  return stat.ms_entries;
}

void Transaction::scan(Table table, std::string_view from, const Visitor& visit) const {
  MDB_cursor* opened = nullptr;
  database_.check(mdb_cursor_open(transaction_, handle(table), &opened));
  const Cursor cursor(opened);
  MDB_val key = to_value(from);
  MDB_val row{};
  int result = mdb_cursor_get(opened, &key, &row, MDB_SET_RANGE);
  // A damaged key would mislead the search, and a row would seem absent. Then the rows on either
  // side of where the search ended are not both sound and on their right sides.
  if (!database_.is_scratch()) {
    const bool found = result == 0;
    if (found && to_view(key) < from) throw database_.damaged("its keys are out of order");
    if (mdb_cursor_get(opened, &key, &row, found ? MDB_PREV : MDB_LAST) == 0) {
      std::ignore = checked(table, to_view(key), to_view(row));
      if (to_view(key) >= from) throw database_.damaged("its keys are out of order");
      if (found) result = mdb_cursor_get(opened, &key, &row, MDB_NEXT);
    } else if (found) {
      result = mdb_cursor_get(opened, &key, &row, MDB_FIRST);
    }
  }
  while (result == 0 && visit(to_view(key), checked(table, to_view(key), to_view(row)))) {
    result = mdb_cursor_get(opened, &key, &row, MDB_NEXT);
  }
  if (result != MDB_NOTFOUND) database_.check(result);
}

void Transaction::append(Table table, std::string_view key, std::string_view value) {
  write(table, key, value, MDB_APPEND);
}

void Transaction::write(Table table, std::string_view key, std::string_view value, unsigned flags) {
  const std::uint32_t checksum = checksum_of(table, key, value);
  if (guard_) guard_->check_path(static_cast<std::size_t>(table), key);
  bytes_written_ += value.size();
  MDB_val stored_key = to_value(key);
  MDB_val row{checksum_bytes + value.size(), nullptr};
  database_.check(mdb_put(transaction_, handle(table), &stored_key, &row, flags | MDB_RESERVE));
  std::memcpy(row.mv_data, &checksum, checksum_bytes);
  value.copy(static_cast<char*>(row.mv_data) + checksum_bytes, value.size());
  if (!database_.is_scratch() || ++rows_written_ % scratch_rows_per_commit != 0) return;
  commit();
  begin(Access::write);
}

void Transaction::clear() {
  for (const unsigned table : database_.tables_) database_.check(mdb_drop(transaction_, table, 0));
}

void Transaction::commit() {
  database_.check(mdb_txn_commit(std::exchange(transaction_, nullptr)));
  // The disk may start on a large commit now, so that the sync on closing has less to wait for. In
  // a much larger file, most of what a commit writes is pages that the next will write again.
  int file = -1;
  if (!database_.is_scratch() && bytes_written_ > large_commit_bytes &&
      mdb_env_get_fd(database_.environment_, &file) == 0 &&
      bytes_written_ * 8 > static_cast<std::size_t>(::lseek(file, 0, SEEK_END)))
    ::sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

}  // namespace kledger
