#include "verifier/api/statement_lists.hpp"

#include <algorithm>

#include "ledger/rules/notes.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

// Reads a statement with what has become of it.
ListedStatement listed_at(const Snapshot& log, Position position) {
  if (log.statement(position)->note() == nullptr) return {LoggedStatement::in(log, position)};
  const NoteFate fate = fate_of(log, position, log.size());
  return {note_with_words(log, fate), fate.withdrawn};
}

// The list of notes is two walks back through the log: one for the open reports, and one for the
// rest. A cursor names a walk and an entry, so later notes do not shift the pages.
struct NoteCursor {
  bool wants_open = true;
  Position from = 0;  // Entry 0 is never a note, so it stands for the newest.

  static NoteCursor of(std::uint64_t number) { return {number % 2 == 0, number / 2}; }
  [[nodiscard]] std::uint64_t number() const { return (from * 2) + (wants_open ? 0 : 1); }
};

}  // namespace

NoteState ListedStatement::state() const {
  if (hidden) return erased ? NoteState::erased : NoteState::hidden;
  if (withdrawn) return NoteState::withdrawn;
  if (ruling) return ruling == Ruling::upheld ? NoteState::upheld : NoteState::dismissed;
  return statement->as<Report>() != nullptr ? NoteState::open : NoteState::posted;
}

void to_json(PlainJson& out, const ListedStatement& listed) {
  out = static_cast<const LoggedStatement&>(listed);
  if (const NoteOnRun* note = listed.statement->note())
    out.update({{"withdrawn", listed.withdrawn}, {"state", listed.state()}, {"run", note->run}});
}

Signers::Signers(const Request& request)
    : key_(request.text("signer")), lab_(folded_name(request.text("organization"))) {
  if (!lab_.empty() && !key_.empty()) throw bad_usage("give `signer` or `organization`, not both");
  if (lab_.empty() && (!key_.starts_with("SHA256:") || key_.size() != 50 || contains(key_, " ")))
    throw bad_usage(
        "`signer` must be a key's fingerprint, as `ssh-keygen -l` prints it and with %2B for a "
        "plus, unless an `organization` is named");
}

std::vector<Parameter> Signers::parameters() {
  return {{"signer", "A key's fingerprint", schema::text()},
          {"organization", "An organization in the policy, for all its keys", schema::text()}};
}

Positions Signers::statements(const Snapshot& log, Position from, std::size_t most) const {
  if (!is_organization()) return log.statements_signed_by(key_, from, most);
  const auto& enacted = log.policies().enacted;
  std::set<Position> found;
  for (auto policy = enacted.begin(); policy != enacted.end() && found.size() < most; ++policy) {
    const Position end = policy + 1 == enacted.end() ? log.size() : policy[1].position + 1;
    for (const Member& member : policy->policy->members) {
      if (end <= from || !include(member)) continue;
      const Positions signed_then =
          log.statements_signed_by(member.key.fingerprint(), std::max(from, policy->position + 1),
                                   std::min<std::size_t>(most, end - policy->position));
      found.insert(signed_then.begin(), std::ranges::lower_bound(signed_then, end));
    }
  }
  return {found.begin(), std::next(found.begin(), std::min(most, found.size()))};
}

Positions Signers::policies(const PolicyHistory& history) const {
  Positions positions;
  std::vector<Member> before;
  for (const auto& enacted : history.enacted) {
    std::vector<Member> members;
    std::ranges::copy_if(enacted.policy->members, std::back_inserter(members),
                         [this](const Member& member) { return include(member); });
    if (!std::ranges::is_permutation(members, before)) positions.push_back(enacted.position);
    before = std::move(members);
  }
  return positions;
}

Page<ListedStatement> list_statements(const Snapshot& log, const Request& request) {
  const std::size_t limit = page_size(request);
  const Signers signers(request);
  const Position from = request.number("cursor").value_or(0);
  Positions positions = signers.statements(log, from, limit + 1);
  for (const Position policy :
       signers.is_organization() ? signers.policies(log.policies()) : Positions()) {
    const auto place = std::ranges::lower_bound(positions, policy);
    if (policy >= from && (place == positions.end() || *place != policy))
      positions.insert(place, policy);
  }
  std::vector<ListedStatement> rows;
  for (const Position position : std::span(positions).first(std::min(limit, positions.size())))
    rows.push_back(listed_at(log, position));
  return {std::move(rows),
          positions.size() > limit ? std::optional(positions[limit]) : std::nullopt};
}

Page<ListedStatement> list_notes(const Snapshot& log, const Request& request) {
  const std::size_t limit = page_size(request);
  const bool only_open = request.flag("open");
  const NoteCursor start = NoteCursor::of(request.number("cursor").value_or(0));
  std::vector<ListedStatement> rows;
  // Returns the cursor at which the page ends, if it does.
  const auto walk = [&](NoteCursor cursor) -> std::optional<std::uint64_t> {
    const Position from = cursor.from != 0 ? cursor.from : log.size();
    for (const Position position : log.newest_notes(cursor.wants_open, from, limit + 1)) {
      if (rows.size() == limit) return NoteCursor{cursor.wants_open, position}.number();
      rows.push_back(listed_at(log, position));
    }
    return std::nullopt;
  };
  std::optional<std::uint64_t> next = start.wants_open ? walk(start) : std::nullopt;
  if (!next && !only_open) next = walk(start.wants_open ? NoteCursor{.wants_open = false} : start);
  return {std::move(rows), next};
}

}  // namespace kledger
