#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ledger/json/schema.hpp"
#include "ledger/log/checkpoint.hpp"

namespace kledger {

/// A key that a policy knows.
struct Member {
  std::string name;
  PublicKey key;
  std::vector<std::string> roles;  ///< maintainer, publisher, runner, submitter
  std::string organization;
  std::string host;
  std::vector<std::string> hardware;  ///< The products on which a runner's results count.

  [[nodiscard]] bool has_role(std::string_view role) const;
};

/// Who may do what, from the entry after its own until the next policy.
struct Policy {
  /// Throws `BAD_POLICY`, or `UPGRADE_NEEDED`.
  explicit Policy(const Json& value);

  static const Schema& schema();

  [[nodiscard]] const Member* find(const PublicKey& key) const;
  [[nodiscard]] bool grants(const PublicKey& key, std::string_view role) const;
  [[nodiscard]] std::vector<PublicKey> maintainers() const;

  /// Whether `key` was compromised by the time that it signed the statement at `position`.
  [[nodiscard]] bool voids(const PublicKey& key, Position position) const;

  Json json;
  std::uint64_t sequence;
  Digest previous;
  std::uint64_t threshold;
  std::uint64_t tolerance_basis_points;
  bool open_attestations;
  std::vector<NoteKey> log_keys;
  std::vector<Member> members;
  std::map<std::string, Position> revocations;  ///< By fingerprint.
};

/// Throws `UPGRADE_NEEDED` if `policy` is of a later format or later rules.
void require_known_versions(const Json& policy);

/// A ledger's policies, in order.
struct PolicyHistory {
  struct Enacted {
    Position position;
    Digest statement;
    std::shared_ptr<const Policy> policy;
  };

  std::string origin;
  std::vector<Enacted> enacted;

  /// Both require at least one policy.
  [[nodiscard]] const Policy& latest() const { return *enacted.back().policy; }
  [[nodiscard]] const Policy& in_force_at(Position position) const;
};

}  // namespace kledger
