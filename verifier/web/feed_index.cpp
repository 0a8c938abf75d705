#include "verifier/web/feed_index.hpp"

#include <algorithm>

namespace kledger {
namespace {

// The fingerprints of the keys that held `role` at any entry from `from` on.
std::set<std::string> holders_since(const PolicyHistory& history, Role role, Position from) {
  std::set<std::string> holders;
  for (std::size_t i = history.enacted.size(); i-- > 0;) {
    for (const Member& member : history.enacted[i].policy->members) {
      if (member.has_role(role)) holders.insert(member.key.fingerprint());
    }
    if (history.enacted[i].position < from) break;
  }
  return holders;
}

// A maintainer is often the publisher too, and a publication is known without opening it: the
// records that it admits come right after it.
bool is_followed_by_its_records(const Snapshot& log, Position statement) {
  return log.entry(statement + 1).is_admitted();
}

std::set<Position> signed_by_officials(const Snapshot& log, Position from) {
  std::set<Position> positions;
  for (const Role role : {Role::maintainer, Role::runner}) {
    for (const std::string& key : holders_since(log.policies(), role, from)) {
      for (const Position position : log.statements_signed_by(key, from, SIZE_MAX)) {
        if (role == Role::runner || !is_followed_by_its_records(log, position))
          positions.insert(position);
      }
    }
  }
  return positions;
}

}  // namespace

Positions FeedIndex::newest(const Snapshot& log, Position end, std::size_t most) {
  const std::scoped_lock lock(mutex_);
  catch_up(log);
  const Positions& all = contents_.all;
  Positions found;
  for (auto next = std::ranges::lower_bound(all, std::min(end, log.size()));
       next != all.begin() && found.size() < most;)
    found.push_back(*--next);
  return found;
}

Positions FeedIndex::about(const Snapshot& log, const Digest& record) {
  const std::scoped_lock lock(mutex_);
  catch_up(log);
  const auto found = contents_.by_record.find(record);
  if (found == contents_.by_record.end()) return {};
  // A reader with a later snapshot may have been here first.
  return {found->second.begin(), std::ranges::lower_bound(found->second, log.size())};
}

std::vector<Digest> FeedIndex::replaced_by(const Snapshot& log, const Digest& successor) {
  const std::scoped_lock lock(mutex_);
  catch_up(log);
  const auto found = contents_.replaced.find(successor);
  if (found == contents_.replaced.end()) return {};
  return {found->second.begin(), found->second.end()};
}

void FeedIndex::catch_up(const Snapshot& log) {
  if (contents_.size > log.size()) return;
  // Another process may have rebuilt the ledger's index from other files.
  if (contents_.size > 0 && log.subtree_hash(0, contents_.size - 1) != contents_.last_leaf)
    contents_ = {};
  if (contents_.size == log.size()) return;
  try {
    for (const Position position : signed_by_officials(log, contents_.size)) take_in(log, position);
  } catch (...) {
    contents_ = {};  // The next call must not take in the same statements again.
    throw;
  }
  contents_.size = log.size();
  contents_.last_leaf = log.subtree_hash(0, log.size() - 1);
}

void FeedIndex::take_in(const Snapshot& log, Position position) {
  if (log.policies().enacted_at(position) != nullptr) return contents_.all.push_back(position);
  const auto statement = log.statement(position);
  const auto* moderation = statement->as<Moderation>();
  if (const auto* supersession = statement->as<Supersession>())
    set_successor(supersession->record, supersession->successor);
  if (statement->as<Reinstatement>() != nullptr) set_successor(statement->target(), std::nullopt);
  if (statement->type().filed_under != FiledUnder::decisions &&
      (moderation == nullptr || !changes_what_is_upheld(*moderation)))
    return;
  contents_.all.push_back(position);
  contents_.by_record[statement->target()].push_back(position);
  // To retract a rerun's result can lower the level of the original.
  const auto original = contents_.originals.find(statement->target());
  if (original != contents_.originals.end())
    contents_.by_record[original->second].push_back(position);
  if (const auto* rerun = statement->as<ControlledRerun>())
    contents_.originals.emplace(rerun->result.digest, rerun->original.digest);
}

void FeedIndex::set_successor(const Digest& record, const std::optional<Digest>& successor) {
  if (const auto before = contents_.successors.extract(record))
    contents_.replaced[before.mapped()].erase(record);
  if (!successor) return;
  contents_.successors.emplace(record, *successor);
  contents_.replaced[*successor].insert(record);
}

bool FeedIndex::changes_what_is_upheld(const Moderation& moderation) {
  std::set<Digest>& upheld = contents_.upheld_reports;
  if (moderation.action == Moderation::Action::uphold) return upheld.insert(moderation.note).second;
  return moderation.action == Moderation::Action::dismiss && upheld.erase(moderation.note) > 0;
}

}  // namespace kledger
