#include "ledger/index/replay.hpp"

#include <map>
#include <unordered_set>

#include "ledger/base/errors.hpp"
#include "ledger/base/pipeline.hpp"
#include "ledger/index/log_reader.hpp"
#include "ledger/rules/admission.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/system/progress.hpp"

namespace kledger {
namespace {

// Puts a log's entries back together into the submissions that made them, and admits those again.
class Replayer {
 public:
  Replayer(const FileTree& files, Appender& index, const TreeHead& head, Findings& findings)
      : files_(files),
        index_(index),
        head_(head),
        findings_(findings),
        latest_time_(index.latest_time()) {}

  void take(ReadEntry read) {
    // The submission before this entry is judged first, so that faults come in the log's order.
    const bool may_belong = read.fault || read.entry.is_admitted();
    if (!may_belong || (open_ && open_->statement.as<PolicyChange>() != nullptr))
      close_submission();
    try {
      if (read.fault) throw *read.fault;
      require_record(read);
      if (!broken_) apply(read);
    } catch (const Error& error) {
      // After a fault no policy is followed, so a type that is unknown may have been announced.
      if (!broken_ || error.code() != code::unknown_type) fail(error, read.position);
    }
    if (broken_) seen_.insert(read.entry.digest);
  }

  void finish() {
    close_submission();
    if (!broken_ && (head_.size == 0 || index_.entry(head_.size - 1).kind != Kind::index_entry)) {
      fail(refused(code::no_index, "the last entry is not an Index"),
           head_.size - (head_.size > 0 ? 1 : 0));
    }
  }

  [[nodiscard]] bool broken() const { return broken_; }

  /// The partial tiles of earlier checkpoints that no full tile has replaced.
  [[nodiscard]] const std::map<std::string, Tile>& partial_tiles() const { return partial_tiles_; }

 private:
  // After a fault the rules have nothing sound to stand on, but files are still worth naming.
  void fail(const Error& error, Position position) {
    findings_.fail(error, position);
    broken_ = true;
    if (open_) {
      for (const Listed& listed : open_->records) seen_.insert(listed.record.digest);
    }
    open_.reset();
  }

  void require_record(ReadEntry& read) const {
    const Entry& entry = read.entry;
    if (entry.kind == Kind::index_entry || entry.size || read.record || read.statement ||
        seen_.contains(entry.digest))
      return;
    if (index_.lookup(LookupKey::record(entry.digest)).empty()) read_required_record(files_, read);
  }

  void apply(ReadEntry& read) {
    Entry& entry = read.entry;
    if (entry.at < latest_time_ && index_.policies().latest().format == 1)
      throw refused(code::time_reversed, "its time is before that of the entry before it");
    latest_time_ = entry.at;
    if (entry.kind == Kind::index_entry) return apply_index_entry(entry);
    if (entry.kind == Kind::statement) {
      if (!read.statement || index_.find_payload(read.statement->payload_digest)) {
        throw refused(code::statement_replayed, "this statement is in the log already");
      }
      open_.emplace(Submission{std::move(*read.statement)});
      times_ = {entry.at};
      return;
    }
    if (!open_ || entry.by != index_.size() || open_->records.size() >= limits::subjects) {
      throw refused(code::record_not_admitted, "{} does not follow a statement that admits it",
                    entry.digest.str());
    }
    for (const Violation& violation : read.violations) {
      findings_.warnings.push_back(
          {violation.unknown_field ? code::unknown_field : code::schema_mismatch, read.position,
           fmt::format("{}: {}", entry.digest.str(), violation.str())});
    }
    Record record =
        read.record ? std::move(*read.record) : Record{entry.digest, "", {.kind = entry.kind}};
    const bool needs_size = index_.size() > 0 && index_.is_content(record) &&
                            index_.lookup(LookupKey::record(entry.digest)).empty();
    if (entry.size.has_value() != needs_size)
      throw refused(code::bad_entry,
                    "in format 2 the first entry of an artifact has a size, and no other does");
    open_->records.push_back({std::move(record), std::move(entry.listing), entry.size});
    times_.push_back(entry.at);
  }

