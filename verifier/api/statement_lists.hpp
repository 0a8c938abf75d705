#pragma once

// Lists of statements from all over the ledger: one key's, and everyone's notes.

#include "verifier/api/queries.hpp"

namespace kledger {

/// What has become of a note. A report is open, and an attestation posted, until someone acts on
/// it.
enum class NoteState : std::uint8_t { open, posted, upheld, dismissed, withdrawn, hidden, erased };

template <>
inline constexpr auto names<NoteState> =
    spelled("open", "posted", "upheld", "dismissed", "withdrawn", "hidden", "erased");

struct ListedStatement : LoggedStatement {
  bool withdrawn = false;

  /// Requires that the statement is a note.
  [[nodiscard]] NoteState state() const;
};

void to_json(PlainJson& out, const ListedStatement& listed);

/// Whose statements a request asks for: those of its `signer`, or of its `organization`.
class Signers {
 public:
  /// Throws a usage error unless the request names exactly one of them.
  explicit Signers(const Request& request);
  static bool are_named_in(const Request& request) {
    return request.parameters.contains("signer") || request.parameters.contains("organization");
  }
  static std::vector<Parameter> parameters();

  /// Gives up to `most` of the statements that they signed, from entry `from` on.
  [[nodiscard]] Positions statements(const Snapshot& log, Position from, std::size_t most) const;

  /// Gives the policies that enrol, change or remove one of their keys.
  [[nodiscard]] Positions policies(const PolicyHistory& history) const;

  [[nodiscard]] bool is_organization() const { return key_.empty(); }
  [[nodiscard]] bool include(const Member& member) const {
    return is_organization() ? member.lab() == lab_ : member.key.fingerprint() == key_;
  }

 private:
  std::string key_;
  std::string lab_;
};

/// Returns one page of the statements of the request's Signers, oldest first. An organization's
/// include the policies that change its keys, so that it sees one that it did not ask for.
Page<ListedStatement> list_statements(const Snapshot& log, const Request& request);

/// Returns one page of the open reports and then, unless the request says `open`, of all other
/// notes. Each part is newest first.
Page<ListedStatement> list_notes(const Snapshot& log, const Request& request);

}  // namespace kledger
