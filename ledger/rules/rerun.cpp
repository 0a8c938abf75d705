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

  Rerun verdict(const std::set<std::string>& abstaining) && {
    const Member* runner = policy_.find(statement_.signer());
    const auto result = find_record(view_, statement_.measurement()->result.digest);
    if (runner == nullptr || !result)
      throw refused(code::bad_rerun, "the rerun at {} has no runner or no result", position_);
    require(!view_.policies().latest().voids(runner->key, position_), RerunFlaw::runner_revoked);
    check_outcome(*result);
    check_same_experiment(result->facts);
    check_hardware(*runner, result->facts);
    check_evidence(result->facts);
    check_value(result->facts);
    require(!abstaining.contains(runner->lab()), RerunFlaw::lab_abstained);
    const Stance stance = stance_of(result->facts);
    return {position_,
            view_.entry(position_).at,
            statement_.digest,
            *runner,
            result->digest,
            result->facts,
            std::move(flaws_),
            stance,
            is_own_result_ ? std::nullopt : std::optional(says_source_checked(*result))};
  }

 private:
  void require(bool holds, RerunFlaw flaw) {
    if (!holds) flaws_.push_back(flaw);
  }

  // A later listing of the result is someone else's word.
  [[nodiscard]] bool says_source_checked(const StoredRecord& result) const {
    const Entry entry = view_.entry(result.first);
    return entry.by == position_ && entry.listing &&
           entry.listing->json()["metadata"]["labels"][source_checked_label] == "true";
  }

  // Rules 1 hold any miss against a run, whatever its evidence. Rules 2 ask for a clear miss, on
  // hardware that is surely the same.
  [[nodiscard]] Stance stance_of(const Facts& result) const {
    using enum RerunFlaw;
    const auto count = [this](std::initializer_list<RerunFlaw> some) {
      return static_cast<std::size_t>(std::ranges::count_if(
          flaws_, [&](RerunFlaw flaw) { return std::ranges::count(some, flaw) > 0; }));
    };
    if (flaws_.empty()) return Stance::agrees;
    if (count({implementation_mismatch, workload_mismatch, protocol_mismatch, hardware_mismatch,
               architecture_mismatch, form_factor_mismatch, metric_mismatch}) > 0)
      return Stance::other_experiment;
    const std::size_t misses = count({result_not_passed, outside_tolerance});
    const std::size_t excused = has_rules_2_ ? 0 : count({evidence_missing, evidence_reused});
    if (misses == 0 || misses + excused < flaws_.size()) return Stance::uncounted;
    if (!has_rules_2_) return Stance::disagrees;
    const bool is_clear =
        !result.passed() ||
        !is_within_tolerance(result.primary.value(), original_.primary.value(), policy_, 2);
    return is_clear && is_hardware_sure_ ? Stance::disagrees : Stance::undecided;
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
    require(is_own_result_ || view_.entry(result.first).by == position_, RerunFlaw::result_not_new);
    require(!lifecycle_of(view_, result.digest).retraction, RerunFlaw::result_retracted);
  }

  void check_same_experiment(const Facts& result) {
    require(result.implementation == original_.implementation, RerunFlaw::implementation_mismatch);
    require(result.workload == original_.workload, RerunFlaw::workload_mismatch);
    require(result.protocol == original_.protocol, RerunFlaw::protocol_mismatch);
    require(!is_own_result_ || policy_.approved_protocols.contains(result.protocol),
            RerunFlaw::protocol_not_approved);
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
    const bool is_stated = wanted->form != CardForm::unstated;
    require(!has_rules_2_ || !forms_differ(used->form, wanted->form),
            RerunFlaw::form_factor_mismatch);
    // A run that does not say was most likely on the usual card, which is SXM.
    is_hardware_sure_ = used->form == wanted->form || (!is_stated && used->form == CardForm::sxm);
  }

  // Establishes that anyone can read the raw evidence, and that it backs no other result.
  void check_evidence(const Facts& result) {
    bool missing = result.raw_evidence.empty();
    bool reused = false;
    bool retracted = false;
    for (const Digest& evidence : result.raw_evidence) {
      missing |= !usable(evidence, Kind::artifact);
      reused |= used_earlier(evidence);
      const Lifecycle lifecycle = has_rules_2_ ? lifecycle_of(view_, evidence) : Lifecycle();
      retracted |= lifecycle.retraction || lifecycle.erasure;
    }
    require(!missing, RerunFlaw::evidence_missing);
    require(!reused, RerunFlaw::evidence_reused);
    require(!retracted, RerunFlaw::evidence_retracted);
  }

  [[nodiscard]] bool used_earlier(const Digest& evidence) const {
    return std::ranges::any_of(view_.lookup(LookupKey::decisions(evidence)),
                               [this](Position other) {
                                 return other < position_ &&
                                        view_.statement(other)->measurement() != nullptr;
                               }) ||
           (!is_own_result_ && std::ranges::count(original_.raw_evidence, evidence) > 0);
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
  bool has_rules_2_ = view_.policies().latest().format >= 2;
  bool is_own_result_ = statement_.as<ControlledResult>() != nullptr;
  bool is_hardware_sure_ = false;
  std::vector<RerunFlaw> flaws_;
};

}  // namespace

bool is_within_tolerance(const Measurement& repeated, const Measurement& original,
                         const Policy& policy, double times) {
  const double basis_points = times * static_cast<double>(policy.tolerance_basis_points);
  return std::abs(repeated.value - original.value) * 10'000 <=
         basis_points * std::abs(original.value);
}

std::vector<Rerun> reruns_of(const View& view, const StoredRecord& original) {
  std::vector<std::pair<Position, std::shared_ptr<const Statement>>> measurements;
  std::set<std::string> abstaining;
  for (const Position position : view.lookup(LookupKey::decisions(original.digest))) {
    const auto decision = view.statement(position);
    if (decision->target() != original.digest) continue;
    if (decision->measurement() != nullptr) measurements.emplace_back(position, decision);
    if (decision->as<Abstention>() != nullptr &&
        !view.policies().latest().voids(decision->signer(), position))
      abstaining.insert(view.policies().in_force_at(position).find(decision->signer())->lab());
  }
  std::vector<Rerun> reruns;
  reruns.reserve(measurements.size());
  for (const auto& [position, statement] : measurements)
    reruns.push_back(Judge(view, original, position, *statement).verdict(abstaining));
  return reruns;
}

}  // namespace kledger
