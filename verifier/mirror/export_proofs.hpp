#pragma once

#include <map>
#include <set>
#include <span>

#include "ledger/index/snapshot.hpp"
#include "ledger/system/progress.hpp"

namespace kledger {

/// Writes a file, unsynced, that no reader asks for until a checkpoint names it.
void write_in_place(const Path& target, std::string_view bytes);

/// Adds to an export what lets readers make proofs from it (see static_log.hpp), and the pages.
class ProofExport {
 public:
  ProofExport(const Snapshot& log, Path folder) : log_(log), folder_(std::move(folder)) {}

  /// Whether an earlier export to `folder` had proofs, which readers would miss if this had none.
  static bool is_kept_in(const Path& folder);

  /// Writes, unsynced, the files that the log needs at `size` and that the folder lacks or has
  /// damaged. `trust` is the trust file's text, if there is one to offer. Returns how many.
  std::size_t write(std::uint64_t size, const std::optional<std::string>& trust);

  /// After write(), removes the map files that neither it nor the export of `old_size` needs. A
  /// reader who began at that export can thus finish.
  void remove_older_than(std::uint64_t old_size);

 private:
  void put(const std::string& path, std::string_view bytes);
  void put_long_lists(std::span<const MapAddition> contents, std::uint64_t size);
  void put_pages(std::uint64_t size);
  void keep_with_all_below(const Digest& file);

  const Snapshot& log_;
  Path folder_;
  std::set<std::string> needed_;
  std::map<Hash, Positions> long_lists_;  // Those of statements, by their key.
  std::size_t written_ = 0;
  ProgressBar progress_{"Exporting proof files"};
};

}  // namespace kledger
