#pragma once

// Lists of statements from all over the ledger: one key's, and everyone's notes.

#include <optional>

#include "verifier/api/queries.hpp"

namespace kledger {

/// What has become of a note. A report is open, and an attestation posted, until someone acts on
/// it.
enum class NoteState : std::uint8_t { open, posted, upheld, dismissed, withdrawn, hidden };

template <>
inline constexpr auto names<NoteState> =
    spelled("open", "posted", "upheld", "dismissed", "withdrawn", "hidden");

struct ListedStatement : LoggedStatement {
  bool withdrawn = false;

  /// Requires that the statement is a note.
  [[nodiscard]] NoteState state() const;
};

void to_json(PlainJson& out, const ListedStatement& listed);

/// Returns one page of the statements that the request's `signer` signed, oldest first.
Page<ListedStatement> list_statements(const Snapshot& log, const Request& request);

/// Returns one page of the open reports and then, unless the request says `open`, of all other
/// notes. Each part is newest first.
Page<ListedStatement> list_notes(const Snapshot& log, const Request& request);

}  // namespace kledger
