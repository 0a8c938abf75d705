#include "ledger/index/snapshot.hpp"

#include <ranges>
#include <span>

#include "ledger/base/bytes.hpp"
#include "ledger/index/packed_facts.hpp"
#include "ledger/index/witnessed_log.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/store/content_branch.hpp"

namespace kledger {
namespace {

Digest lowest_digest_with(std::string_view hex) {
  std::string lowest(hex);
  lowest.resize(64, '0');
  return Digest::from_hex(lowest).value_or(Digest());
}

}  // namespace

Snapshot::Snapshot(const QueryIndex& index, Transaction::Access access)
    : transaction_(index.database_, access),
      checks_lookups_(!index.database_.is_scratch() &&
                      (access == Transaction::Access::write || !index.spares_readers_)),
      index_(index) {}

void Snapshot::find_roots() const {
  const std::uint64_t count = has_roots_ ? 0 : Snapshot::size();
  if (count > 0) {
    const auto row = transaction_.get(tables::checkpoints, big_endian(count));
    lookups_.start_at(entry(count - 1).map_root, count);
    payloads_.start_at(as_array<32>(row), count);
  }
  has_roots_ = true;
}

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

Positions Snapshot::lookup(const LookupKey& key) const {
  if (!checks_lookups_) return lookups_.lookup_unchecked(key.packed());
  find_roots();
  return lookups_.lookup(key.packed(), key.hash());
}

Positions Snapshot::statements_signed_by(const std::string& fingerprint, Position from,
                                         std::size_t most) const {
  return scan_positions(transaction_, tables::signers, fingerprint + ' ', from, most);
}

Positions Snapshot::statements_by(std::initializer_list<Role> roles, Position begin,
                                  Position end) const {
  std::set<std::string> signers;
  for (const auto& enacted : std::views::reverse(policies().enacted)) {
    for (const Member& member : enacted.policy->members) {
      if (std::ranges::find_first_of(member.roles, roles) != member.roles.end())
        signers.insert(member.key.fingerprint());
    }
    if (enacted.position < begin) break;
  }
  std::set<Position> positions;
  for (const std::string& signer : signers) {
    for (const Position position : statements_signed_by(signer, begin, end - begin))
      positions.insert(position);
  }
  return {positions.begin(), positions.lower_bound(end)};
}

bool Snapshot::may_have_signed(const std::string& fingerprint, Position first, Position end) const {
  if (checks_lookups_) return true;  // No map vouches for the table of signers.
  const Positions next = statements_signed_by(fingerprint, first, 1);
  return !next.empty() && next.front() < end;
}

// Only the present is cached, and only a moderation changes what is upheld.
std::vector<NoteFate> Snapshot::upheld(const Digest& run, std::uint64_t as_of,
                                       std::size_t most) const {
  std::vector<NoteFate> reports;
  if (is_moderated(run, 0))
    read_notes(run, is_moderated(run, as_of) ? as_of : size(),
               [&](const NoteFates& notes) { reports = notes.upheld(most); });
  return reports;
}

// Looks for an entry that is both among the run's notes and among a maintainer's statements. Each
// list is sorted, and skips ahead to the other's next entry.
bool Snapshot::is_moderated(const Digest& run, Position from) const {
  const LookupKey notes = LookupKey::notes(run);
  if (checks_lookups_) std::ignore = lookup(notes);  // It throws if a note is missing.
  const Positions first = lookup_from(notes, from, 1);
  if (first.empty()) return false;
  if (maintainers_.empty()) {
    for (const auto& enacted : policies().enacted) {
      for (const PublicKey& key : enacted.policy->maintainers())
        maintainers_.insert(key.fingerprint());
    }
  }
  for (const std::string& key : maintainers_) {
    for (Positions note = first; !note.empty();) {
      const Positions signed_next = statements_signed_by(key, note.front(), 1);
      if (signed_next.empty()) break;
      if (signed_next == note) return true;
      note = lookup_from(notes, signed_next.front(), 1);
    }
  }
  return false;
}

Positions Snapshot::filed_under_notes() const {
  const std::string lowest = LookupKey::notes(Digest()).packed();
  Positions positions;
  lookups_.written().scan(tables::lists, lowest,
                          [&](std::string_view key, std::string_view /*nothing*/) {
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
  return unpack_facts(transaction_.get(tables::facts, big_endian(first)).substr(sizeof(Digest)));
}

Digest Snapshot::digest_at(Position first) const {
  return Digest(as_array<32>(transaction_.get(tables::facts, big_endian(first))));
}

Hash Snapshot::subtree_hash(unsigned level, std::uint64_t n) const {
  const Position last = ((n + 1) << level) - 1;
  return as_array<32>(
      transaction_.get(tables::hashes, big_endian(last)).substr(level * sizeof(Hash)));
}

std::optional<std::string_view> Snapshot::page(std::string_view name) const {
  return lookups_.page(name);
}

std::string_view Snapshot::checkpoint() const {
  const auto row = transaction_.last(tables::checkpoints);
  return row ? row->substr(std::min(row->size(), sizeof(Hash))) : "";
}

std::string_view Snapshot::witnessed_checkpoint() const {
  return transaction_.find(tables::checkpoints, big_endian(0)).value_or("");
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
  transaction_.scan(tables::checkpoints, big_endian(position + 1),
                    [&](std::string_view /*size*/, std::string_view row) {
                      found = row.substr(sizeof(Hash));
                      return false;
                    });
  return found;
}

std::string_view Snapshot::entry_bytes(Position position) const {
  return transaction_.get(tables::entries, big_endian(position));
}

std::string_view Snapshot::record_bytes(Position first) const {
  const std::string_view bytes = transaction_.get(tables::records, big_endian(first));
  if (Digest::of(bytes) != digest_at(first))
    throw transaction_.database().damaged("a record does not match its digest");
  return bytes;
}

Positions Snapshot::setbacks() const {
  return scan_positions(transaction_, tables::setbacks, "");
}

std::optional<std::string> Snapshot::content(const Content& wanted) const {
  if (auto bytes = files_ ? read_content(*files_, wanted) : std::nullopt) return bytes;
  // A sweep may have replaced the commit that was being read.
  if (index_.open_files_) files_ = index_.open_files_();
  return files_ ? read_content(*files_, wanted) : std::nullopt;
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

std::optional<Position> Snapshot::find_payload(const Digest& payload) const {
  const std::string key(as_bytes(payload.bytes()));
  if (checks_lookups_) find_roots();
  const Positions found =
      checks_lookups_ ? payloads_.lookup(key, payload.bytes()) : payloads_.lookup_unchecked(key);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<Position> Snapshot::find_run_in_group(const Digest& comparison_key) const {
  const auto found = transaction_.find(tables::groups, as_bytes(comparison_key.bytes()));
  return found ? std::optional(from_big_endian(*found)) : std::nullopt;
}

std::vector<Digest> Snapshot::comparison_keys_starting_with(std::string_view hex,
                                                            std::size_t most) const {
  const Digest lowest = lowest_digest_with(hex);
  std::vector<Digest> keys;
  transaction_.scan(tables::groups, as_bytes(lowest.bytes()),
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
  lookups_.written().scan(tables::lists, from,
                          [&](std::string_view key, std::string_view /*nothing*/) {
                            if (key.front() != from.front()) return false;
                            const Digest digest(as_array<32>(key.substr(1)));
                            if (!digest.hex().starts_with(hex)) return false;
                            if (digests.empty() || digests.back() != digest)
                              digests.push_back(digest);
                            return digests.size() < most;
                          });
  return digests;
}

void Snapshot::scan_records(Position from, const RecordVisitor& visit) const {
  transaction_.scan(tables::facts, big_endian(from),
                    [&](std::string_view key, std::string_view row) {
                      return visit(from_big_endian(key), Digest(as_array<32>(row)),
                                   unpack_facts(row.substr(sizeof(Digest))));
                    });
}

std::vector<MapAddition> Snapshot::map_contents(std::uint64_t size) const {
  const std::string lowest_key(1, '\0');  // LMDB takes no empty key.
  std::vector<MapAddition> contents;
  lookups_.written().scan(
      tables::lists, lowest_key, [&](std::string_view row, std::string_view /*nothing*/) {
        const std::string_view key = row.substr(0, row.size() - sizeof(Position));
        if (const Position position = from_big_endian(row.substr(key.size())); position < size)
          contents.push_back({LookupKey::unpack(key).hash(), position});
        return true;
      });
  return contents;
}

}  // namespace kledger
