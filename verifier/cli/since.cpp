// What `--since` reads from a file.

#include <algorithm>
#include <set>

#include "ledger/base/text.hpp"
#include "ledger/log/tlog_proof.hpp"
#include "verifier/cli/verify.hpp"

namespace kledger {

std::vector<Checkpoint> read_checkpoints(const std::string& name) {
  PaperInput input = read_paper_or_first_proof(name);
  std::set<std::string> notes;
  if (input.unread || trim(input.content).starts_with('{')) {
    read_proofs(std::move(input.content), input.unread, input.file, [&](const Json& json) {
      notes.insert(json["checkpoint"].text_or(json["proof"].text()));
    });
  } else {
    notes.insert(input.content);
  }
  std::vector<Checkpoint> checkpoints;
  for (std::string note : notes) {
    try {
      if (note.starts_with(TlogProof::header)) note = TlogProof::parse(note).checkpoint;
      checkpoints.push_back(Checkpoint::parse(tidy_lines(note)));
    } catch (const Error& error) {
      throw bad_usage("{}: {}", name, error.what());
    }
  }
  std::ranges::sort(checkpoints, {}, &Checkpoint::size);
  return checkpoints;
}

}  // namespace kledger
