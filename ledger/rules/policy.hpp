#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ledger/base/variants.hpp"
#include "ledger/json/schema.hpp"
#include "ledger/log/checkpoint.hpp"

namespace kledger {

enum class Role : std::uint8_t { maintainer, publisher, runner, submitter };

template <>
inline constexpr auto names<Role> = spelled("maintainer", "publisher", "runner", "submitter");

/// A key that a policy knows.
struct Member {
  std::string name;
  PublicKey key;
  std::vector<Role> roles;
  std::string organization;
  std::string host;
  std::vector<std::string> hardware;  ///< The products on which a runner's results count.

  [[nodiscard]] bool has_role(Role role) const;
};

/// Who may do what, from the entry after its own until the next policy.
struct Policy {
  /// Throws `BAD_POLICY`.
  explicit Policy(const Json& value);

  static const Schema& schema();

  [[nodiscard]] const Member* find(const PublicKey& key) const;
  [[nodiscard]] bool grants(const PublicKey& key, Role role) const;
  [[nodiscard]] std::vector<PublicKey> maintainers() const;

  /// Whether `key` was compromised by the time that it signed the statement at `position`.
  [[nodiscard]] bool voids(const PublicKey& key, Position position) const;

  Json json;
  std::uint64_t sequence;
  std::uint64_t threshold;
  std::uint64_t tolerance_basis_points;
  bool open_attestations;
  std::vector<NoteKey> log_keys;
  std::vector<Member> members;
  std::map<std::string, Position> revocations;  ///< By fingerprint.
};

/// Names the later format or rules that `policy` announces, if it announces any.
std::optional<std::string> later_version_in(const Json& policy);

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

  /// Returns null unless the entry at `position` is a policy. It saves opening that again.
  [[nodiscard]] const Enacted* enacted_at(Position position) const;
};

}  // namespace kledger
