#pragma once

#include <optional>
#include <set>
#include <string>

#include "ledger/index/snapshot.hpp"
#include "verifier/verdict/verdict.hpp"

namespace kledger {

/// Adds to runs what doubts_about() needs from the index, as of one size. It opens a run's notes
/// only if a maintainer has acted on one, and then through the index's cache, so strangers' notes
/// do not slow a list. One serves all the rows of a page.
class DoubtFinder {
 public:
  DoubtFinder(const Snapshot& log, std::uint64_t size) : log_(log), then_(log, size) {}
  explicit DoubtFinder(const Snapshot& log) : DoubtFinder(log, log.size()) {}

  /// A row of a list shows no more upheld reports than this.
  static constexpr std::size_t reports_in_a_row = 3;

  /// Reads only the first `most_reports` that are upheld. Leaves a record that is not a run as it
  /// is.
  void add_to(Summary& record, std::size_t most_reports = reports_in_a_row);

 private:
  bool is_moderated(const Digest& run, Position from);
  const std::set<std::string>& maintainers();

  const Snapshot& log_;
  EarlierView then_;
  std::optional<std::set<std::string>> maintainers_;  // The fingerprints of all there have been.
};

}  // namespace kledger