  void apply_index_entry(const Entry& entry) {
    if (index_.size() == 0) throw refused(code::no_policy, "entry 0 must be the first policy");
    if (index_.add_index_entry(entry.at) != entry.map_root) {
      throw refused(code::index_mismatch, "its root is not that of the entries before it");
    }
    for (unsigned level = 0; index_.size() >> (level * tile_height) > 0; ++level) {
      const Tile tile =
          Tile::in_tree(index_.size(), level, index_.size() >> ((level + 1) * tile_height));
      if (tile.width == 0 || !Tile::in_tree(head_.size, level, tile.n).is_partial()) continue;
      partial_tiles_.emplace(tile.path(), tile);
      if (level == 0) partial_tiles_.emplace(tile.bundle().path(), tile.bundle());
    }
  }

  void close_submission() {
    if (!open_) return;
    const Position position = index_.size();
    try {
      const auto is_same = [](const Listed* admitted, const Listed& logged) {
        return admitted == &logged;
      };
      if (!std::ranges::equal(admit(index_, *open_, chains_), open_->records, is_same)) {
        throw refused(code::records_mismatch,
                      "the entries after this statement are not those that it admits");
      }
    } catch (const UpgradeAnnounced&) {
      // Once the log has a proven fault, report that fault, even if the rest needs a newer release.
      if (findings_.ok()) throw;
      broken_ = true;
      return open_.reset();
    } catch (const Error& error) {
      return fail(error, position);
    }
    auto time = times_.begin();
    index_.add_statement(open_->statement, *time);
    for (const Listed& listed : open_->records) index_.add_record(listed, position, *++time);
    open_.reset();
  }

  const FileTree& files_;
  Appender& index_;
  const TreeHead& head_;
  Findings& findings_;
  Time latest_time_;
  std::optional<Submission> open_;
  std::vector<Time> times_;  // of the open submission's entries
  std::map<std::string, Tile> partial_tiles_;
  SupersessionChains chains_;
  bool broken_ = false;
  std::unordered_set<Digest> seen_;  // since the fault
};

// Level 0 has been read already, apart from what its first tile repeats of the older log.
void check_tiles(const FileTree& files, std::uint64_t old_size, const Appender& index,
                 std::map<std::string, Tile> expected, Findings& findings) {
  for (const Tile& tile : new_tiles(old_size, index.size())) {
    if (tile.level > 0 || tile.first() < old_size) expected.emplace(tile.path(), tile);
    if (tile.level == 0 && tile.first() < old_size)
      expected.emplace(tile.bundle().path(), tile.bundle());
  }
  for (const auto& [path, tile] : expected) {
    try {
      if (read_tile(files, tile) != index.tile_bytes(tile))
        throw refused(code::file_changed, "{} does not match the log", path);
    } catch (const Error& error) {
      const auto names_it = [&, &name = path](const Finding& earlier) {
        return earlier.message.starts_with(name + ' ');
      };
      if (std::ranges::none_of(findings.failures, names_it))
        findings.fail(error, tile.first() << (tile.level * tile_height));
    }
  }
}

void replay_into(Findings& findings, const FileTree& files, const TreeHead& head, Appender& index,
                 const std::stop_token& stop) {
  const Position from = index.size();
  const auto leaves = read_leaves(files, index.edge(), head, findings);
  if (!leaves || findings.failures.size() >= Findings::most_failures) return;

  Replayer replayer(files, index, head, findings);
  ProgressBar progress("Checking entries");
  Pipeline<std::vector<ReadEntry>> bundles([&](std::vector<ReadEntry> entries) {
    if (stop.stop_requested()) throw uncheckable(code::stopped, "the audit was stopped");
    progress.show(index.size(), head.size);
    for (ReadEntry& entry : entries) replayer.take(std::move(entry));
  });
  for (Position at = from; at < head.size && findings.failures.size() < Findings::most_failures;) {
    const Tile bundle = Tile::in_tree(head.size, 0, at / tile_width).bundle();
    const auto its_leaves =
        std::span(*leaves).subspan(at - from, bundle.first() + bundle.width - at);
    bundles.add(
        [&files, bundle, at, its_leaves] { return read_bundle(files, bundle, at, its_leaves); });
    at += its_leaves.size();
  }
  bundles.finish();
  replayer.finish();
  if (!replayer.broken()) check_tiles(files, from, index, replayer.partial_tiles(), findings);
}

}  // namespace

Findings replay(const FileTree& files, const TreeHead& head, Appender& index,
                const std::stop_token& stop) {
  Findings findings;
  try {
    replay_into(findings, files, head, index, stop);
  } catch (const Error&) {
    // A proven fault stands, even if a host then fails to give the rest.
    if (findings.ok()) throw;
  }
  return findings;
}

}  // namespace kledger
