#pragma once

#include <mutex>
#include <set>
#include <stop_token>
#include <unordered_map>

#include "ledger/index/list_cache.hpp"
#include "ledger/index/mapped_lists.hpp"
#include "ledger/index/provable_log.hpp"
#include "ledger/index/run_cache.hpp"
#include "ledger/log/layout.hpp"
#include "ledger/store/file_tree.hpp"

namespace kledger {

class WitnessedMap;

/// The nonce of a publication from a whole catalog export starts so.
constexpr std::string_view export_nonce = "export:";

/// What has been derived from a ledger's files, in a form that answers questions quickly.
class QueryIndex : Pinned {
 public:
  explicit QueryIndex(Path folder, Database::Life life = Database::Life::lasting)
      : database_(std::move(folder), life) {}

  [[nodiscard]] const Path& folder() const { return database_.folder(); }

  /// If so, it is rebuilt when next opened.
  [[nodiscard]] bool is_damaged() const { return database_.is_damaged(); }

  /// Readers check each lookup against the map. A process that compares the index with an audit
  /// from time to time may spare them that. An Appender always checks.
  void spare_readers() const { spares_readers_ = true; }

  /// Content is never copied into an index, from which it could not be erased. Snapshots read it
  /// from the files that `open` gives.
  void read_content_from(std::function<FileTreePtr()> open) { open_files_ = std::move(open); }

 private:
  friend class Snapshot;

  Database database_;
  std::function<FileTreePtr()> open_files_;
  mutable std::atomic<bool> spares_readers_ = false;
  mutable RunCache runs_;
  mutable ListCache lists_;
  mutable std::mutex
      mutex_;  // Guards the two pointers below, which snapshots on all threads share.
  mutable std::shared_ptr<const PolicyHistory> policies_;  // the latest that a snapshot has read
  mutable std::shared_ptr<WitnessedMap> witnessed_map_;    // likewise
};

/// An index at one moment. Cheap to make; keep it short, and to one thread.
class Snapshot : public ProvableLog {
 public:
  /// Returns false to stop.
  using RecordVisitor = std::function<bool(Position first, const Digest&, const Facts&)>;

  explicit Snapshot(const QueryIndex& index) : Snapshot(index, Transaction::Access::read) {}

  [[nodiscard]] std::uint64_t size() const override { return transaction_.count(tables::entries); }
  [[nodiscard]] const PolicyHistory& policies() const override;
  [[nodiscard]] Positions lookup(const LookupKey& key) const override;
  [[nodiscard]] std::shared_ptr<const Statement> statement(Position position) const override;
  [[nodiscard]] Facts facts(Position first) const override;
  [[nodiscard]] bool may_have_signed(const std::string& fingerprint, Position first,
                                     Position end) const override;
  [[nodiscard]] std::vector<NoteFate> upheld(const Digest& run, std::uint64_t as_of,
                                             std::size_t most) const override;
  [[nodiscard]] Hash subtree_hash(unsigned level, std::uint64_t n) const override;
  [[nodiscard]] std::optional<std::string_view> page(std::string_view name) const override;

  /// The latest checkpoint, or an empty text.
  [[nodiscard]] std::string_view checkpoint() const override;

  [[nodiscard]] std::unique_ptr<const ProvableLog> witnessed() const override;

  /// The checkpoint of witnessed(), or an empty text. Its signatures are for the reader to check.
  [[nodiscard]] std::string_view witnessed_checkpoint() const;

  /// Returns `note` if it is an earlier checkpoint of this log under the present log keys, and
  /// otherwise an empty text. It checks no signature.
  [[nodiscard]] std::string usable_as_witnessed(std::string_view note) const;

  /// The earliest checkpoint that this index has seen to include `position`.
  [[nodiscard]] std::string checkpoint_including(Position position) const;

  [[nodiscard]] std::string_view entry_bytes(Position position) const override;
  [[nodiscard]] Digest digest_at(Position first) const;
  [[nodiscard]] std::string_view record_bytes(Position first) const override;

