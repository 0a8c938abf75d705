#pragma once

#include "verifier/cli/alarm_warning.hpp"
#include "verifier/cli/session.hpp"

namespace kledger {

/// `kledger verify`: works out what its argument is, checks it, and returns the exit code.
int verify(Session& session);

/// `kledger audit` of the ledger at `location`.
int audit_and_report(Session& session, const Location& location);

/// A file, or what was typed, as read_paper() takes it.
struct PaperInput {
  std::string content;
  std::string file;
  Path folder{};
  ByteSource unread{};  ///< If set, `content` is only the start of a file of proofs.
};

/// Reads a file, the main file of a LaTeX folder, or standard input for `-`. What cannot be read
/// proves nothing, so this throws no refusal.
PaperInput read_paper_input(const std::string& path);

/// As read_paper_input(), but stops after a first line that is a proof as kledger saves one.
PaperInput read_paper_or_first_proof(const std::string& path);

/// Checks each citation, pasted page and manifest in `inputs`, a row for each.
int verify_documents(Session& session, ProofSource& source, std::span<const PaperInput> inputs);

/// Whether verify_documents() would find anything to check.
bool has_anything_to_check(const PaperInput& input);

/// Adds the ledger's alarm and what `source` found changed or could not check, prints `answer` if
/// JSON is wanted, and returns `exit_code`.
int conclude(Session& session, const ProofSource& source, PlainJson answer, int exit_code);

Extras extras_in(const Arguments& arguments);

/// The distinct checkpoints, smallest first, of a file that holds proofs, a receipt, or a
/// checkpoint that may have been pasted.
std::vector<Checkpoint> read_checkpoints(const std::string& name);

}  // namespace kledger
