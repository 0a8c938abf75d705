#include "verifier/proof/proof.hpp"

#include <set>

#include "ledger/base/bytes.hpp"
#include "ledger/base/limits.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

namespace kledger {
namespace {

template <class... Args>
Error bad_proof(fmt::format_string<Args...> text, Args&&... args) {
  return refused(code::bad_proof, text, std::forward<Args>(args)...).at("the proof is not valid");
}

Question question_in(const Json& bundle) {
  const std::string& format = bundle["format"].text();
  if (format != proof_format && format.starts_with("kledger-proof/"))
    throw upgrade_needed("the format " + excerpt(format));
  proof_schema().require(bundle, code::bad_proof, "the proof is not valid");
  return {Ref::parse(bundle["ref"].text()), {bundle["notes"].is_true(), bundle["rank"].is_true()}};
}

std::string decoded(const Json& base64) {
  return from_base64(base64.text()).value_or("");
}

Error wrong_record_in(const Json& item) {
  return bad_proof("the record with entry {} is not the one that the entry names",
                   item["index"].count());
}

std::string record_in(const Json& item, const Digest& digest) {
  std::string record = canonical(item["record"]);
  if (Digest::of(record) != digest) throw wrong_record_in(item);
  return record;
}

}  // namespace

Proof::Proof(const Json& bundle, const Trust& trust, Quorum quorum, OpenedPolicies* opened)
    : Proof(bundle, &trust, opened) {
  require_trusted(checkpoint_, policies_, trust, quorum);
  cosignatures_ = trust.cosignatures(checkpoint_);
}

Proof::Proof(const Json& bundle, const Trust* trust, OpenedPolicies* opened)
    : question_(question_in(bundle)), checkpoint_(Checkpoint::parse(bundle["checkpoint"].text())) {
  policies_.origin = checkpoint_.origin();
  try {
    read_entries(bundle["entries"], opened);
  } catch (const UpgradeAnnounced& announced) {
    if (trust != nullptr) require_pinned(announced.first_policy, checkpoint_, *trust);
    throw;
  }
  read_lookups(bundle["lookups"]);
  check_answer();
}

// Establishes that each entry is in the checkpoint's tree, with the record that it names. Each is
// judged before the next is read, since a policy may announce a format that we cannot read.
void Proof::read_entries(const Json& entries, OpenedPolicies* opened) {
  std::map<Digest, std::shared_ptr<const Record>> manifests;
  std::set<Digest> payloads;
  for (const Json& json : entries.items()) {
    const Position position = json["index"].count();
    const std::string bytes = canonical(json["entry"]);
    const auto hashes = split_hashes(decoded(json["proof"]));
    if (!items_.empty() && position <= items_.rbegin()->first)
      throw bad_proof("its entries are out of order");
    if (!hashes || !verify_inclusion(checkpoint_.head(), position, leaf_hash(bytes), *hashes)) {
      throw bad_proof("entry {} is not in the checkpoint's tree", position);
    }
    Item read{Entry::parse(bytes)};
    const Entry& entry = read.entry;
    const bool needs_record = entry.kind == Kind::statement ||
                              (is_manifest(entry.kind) && !manifests.contains(entry.digest));
    if (needs_record != json.has("record")) throw wrong_record_in(json);
    if (entry.kind == Kind::statement) read.statement = open_statement(json, entry.digest, opened);
    if (is_manifest(entry.kind)) {
      if (needs_record)
        manifests[entry.digest] = std::make_shared<Record>(
            read_manifest_record(entry.digest, record_in(json, entry.digest)));
      read.record = manifests[entry.digest];
      if (read.record->kind() != entry.kind)
        throw bad_proof("entry {} mistakes its record's kind", position);
    }
    check_authority(position, read);
    if (read.statement && !payloads.insert(read.statement->payload_digest).second)
      throw bad_proof("entry {} replays a statement", position);
    items_.emplace(position, std::move(read));
  }
}

// Establishes that the statement in `json` has `digest`, and is well formed and signed.
std::shared_ptr<const Statement> Proof::open_statement(const Json& json, const Digest& digest,
                                                       OpenedPolicies* opened) const {
  const std::size_t sequence = policies_.enacted.size();
  if (auto known = opened != nullptr ? opened->find(sequence, json["record"]) : nullptr;
      known && known->digest == digest)
    return known;
  auto fresh = std::make_shared<const Statement>(Statement::open_record(record_in(json, digest)));
  if (opened != nullptr && fresh->as<PolicyChange>() != nullptr)
    opened->keep(sequence, json["record"], fresh);
  return fresh;
}

// Establishes that each list of entries, or its absence, is what the last `Index` commits to.
void Proof::read_lookups(const Json& lookups) {
  const Entry& index = item(size() - 1).entry;
  if (index.kind != Kind::index_entry)
    throw bad_proof("the checkpoint's last entry is not an Index");
  for (const auto& [key, json] : lookups.members()) {
    Positions positions;
    for (const Json& position : json["entries"].items()) positions.push_back(position.count());
    if (json.has("neighbor") != positions.empty() ||
        std::ranges::adjacent_find(positions, std::greater_equal()) != positions.end() ||
        !verify_lookup(index.map_root, sha256({key}), positions,
                       {decoded(json["path"]), decoded(json["neighbor"])})) {
      throw bad_proof("the Index does not give these entries for {}", excerpt(key));
    }
    lookups_.emplace(key, std::move(positions));
  }
}

// Establishes that a key with the right role signed for the entry, so that the log's key alone
// cannot have made it.
void Proof::check_authority(Position position, const Item& read) {
  if (read.statement) {
    authorize(*read.statement, position, policies_);
    enact(*read.statement, position, policies_);
  }
  const Entry& entry = read.entry;
  if (!entry.is_admitted()) return;
  if (entry.by >= position || position - entry.by > limits::subjects)
    throw bad_proof("entry {} does not follow the statement at {}", position, entry.by);
  const auto admitting = statement(entry.by);
  if (entry.size && policies_.in_force_at(entry.by).format == 1)
    throw refused(code::bad_entry, "entry {} has a size, which format 1 does not know", position);
  try {
    admitting->require_covers(entry.digest, entry.kind, entry.listing);
  } catch (const Error& error) {
    throw bad_proof("entry {}: {}", position, error.what());
  }
}

bool Proof::belongs_under(const LookupKey& key, Position position) const {
  const Item& read = item(position);
  if (read.statement) return std::ranges::count(keys_of(*read.statement), key) > 0;
  return read.entry.is_admitted() &&
         std::ranges::count(keys_of(read.entry, facts(position)), key, &RecordKey::key) > 0;
}

// Establishes that the proof holds all that its question needs, and nothing else.
void Proof::check_answer() {
  std::set<LookupKey> keys;
  std::set<Position> needed{size() - 1};
  walk_question(*this, question_, [&](const LookupKey& key) {
    Positions positions = lookup(key);
    if (!keys.insert(key).second) return positions;
    for (const Position position : positions) {
      if (!belongs_under(key, position))
        throw bad_proof("entry {} does not belong under {}", position, key.str());
      needed.insert(position);
      if (const Entry& entry = item(position).entry; entry.is_admitted()) needed.insert(entry.by);
    }
    return positions;
  });
  // With nothing to spare, a bundle cannot be edited into the answer to a lesser question.
  if (keys.size() != lookups_.size() || needed.size() != items_.size())
    throw bad_proof("it holds more than its question needs");
  for (const auto& [position, read] : items_) {
    for (const LookupKey& key :
         read.statement ? keys_of(*read.statement) : std::vector<LookupKey>()) {
      if (keys.contains(key) && !std::ranges::binary_search(lookups_.at(key.str()), position)) {
        throw bad_proof("the Index leaves entry {} out of {}", position, key.str());
      }
    }
  }
}

AsOf Proof::as_of() const {
  AsOf state = AsOf::end_of(*this);
  state.cosignatures = cosignatures_;
  return state;
}

Positions Proof::lookup(const LookupKey& key) const {
  const auto found = lookups_.find(key.str());
  if (found == lookups_.end())
    throw bad_proof("it says nothing of {}, and silence is not absence", key.str());
  return found->second;
}

const Proof::Item& Proof::item(Position position) const {
  const auto found = items_.find(position);
  if (found == items_.end()) throw bad_proof("entry {} is missing", position);
  return found->second;
}

std::shared_ptr<const Statement> Proof::statement(Position position) const {
  if (auto found = item(position).statement) return found;
  throw bad_proof("entry {} is not a statement", position);
}

Facts Proof::facts(Position first) const {
  const Item& read = item(first);
  return read.record ? read.record->facts : Facts{.kind = read.entry.kind};
}

std::string Proof::manifest(Position first) const {
  if (const auto& record = item(first).record) return record->bytes;
  throw bad_proof("entry {} is not a manifest", first);
}

}  // namespace kledger
