#include "ledger/index/snapshot.hpp"

#include <span>

#include "ledger/base/bytes.hpp"
#include "ledger/base/text.hpp"
#include "ledger/index/packed_facts.hpp"
#include "ledger/index/witnessed_log.hpp"
#include "ledger/rules/authority.hpp"

namespace kledger {
namespace {

Digest lowest_digest_with(std::string_view hex) {
  std::string lowest(hex);
  lowest.resize(64, '0');
  return Digest::from_hex(lowest).value_or(Digest());
}

}  // namespace

const PolicyHistory& Snapshot::policies() const {
  if (policies_) return *policies_;
  const Positions positions = lookup(LookupKey::policy());
  const std::scoped_lock lock(index_.mutex_);
  const auto& cached = index_.policies_;
  const auto known =
      cached ? std::span(cached->enacted) : std::span<const PolicyHistory::Enacted>();
  // Each policy names the one before, so the last one in common identifies all before it.
  const std::size_t common = std::min(known.size(), positions.size());
  const bool agrees = common > 0 &&
                      std::ranges::equal(known.first(common), std::span(positions).first(common),
                                         {}, &PolicyHistory::Enacted::position) &&
                      known[common - 1].statement == digest_at(positions[common - 1]);
  if (agrees && known.size() == positions.size()) return *(policies_ = cached);
  auto history =
      agrees ? std::make_shared<PolicyHistory>(*cached) : std::make_shared<PolicyHistory>();
  if (agrees) history->enacted.resize(common);
  for (const Position position : std::span(positions).subspan(history->enacted.size()))
    enact(*statement(position), position, *history);
  if (!agrees && !positions.empty()) history->origin = statement(0)->origin;
  return *(policies_ = index_.policies_ = std::move(history));
}

Positions Snapshot::positions_under(Table table, const std::string& prefix, Position from,
                                    std::size_t most) const {
  Positions positions;
  transaction_.scan(table, prefix + big_endian(from),
                    [&](std::string_view key, std::string_view /*nothing*/) {
                      if (!key.starts_with(prefix)) return false;
                      positions.push_back(from_big_endian(key.substr(prefix.size())));
                      return positions.size() < most;
                    });
  return positions;
}

Positions Snapshot::lookup(const LookupKey& key) const {
  return positions_under(Table::lists, key.packed(), 0, SIZE_MAX);
}

Positions Snapshot::statements_signed_by(const std::string& fingerprint, Position from,
                                         std::size_t most) const {
  return positions_under(Table::signers, fingerprint + ' ', from, most);
}

bool Snapshot::may_have_signed(const std::string& fingerprint, Position first, Position end) const {
  const Positions next = statements_signed_by(fingerprint, first, 1);
  return !next.empty() && next.front() < end;
}

Positions Snapshot::filed_under_notes() const {
  const std::string lowest = LookupKey::notes(Digest()).packed();
  Positions positions;
  transaction_.scan(Table::lists, lowest, [&](std::string_view key, std::string_view /*nothing*/) {
    if (key.front() != lowest.front()) return false;
    positions.push_back(from_big_endian(key.substr(lowest.size())));
    return true;
  });
  return positions;
}

std::shared_ptr<const Statement> Snapshot::statement(Position position) const {
  if (const auto found = statements_.find(position); found != statements_.end())
    return found->second;
  if (statements_.size() >= 1024) statements_.clear();
  auto read = std::make_shared<const Statement>(Statement::reopen_record(record_bytes(position)));
  statements_.emplace(position, read);
  return read;
}

Facts Snapshot::facts(Position first) const {
  return unpack_facts(transaction_.get(Table::facts, big_endian(first)).substr(sizeof(Digest)));
}

Digest Snapshot::digest_at(Position first) const {
  return Digest(as_array<32>(transaction_.get(Table::facts, big_endian(first))));
}

Hash Snapshot::subtree_hash(unsigned level, std::uint64_t n) const {
  const Position last = ((n + 1) << level) - 1;
  return as_array<32>(
      transaction_.get(Table::hashes, big_endian(last)).substr(level * sizeof(Hash)));
}

std::optional<std::string_view> Snapshot::page(std::string_view name) const {
  if (name.empty()) return transaction_.find(Table::pages, page_key(name));
  return transaction_.get(Table::pages, page_key(name));
}

std::string_view Snapshot::checkpoint() const {
  return transaction_.last(Table::checkpoints).value_or("");
}

// The row starts with the digest of the checkpoint that it goes with, since an older release may
// have added later ones to this index.
std::string_view Snapshot::witnessed_checkpoint() const {
  std::string_view row = transaction_.find(Table::checkpoints, big_endian(0)).value_or("");
  return !row.empty() && consume(row, as_bytes(Digest::of(checkpoint()).bytes())) ? row : "";
}

std::unique_ptr<const ProvableLog> Snapshot::witnessed() const {
  const std::string_view note = witnessed_checkpoint();
  if (note.empty()) return nullptr;
  const TreeHead head = Checkpoint::parse(note).head();
  std::unique_lock lock(index_.mutex_);
  std::shared_ptr<WitnessedMap> map = index_.witnessed_map_;
  if (!map || map->head() != head) {
    const bool is_newest = !map || map->head().size <= head.size;
    map = std::make_shared<WitnessedMap>(head);
    if (is_newest) index_.witnessed_map_ = map;
  }
  lock.unlock();
  return std::make_unique<WitnessedLog>(*this, note, std::move(map));
}

std::string Snapshot::usable_as_witnessed(std::string_view note) const {
  if (note.empty()) return "";
  std::optional<Checkpoint> earlier;
  try {
    earlier = Checkpoint::parse(note);
  } catch (const Error&) {
    return "";  // A commit's message may be any text.
  }
  const auto [count, root] = earlier->head();
  const bool usable = earlier->origin() == policies().origin && count > 0 && count < size() &&
                      entry(count - 1).kind == Kind::index_entry &&
                      tree_root(count, *this) == root &&
                      policies().in_force_at(count - 1).log_keys == policies().latest().log_keys;
  return usable ? std::string(note) : "";
}

std::string Snapshot::checkpoint_including(Position position) const {
  std::string found;
  transaction_.scan(Table::checkpoints, big_endian(position + 1),
                    [&](std::string_view /*size*/, std::string_view note) {
                      found = note;
                      return false;
                    });
  return found;
}

std::string_view Snapshot::entry_bytes(Position position) const {
  return transaction_.get(Table::entries, big_endian(position));
}

std::string_view Snapshot::record_bytes(Position first) const {
  const std::string_view bytes = transaction_.get(Table::records, big_endian(first));
  if (Digest::of(bytes) != digest_at(first))
    throw transaction_.database().damaged("a record does not match its digest");
  return bytes;
}

std::string Snapshot::tile_bytes(const Tile& tile) const {
  std::string bytes;
  for (std::uint64_t n = tile.first(); n < tile.first() + tile.width; ++n) {
    if (tile.of_entries) {
      const std::string_view entry = entry_bytes(n);
      bytes.append(big_endian(entry.size(), 2)).append(entry);
    } else {
      bytes += as_bytes(subtree_hash(tile.level * tile_height, n));
    }
  }
  return bytes;
}

std::optional<Position> Snapshot::find_position(Table table, const Digest& key) const {
  const auto found = transaction_.find(table, as_bytes(key.bytes()));
  return found ? std::optional(from_big_endian(*found)) : std::nullopt;
}

std::optional<Position> Snapshot::find_payload(const Digest& payload) const {
  return find_position(Table::payloads, payload);
}

std::optional<Position> Snapshot::find_run_in_group(const Digest& comparison_key) const {
  return find_position(Table::groups, comparison_key);
}

std::vector<Digest> Snapshot::comparison_keys_starting_with(std::string_view hex,
                                                            std::size_t most) const {
  const Digest lowest = lowest_digest_with(hex);
  std::vector<Digest> keys;
  transaction_.scan(Table::groups, as_bytes(lowest.bytes()),
                    [&](std::string_view row, std::string_view /*a run*/) {
                      const Digest key(as_array<32>(row));
                      if (!key.hex().starts_with(hex)) return false;
                      keys.push_back(key);
                      return keys.size() < most;
                    });
  return keys;
}

std::vector<Digest> Snapshot::digests_starting_with(std::string_view hex, std::size_t most) const {
  const std::string from = LookupKey::record(lowest_digest_with(hex)).packed();
  std::vector<Digest> digests;
  transaction_.scan(Table::lists, from, [&](std::string_view key, std::string_view /*nothing*/) {
    if (key.front() != from.front()) return false;
    const Digest digest(as_array<32>(key.substr(1)));
    if (!digest.hex().starts_with(hex)) return false;
    if (digests.empty() || digests.back() != digest) digests.push_back(digest);
    return digests.size() < most;
  });
  return digests;
}

void Snapshot::scan_records(Position from, const RecordVisitor& visit) const {
  transaction_.scan(Table::facts, big_endian(from),
                    [&](std::string_view key, std::string_view row) {
                      return visit(from_big_endian(key), Digest(as_array<32>(row)),
                                   unpack_facts(row.substr(sizeof(Digest))));
                    });
}

std::vector<MapAddition> Snapshot::map_contents(std::uint64_t size) const {
  const std::string lowest_key(1, '\0');  // LMDB takes no empty key.
  std::vector<MapAddition> contents;
  transaction_.scan(
      Table::lists, lowest_key, [&](std::string_view row, std::string_view /*nothing*/) {
        const std::string_view key = row.substr(0, row.size() - sizeof(Position));
        if (const Position position = from_big_endian(row.substr(key.size())); position < size)
          contents.push_back({LookupKey::unpack(key).hash(), position});
        return true;
      });
  return contents;
}

}  // namespace kledger
