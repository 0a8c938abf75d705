#include "ledger/rules/lifecycle.hpp"

#include <vector>

#include "ledger/base/errors.hpp"

namespace kledger {

Lifecycle::State Lifecycle::state() const {
  if (erasure) return State::erased;
  if (retraction) return State::retracted;
  return supersession ? State::superseded : State::active;
}

Lifecycle lifecycle_of(const View& view, const Digest& record) {
  Lifecycle lifecycle;
  for (const Position position : view.lookup(LookupKey::decisions(record))) {
    const auto decision = view.statement(position);
    const bool is_authors = decision->is_by_author(view.policies().in_force_at(position));
    const std::string author = is_authors ? decision->signer().fingerprint() : "";
    if (is_authors && (view.policies().latest().voids(decision->signer(), position) ||
                       !is_own_record(view, record, decision->signer())))
      continue;
    if (const auto* retraction = decision->as<Retraction>()) {
      lifecycle.retraction = {*retraction, position, view.entry(position).at, author};
    } else if (const auto* supersession = decision->as<Supersession>()) {
      lifecycle.supersession = {*supersession, position, view.entry(position).at, author};
    } else if (const auto* erasure = decision->as<Erasure>()) {
      lifecycle.erasure = {*erasure, position, view.entry(position).at};
    } else if (decision->as<Reinstatement>() != nullptr) {
      lifecycle.retraction.reset();
      lifecycle.supersession.reset();
    }
  }
  return lifecycle;
}

std::optional<Digest> successor_of(const View& view, const Digest& record) {
  const auto supersession = lifecycle_of(view, record).supersession;
  return supersession ? std::optional(supersession->successor) : std::nullopt;
}

void SupersessionChains::require_no_cycle(const Digest& record, const Digest& successor,
                                          const SuccessorOf& next) {
  // A record with no successor can only be at the end of a chain.
  for (auto reached = std::optional(next(record) ? successor : end_of(successor, next)); reached;
       reached = next(*reached)) {
    if (reached == record)
      throw refused(code::supersession_cycle, "{} would come to supersede itself", record.str());
  }
}

Digest SupersessionChains::end_of(const Digest& record, const SuccessorOf& next) {
  std::vector<Digest> passed;
  Digest end = record;
  while (true) {
    const auto shortcut = shortcuts_.find(end);
    const auto later = shortcut != shortcuts_.end() ? std::optional(shortcut->second) : next(end);
    if (!later) break;
    passed.push_back(end);
    end = *later;
  }
  for (const Digest& earlier : passed) shortcuts_[earlier] = end;
  return end;
}

}  // namespace kledger
