#pragma once

#include "verifier/cli/command.hpp"
#include "verifier/cli/terminal.hpp"
#include "verifier/client/checker.hpp"

namespace kledger {

/// What commands share: the ledger, trust file and key that the arguments name, each opened when
/// first needed, and the one way to sign and send.
class Session : Pinned {
 public:
  enum class KeyDefault : bool { none, maintainer };

  explicit Session(Arguments given) : arguments(std::move(given)) {}

  const Arguments arguments;

  [[nodiscard]] bool wants_json() const { return arguments.has("--json"); }
  [[nodiscard]] bool has_ledger() const { return !ledger_name().empty(); }

  /// These throw a usage error that says which option to give.
  Connection& ledger();
  Path trust_file();
  const Trust& trust();
  SignerPtr signer(KeyDefault fallback);

  /// Empty if there is none.
  Path find_trust_file();

  std::string origin();

  /// Proven, if the ledger is a URL.
  PolicyHistory policies();

  /// What `show` prints. The ledger's word, unproven, but for the digest of its manifest.
  Json show(const Ref& ref, const std::string& at = "");

  /// Needs no ledger if `ref` is a whole digest.
  Digest resolve(const std::string& ref);

  /// The run and the note, for a note named by its digest or its index.
  std::vector<Subject> note_subjects(const std::string& name);

  /// Sends `submissions` and checks their receipts.
  std::vector<Json> send(std::span<const Submission> submissions);

  /// Sends `submission` and returns its receipt, or writes it where -o says and returns
  /// `{digest, file}`. Unless JSON is wanted, says which.
  Json deliver(const Submission& submission);

  /// Prints `answer` if JSON is wanted, and returns `exit_code`.
  [[nodiscard]] int finish(const Json& answer, int exit_code = 0) const;

 private:
  [[nodiscard]] std::string ledger_name() const;
  void require_signed_receipt(const Checkpoint& checkpoint);

  std::unique_ptr<Connection> ledger_;
  std::optional<Trust> trust_;
  std::string checked_checkpoint_;
};

}  // namespace kledger
