#pragma once

// Every change to a ledger is an in-toto Statement v1 in a DSSE envelope. Its predicate always
// has the ledger's `origin`, the `signers`' public keys and a `nonce`.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ledger/json/schema.hpp"
#include "ledger/manifest/kind.hpp"
#include "ledger/signing/envelope.hpp"

namespace kledger {

enum class StatementType : std::uint8_t {
  policy,
  publication,
  rerun,
  retraction,
  supersession,
  reinstatement,
  attestation,
  report,
  withdrawal,
  moderation,
};

constexpr std::array<std::string_view, 10> statement_type_names{
    "policy",        "publication", "rerun",  "retraction", "supersession",
    "reinstatement", "attestation", "report", "withdrawal", "moderation"};

constexpr std::string_view name_of(StatementType type) {
  return statement_type_names[static_cast<std::size_t>(type)];
}

/// Notes, and what acts on them. No level or rank ever reads one.
constexpr bool concerns_notes(StatementType type) {
  return type >= StatementType::attestation;
}

constexpr bool is_note(StatementType type) {
  return type == StatementType::attestation || type == StatementType::report;
}

/// A record that a statement is about, or that it admits.
struct Subject {
  Digest digest;
  std::optional<Kind> admitted_as{};
  Digest listing{};  ///< The digest of an admitted manifest's listing.
};

/// The places of a rerun's subjects.
namespace rerun_subject {
constexpr std::size_t original = 0;
constexpr std::size_t result = 1;
constexpr std::size_t environment = 2;
constexpr std::size_t first_evidence = 3;
}  // namespace rerun_subject

/// A well-formed statement with at least one valid signature. Whether its signers may say it is
/// for authority.hpp.
struct Statement {
  StatementType type = StatementType::policy;
  std::vector<Subject> subjects;
  Json predicate;
  std::vector<PublicKey> signed_by;
  Digest payload_digest;  ///< The same payload is the same statement, whatever its signatures.
  std::string bytes;      ///< Its record: the envelope in its stored spelling.
  Digest digest;

  /// Throws `BAD_STATEMENT`, `BAD_SIGNATURE`, or `UPGRADE_NEEDED` for an unknown type or version.
  static Statement open(Envelope envelope);

  /// As open(), for a record, which must be in the stored spelling.
  static Statement open_record(std::string_view bytes);

  /// For a record that open_record() has accepted before: skips the signatures.
  static Statement reopen_record(std::string_view bytes);

  [[nodiscard]] const PublicKey& signer() const { return signed_by.front(); }
  [[nodiscard]] const Digest& target() const { return subjects.front().digest; }
  [[nodiscard]] const Subject* admitted(const Digest& record) const;
};

/// A statement that is not yet signed.
struct Draft {
  StatementType type;
  std::vector<Subject> subjects;
  Json fields = Json::object();  ///< The predicate's own members. A nonce is added if it has none.

  [[nodiscard]] Envelope envelope(const std::string& origin,
                                  const std::vector<PublicKey>& signers) const;
  [[nodiscard]] Statement sign(const std::string& origin, const Signer& signer) const;
};

/// The shape of the payload of a statement of `type`.
const Schema& statement_schema(StatementType type);

std::string_view predicate_type_of(StatementType type);

}  // namespace kledger
