#include "ledger/index/witnessed_log.hpp"

namespace kledger {

std::optional<std::string_view> WitnessedMap::page(std::string_view name, const Snapshot& now) {
  const std::scoped_lock lock(mutex_);
  for (const std::uint64_t size = now.size(); undone_until_ < size; ++undone_until_)
    undo_entry(undone_until_, now);
  return map_.page(std::string(name), now);
}

// To restore a key that the entry was not filed under changes nothing, so no condition is tested.
void WitnessedMap::undo_entry(Position position, const Snapshot& now) {
  const auto restore = [&](const LookupKey& key) {
    const Hash hash = key.hash();
    if (map_.has_restored(hash)) return;
    Positions positions = now.lookup(key);
    positions.erase(std::ranges::lower_bound(positions, head_.size), positions.end());
    map_.restore(hash, positions);
  };
  const Entry entry = now.entry(position);
  if (entry.kind == Kind::statement) {
    for (const LookupKey& key : keys_of(*now.statement(position))) restore(key);
  } else if (entry.is_admitted()) {
    const Position first = now.lookup(LookupKey::record(entry.digest)).front();
    for (const RecordKey& filed : keys_of(entry, now.facts(first))) restore(filed.key);
  }
}

std::vector<Digest> WitnessedLog::digests_starting_with(std::string_view hex,
                                                        std::size_t most) const {
  // Each later entry can have added at most one digest.
  std::vector<Digest> digests = now_.digests_starting_with(hex, most + (now_.size() - size()));
  std::erase_if(digests,
                [this](const Digest& digest) { return lookup(LookupKey::record(digest)).empty(); });
  digests.resize(std::min(digests.size(), most));
  return digests;
}

}  // namespace kledger
