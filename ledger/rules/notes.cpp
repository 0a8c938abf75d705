#include "ledger/rules/notes.hpp"

#include <unordered_map>

namespace kledger {
namespace {

void apply_to(Note& note, const Statement& statement) {
  const std::string& action = statement.predicate["action"].text();
  if (statement.type == StatementType::withdrawal) {
    note.withdrawn |= statement.signer() == note.statement->signer();
  } else if (action == "hide" || action == "unhide") {
    note.hidden = action == "hide";
  } else {
    note.ruling = action == "uphold" ? "upheld" : "dismissed";
  }
}

}  // namespace

std::vector<Note> notes_on(const View& view, const Digest& run) {
  std::vector<Note> notes;
  std::unordered_map<Digest, std::size_t> by_digest;
  for (const Position position : view.lookup(LookupKey::notes(run))) {
    auto statement = view.statement(position);
    if (is_note(statement->type)) {
      by_digest[statement->digest] = notes.size();
      notes.push_back({position, std::move(statement)});
    } else if (const auto note = by_digest.find(statement->subjects.back().digest);
               note != by_digest.end()) {
      apply_to(notes[note->second], *statement);
    }
  }
  return notes;
}

}  // namespace kledger
