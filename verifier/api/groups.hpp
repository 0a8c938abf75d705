#pragma once

// Comparison groups, for pages and lists that show many of them.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ledger/index/snapshot.hpp"
#include "verifier/verdict/doubts.hpp"

namespace kledger {

/// The comparison groups of one workload, in the order that they began. It goes through the
/// workload's runs once, and opens only the first few of a large group, which the cache keeps.
class WorkloadGroups {
 public:
  WorkloadGroups(const Snapshot& log, const Digest& workload);

  [[nodiscard]] std::size_t size() const { return members_.size(); }

  /// Gives the facts of a group's first run.
  [[nodiscard]] const Facts& run_of(std::size_t number) const { return members_[number].run; }

  /// Ranks a group when it is first asked for.
  std::shared_ptr<const Group> group(std::size_t number);

  /// `run` must be of this workload.
  std::shared_ptr<const Group> group_of(const Facts& run) {
    return group(numbers_.at(group_name(run)));
  }

 private:
  struct Members {
    Facts run;
    Positions firsts{};  // All of them, unless `group` is set.
    std::shared_ptr<const Group> group{};
  };

  const Snapshot& log_;
  std::map<std::string, std::size_t> numbers_;  // By group_name().
  std::vector<Members> members_;
};

/// Ranks the rows of one list, and finds each group only once.
class RowRanks {
 public:
  struct Ranked {
    Placing placing;
    std::string result;  ///< As result_in_group() gives it.
  };

  explicit RowRanks(const Snapshot& log) : log_(log) {}

  Ranked of(const Summary& run);

 private:
  struct Known {
    std::string first_name;
    std::shared_ptr<const Group> first;
    std::optional<WorkloadGroups> all{};
  };

  std::shared_ptr<const Group> group_of(const Facts& run);

  const Snapshot& log_;
  std::map<Digest, Known> by_workload_;
};

/// What has come to speak against a run since an earlier size of the log.
struct Mishap {
  std::string label;  ///< "retracted", or a doubt's.
  std::string reason;
  bool is_grave;
};

/// Compares `then`, a summary from an earlier size, with what `log` says now.
std::vector<Mishap> mishaps_since(const Summary& then, const View& log);

}  // namespace kledger
