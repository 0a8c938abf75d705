#pragma once

#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "ledger/index/snapshot.hpp"

namespace kledger {

/// Remembers which statements a feed tells of: corrections, reruns, policies, and the rulings that
/// uphold a report or take that back. Only maintainers and runners sign those, so it reads no
/// stranger's note, and each call reads only what they have signed since the last. Thread-safe.
class FeedIndex : Pinned {
 public:
  /// Returns the newest `most` of them that come before entry `end`, newest first.
  Positions newest(const Snapshot& log, Position end, std::size_t most);

  /// Returns those that are about `record`, or about the result of one of its reruns.
  Positions about(const Snapshot& log, const Digest& record);

  /// Returns the records whose successor is now `successor`, which the map has no key for. "Now"
  /// may be a moment later than `log`, if another reader came first.
  std::vector<Digest> replaced_by(const Snapshot& log, const Digest& successor);

 private:
  struct Contents {
    std::uint64_t size = 0;  // How much of the log has been taken in.
    Hash last_leaf{};
    Positions all;
    std::unordered_map<Digest, Positions> by_record;
    std::unordered_map<Digest, Digest> originals;  // By the result of a rerun.
    std::set<Digest> upheld_reports;
    std::unordered_map<Digest, Digest> successors;
    std::unordered_map<Digest, std::set<Digest>> replaced;  // By the successor.
  };

  void catch_up(const Snapshot& log);
  void take_in(const Snapshot& log, Position position);
  void set_successor(const Digest& record, const std::optional<Digest>& successor);
  bool changes_what_is_upheld(const Moderation& moderation);

  std::mutex mutex_;  // Guards the contents, and is held while they catch up, so that is done once.
  Contents contents_;
};

}  // namespace kledger
