#include "ledger/rules/rerun.hpp"

#include <cmath>

#include "ledger/base/errors.hpp"

namespace kledger {
namespace {

class Judge {
 public:
  Judge(const View& view, const StoredRecord& original, Position position,
        const Statement& statement)
      : view_(view),
        original_(original.facts),
        position_(position),
        statement_(statement),
        policy_(view.policies().in_force_at(position)) {}

  Rerun verdict() && {
    const Member* runner = policy_.find(statement_.signer());
    const auto result = find_record(view_, statement_.as<ControlledRerun>()->result.digest);
    if (runner == nullptr || !result)
      throw refused(code::bad_rerun, "the rerun at {} has no runner or no result", position_);
    require(!view_.policies().latest().voids(runner->key, position_), RerunFlaw::runner_revoked);
    check_outcome(*result);
    check_same_experiment(result->facts);
    check_hardware(*runner, result->facts);
    check_evidence(result->facts);
    check_value(result->facts);
    return {position_,     view_.entry(position_).at, statement_.digest, *runner, result->digest,
            result->facts, std::move(flaws_)};
  }

 private:
  void require(bool holds, RerunFlaw flaw) {
    if (!holds) flaws_.push_back(flaw);
  }

  // What the runner signed for is good for this rerun, whoever admitted it first.
  [[nodiscard]] std::optional<Facts> usable(const Digest& digest, Kind kind) const {
    const auto record = find_record(view_, digest);
    if (!record || record->kind() != kind || (!record->stands() && !statement_.admits(digest)))
      return std::nullopt;
    return record->facts;
  }

  // Establishes that both runs passed, and that this rerun made the result and did not borrow it.
  void check_outcome(const StoredRecord& result) {
    require(original_.passed(), RerunFlaw::original_not_passed);
    require(result.facts.passed(), RerunFlaw::result_not_passed);
    require(view_.entry(result.first).by == position_, RerunFlaw::result_not_new);
    require(!lifecycle_of(view_, result.digest).retraction, RerunFlaw::result_retracted);
  }

  void check_same_experiment(const Facts& result) {
    require(result.implementation == original_.implementation, RerunFlaw::implementation_mismatch);
    require(result.workload == original_.workload, RerunFlaw::workload_mismatch);
    require(result.protocol == original_.protocol, RerunFlaw::protocol_mismatch);
  }

  // Establishes that the rerun used the same product, and that the runner may speak for it.
  void check_hardware(const Member& runner, const Facts& result) {
    const auto wanted = usable(original_.environment, Kind::environment);
    const auto used = usable(result.environment, Kind::environment);
    require(wanted && used, RerunFlaw::environment_unresolved);
    if (!wanted || !used) return;
    require(std::ranges::count(runner.hardware, wanted->product) > 0,
            RerunFlaw::hardware_not_approved);
    require(used->product == wanted->product, RerunFlaw::hardware_mismatch);
    require(wanted->architecture == "unknown" || used->architecture == wanted->architecture,
            RerunFlaw::architecture_mismatch);
  }

  // Establishes that anyone can read the raw evidence, and that it backs no other result.
  void check_evidence(const Facts& result) {
    bool missing = result.raw_evidence.empty();
    bool reused = false;
    for (const Digest& evidence : result.raw_evidence) {
      missing |= !usable(evidence, Kind::artifact);
      reused |= used_earlier(evidence);
    }
    require(!missing, RerunFlaw::evidence_missing);
    require(!reused, RerunFlaw::evidence_reused);
  }

  [[nodiscard]] bool used_earlier(const Digest& evidence) const {
    return std::ranges::any_of(view_.lookup(LookupKey::decisions(evidence)),
                               [this](Position other) {
                                 return other < position_ &&
                                        view_.statement(other)->as<ControlledRerun>() != nullptr;
                               }) ||
           std::ranges::count(original_.raw_evidence, evidence) > 0;
  }

  // Establishes that both measured one quantity, and agree on it within the tolerance.
  void check_value(const Facts& result) {
    if (!original_.primary || !result.primary) {
      // A run that failed has its reason already.
      return require(!original_.passed() || !result.passed(), RerunFlaw::metric_mismatch);
    }
    if (result.metric() != original_.metric()) return require(false, RerunFlaw::metric_mismatch);
    require(is_within_tolerance(*result.primary, *original_.primary, policy_),
            RerunFlaw::outside_tolerance);
  }

  const View& view_;
  const Facts& original_;
  Position position_;
  const Statement& statement_;
  const Policy& policy_;
  std::vector<RerunFlaw> flaws_;
};

}  // namespace

bool is_within_tolerance(const Measurement& repeated, const Measurement& original,
                         const Policy& policy) {
  const auto basis_points = static_cast<double>(policy.tolerance_basis_points);
  return std::abs(repeated.value - original.value) * 10'000 <=
         basis_points * std::abs(original.value);
}

bool Rerun::disagrees() const {
  const auto is_disagreement = [](RerunFlaw flaw) {
    return flaw == RerunFlaw::result_not_passed || flaw == RerunFlaw::outside_tolerance;
  };
  const auto is_of_evidence = [](RerunFlaw flaw) {
    return flaw == RerunFlaw::evidence_missing || flaw == RerunFlaw::evidence_reused;
  };
  return std::ranges::any_of(flaws, is_disagreement) &&
         std::ranges::all_of(
             flaws, [&](RerunFlaw flaw) { return is_disagreement(flaw) || is_of_evidence(flaw); });
}

Tally Tally::of(const std::vector<Rerun>& reruns) {
  const auto agreed = static_cast<std::size_t>(std::ranges::count_if(reruns, &Rerun::counts));
  const auto disagreed = static_cast<std::size_t>(std::ranges::count_if(reruns, &Rerun::disagrees));
  return {agreed, disagreed, reruns.size() - agreed - disagreed};
}

std::vector<Rerun> reruns_of(const View& view, const StoredRecord& original) {
  std::vector<Rerun> reruns;
  for (const Position position : view.lookup(LookupKey::decisions(original.digest))) {
    const auto decision = view.statement(position);
    if (decision->as<ControlledRerun>() != nullptr && decision->target() == original.digest) {
      reruns.push_back(Judge(view, original, position, *decision).verdict());
    }
  }
  return reruns;
}

}  // namespace kledger
