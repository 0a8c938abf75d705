#include "ledger/index/run_cache.hpp"

#include "ledger/index/snapshot.hpp"

namespace kledger {

constexpr std::size_t most_cached_rows = 500'000;  // Each takes about 100 bytes.

// How much of which log has been taken in.
struct CachedExtent {
  std::uint64_t size = 0;
  Hash last_leaf{};

  static CachedExtent of(const Snapshot& log) {
    return {log.size(), log.subtree_hash(0, log.size() - 1)};
  }

  // Another process may have rebuilt the index from other files.
  [[nodiscard]] bool is_foreign_to(const Snapshot& log) const {
    return size > 0 && size <= log.size() && log.subtree_hash(0, size - 1) != last_leaf;
  }
};

namespace {

void play_notes(NoteFates& fates, const Snapshot& log, const Digest& run, Position from,
                std::uint64_t size) {
  for (const Position position : log.lookup_from(LookupKey::notes(run), from)) {
    if (position < size) fates.play(log, position, *log.statement(position));
  }
}

// The first entries of the runs whose place in `group` may have changed since entry `from`. Under
// one policy, those are the new runs, the ones that a maintainer has named, and the void ones,
// which a later listing may restore.
Positions runs_to_place_again(const Snapshot& log, const Facts& run, const Group& group,
                              Position from) {
  Positions runs = log.lookup_from(LookupKey::runs(run.workload), from);
  for (const PublicKey& key : log.policies().latest().maintainers()) {
    for (const Position position : log.statements_signed_by(key.fingerprint(), from, SIZE_MAX)) {
      const auto statement = log.statement(position);
      if (statement->type().filed_under != FiledUnder::decisions) continue;
      if (const auto named = find_record(log, statement->target())) runs.push_back(named->first);
    }
  }
  for (const Position first : group.voided) {
    if (!log.lookup_from(LookupKey::record(log.digest_at(first)), from, 1).empty())
      runs.push_back(first);
  }
  std::erase_if(runs, [&](Position first) {
    const Facts rival = log.facts(first);
    return rival.kind != Kind::benchmark_run || rival.workload != run.workload ||
           !in_one_group(run, rival);
  });
  return runs;
}

}  // namespace

// A slot holds either notes or a group.
struct RunCache::Slot {
  std::mutex mutex;  // Guards the rest, and is held while it catches up, so that is done once.
  CachedExtent extent;
  NoteFates notes;
  std::shared_ptr<const Group> group;
  std::uint64_t unchanged_since = 0;  // The group is right from this size to the extent's.
};

std::shared_ptr<const Group> RunCache::group(const Snapshot& log, const Facts& run,
                                             std::uint64_t size) {
  const std::string key =
      run.workload.hex() + run.protocol.hex() + run.environment.hex() + run.metric();
  const std::shared_ptr<Slot> slot = slot_for(key);
  std::unique_lock lock(slot->mutex);
  const Position from = slot->extent.size;
  if (from <= log.size()) {
    if (log.policies().enacted.back().position >= from || slot->extent.is_foreign_to(log)) {
      slot->group = std::make_shared<Group>(group_of(log, run));
      slot->unchanged_since = log.size();
    } else if (const Positions runs = from < log.size()
                                          ? runs_to_place_again(log, run, *slot->group, from)
                                          : Positions();
               !runs.empty()) {
      auto changed = std::make_shared<Group>(*slot->group);
      changed->place(log, run, runs);
      slot->group = std::move(changed);
      slot->unchanged_since = log.size();
    }
    slot->extent = CachedExtent::of(log);
  }
  weigh(key, slot->group->places.size() + slot->group->voided.size());
  if (size >= slot->unchanged_since) return slot->group;
  lock.unlock();
  return std::make_shared<Group>(group_of(EarlierView(log, size), run));
}

void RunCache::read_notes(const Snapshot& log, const Digest& run, std::uint64_t size,
                          const NoteReader& read) {
  if (size < log.size()) {
    // To rewind the slot so far would leave the next reader to play it all again.
    NoteFates earlier;
    play_notes(earlier, log, run, 0, size);
    return read(earlier);
  }
  const std::string key = run.hex();
  const std::shared_ptr<Slot> slot = slot_for(key);
  const std::scoped_lock lock(slot->mutex);
  // A reader with a later snapshot may have come first, or an earlier one have failed halfway.
  if (slot->extent.is_foreign_to(log)) slot->extent = {};
  if (slot->extent.size > size) slot->extent = CachedExtent::of(log);
  slot->notes.rewind(slot->extent.size);
  play_notes(slot->notes, log, run, slot->extent.size, size);
  slot->extent = CachedExtent::of(log);
  weigh(key, slot->notes.all().size());
  read(slot->notes);
}

std::shared_ptr<RunCache::Slot> RunCache::slot_for(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Slot>& slot = kept_[key].slot;
  if (!slot) slot = std::make_shared<Slot>();
  return slot;
}

// Notes a slot's new length, and forgets it if it is short, or others if there is no room.
void RunCache::weigh(const std::string& key, std::size_t rows) {
  const std::scoped_lock lock(mutex_);
  const auto weighed = kept_.find(key);
  if (weighed == kept_.end()) return;
  rows_ = rows_ - weighed->second.rows + rows;
  weighed->second.rows = rows;
  const auto forget = [this](auto kept) {
    rows_ -= kept->second.rows;
    return kept_.erase(kept);
  };
  if (rows < long_list) {
    forget(weighed);
    return;
  }
  // Keys are digests, so this order is as good as a random one.
  for (auto other = kept_.begin(); rows_ > most_cached_rows && other != kept_.end();)
    other = other == weighed ? std::next(other) : forget(other);
}

}  // namespace kledger
