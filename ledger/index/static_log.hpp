#pragma once

// What `export --proofs` adds to a ledger's files, so that a reader can make its own proofs:
//
//   proofs/root/<hex>       for the map with that root, the top files of two maps
//   proofs/<xx>/<hex>       a file of either map, under its SHA-256 and that hash's first byte
//
// One map is the ledger's own. The other has each record's digest as a key, to complete prefixes.

#include <map>
#include <memory>

#include "ledger/index/provable_log.hpp"
#include "ledger/index/tile_hashes.hpp"
#include "ledger/log/checkpoint.hpp"
#include "ledger/map/map_files.hpp"

namespace kledger {

/// The text of `proofs/root/<hex>`.
struct MapTops {
  static constexpr std::string_view folder = "proofs";

  Digest lookups;
  MapPart digests;

  static std::string path_for(const Hash& map_root);
  static std::string path_of_file(const Digest& name);
  static std::optional<MapTops> parse(std::string_view text);
  [[nodiscard]] std::string str() const;
};

/// A static copy at one checkpoint, read a file at a time. Whatever it returns follows from that
/// checkpoint's root, but for digests_starting_with(). It does not check who signed the checkpoint.
class StaticLog final : public ProvableLog {
 public:
  /// Returns nothing if the copy has no map files for its checkpoint.
  static std::shared_ptr<const StaticLog> open(FileTreePtr files, const Checkpoint& checkpoint);

  [[nodiscard]] std::uint64_t size() const override { return head_.size; }
  [[nodiscard]] const PolicyHistory& policies() const override;
  [[nodiscard]] Positions lookup(const LookupKey& key) const override {
    return lookups_->positions_under(key.hash());
  }
  [[nodiscard]] std::shared_ptr<const Statement> statement(Position position) const override;
  [[nodiscard]] Facts facts(Position first) const override;
  [[nodiscard]] Hash subtree_hash(unsigned level, std::uint64_t n) const override {
    return hashes_.subtree_hash(level, n);
  }
  [[nodiscard]] std::optional<std::string_view> page(std::string_view name) const override {
    return lookups_->page(name);
  }
  [[nodiscard]] std::string_view checkpoint() const override { return checkpoint_; }
  [[nodiscard]] std::string_view entry_bytes(Position position) const override;
  [[nodiscard]] std::string_view record_bytes(Position first) const override;
  [[nodiscard]] std::vector<Digest> digests_starting_with(std::string_view hex,
                                                          std::size_t most) const override;

 private:
  StaticLog(FileTreePtr files, const Checkpoint& checkpoint);

  FileTreePtr files_;
  std::string checkpoint_;
  TreeHead head_;
  TileHashes hashes_;
  std::optional<MapFiles> lookups_;
  std::optional<MapFiles> digests_;
  mutable std::optional<PolicyHistory> policies_;
  mutable std::map<std::uint64_t, std::string> bundles_;
  mutable std::map<Position, std::string_view> entries_;
  mutable std::map<Position, std::string> records_;
};

}  // namespace kledger
