#include "ledger/rules/authority.hpp"

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

// Establishes that policies form one chain, so that none can be left out or replayed.
void require_succession(const PolicyChange& change, const PolicyHistory& history) {
  const Digest latest = history.enacted.empty() ? Digest() : history.enacted.back().statement;
  if (change.sequence != history.enacted.size() || change.previous != latest) {
    throw refused(
        code::policy_out_of_sequence,
        "policy {} does not follow the policy in force; draft it again from `kledger policy show`",
        change.sequence);
  }
}

// Establishes that what a revocation has voided stays void.
void require_revocations_kept(const Policy& next, const Policy& latest) {
  for (const auto& [key, from] : latest.revocations) {
    const auto kept = next.revocations.find(key);
    if (kept == next.revocations.end() || kept->second > from)
      throw refused(code::revocation_dropped, "the revocation of {} from index {} must be kept",
                    printable(key), from);
  }
}

void require_log_keys_of(const std::string& origin, const Policy& policy) {
  for (const NoteKey& key : policy.log_keys) {
    if (!key.is(NoteKey::Type::log) || key.name() != origin)
      throw refused(code::bad_policy, "a log key must be an Ed25519 key named after the origin");
  }
}

void require_threshold(const Statement& statement, const Policy& judge) {
  const auto approvals = static_cast<std::uint64_t>(std::ranges::count_if(
      statement.signed_by,
      [&](const PublicKey& key) { return judge.grants(key, Role::maintainer); }));
  if (approvals < judge.threshold) {
    throw refused(code::threshold_not_met,
                  "a policy needs {} but has {}; write it with -o FILE and pass that to `kledger "
                  "policy sign`",
                  counted(judge.threshold, "distinct maintainer signature"), approvals);
  }
}

// The first policy meets its own threshold. What makes it the right one is the trust file's pin.
void authorize_policy(const Statement& statement, const PolicyChange& change,
                      const PolicyHistory& history) {
  const bool is_first = history.enacted.empty();
  if (change.policy) require_log_keys_of(statement.origin, *change.policy);
  require_succession(change, history);
  if (change.policy && !is_first) {
    require_revocations_kept(*change.policy, history.latest());
    if (change.policy->format < history.latest().format)
      throw refused(code::bad_policy, "a ledger never goes back to an earlier format");
  }
  if (change.policy || !is_first)
    require_threshold(statement, is_first ? *change.policy : history.latest());
  if (!change.policy) {
    throw UpgradeAnnounced(change.later_version,
                           is_first ? statement.digest : history.enacted.front().statement);
  }
}

// Establishes that a reader of the format in force knows the statement, and that in format 2 no
// stranger's words enter the log.
void require_of_format(const Statement& statement, std::uint64_t format) {
  const NoteOnRun* note = statement.note();
  const bool has_body = note != nullptr && !note->content.empty();
  const auto* moderation = statement.as<Moderation>();
  const bool erases = moderation != nullptr && moderation->action == Moderation::Action::erase;
  if (format == 1 && (statement.type().first_format > 1 || has_body || erases)) {
    throw refused(
        code::unknown_type,
        "this {} needs format 2, which the maintainers can announce with `kledger policy upgrade`",
        statement.type().name);
  }
  const bool is_open_to_all = note != nullptr || statement.as<Withdrawal>() != nullptr;
  if (format > 1 && is_open_to_all && (statement.has_free_text || (note != nullptr && !has_body))) {
    throw refused(code::free_text,
                  "in format 2 a note keeps its words in a body, its nonce is 32 hex digits, and a "
                  "subject has no name; "
                  "sign this {} again with a current kledger",
                  statement.type().name);
  }
}

// Any key counts as a submitter's while notes are open, and any enrolled key when they are not.
bool may_act_as(Role role, const PublicKey& key, const Policy& policy) {
  if (role == Role::submitter) return policy.open_attestations || policy.find(key) != nullptr;
  return policy.grants(key, role);
}

