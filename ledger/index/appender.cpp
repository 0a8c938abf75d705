#include "ledger/index/appender.hpp"

#include "ledger/base/bytes.hpp"
#include "ledger/index/packed_facts.hpp"
#include "ledger/manifest/comparison.hpp"
#include "ledger/rules/authority.hpp"

namespace kledger {

Appender::Appender(const QueryIndex& index, const std::optional<TreeHead>& head)
    : Snapshot(index, Transaction::Access::write), edge_(Snapshot::size(), *this) {
  find_roots();
  if (size() == 0 && !head) return;
  const Position last = size() - 1;
  if (size() == 0 || checkpoint().empty() ||
      Checkpoint::parse(checkpoint()).head() != edge_.head() ||
      head.value_or(edge_.head()) != edge_.head() ||
      !verify_inclusion(edge_.head(), last, leaf_hash(entry_bytes(last)),
                        prove_inclusion(last, size(), *this)))
    throw transaction_.database().damaged("its hashes do not match its checkpoint");
  latest_time_ = entry(last).at;
}

void Appender::start_afresh(const std::string& origin) {
  transaction_.clear();
  policies_ = std::make_shared<PolicyHistory>(PolicyHistory{origin, {}});
  statements_.clear();
  lookups_.start_at({}, 0);
  payloads_.start_at({}, 0);
  edge_ = {};
  latest_time_ = {};
}

Position Appender::add_entry(const Entry& entry) {
  const Position position = size();
  const std::string bytes = entry.bytes();
  transaction_.append(tables::entries, big_endian(position), bytes);
  transaction_.append(tables::hashes, big_endian(position),
                      join_hashes(edge_.append(leaf_hash(bytes))));
  if (entry.at < latest_time_) transaction_.append(tables::setbacks, big_endian(position), "");
  latest_time_ = entry.at;
  return position;
}

void Appender::add_facts(Position first, const Digest& digest, const Facts& facts) {
  transaction_.append(tables::facts, big_endian(first),
                      pack_facts(facts).insert(0, as_bytes(digest.bytes())));
}

void Appender::file_under(const LookupKey& key, Position position) {
  lookups_.add(key.packed(), key.hash(), position);
}

Position Appender::add_statement(const Statement& statement, Time at) {
  if (statement.as<PolicyChange>() != nullptr) {
    auto history = std::make_shared<PolicyHistory>(policies());
    enact(statement, size(), *history);
    policies_ = std::move(history);
  }
  const Position position =
      add_entry({.kind = Kind::statement, .at = at, .digest = statement.digest});
  add_facts(position, statement.digest, {.kind = Kind::statement});
  transaction_.append(tables::records, big_endian(position), statement.bytes);
  const Hash& payload = statement.payload_digest.bytes();
  payloads_.add(std::string(as_bytes(payload)), payload, position);
  for (const PublicKey& key : statement.signed_by) {
    transaction_.put(tables::signers, key.fingerprint() + ' ' + big_endian(position), "");
  }
  if (statement.as<Publication>() != nullptr && statement.nonce.starts_with(export_nonce))
    transaction_.append(tables::exports, big_endian(position), "");
  for (const LookupKey& key : keys_of(statement)) file_under(key, position);
  return position;
}

bool Appender::add_record(const Listed& listed, Position by, Time at) {
  const Record& record = listed.record;
  const bool first = lookup(LookupKey::record(record.digest)).empty();
  Entry entry{.kind = record.kind(),
              .at = at,
              .digest = record.digest,
              .by = by,
              .listing = listed.listing};
  if (first && is_content(record)) entry.size = listed.logged_size.value_or(record.bytes.size());
  const Position position = add_entry(entry);
  for (const auto& [key, when] : keys_of(entry, record.facts)) {
    if (when == RecordKey::always ||
        (when == RecordKey::if_key_is_new ? lookup(key).empty() : first))
      file_under(key, position);
  }
  if (!first) return false;
  if (entry.size) ++artifacts_as_content_;
  add_facts(position, record.digest, record.facts);
  if (transaction_.database().is_scratch()) return true;  // The rest serves readers, not the rules.
  if (is_manifest(record.kind()))
    transaction_.append(tables::records, big_endian(position), record.bytes);
  if (record.kind() == Kind::benchmark_run) file_run(position, record.facts);
  if (is_workload(record.kind())) {
    for (const Position run : lookup(LookupKey::runs(record.digest))) file_run(run, facts(run));
  }
  return true;
}

// A run has a comparison key once its workload is here.
void Appender::file_run(Position first, const Facts& run) {
  const Positions listings = lookup(LookupKey::record(run.workload));
  if (listings.empty()) return;
  const Facts workload = facts(listings.front());
  if (!is_workload(workload.kind)) return;
  transaction_.put(tables::groups, as_bytes(comparison_key(run, workload).bytes()),
                   big_endian(first));
}

Hash Appender::add_index_entry(Time at) {
  lookups_.seal(size());
  payloads_.seal(size());
  add_entry({.kind = Kind::index_entry, .at = at, .map_root = lookups_.root()});
  return lookups_.root();
}

void Appender::prepare_commit() {
  lookups_.written();
  payloads_.written();
}

void Appender::commit(const Checkpoint& checkpoint, std::string_view witnessed) {
  prepare_commit();
  transaction_.put(tables::checkpoints, big_endian(0), usable_as_witnessed(witnessed));
  transaction_.put(tables::checkpoints, big_endian(checkpoint.size()),
                   checkpoint.str().insert(0, as_bytes(payloads_.root())));
  transaction_.commit();
}

}  // namespace kledger
