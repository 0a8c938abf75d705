#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "ledger/base/owned.hpp"
#include "ledger/rules/evidence.hpp"
#include "ledger/rules/notes.hpp"
#include "ledger/rules/rank.hpp"

namespace kledger {

class Snapshot;

/// Remembers what the rules made of long lists of notes, rivals and decisions, so that a later
/// reader pays only for the entries since. It keeps a fixed number of rows in memory. Thread-safe.
class RunCache : Pinned {
 public:
  using NoteReader = std::function<void(const NoteFates&)>;

  /// A list of fewer entries is cheap to go through, and is not remembered.
  static constexpr std::size_t long_list = 64;

  /// Gives what group_of() does in the first `size` entries of `log`.
  std::shared_ptr<const Group> group(const Snapshot& log, const Facts& run, std::uint64_t size);

  /// Shows `read` the notes on `run` in the first `size` entries of `log`. Other readers of that
  /// run wait meanwhile, so it should copy out what it needs and return.
  void read_notes(const Snapshot& log, const Digest& run, std::uint64_t size,
                  const NoteReader& read);

  /// Gives what judge_record() does in the first `size` entries of `log`. Returns null if the
  /// record has few decisions, or if anything that bears on it has happened since.
  std::shared_ptr<const Judgement> judgement(const Snapshot& log, const Digest& record,
                                             std::uint64_t size);

 private:
  struct Slot;
  struct Kept {
    std::shared_ptr<Slot> slot;
    std::size_t rows = 0;
  };

  std::shared_ptr<Slot> slot_for(const std::string& key);
  void weigh(const std::string& key, std::size_t rows);

  std::mutex mutex_;  // Guards the two below. Each slot guards itself.
  std::map<std::string, Kept> kept_;
  std::size_t rows_ = 0;
};

}  // namespace kledger