void require_quorum(const Checkpoint& checkpoint, const Trust& trust) {
  if (trust.has_quorum(checkpoint)) return;
  throw uncheckable(
      code::quorum_not_met,
      "the checkpoint of size {} awaits its witnesses: it lacks the cosignatures that "
      "the trust file asks for",
      checkpoint.size());
}

Error untrusted(const Checkpoint& checkpoint) {
  return refused(code::untrusted_checkpoint,
                 "the checkpoint of {} is not signed by a log key in the trust file",
                 excerpt(checkpoint.origin()));
}

}  // namespace

void require_role(const PublicKey& key, Role role, const Policy& policy, std::string_view action) {
  if (may_act_as(role, key, policy)) return;
  constexpr std::array codes{code::not_a_maintainer, code::not_a_publisher, code::not_a_runner,
                             code::not_enrolled, code::not_a_publisher};
  throw refused(codes[static_cast<std::size_t>(role)],
                "only a {} may {}, and the key {} is not one; a maintainer can add it with "
                "`kledger policy add-key`",
                name_of(role), action, key.fingerprint());
}

void authorize(const Statement& statement, Position position, const PolicyHistory& history) {
  if (statement.origin != history.origin) {
    throw refused(code::wrong_origin, "the statement is for the ledger {}, not {}",
                  excerpt(statement.origin), excerpt(history.origin));
  }
  const auto* change = statement.as<PolicyChange>();
  if (history.enacted.empty() && (change == nullptr || position != 0))
    throw refused(code::no_policy, "entry 0 must be the first policy");
  if (change != nullptr) return authorize_policy(statement, *change, history);

  const Policy& policy = history.in_force_at(position);
  require_of_format(statement, policy.format);
  const PublicKey& key = statement.signer();
  if (policy.revocations.contains(key.fingerprint()))
    throw refused(code::key_revoked, "the key {} is revoked as compromised", key.fingerprint());
  if (const auto role = statement.type().signer; role && !statement.is_by_author(policy))
    require_role(key, *role, policy, fmt::format("sign this {}", statement.type().name));
}

void enact(const Statement& statement, Position position, PolicyHistory& history) {
  if (const auto* change = statement.as<PolicyChange>())
    history.enacted.push_back({position, statement.digest, change->policy});
}

void require_pinned(const Digest& first_policy, const Checkpoint& checkpoint, const Trust& trust) {
  if (first_policy == trust.genesis()) return;
  if (trust.log_signers(checkpoint).empty()) throw untrusted(checkpoint);
  throw refused(code::wrong_genesis,
                "the ledger's first policy is not {}, which the trust file pins",
                trust.genesis().str());
}

void require_trusted(const Checkpoint& checkpoint, const PolicyHistory& history, const Trust& trust,
                     Quorum quorum) {
  const std::vector<NoteKey> signers = trust.log_signers(checkpoint);
  require_pinned(history.enacted.empty() ? Digest() : history.enacted.front().statement, checkpoint,
                 trust);
  const std::vector<NoteKey>& current = history.latest().log_keys;
  if (std::ranges::find_first_of(signers, current) != signers.end()) {
    if (quorum == Quorum::required) require_quorum(checkpoint, trust);
    return;
  }
  for (const NoteKey& key : current) {
    if (!checkpoint.is_signed_by(key)) continue;
    throw uncheckable(
        code::log_key_rotated,
        "the maintainers have moved this ledger to a log key that the trust file lacks. Confirm "
        "the key with them, then add this line to the trust file: log {}",
        key.str());
  }
  if (signers.empty()) throw untrusted(checkpoint);
  throw refused(code::log_key_retired,
                "the checkpoint is signed by a log key that the policy has retired");
}

void require_signed(const Checkpoint& checkpoint, const Trust& trust) {
  if (trust.log_signers(checkpoint).empty()) throw untrusted(checkpoint);
  require_quorum(checkpoint, trust);
}

}  // namespace kledger