  [[nodiscard]] Positions setbacks() const override;

  /// The publications whose nonces start with `export_nonce`.
  [[nodiscard]] Positions exports() const {
    return scan_positions(transaction_, tables::exports, "");
  }

  /// Returns nothing if the bytes are erased or withheld.
  [[nodiscard]] std::optional<std::string> content(const Content& wanted) const;

  /// What the file of `tile` must hold. Requires that the tree has grown that far.
  [[nodiscard]] std::string tile_bytes(const Tile& tile) const;

  [[nodiscard]] std::optional<Position> find_payload(const Digest& payload) const;
  [[nodiscard]] std::optional<Position> find_run_in_group(const Digest& comparison_key) const;
  [[nodiscard]] std::vector<Digest> comparison_keys_starting_with(std::string_view hex,
                                                                  std::size_t most) const;
  [[nodiscard]] std::vector<Digest> digests_starting_with(std::string_view hex,
                                                          std::size_t most) const override;
  [[nodiscard]] Positions statements_signed_by(const std::string& fingerprint, Position from,
                                               std::size_t most) const;

  /// Gives, in order, the statements from `begin` up to `end` by anyone who then held one of
  /// `roles`. Only enrolled keys sign decisions, so a flood of notes need not be opened.
  [[nodiscard]] Positions statements_by(std::initializer_list<Role> roles, Position begin,
                                        Position end) const;

  /// Gives up to `most` of the entries under `key`, from entry `from` on.
  [[nodiscard]] Positions lookup_from(const LookupKey& key, Position from,
                                      std::size_t most = SIZE_MAX) const {
    return scan_positions(lookups_.written(), tables::lists, key.packed(), from, most);
  }

  /// These three are as in RunCache, which all snapshots of an index share.
  [[nodiscard]] std::shared_ptr<const Group> group(const Facts& run, std::uint64_t as_of) const {
    return index_.runs_.group(*this, run, as_of);
  }
  void read_notes(const Digest& run, std::uint64_t as_of, const RunCache::NoteReader& read) const {
    index_.runs_.read_notes(*this, run, as_of, read);
  }
  [[nodiscard]] std::shared_ptr<const Judgement> remembered(const Digest& record,
                                                            std::uint64_t as_of) const override {
    return index_.runs_.judgement(*this, record, as_of);
  }

  /// As in ListCache, which they share too.
  [[nodiscard]] Positions newest_notes(bool open, Position from, std::size_t most) const {
    return index_.lists_.notes(*this, open, from, most);
  }

  /// Every note, withdrawal and moderation, in no order of time. It reads no other entry's row.
  [[nodiscard]] Positions filed_under_notes() const;

  [[nodiscard]] std::uint64_t record_count() const { return transaction_.count(tables::facts); }
  /// Visits distinct records in the order of their first entries.
  void scan_records(Position from, const RecordVisitor& visit) const;

  /// Everything that the map held when the log had `size` entries.
  [[nodiscard]] std::vector<MapAddition> map_contents(std::uint64_t size) const;

 protected:
  Snapshot(const QueryIndex& index, Transaction::Access access);

  /// Starts both maps at the roots of the latest checkpoint, unless that has been done.
  void find_roots() const;

  mutable Transaction transaction_;
  mutable MappedLists lookups_{transaction_, tables::lists};
  mutable MappedLists payloads_{transaction_, tables::payloads};
  mutable bool has_roots_ = false;
  bool checks_lookups_;
  mutable std::shared_ptr<const PolicyHistory> policies_;
  mutable std::unordered_map<Position, std::shared_ptr<const Statement>> statements_;

 private:
  friend void compare_indexes(const QueryIndex& served, const Snapshot& derived,
                              const std::stop_token& stop);

  [[nodiscard]] bool is_moderated(const Digest& run, Position from) const;

  const QueryIndex& index_;
  mutable FileTreePtr files_;
  mutable std::set<std::string>
      maintainers_;  // The fingerprints of all there have been, once needed.
};

}  // namespace kledger
