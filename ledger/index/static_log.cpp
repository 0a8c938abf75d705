#include "ledger/index/static_log.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/index/log_reader.hpp"
#include "ledger/rules/authority.hpp"

namespace kledger {

std::string MapTops::path_for(const Hash& map_root) {
  return fmt::format("{}/root/{}", folder, Digest(map_root).hex());
}

std::string MapTops::path_of_file(const Digest& name) {
  return fmt::format("{0}/{1:.2}/{1}", folder, name.hex());
}

std::optional<MapTops> MapTops::parse(std::string_view text) {
  const auto fields = words(text);
  if (fields.size() < 5) return std::nullopt;
  const auto digest_in = [&](std::size_t i) {
    return Digest::from_hex(fields[i]).value_or(Digest());
  };
  const MapTops tops{digest_in(1), {digest_in(3), digest_in(4).bytes()}};
  // A later release may add lines.
  return text.starts_with(tops.str()) ? std::optional(tops) : std::nullopt;
}

std::string MapTops::str() const {
  return fmt::format("lookups {}\ndigests {} {}\n", lookups.hex(), digests.file.hex(),
                     Digest(digests.root).hex());
}

StaticLog::StaticLog(FileTreePtr files, const Checkpoint& checkpoint)
    : files_(std::move(files)),
      checkpoint_(checkpoint.str()),
      head_(checkpoint.head()),
      hashes_(*files_, head_.size) {}

std::shared_ptr<const StaticLog> StaticLog::open(FileTreePtr files, const Checkpoint& checkpoint) {
  if (checkpoint.size() == 0) return nullptr;
  std::shared_ptr<StaticLog> log(new StaticLog(std::move(files), checkpoint));
  const Hash root = log->entry(log->size() - 1).map_root;
  const std::string path = MapTops::path_for(root);
  const auto text = log->files_->read(path);
  if (!text) return nullptr;
  const auto tops = MapTops::parse(*text);
  if (!tops) throw uncheckable(code::file_damaged, "{} is damaged", path);
  const auto source = [&files = *log->files_](const Digest& name) {
    return files.require(MapTops::path_of_file(name));
  };
  log->lookups_.emplace(MapPart{tops->lookups, root}, source);
  log->digests_.emplace(tops->digests, source);
  return log;
}

std::string_view StaticLog::entry_bytes(Position position) const {
  if (const auto found = entries_.find(position); found != entries_.end()) return found->second;
  if (position >= size())
    throw refused(code::index_mismatch, "the map names entry {}, past the log's end", position);
  const Tile bundle = Tile::in_tree(size(), 0, position / tile_width).bundle();
  if (!bundles_.contains(bundle.n)) bundles_[bundle.n] = read_tile(*files_, bundle);
  const auto entries = split_bundle(bundles_[bundle.n]);
  if (entries.size() != bundle.width ||
      !verify_inclusion(head_, position, leaf_hash(entries[position % tile_width]),
                        prove_inclusion(position, size(), hashes_))) {
    throw refused(code::file_changed, "{}, or a tile above it, is not what the checkpoint signs",
                  bundle.path());
  }
  return entries_[position] = entries[position % tile_width];
}

std::string_view StaticLog::record_bytes(Position first) const {
  if (const auto found = records_.find(first); found != records_.end()) return found->second;
  const Entry named = entry(first);
  return records_[first] = read_record_file(*files_, first, named.digest, named.kind);
}

std::shared_ptr<const Statement> StaticLog::statement(Position position) const {
  return std::make_shared<Statement>(Statement::reopen_record(record_bytes(position)));
}

Facts StaticLog::facts(Position first) const {
  const Entry named = entry(first);
  if (!is_manifest(named.kind)) return {.kind = named.kind};
  return read_manifest_record(named.digest, manifest(first)).facts;
}

const PolicyHistory& StaticLog::policies() const {
  if (policies_) return *policies_;
  PolicyHistory history{Checkpoint::parse(checkpoint_).origin(), {}};
  for (const Position position : lookup(LookupKey::policy()))
    enact(*statement(position), position, history);
  if (history.enacted.empty()) throw refused(code::no_policy, "the map names no policy");
  return policies_.emplace(std::move(history));
}

std::vector<Digest> StaticLog::digests_starting_with(std::string_view hex, std::size_t most) const {
  std::vector<Digest> digests;
  for (const Hash& key : digests_->keys_starting_with(hex, most)) digests.emplace_back(key);
  return digests;
}

}  // namespace kledger
