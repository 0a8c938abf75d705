#include "verifier/api/doubt_finder.hpp"

#include <span>
#include <vector>

#include "verifier/verdict/doubts.hpp"

namespace kledger {

void DoubtFinder::add_to(Summary& record, std::size_t most_reports) {
  if (!record.run) return;
  add_ended_manifests(record, then_);
  std::vector<UpheldReport>& reports = record.run->upheld_reports.emplace();
  if (!is_moderated(record.digest, 0)) return;
  // Only the present is cached, and only a moderation changes what is upheld.
  const std::uint64_t size = is_moderated(record.digest, then_.size()) ? then_.size() : log_.size();
  std::vector<NoteFate> upheld;
  log_.read_notes(record.digest, size, [&](const NoteFates& notes) {
    const Positions& all = notes.upheld();
    for (const Position position : std::span(all).first(std::min(most_reports, all.size())))
      upheld.push_back(*notes.find(position));
  });
  for (const NoteFate& fate : upheld) reports.push_back(upheld_report(log_, fate));
}

// Looks for an entry that is both among the run's notes and among a maintainer's statements. Each
// list is sorted, and skips ahead to the other's next entry.
bool DoubtFinder::is_moderated(const Digest& run, Position from) {
  const LookupKey notes = LookupKey::notes(run);
  const Positions first = log_.lookup_from(notes, from, 1);
  if (first.empty()) return false;
  for (const std::string& key : maintainers()) {
    for (Positions note = first; !note.empty();) {
      const Positions signed_next = log_.statements_signed_by(key, note.front(), 1);
      if (signed_next.empty()) break;
      if (signed_next == note) return true;
      note = log_.lookup_from(notes, signed_next.front(), 1);
    }
  }
  return false;
}

const std::set<std::string>& DoubtFinder::maintainers() {
  if (maintainers_) return *maintainers_;
  maintainers_.emplace();
  for (const auto& enacted : log_.policies().enacted) {
    for (const PublicKey& key : enacted.policy->maintainers())
      maintainers_->insert(key.fingerprint());
  }
  return *maintainers_;
}

}  // namespace kledger
