#pragma once

#include <string_view>
#include <vector>

#include "ledger/rules/lifecycle.hpp"

namespace kledger {

/// Why a rerun does not count. docs/format.md defines each.
enum class RerunFlaw : std::uint8_t {
  runner_revoked,
  original_not_passed,
  result_not_passed,
  result_not_new,
  result_retracted,
  implementation_mismatch,
  workload_mismatch,
  protocol_mismatch,
  environment_unresolved,
  hardware_not_approved,
  hardware_mismatch,
  architecture_mismatch,
  evidence_missing,
  evidence_reused,
  metric_mismatch,
  outside_tolerance
};

template <>
inline constexpr auto names<RerunFlaw> = spelled(
    "RUNNER_REVOKED", "ORIGINAL_NOT_PASSED", "RESULT_NOT_PASSED", "RESULT_NOT_NEW",
    "RESULT_RETRACTED", "IMPLEMENTATION_MISMATCH", "WORKLOAD_MISMATCH", "PROTOCOL_MISMATCH",
    "ENVIRONMENT_UNRESOLVED", "HARDWARE_NOT_APPROVED", "HARDWARE_MISMATCH", "ARCHITECTURE_MISMATCH",
    "EVIDENCE_MISSING", "EVIDENCE_REUSED", "METRIC_MISMATCH", "OUTSIDE_TOLERANCE");

/// A controlled rerun, as judged at the view's size. One that fails is shown all the same.
struct Rerun {
  Position position;
  Time at;
  Digest statement;
  Member runner;
  Digest result;
  Facts result_facts;
  std::vector<RerunFlaw> flaws;

  [[nodiscard]] bool counts() const { return flaws.empty(); }

  /// Whether it is the same experiment, by a runner in good standing, and failed or is outside the
  /// tolerance. A rerun that neither counts nor disagrees tested something else, or shows nothing.
  [[nodiscard]] bool disagrees() const;
};

/// One agreeing rerun verifies a run however many disagree, so a level is shown with its tally.
struct Tally {
  std::size_t agreed = 0;
  std::size_t disagreed = 0;
  std::size_t other = 0;

  static Tally of(const std::vector<Rerun>& reruns);
  [[nodiscard]] std::size_t total() const { return agreed + disagreed + other; }
};

/// Whether `repeated` is as near to `original` as `policy` asks of a rerun. Both are in one unit.
bool is_within_tolerance(const Measurement& repeated, const Measurement& original,
                         const Policy& policy);

/// Judges each rerun of `original`, by the policy that was in force when it was logged.
std::vector<Rerun> reruns_of(const View& view, const StoredRecord& original);

}  // namespace kledger
